"""Every include under src keeps to the rules of docs/architecture.md."""
import graphlib
import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
WINGS = ("base/", "library/", "isa/", "profiler/", "simulator/")
TARGETS = "library/hw/target.h"
PM4_DISASSEMBLER = ("library/pm4/disassemble.h", "library/pm4/format.h")

# What the files of a folder may include from other wings.
MAY_USE = {
    "isa/": ("base/", TARGETS),
    "profiler/": ("base/", "isa/", TARGETS, "library/hw/agent_attributes.h", "simulator/launch/"),
    "profiler/c_api/disassemble.cpp": (*PM4_DISASSEMBLER, "library/hw/chip.h", "library/hw/message.h"),
    "simulator/": ("base/", "isa/", "library/hw/registers.h", *PM4_DISASSEMBLER),
}
# The library's folders, from the bottom up. Those of one level do not know each other.
LIBRARY_LEVELS = {"hw": 0, "pm4": 1, "pmc": 2, "trace": 2, "stream": 3, "api": 4}
SYSTEM_HEADER = re.compile(r"(sys/|linux/|hsa/|aqlprofile-sdk/)?[\w]+(\.h)?")


def fault(file, header):
    """Why the file must not include the header, if it must not."""
    wing, folder = file.split("/")[:2]
    if ".." in header.split("/"):
        return "a path must start at src"
    if header.startswith(("llvm/", "llvm-c/")) and wing != "isa" and "Demangle" not in header:
        return "only isa uses LLVM"
    if not header.startswith(WINGS):
        if wing == "library" and not SYSTEM_HEADER.fullmatch(header):
            return "the library has no dependencies"
        if wing in ("base", "simulator") and header.startswith(("aqlprof/", "aqlprofile-sdk/")):
            return f"{wing} must not call the libraries"
    elif not header.startswith(wing + "/"):
        if not any(file.startswith(user) and header.startswith(used) for user, used in MAY_USE.items()):
            return "it crosses wings"
    elif wing == "library" and (other := header.split("/")[1]) != folder:
        if LIBRARY_LEVELS[other] >= LIBRARY_LEVELS[folder]:
            return "the library's folders use only those below them"
    return None


def includes():
    for path in sorted(SOURCE.rglob("*")):
        if path.suffix in (".c", ".cpp", ".h"):
            for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text("utf-8"), re.M):
                yield str(path.relative_to(SOURCE)), header


def folder_of(file):
    return "/".join(file.split("/")[:-1][:1 if file.startswith("isa/") else 2])


class Includes(unittest.TestCase):
    def test_keep_to_the_wings(self):
        faults = [f"{file} includes {header}: {why}" for file, header in includes()
                  if (why := fault(file, header))]
        self.assertFalse(faults, "\n" + "\n".join(faults))

    def test_make_no_cycle_of_folders(self):
        order = graphlib.TopologicalSorter()
        for file, header in includes():
            if header.startswith(WINGS) and folder_of(file) != folder_of(header):
                order.add(folder_of(file), folder_of(header))
        order.prepare()

    def test_would_be_refused_if_they_did_not(self):
        for file, header in [("library/api/a.cpp", "base/parse.h"), ("library/hw/a.cpp", "fmt/core.h"),
                             ("library/pmc/a.cpp", "library/trace/plan.h"), ("base/a.cpp", "isa/syntax.h"),
                             ("profiler/run/a.cpp", "simulator/gpu/device.h"),
                             ("profiler/cli/a.cpp", "library/pmc/packets.h"),
                             ("simulator/gpu/a.cpp", TARGETS), ("simulator/gpu/a.cpp", "../../library/a.h"),
                             ("simulator/model/a.cpp", "profiler/metrics/catalogue.h"),
                             ("simulator/model/a.cpp", "aqlprof/metrics.h"),
                             ("profiler/decode/a.cpp", "llvm/MC/MCInst.h")]:
            self.assertIsNotNone(fault(file, header), (file, header))


if __name__ == "__main__":
    unittest.main()
