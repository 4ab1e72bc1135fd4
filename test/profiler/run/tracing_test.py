"""Tracing from the command line to the files. Usage: tracing_test.py COMMAND HSA_APP HIP_APP [SUITE...]"""
import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from contextlib import closing
from pathlib import Path

COMMAND, HSA_APP, HIP_APP = (os.path.abspath(sys.argv.pop(1)) for _ in range(3))


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def succeeds(self, *words, **variables):
        outcome = subprocess.run(words, cwd=self.folder, env=os.environ | variables, text=True,
                                 stdin=subprocess.DEVNULL, capture_output=True)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        return outcome

    def profile(self, flags, *program):
        return self.succeeds(COMMAND, "run", *f"--sim gfx90a -o r {flags} --".split(), *program)

    def rows(self, name):
        with open(self.folder / f"r_{name}.csv", newline="") as file:
            return list(csv.DictReader(file))

    def query(self, file, statement):
        with closing(sqlite3.connect(self.folder / file)) as database:
            return database.execute(statement).fetchall()


class Hip(InFolder):
    """The program has two streams, two copies, a launch, a graph of two launches, and two ranges."""

    LAUNCHES = [("add_one(int*)", 2, "hipLaunchKernel"), ("twice(int*)", 1, "hipGraphLaunch"),
                ("twice(int*)", 1, "hipGraphLaunch")]
    COPIES = [("MEMORY_COPY_HOST_TO_DEVICE", 2, "hipMemcpyAsync"),
              ("MEMORY_COPY_DEVICE_TO_HOST", 0, "hipMemcpy")]

    def with_calls(self, table, name):
        calls = {call["Correlation_Id"]: call for call in self.rows("hip_api_trace")}
        found = []
        for row in sorted(self.rows(table), key=lambda row: int(row["Start_Timestamp"])):
            call = calls[row["Correlation_Id"]]
            self.assertGreater(int(row["Start_Timestamp"]), int(call["Start_Timestamp"]))
            found.append((row[name], int(row["Stream_Id"]), call["Function"]))
        return found

    def test_every_launch_and_copy_is_tied_to_its_call(self):
        self.assertEqual(self.profile("--execute --sys-trace -f csv rocpd", HIP_APP).stdout, "4\n")
        self.assertEqual(self.with_calls("kernel_trace", "Kernel_Name"), self.LAUNCHES)
        self.assertEqual(self.with_calls("memory_copy_trace", "Direction"), self.COPIES)
        ranges = [row["Function"] for row in self.rows("marker_api_trace")]
        self.assertCountEqual(ranges, ["upload", "compute"])

        for view, table, expected in (("kernels", "kernel_trace", self.LAUNCHES),
                                      ("memory_copies", "memory_copy_trace", self.COPIES)):
            joined = self.query("r_results.db", f"""
                SELECT work.name, work.stream_id, call.name, work.stack_id FROM {view} work
                JOIN regions call USING (guid, stack_id) ORDER BY work.start""")
            self.assertEqual([row[:3] for row in joined], expected)
            self.assertCountEqual([row[3] for row in joined],
                                  [int(row["Correlation_Id"]) for row in self.rows(table)])
        self.assertEqual(self.query("r_results.db", "SELECT size FROM memory_copies"), [(1024,)] * 2)
        self.assertEqual(self.query("r_results.db", "SELECT region FROM kernels"), [("compute",)] * 3)

    def test_counters_are_tied_to_the_same_calls(self):
        self.profile("--execute --hip-trace --pmc SQ_WAVES", HIP_APP)
        calls = {call["Correlation_Id"]: call["Function"] for call in self.rows("hip_api_trace")}
        counted = [(calls[row["Correlation_Id"]], float(row["Counter_Value"]))
                   for row in self.rows("counter_collection")]
        self.assertEqual(counted, [(call, 4) for _, _, call in self.LAUNCHES])


@unittest.skipUnless(shutil.which("ompi_info"), "no Open MPI")
class OpenMpi(InFolder):
    def test_two_ranks_give_one_timeline(self):
        # The variable keeps mpirun from looking for ssh.
        self.succeeds("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", COMMAND, "run",
                      "--sim", "gfx90a", "--sys-trace", "-d", "out", "-o", "r", "--", HSA_APP, "ranges",
                      OMPI_MCA_plm_rsh_agent="false")
        self.succeeds(COMMAND, "report", "out", "-f", "timeline", "rocpd")
        events = json.loads((self.folder / "out/report_timeline.json").read_text())["traceEvents"]
        ranks = {event["pid"]: event["args"]["name"].split(",")[0]
                 for event in events if event["name"] == "process_name"}
        kernels = Counter(ranks[event["pid"]] for event in events if event.get("cat") == "kernel")
        self.assertEqual(kernels, {"Rank 0": 4, "Rank 1": 4})
        self.assertEqual({ranks[event["pid"]] for event in events if event.get("cat") == "hsa"}, set(kernels))

        # The ranks share one axis: their ranges are as far apart on it as on the host's clock.
        starts = sorted(event["ts"] for event in events if event["name"] == "inner")
        clock = self.query("out/report_results.db",
                           """SELECT start FROM regions WHERE extdata LIKE '%"inner"%' ORDER BY start""")
        self.assertEqual((len(starts), len(clock)), (2, 2))
        self.assertAlmostEqual(starts[1] - starts[0], (clock[1][0] - clock[0][0]) / 1000, delta=0.01)


class OtherProfilersFlags(InFolder):
    def said(self, flags):
        return self.profile(flags, HSA_APP, "launch", "2").stderr

    def test_what_is_not_collected_is_named(self):
        flags = ["--hip-event-trace", "--hip-graph-trace", "--hipfile-trace", "--rocshmem-trace",
                 "--att-no-detail", "--att-resource-mode code-object",
                 "--disable-signal-handlers SIGINT SIGTERM"]
        said = self.said(" ".join(flags))
        for flag in flags:
            self.assertRegex(said, flag.split()[0] + ".*not supported")
        self.assertEqual(len(self.rows("kernel_trace")), 2)

    def test_every_replay_mode_collects_all_counters(self):
        for mode, notices in (("application", 0), ("kernel --kernel-replay-beta-enabled", 1)):
            said = self.said(f"--pmc SQ_WAVES --pmc GRBM_COUNT --replay-mode {mode}")
            self.assertEqual(said.count("each pass runs the whole program"), notices)
            self.assertEqual(Counter(row["Counter_Name"] for row in self.rows("counter_collection")),
                             {"SQ_WAVES": 2, "GRBM_COUNT": 2})

    def test_each_way_to_ask_for_a_summary_gives_one(self):
        self.assertNotIn("Summary of HSA calls", self.said("--hsa-trace"))
        for flag in ("-S", "-D", "--summary-groups HSA_API"):
            self.assertIn("Summary of HSA calls", self.said(f"--hsa-trace {flag}"))

    def test_a_variable_that_is_not_set_costs_a_notice(self):
        self.assertRegex(self.said("-d %env{RUN_TEST_UNSET}%/out"), "RUN_TEST_UNSET.* is not set")
        self.assertTrue((self.folder / "unset/out/r_kernel_trace.csv").exists())


@unittest.skipUnless(shutil.which("gcc"), "no gcc")
class Sanitizer(InFolder):
    def test_a_program_that_has_one_gets_its_queues(self):
        library = self.succeeds("gcc", "-print-file-name=libasan.so").stdout.strip()
        if not os.path.isabs(library):
            self.skipTest("no AddressSanitizer")
        self.profile(f"--sys-trace --preload {library}", HSA_APP, "launch", "2")
        self.assertEqual(len(self.rows("kernel_trace")), 2)


if __name__ == "__main__":
    unittest.main()
