#!/usr/bin/env python3
"""Compares `aqlprof analyze` with rocprof-compute's formulas, on workloads of Instinct GPUs that it saved.

Each formula here is that of its speed-of-light or L2 panel, applied to the mean of each counter.
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def mean_counts(rows: list[dict[str, str]]) -> dict[str, float]:
    """Also the mean time, under "ns". The workload must have one kernel."""
    values: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        cells = {row["Counter_Name"]: row["Counter_Value"]} if "Counter_Name" in row else row
        for name, value in cells.items():
            if name.startswith(("SQ", "TC", "GRBM")):
                values[name.removesuffix("_sum").replace("TCC_EA0_", "TCC_EA_")].append(float(value))
    times = {(row["Start_Timestamp"], row["End_Timestamp"]) for row in rows}
    values["ns"] = [int(end) - int(start) for start, end in times]
    return defaultdict(float, {name: statistics.fmean(each) for name, each in values.items()})


def expected_figures(c: dict[str, float], system: dict[str, str]) -> dict[str, float]:
    cus, clock = int(system["cu_per_gpu"]), int(system["max_sclk"]) / 1000
    is_mi300 = system["gpu_arch"] == "gfx942"
    wide_reads = c["TCC_BUBBLE"] if is_mi300 else 0
    read = 128 * wide_reads + 32 * c["TCC_EA_RDREQ_32B"]
    read += 64 * (c["TCC_EA_RDREQ"] - wide_reads - c["TCC_EA_RDREQ_32B"])
    written = 64 * c["TCC_EA_WRREQ_64B"] + 32 * (c["TCC_EA_WRREQ"] - c["TCC_EA_WRREQ_64B"])
    kinds = ("READ", "WRITE", "ATOMIC_WITH_RET", "ATOMIC_WITHOUT_RET")
    to_l2 = sum(c[f"TCP_TCC_{kind}_REQ"] for kind in kinds)
    # rocprof-compute divides by the active cycles even where they are more than the kernel lasted.
    cycles = min(c["GRBM_GUI_ACTIVE"] / int(system["num_xcd"]), c["ns"] * clock)
    return {
        "time": c["ns"],
        "bytes_read": read,
        "bytes_written": written,
        "memory.rate": (read + written) / c["ns"],
        "l2.rate": c["TCC_REQ"] * (64 if system["gpu_arch"] == "gfx908" else 128) / c["ns"],
        "l2.hit_rate": 100 * c["TCC_HIT"] / (c["TCC_HIT"] + c["TCC_MISS"]),
        "l1.rate": c["TCP_TOTAL_CACHE_ACCESSES"] * (128 if is_mi300 else 64) / c["ns"],
        "l1.peak": clock * (128 if is_mi300 else 64) * cus,
        "l1.hit_rate": 100 - 100 * to_l2 / c["TCP_TOTAL_CACHE_ACCESSES"],
        "lds.peak": clock * 128 * cus,
        "read_latency": c["TCC_EA_RDREQ_LEVEL"] / c["TCC_EA_RDREQ"],
        "write_latency": c["TCC_EA_WRREQ_LEVEL"] / c["TCC_EA_WRREQ"],
        "scalar_hit_rate": 100 * c["SQC_DCACHE_HITS"] / (c["SQC_DCACHE_HITS"] + c["SQC_DCACHE_MISSES"]),
        "active_lanes": 100 * c["SQ_THREAD_CYCLES_VALU"] / c["SQ_ACTIVE_INST_VALU"] / 64,
        "vector_busy": 100 * c["SQ_ACTIVE_INST_VALU"] / (cycles * cus),
        "vector_per_wave": c["SQ_INSTS_VALU"] / c["SQ_WAVES"],
        "scalar_per_wave": c["SQ_INSTS_SALU"] / c["SQ_WAVES"],
        "wait_share": 100 * c["SQ_WAIT_ANY"] / c["SQ_WAVE_CYCLES"],
    }


def disagreements(aqlprof: Path, folder: Path) -> list[str]:
    kernel, = json.loads(subprocess.check_output([aqlprof, "analyze", "--json", folder]))["kernels"]
    ours = {figure["name"]: figure["value"] for panel in kernel["panels"] for figure in panel["figures"]}
    ours |= {f"{level['name']}.{key}": value for level in kernel["levels"] for key, value in level.items()}
    system, = read_table(folder / "sysinfo.csv")
    expected = expected_figures(mean_counts(read_table(folder / "pmc_perf.csv")), system)
    print(f"{folder.name}: bound by {kernel['bound']}; {len(expected)} figures compared")
    return [f"{folder.name}: {name} is {ours.get(name)}, not {value}" for name, value in expected.items()
            if not math.isclose(ours.get(name) or 0, value, rel_tol=1e-9)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aqlprof", type=Path, help="the aqlprof command")
    parser.add_argument("folders", type=Path, nargs="+", help="each holds sysinfo.csv and pmc_perf.csv")
    arguments = parser.parse_args()
    aqlprof = arguments.aqlprof.resolve()
    problems = [line for folder in arguments.folders for line in disagreements(aqlprof, folder)]
    print(*problems, f"{len(problems)} disagreements", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
