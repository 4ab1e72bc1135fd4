"""From `run` to `analyze`, on simulated GPUs. Usage: simulated_test.py COMMAND PROGRAM CLASS"""
import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

COMMAND, PROGRAM = sys.argv.pop(1), sys.argv.pop(1)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def aqlprof(self, *arguments: str, code: int = 0) -> subprocess.CompletedProcess[str]:
        outcome = subprocess.run([COMMAND, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(outcome.returncode, code, outcome.stderr)
        return outcome

    def profile(self, gpu: str, *options: str, code: int = 0) -> str:
        arguments = ["run", "--sim", gpu, "-d", "out", "-o", "r", *options, "--", PROGRAM]
        return self.aqlprof(*arguments, code=code).stderr

    def analysis(self) -> Any:
        return json.loads(self.aqlprof("analyze", "--json", "out").stdout)


class Requests(Case):
    def first_dispatch(self) -> dict[str, float]:
        with (self.folder / "out/r_counter_collection.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["Dispatch_Id"] == "1"]
        self.launch = rows[0]
        return {row["Counter_Name"]: float(row["Counter_Value"]) for row in rows}

    def test_formulas_names_and_patterns(self) -> None:
        longest = "Long=SQ_WAVES" + "+0" * 8188
        self.profile("gfx90a", "--pmc", "SQ_WAVES / SQ_WAVES", "Lanes = grid_size / SQ_WAVES", "SQ_WAVES",
                     "Took=duration", "Many=if(SQ_WAVES >= 1, 7, 0)", "TCA_*", "TCC_EA0_RDREQ_sum", longest)
        values = self.first_dispatch()
        self.assertEqual([values[name] for name in ("SQ_WAVES / SQ_WAVES", "Lanes", "Many")], [1, 64, 7])
        start, end = int(self.launch["Start_Timestamp"]), int(self.launch["End_Timestamp"])
        self.assertEqual(values["Took"], end - start)
        self.assertEqual(values["Long"], values["SQ_WAVES"])
        self.assertLessEqual({"TCA_BUSY", "TCA_CYCLE", "TCC_EA0_RDREQ_sum"}, set(values))
        self.assertIn('nothing on gfx90a matches "GL2C_*"', self.profile("gfx90a", "--pmc", "GL2C_*", code=1))

    def test_notices(self) -> None:
        (self.folder / "my.yaml").write_text(
            "One: {architectures: {gfx1030: {expression: SQ_WAVES/SQ_WAVES}}}")
        said = self.profile("gfx1030", "-E", "my.yaml", "--pmc", "One", "GL2C_HIT[20]", "GUS:1")
        for notice in ("One adds up 4 ratios", "GL2C_HIT[20] cannot count", "can only read 0"):
            self.assertIn(notice, said)

    def test_a_fused_off_cu_is_in_no_minimum(self) -> None:
        chip = {"base": "gfx90a", "name": "hole", "engines": 2, "cus_per_array": 14,
                "cu_masks": ["0x3ffc", "0xfff"]}
        (self.folder / "hole.json").write_text(json.dumps(chip))
        self.profile("hole.json", "--execute", "--pmc", "TCP_GATE_EN1_min,TCP_GATE_EN1_max,TCP_GATE_EN1_sum")
        values = self.first_dispatch()
        self.assertGreater(values["TCP_GATE_EN1_min"], 0)
        self.assertEqual(values["TCP_GATE_EN1_sum"], 24 * values["TCP_GATE_EN1_max"])

    def test_each_kind_of_gpu_gets_its_own_set(self) -> None:
        self.profile("gfx90a,gfx1030", "--set", "lds", "--pmc", "SQ_WAVES")
        run = json.loads((self.folder / "out/r_records/run.json").read_text())
        cdna, rdna = (set(agent["requests"]) for agent in run["agents"] if agent["is_gpu"])
        self.assertLessEqual({"SQ_WAVES", "SQ_LDS_BANK_CONFLICT"}, cdna)
        self.assertLessEqual({"SQ_WAVES", "SQC_LDS_BANK_CONFLICT"}, rdna)
        self.assertIn("there are overview, ", self.profile("gfx90a", "--set", "all", code=1))

    def test_a_pattern_is_not_analysed(self) -> None:
        self.profile("gfx90a", "--set", "overview")
        analysis = self.analysis()
        self.assertEqual(analysis["origin"], "pattern")
        self.assertIsNone(analysis["kernels"][0]["bytes_read"])
        self.assertIn("--execute", analysis["kernels"][0]["command"])


class Findings(Case):
    """See findings.hip."""

    def check(self, gpu: str, lacking: set[str]) -> None:
        self.profile(gpu, "--execute", "--set", "overview")
        kernels = {kernel["name"]: kernel for kernel in self.analysis()["kernels"]}
        findings = {name.removeprefix("with_") for name in kernels if name.startswith("with_")}
        self.assertEqual(len(findings), 8)
        for finding in findings - lacking:
            for kernel, is_expected in ((f"with_{finding}", True), (f"without_{finding}", False)):
                with self.subTest(kernel):
                    found = [each["name"] for each in kernels[kernel]["findings"]]
                    self.assertEqual(finding in found, is_expected, found)
        for bound in ("memory", "compute", "latency", "launch"):
            with self.subTest(bound):
                self.assertEqual(kernels[f"bound_by_{bound}"]["bound"], bound)

        table = json.loads(self.aqlprof("analyze", "--json", "out/r_counter_collection.csv").stdout)
        self.assertEqual(table["origin"], "simulated")
        for kernel in table["kernels"]:
            for key in ("dispatches", "time", "bound", "levels", "findings"):
                self.assertEqual(kernel[key], kernels[kernel["name"]][key], f"{key} of {kernel['name']}")

    def test_cdna(self) -> None:
        self.check("gfx90a", set())

    def test_rdna(self) -> None:
        self.check("gfx1030", {"divergence", "accidental_f64"})


class Habits(Case):
    """See habits.hip."""

    def trace(self, options: str, *habits: str) -> Any:
        self.aqlprof("run", "--sim", "gfx90a", "--execute", "-d", "out", "-o", "r", *options.split(), "--",
                     PROGRAM, *habits)
        return self.analysis()

    def test_bad_habits_are_found(self) -> None:
        analysis = self.trace("--sys-trace", "tiny", "waits", "pageable", "allocates")
        wall, = analysis["wall_times"]
        self.assertEqual({finding["name"] for finding in wall["findings"]},
                         {"tiny_launches", "wait_after_launch", "pageable_copies", "allocation_in_loop"})
        figures = {figure["name"]: figure["value"] for figure in wall["figures"]}
        names = ("launches", "waited_launches", "pageable_bytes", "reallocations")
        self.assertEqual([figures[name] for name in names], [123, 120, 2 << 20, 119])
        self.assertEqual(analysis["trace_command"], "")
        self.assertTrue(self.aqlprof("analyze", "out").stdout.startswith("Wall time: "))

    def test_good_habits_and_ranges(self) -> None:
        wall, = self.trace("--sys-trace --pmc SQ_WAVES")["wall_times"]
        self.assertEqual(wall["findings"] + wall["unchecked"], [])
        self.assertEqual({each["name"]: each["count"] for each in wall["ranges"]}, {"steps": 20, "end": 2})
        for grouping, expected in (("range", {"steps": 20, "end": 2}),
                                   ("Both", {"steps: add_one(int*)": 20, "end: twice(int*)": 1,
                                             "end: add_one(int*)": 1, "(no range): twice(int*)": 1})):
            groups = json.loads(self.aqlprof("analyze", "--json", "--group-by", grouping, "out").stdout)
            counts = {group["name"]: group["dispatches"] for group in groups["kernels"]}
            self.assertLessEqual(expected.items(), counts.items())

    def test_without_a_trace(self) -> None:
        analysis = self.trace("--pmc SQ_WAVES", "waits")
        self.assertIsNone(analysis["wall_times"][0]["time"])
        self.assertEqual(analysis["wall_times"][0]["findings"], [])
        self.assertIn("--sim gfx90a --execute --sys-trace", self.aqlprof("analyze", "out").stdout)
        self.assertIn("--marker-trace", self.aqlprof("analyze", "--group-by", "range", "out", code=1).stderr)


if __name__ == "__main__":
    unittest.main()
