"""Tracing from the command line to the files. Usage: tracing_test.py COMMAND HSA_APP HIP_APP [SUITE...]"""
import csv
import json
import os
import re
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
        self.assertIn((1024, "hipMalloc"), self.query("r_results.db", """
            SELECT size, call.name FROM memory_allocations JOIN regions call USING (guid, stack_id)"""))
        self.assertEqual(self.query("r_results.db", "SELECT region FROM kernels"), [("compute",)] * 3)

    def test_the_ids_of_two_processes_differ(self):
        self.profile("--execute --runtime-trace", "sh", "-c", '"$0" && exec "$0"', HIP_APP)
        self.assertEqual(self.with_calls("memory_copy_trace", "Direction"), self.COPIES * 2)
        self.assertEqual(self.with_calls("kernel_trace", "Kernel_Name"), self.LAUNCHES * 2)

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

    def test_each_pmc_flag_has_a_folder_before_those_of_a_file(self):
        def folders(flags):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            self.said(f"-d out {flags}")
            return {file.parent.name: {row["Counter_Name"]
                                       for row in csv.DictReader(file.read_text().splitlines())}
                    for file in self.folder.glob("out/*/r_counter_collection.csv")}

        self.assertEqual(folders("--pmc SQ_WAVES GRBM_COUNT"), {})
        self.assertEqual(folders("--pmc SQ_WAVES,SQ_INSTS_VALU TCC_HIT --pmc GRBM_COUNT"),
                         {"pass_1": {"SQ_WAVES", "SQ_INSTS_VALU", "TCC_HIT"}, "pass_2": {"GRBM_COUNT"}})
        (self.folder / "in.txt").write_text("pmc: TCC_HIT\n")
        (self.folder / "in.yaml").write_text("jobs: [pmc: TCC_HIT]\n")
        passes = {"pass_1": {"SQ_WAVES"}, "pass_2": {"TCC_HIT"}}
        self.assertEqual(folders("-i in.yaml --pmc SQ_WAVES"), passes)
        self.assertEqual(folders("-i in.txt --pmc SQ_WAVES"), passes | {"pmc_1": {"TCC_HIT", "SQ_WAVES"}})

    def test_summaries_are_of_everything_of_each_domain_or_of_a_group(self):
        def titles(flags):
            return re.findall(r"Summary of (.*) \(simulated", self.said(f"--sys-trace {flags}"))[:-1]

        self.assertEqual(titles(""), [])
        self.assertEqual(titles("-S"), ["kernel dispatches, HSA calls"])
        self.assertEqual(titles("-D"), ["kernel dispatches", "HSA calls"])
        self.assertEqual(titles("--summary-groups .*_API kernel_dispatch|HSA_API"),
                         ["HSA calls", "kernel dispatches, HSA calls"])
        self.assertRegex(self.said("--summary-groups KERNEL"), "KERNEL.* gives no table")

    def test_a_summary_has_its_unit_and_its_place(self):
        shown = self.profile("--sys-trace --stats -S -u usec --summary-output-file stdout", HSA_APP, "launch")
        self.assertNotIn("Summary of kernel", shown.stderr)
        self.assertIn("Total (us)", shown.stdout)
        self.said("--sys-trace --stats -S -u msec --summary-output-file sum")
        lines = [line.split() for line in (self.folder / "r_sum.txt").read_text().splitlines()[3:]]
        totals = {row["Name"]: int(row["TotalDurationNs"])
                  for row in self.rows("kernel_stats") + self.rows("hsa_api_stats")}
        self.assertEqual({line[0]: round(float(line[3].replace(",", "")) * 1e6) for line in lines}, totals)
        for name, domain, _, _, _, share, *_ in lines:
            self.assertEqual(domain, "HSA_API" if name.startswith("hsa_") else "KERNEL_DISPATCH")
            self.assertAlmostEqual(float(share), 100 * totals[name] / sum(totals.values()), delta=0.006)

    def test_too_little_data_gives_no_files_but_keeps_the_records(self):
        self.said("--hsa-trace --minimum-output-data 1")
        self.assertTrue((self.folder / "r_hsa_api_trace.csv").exists())
        self.assertIn("under the 9000 KiB", self.said("--hsa-trace --minimum-output-data 9000"))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["r_records"])
        self.assertIn("2 dispatches", self.succeeds(COMMAND, "report", ".", "-f", "csv").stdout)

    def test_the_configuration_repeats_the_run(self):
        self.said("--pmc SQ_WAVES --pmc GRBM_COUNT --kernel-iteration-range 1 --kernel-include-regex second "
                  "--output-config")
        (self.folder / "r_config.json").rename(self.folder / "again.json")
        (self.folder / "r_counter_collection.csv").unlink()
        self.assertNotIn("not supported", self.said("-i again.json"))
        rows = self.rows("counter_collection")
        self.assertEqual([(row["Kernel_Name"], row["Counter_Name"]) for row in rows],
                         [("second", "SQ_WAVES"), ("second", "GRBM_COUNT")])

    def test_kokkos_labels_are_ranges_and_name_the_kernels(self):
        self.assertIn("fences 0", self.profile("--kokkos-trace", HSA_APP, "kokkos").stdout)
        self.assertCountEqual([row["Function"] for row in self.rows("marker_api_trace")],
                              ["dot", "region", "section", "fence"])
        self.assertEqual([row["Kernel_Name"] for row in self.rows("kernel_trace")], ["dot"])
        own = self.succeeds(COMMAND, "run", "--sim", "gfx90a", "--kokkos-trace", "--", "sh", "-c",
                            f"echo $KOKKOS_TOOLS_LIBS; '{HSA_APP}' launch", KOKKOS_TOOLS_LIBS="own.so")
        self.assertEqual(own.stdout.split()[0], "own.so")
        self.assertIn("names another tool", own.stderr)

    def test_a_trace_takes_its_counters_or_their_period_alone(self):
        traced = "--att --att-buffer-size 1M --kernel-iteration-range 1:5"
        self.assertIn("no effect without --att-perfcounters", self.said(f"{traced} --att-perfcounter-ctrl 3"))
        self.assertRegex(self.said(f"{traced} --att-perfcounters SQ_INST_LEVEL_LDS"),
                         '(?s)"1-5".*saved 2 thread')

    def test_a_flag_that_was_copied_with_a_typeset_dash_is_named(self):
        with self.assertRaisesRegex(AssertionError, "starts with a typeset dash"):
            self.said("\u2013-sys-trace")

    def test_the_doctor_is_the_selftest(self):
        doctor = self.succeeds(COMMAND, "run", "--sim", "gfx90a", "--doctor", "--only", "driver")
        self.assertEqual(doctor.stdout, self.succeeds(COMMAND, "selftest", "--sim", "gfx90a").stdout)
        self.assertIn("no effect", doctor.stderr)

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
