"""Performance counters of AMD GPUs: count a region of this program, or load the results of `aqlprof run`."""
from ._library import Error
from ._results import load, load_rows
from ._session import Place, Session, count

__all__ = ["Error", "Place", "Session", "count", "load", "load_rows"]
