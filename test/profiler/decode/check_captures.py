#!/usr/bin/env python3
"""Compares `aqlprof decode` with another decoder's findings on traces from real GPUs.

Every expected.json under the folder describes the captures beside it, and its own folder is named after
their GPU: {"FILE": {"waves": COUNT, "wave_cycles": [SORTED LIFETIMES]}}.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def disagreements(aqlprof: Path, listing: Path) -> Iterator[str]:
    expected = json.loads(listing.read_text())
    gpu = listing.parent.name
    run = subprocess.run([str(aqlprof), "decode", "--json", "--gpu", gpu, "--", *expected],
                         cwd=listing.parent, capture_output=True, text=True)
    if run.returncode != 0 or run.stderr:
        yield f"{gpu}: exit code {run.returncode}: {run.stderr.strip()}"
    if not run.stdout:
        return
    decoded = json.loads(run.stdout)
    for name, wanted in expected.items():
        trace = decoded[name]
        lifetimes = sorted(wave["end"] - wave["start"] for wave in trace["waves"])
        if len(lifetimes) != wanted["waves"]:
            yield f"{gpu}/{name}: {len(lifetimes)} waves, not {wanted['waves']}"
        # On gfx9 the other decoder leaves out the time step that most tokens carry.
        elif trace.get("generation") != "gfx9" and lifetimes != wanted["wave_cycles"]:
            yield f"{gpu}/{name}: lifetimes {lifetimes}, not {wanted['wave_cycles']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aqlprof", type=Path, help="the aqlprof command")
    parser.add_argument("folder", type=Path, help="holds expected.json, or folders that do")
    arguments = parser.parse_args()

    listings = sorted(arguments.folder.resolve().rglob("expected.json"))
    if not listings:
        parser.error(f"no expected.json under {arguments.folder}")
    aqlprof = arguments.aqlprof.resolve()
    problems = [problem for listing in listings for problem in disagreements(aqlprof, listing)]
    captures = sum(len(json.loads(listing.read_text())) for listing in listings)
    print(*problems, f"{captures} captures, {len(problems)} disagreements", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
