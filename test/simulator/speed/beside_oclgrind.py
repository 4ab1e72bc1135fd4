"""Times kernels.cl on the executing simulator and on Oclgrind. Usage: beside_oclgrind.py AQLPROF LAUNCH"""
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

AQLPROF, LAUNCH = sys.argv[1:]
WORKGROUPS = {"matmul": 256, "tiled_matmul": 256, "saxpy": 4096, "reduction": 1024, "mandelbrot": 256,
              "attraction": 64, "histogram": 4096}
COUNTERS = ["SQ_INSTS_VALU", "SQ_LDS_BANK_CONFLICT", "FETCH_SIZE", "GRBM_GUI_ACTIVE"]
RUNS = 5


def simulated(folder, kernel, workgroups, counting, runs=RUNS):
    """The least seconds of several runs, and the peak memory in KiB."""
    how = ["run", "-d", folder, "--pmc", *COUNTERS, "--sim"] if counting else ["sim", "--gpu"]
    command = [AQLPROF, *how, "gfx90a", "--execute", "--", LAUNCH, kernel, str(workgroups)]
    outputs = (subprocess.check_output(command, text=True, stderr=subprocess.STDOUT) for _ in range(runs))
    return min(tuple(map(float, re.search(r"took (\S+) (\S+)", output).groups())) for output in outputs)


def oclgrind_process(folder, kernel, workgroups):
    launch = Path(folder, "launch.sim")
    launch.write_text(f"{Path(__file__).with_name('kernels.cl')}\n{kernel}\n{workgroups * 256} 1 1\n256 1 1\n"
                      + 3 * "<size=4194304 float range=0:1:1048575>\n")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["oclgrind-kernel", "--num-threads", "1", launch], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def oclgrind(folder, kernel, workgroups):
    """Without the time that it takes to start and to compile."""
    return oclgrind_process(folder, kernel, workgroups) - oclgrind_process(folder, kernel, 1)


with tempfile.TemporaryDirectory() as scratch:
    print("| Kernel | Oclgrind | `--execute` | Times as fast | With counters | Times as long |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, size in WORKGROUPS.items():
        theirs = oclgrind(scratch, name, size)
        plain, counted = (simulated(scratch, name, size, counting)[0] for counting in (False, True))
        print(f"| `{name}` | {theirs:.1f} s | {plain * 1000:.0f} ms | {theirs / plain:.0f} "
              f"| {counted * 1000:.0f} ms | {counted / plain:.1f} |", flush=True)
    for size in (4096, 40960, 409600):
        seconds, memory = simulated(scratch, "sweep", size, counting=True, runs=1)
        print(f"`sweep` with counters, {size} workgroups: {seconds:.2f} s, {memory / 1024:.0f} MiB")
