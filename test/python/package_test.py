"""The Python package, on the simulator. `aqlprof` is on the PATH. Usage: package_test.py APP"""
import ast
import ctypes.util
import importlib.util
import subprocess
import sys
import tempfile
import textwrap
import unittest
import warnings
from pathlib import Path

import aqlprof

APP = sys.argv.pop(1)
EXAMPLE = Path(__file__).resolve().parents[2] / "docs/examples/region.py"


def simulated(*arguments, gpus="gfx90a", flags=()):
    done = subprocess.run(["aqlprof", "sim", "--gpu", gpus, *flags, "--", sys.executable, "-B", *arguments],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


class Results(unittest.TestCase):
    def test_a_run_loads_as_rows(self):
        with tempfile.TemporaryDirectory() as folder:
            self.assertRaisesRegex(aqlprof.Error, "holds no results", aqlprof.load, folder)
            subprocess.run(["aqlprof", "run", "--sim", "gfx90a", "--pmc", "SQ_WAVES", "GPU_UTIL",
                            "-d", folder, "--", APP, "launch", "3"], capture_output=True, check=True)
            before = sorted(Path(folder).rglob("*"))
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                rows, table = aqlprof.load_rows(Path(folder)), aqlprof.load(folder)
            self.assertEqual(sorted(Path(folder).rglob("*")), before)
        self.assertEqual([(row["kernel"], row["SQ_WAVES"]) for row in rows],
                         [("first", 1), ("second", 2), ("first", 3)])
        self.assertTrue(rows[0]["simulated"])
        self.assertNotIn("GRBM_COUNT", rows[0])
        if importlib.util.find_spec("pandas"):
            self.assertEqual(table.groupby("kernel")["SQ_WAVES"].sum().to_dict(), {"first": 4, "second": 2})
        else:
            self.assertEqual(table, rows)

    def test_a_refusal_is_an_error(self):
        self.assertRaisesRegex(aqlprof.Error, "has not loaded HIP", aqlprof.Session, "SQ_WAVES")


@unittest.skipUnless(ctypes.util.find_library("amdhip64"), "HIP is not installed")
class Hip(unittest.TestCase):
    def program(self, body, **machine):
        start = textwrap.dedent("""
            import aqlprof, ctypes, ctypes.util, os, unittest
            hip, check = ctypes.CDLL(ctypes.util.find_library("amdhip64")), unittest.TestCase()
            def fill():
                memory = ctypes.c_void_p()
                assert hip.hipMalloc(ctypes.byref(memory), 1 << 16) == hip.hipMemset(memory, 0, 1 << 16) == 0
            """)
        return simulated("-c", start + textwrap.dedent(body), **machine).stderr

    def test_the_manuals_example(self):
        totals = ast.literal_eval(simulated(EXAMPLE, flags=["--execute"]).stdout)
        self.assertGreater(totals["SQ_WAVES"], 0)
        self.assertEqual(totals["WRITE_SIZE"], 1024)

    def test_a_session_is_of_its_device(self):
        said = self.program("""
            with aqlprof.Session("SQ_WAVES", device=1) as session:
                check.assertRaises(aqlprof.Error, session.totals)
                with session.region():
                    fill()
                check.assertEqual(session["SQ_WAVES"], 0)
                hip.hipSetDevice(1)
                with check.assertRaises(KeyError), session.region():
                    fill()
                    raise KeyError
                check.assertGreater(session["SQ_WAVES"], 0)
                places = session.by_place("SQ_WAVES")
                check.assertEqual(sum(places.values()), session["SQ_WAVES"])
                check.assertEqual({place.engine for place in places}, set(range(8)))
            check.assertRaisesRegex(aqlprof.Error, "destroyed", session.totals)
            check.assertRaisesRegex(aqlprof.Error, "no HIP device 2", aqlprof.Session, "SQ_WAVES", 2)
            assert os.system('test -z "$HSA_TOOLS_LIB"') == 0
            """, gpus="gfx1030,gfx90a")
        self.assertNotIn("may miss", said)

    def test_a_late_session_says_what_it_may_miss(self):
        self.assertIn("SQ_WAVES may miss this program's kernels", self.program("""
            fill()
            with aqlprof.count("SQ_WAVES", "CU_NUM") as totals:
                fill()
            check.assertEqual(totals["CU_NUM"], 104)
            with check.assertRaisesRegex(aqlprof.Error, "need 2 passes"):
                with aqlprof.count("TCC_HIT", "TCC_MISS", "TCC_REQ", "TCC_READ", "TCC_WRITE"):
                    pass
            """))


if __name__ == "__main__":
    unittest.main()
