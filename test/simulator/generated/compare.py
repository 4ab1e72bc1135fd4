#!/usr/bin/env python3
"""Generates kernels, executes them at several optimisation levels on each family, and compares the host."""
import argparse
import concurrent.futures
import ctypes
import math
import os
import pathlib
import random
import subprocess
import sys
import tempfile

from expressions import make_input
from kernels import GROUPS, ITEMS, ROW, Kernel

MACHINES = ["gfx900/64", "gfx908/64", "gfx90a/64", "gfx942/64", "gfx950/64", "gfx1010/32", "gfx1030/32",
            "gfx1030/64", "gfx1100/32", "gfx1100/64", "gfx1151/32", "gfx1201/32", "gfx1201/64"]
FLAGS = ["-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno",
         f"-DITEMS={ITEMS}", f"-DGROUPS={GROUPS}", "-include", pathlib.Path(__file__).with_name("prelude.h")]


def on_host(compiler, source, kernels, data, output):
    library = source.with_suffix(".so")
    subprocess.run([*compiler, "-Xclang", "-ffloat16-excess-precision=none", "-shared", "-fPIC",
                    source, "-lm", "-o", library], check=True)
    host = ctypes.CDLL(library)
    results = {}
    for kernel in kernels:
        buffer = ctypes.create_string_buffer(output, len(output))
        host.launch(host[kernel.name], data, buffer)
        results[kernel.name] = buffer.raw
    return results


def real(bits):
    return memoryview(bits.to_bytes(8, "little")).cast("d")[0]


def difference(kernel, expected, found):
    for index, (wanted, got) in enumerate(zip(memoryview(expected).cast("Q"), memoryview(found).cast("Q"))):
        tolerance = kernel.tolerances.get(index // ROW)
        if wanted != got and not (tolerance and math.isclose(real(wanted), real(got), rel_tol=tolerance,
                                                             abs_tol=tolerance)):
            return (f"{kernel.name}, row {index // ROW}, work-item {index % ROW}: {got:#x}, but the host has"
                    f" {wanted:#x}, in\n  {kernel.rows[index // ROW]}")


def check(options, machine):
    """Returns the faults of one machine, which gets kernels of its own."""
    chance = random.Random(f"{options.seed} {machine}")
    kernels = [Kernel(chance, f"kernel_{number}", options.statements) for number in range(options.count)]
    data = make_input(chance)
    # Each word is a whole f32 or f64, so sums of small numbers are exact in any order.
    output = (0x4330000045000003).to_bytes(8, "little") * ROW * max(len(kernel.rows) for kernel in kernels)
    folder = options.folder / machine
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "kernels.c"
    source.write_text("".join(kernel.source for kernel in kernels))
    (folder / "in").write_bytes(data)
    (folder / "out").write_bytes(output)
    target, wave_size = machine.split("/")
    flags = [*FLAGS, f"-DWAVE={wave_size}"]
    expected = on_host([options.clang, *flags], source, kernels, data, output)

    faults = []
    for level in options.levels:
        code = folder / f"{level}.hsaco"
        subprocess.run([options.clang, *flags, "--target=amdgcn-amd-amdhsa", "-nogpulib", f"-mcpu={target}",
                        *["-mwavefrontsize64"] * (wave_size == "64"), f"-{level}", source, "-o", code],
                       check=True)
        for kernel in kernels:
            run = subprocess.run([options.runner, code, kernel.name, str(GROUPS), str(ITEMS), folder / "in",
                                  folder / "out"], capture_output=True, timeout=300)
            if run.returncode != 0 or len(run.stdout) != len(output):
                faults.append(f"{machine} -{level}: {kernel.name} failed: {run.stderr.decode()}")
            elif fault := difference(kernel, expected[kernel.name], run.stdout):
                faults.append(f"{machine} -{level}: {fault}")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang")
    parser.add_argument("runner", help="the program run_kernel")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--count", type=int, default=1, help="kernels for each machine")
    parser.add_argument("--statements", type=int, default=40, help="for each kernel")
    parser.add_argument("--levels", nargs="+", default=["O0", "Os", "O3"])
    parser.add_argument("--machines", nargs="+", default=MACHINES, metavar="TARGET/WAVE_SIZE")
    parser.add_argument("--known", nargs="+", metavar="TARGET", help="leave out machines of other targets")
    parser.add_argument("--folder", type=pathlib.Path, help="keeps the sources and code objects")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    machines = [each for each in options.machines if not options.known or each.split("/")[0] in options.known]
    with tempfile.TemporaryDirectory() as folder, concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        options.folder = options.folder or pathlib.Path(folder)
        faults = sum(pool.map(lambda machine: check(options, machine), machines), [])
    launches = len(machines) * len(options.levels) * options.count
    print(*faults, f"{len(faults)} of {launches} launches differ, with --seed {options.seed}", sep="\n")
    return 1 if faults or not launches else 0


if __name__ == "__main__":
    sys.exit(main())
