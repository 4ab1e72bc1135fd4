"""Checks that the table in docs/gpus.md is the library's, or rewrites it."""
import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "gpus.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("printer", help="the program print_gpu_table")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()

    table = subprocess.check_output([arguments.printer], text=True)
    page = PAGE.read_text(encoding="utf-8")
    before, _, after = re.split(r"(?<=update_gpu_table\. -->)|(?=<!-- End of the generated table)", page)
    current = f"{before}\n\n{table}\n{after}"
    if arguments.write:
        PAGE.write_text(current, encoding="utf-8")
    elif page != current:
        sys.stderr.writelines(difflib.unified_diff(page.splitlines(True), current.splitlines(True)))
        sys.exit(f"{PAGE} is out of date: build the target update_gpu_table")


if __name__ == "__main__":
    main()
