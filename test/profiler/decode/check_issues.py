#!/usr/bin/env python3
"""Compares `aqlprof decode --code` with another decoder's issue times, on traces from real GPUs.

ISSUES/GPU/NAME.issues.csv describes TRACES/GPU/NAME.att. Its first line is "# code: FILE", and its columns
are slot, offset and cycle.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

UNLISTED = ("s_barrier_wait", "s_wait_alu")


def rows(path):
    return list(csv.DictReader(line for line in path.read_text().splitlines() if not line.startswith("#")))


def disagreement(aqlprof, trace, listing, folder):
    code = listing.with_name(listing.read_text().split()[2])
    stats, issues = folder / "stats.csv", folder / "issues.csv"
    run = subprocess.run([aqlprof, "decode", trace, "--code", code, "--stats", stats, "--issues", issues],
                         capture_output=True, text=True)
    if run.returncode != 0 or run.stderr:
        return f"exit code {run.returncode}: {run.stderr.strip()}"
    wanted = Counter((row["slot"], row["offset"], row["cycle"]) for row in rows(listing))
    found = Counter((row["Slot"], row["Offset"], row["Cycle"]) for row in rows(issues))
    if wanted != found:
        return f"issues {list(found - wanted)[:5]}, not {list(wanted - found)[:5]}"
    table = rows(stats)
    hits = Counter({str(int(row["Vaddr"]) - int(table[0]["Vaddr"])): int(row["Hitcount"])
                    for row in table if not row["Instruction"].startswith(UNLISTED)})
    if +hits != Counter(offset for _, offset, _ in wanted.elements()):
        return "the hit counts differ"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("aqlprof", "traces", "issues"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    listings = sorted(options.issues.glob("*/*.issues.csv"))
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        for listing in listings:
            trace = options.traces / listing.parent.name / listing.name.replace(".issues.csv", ".att")
            if problem := disagreement(options.aqlprof.resolve(), trace, listing, Path(folder)):
                problems.append(f"{trace}: {problem}")
    print(*problems, f"{len(listings)} captures, {len(problems)} disagreements", sep="\n")
    return 1 if problems or not listings else 0


if __name__ == "__main__":
    sys.exit(main())
