"""Counts regions of this program."""
from __future__ import annotations

import warnings
import weakref
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import byref, c_char_p, c_double, c_size_t, c_void_p
from typing import NamedTuple

from ._library import CAgent, CPlace, Error, check, last_error, library


class Place(NamedTuple):
    """Where in the GPU a value belongs. A dimension that does not apply is None."""

    xcc: int | None
    aid: int | None
    engine: int | None
    array: int | None
    wgp: int | None
    instance: int | None


class Session:
    """Counters, metrics and formulas on a HIP device, or else on the HSA agent with the handle `agent`.

    Create the first one after importing the package that brings HIP, and before it uses the GPU.
    """

    def __init__(self, names: str | Iterable[str], device: int = 0, *, agent: int | None = None) -> None:
        self.names = (names,) if isinstance(names, str) else tuple(names)
        self._handle = c_void_p()
        self._told = ""
        texts = (c_char_p * len(self.names))(*(name.encode() for name in self.names))
        if agent is None:
            check(library().aqlprof_session_create_for_hip(device, texts, len(texts), byref(self._handle)))
        else:
            check(library().aqlprof_session_create(CAgent(agent), texts, len(texts), byref(self._handle)))
        self._destroy = weakref.finalize(self, library().aqlprof_session_destroy, self._handle)

    def close(self) -> None:
        self._destroy()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def notice(self) -> str:
        """What a reader of the values must know. The first region also gives it as a warning."""
        return str(library().aqlprof_session_notice(self._handle).decode(errors="replace")).strip()

    @property
    def pass_count(self) -> int:
        passes = int(library().aqlprof_session_pass_count(self._handle))
        if passes == 0:
            raise last_error()
        return passes

    def add_queue(self, address: int) -> None:
        """Lets shader counters see the hsa_queue_t at this address."""
        check(library().aqlprof_session_add_queue(self._handle, address))

    @contextmanager
    def region(self, number: int = 0) -> Iterator[None]:
        """Counts one pass over the body of a `with`."""
        if self.notice not in ("", self._told):
            self._told = self.notice
            warnings.warn(self._told, stacklevel=3)
        check(library().aqlprof_session_begin(self._handle, number))
        try:
            yield
        finally:
            status = library().aqlprof_session_end(self._handle)
        check(status)

    def passes(self) -> Iterator[AbstractContextManager[None]]:
        """A region for each pass."""
        return map(self.region, range(self.pass_count))

    def __getitem__(self, name: str) -> float:
        """The value for the whole GPU; NaN if it is undefined."""
        total = c_double()
        check(library().aqlprof_session_total(self._handle, name.encode(), byref(total)))
        return total.value

    def totals(self) -> dict[str, float]:
        return {name: self[name] for name in self.names}

    def by_place(self, name: str) -> dict[Place, float]:
        size = c_size_t()
        check(library().aqlprof_session_values(self._handle, name.encode(), None, None, byref(size)))
        values, places = (c_double * size.value)(), (CPlace * size.value)()
        check(library().aqlprof_session_values(self._handle, name.encode(), values, places, byref(size)))
        numbers = ([getattr(place, field) for field in Place._fields] for place in places)
        return dict(zip((Place(*(n if n >= 0 else None for n in place)) for place in numbers), values))


@contextmanager
def count(*names: str, device: int = 0) -> Iterator[dict[str, float]]:
    """Counts the body of a `with` once. The dictionary gets the totals when that ends."""
    totals: dict[str, float] = {}
    with Session(names, device) as session:
        if session.pass_count > 1:
            raise Error(f"these names need {session.pass_count} passes; loop over Session.passes()")
        with session.region():
            yield totals
        totals.update(session.totals())
