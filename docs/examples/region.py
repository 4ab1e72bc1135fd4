"""Counts what HIP does for a call. PyTorch or CuPy would stand where ctypes does."""
import ctypes
import ctypes.util

import aqlprof

hip = ctypes.CDLL(ctypes.util.find_library("amdhip64") or "libamdhip64.so")
memory, size = ctypes.c_void_p(), ctypes.c_size_t(1 << 20)

with aqlprof.Session(["SQ_WAVES", "WRITE_SIZE"], device=0) as session:
    hip.hipMalloc(ctypes.byref(memory), size)
    for region in session.passes():
        with region:
            hip.hipMemset(memory, 0, size)
    print(session.totals())
