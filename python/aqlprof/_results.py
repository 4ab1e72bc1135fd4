"""Saved results, as `aqlprof report` merges them."""
from __future__ import annotations

import importlib
import importlib.util
import json
import os
import subprocess
import warnings
from typing import Any

from ._files import locate
from ._library import Error


def load_rows(*folders: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """A row for each dispatch in these output folders of `aqlprof run`. Their notices become warnings."""
    # The command reads them, since its LLVM and SQLite could clash with those of this process.
    done = subprocess.run([locate("bin", "aqlprof"), "report", "--rows", "--", *folders],
                          capture_output=True, encoding="utf-8", errors="replace")
    notices = [line.removeprefix("aqlprof: ") for line in done.stderr.splitlines()]
    if done.returncode < 0 or (done.returncode > 0 and not done.stdout):
        raise Error("\n".join(notices) or f"aqlprof was ended by signal {-done.returncode}")
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def load(*folders: str | os.PathLike[str]) -> Any:
    """The rows of load_rows(), as a pandas DataFrame if pandas is installed."""
    rows = load_rows(*folders)
    return importlib.import_module("pandas").DataFrame(rows) if importlib.util.find_spec("pandas") else rows
