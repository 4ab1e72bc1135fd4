"""Saved results, as `aqlprof report` merges them."""
from __future__ import annotations

import importlib
import importlib.util
import json
import os
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

from ._files import locate
from ._library import Error


def _report(folders: tuple[str | os.PathLike[str], ...]) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        command = [locate("bin", "aqlprof"), "report", "-f", "json", "-o", f"{scratch}/r.html", "--"]
        done = subprocess.run([*command, *folders], capture_output=True, errors="replace")
        results = Path(scratch, "r_results.json")
        if not results.exists():
            raise Error(done.stderr.strip().removeprefix("aqlprof: "))
        return json.loads(results.read_bytes())


def _row(results: Any, dispatch: dict[str, Any]) -> dict[str, Any]:
    gpu = results["gpus"][dispatch["gpu"]]
    run = results["runs"][gpu["run"]]
    counters = dispatch.pop("counters")
    return {
        **dispatch,
        "duration": dispatch["end"] - dispatch["start"],
        **{key: gpu[key] for key in ("run", "pid", "target")},
        **{key: run[key] for key in ("rank", "simulated")},
        **{name: value["value"] for name, value in counters.items() if gpu["counters"][name]["requested"]},
    }


def load_rows(*folders: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """A row for each dispatch in these output folders of `aqlprof run`. Their notices become warnings."""
    results = _report(folders)
    for notice in results["notices"]:
        warnings.warn(notice, stacklevel=2)
    return [_row(results, dispatch) for dispatch in results["dispatches"]]


def load(*folders: str | os.PathLike[str]) -> Any:
    """The rows of load_rows(), as a pandas DataFrame if pandas is installed."""
    rows = load_rows(*folders)
    return importlib.import_module("pandas").DataFrame(rows) if importlib.util.find_spec("pandas") else rows
