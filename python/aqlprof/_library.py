"""The functions of aqlprof/session.h."""
import ctypes
import functools
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_size_t, c_uint64, c_void_p
from typing import Any

from ._files import locate


class Error(RuntimeError):
    """A request was refused. The message says why."""


class CPlace(ctypes.Structure):
    _fields_ = [(name, c_int32) for name in ("xcc", "aid", "engine", "array", "wgp", "instance")]


class CAgent(ctypes.Structure):
    _fields_ = [("handle", c_uint64)]


_STATUS = c_int
_NAMES_AND_SESSION = (POINTER(c_char_p), c_size_t, POINTER(c_void_p))
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "aqlprof_last_error": (c_char_p,),
    "aqlprof_session_create": (_STATUS, CAgent, *_NAMES_AND_SESSION),
    "aqlprof_session_create_for_hip": (_STATUS, c_int, *_NAMES_AND_SESSION),
    "aqlprof_session_destroy": (None, c_void_p),
    "aqlprof_session_add_queue": (_STATUS, c_void_p, c_void_p),
    "aqlprof_session_notice": (c_char_p, c_void_p),
    "aqlprof_session_pass_count": (c_size_t, c_void_p),
    "aqlprof_session_begin": (_STATUS, c_void_p, c_size_t),
    "aqlprof_session_end": (_STATUS, c_void_p),
    "aqlprof_session_total": (_STATUS, c_void_p, c_char_p, POINTER(c_double)),
    "aqlprof_session_values": (_STATUS, c_void_p, c_char_p, POINTER(c_double), POINTER(CPlace),
                               POINTER(c_size_t)),
}


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(locate("lib", "libaqlprof.so.1"))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype = result
        function.argtypes = arguments
    return loaded


def last_error() -> Error:
    return Error(library().aqlprof_last_error().decode(errors="replace"))


def check(status: int) -> None:
    if status != 0:
        raise last_error()
