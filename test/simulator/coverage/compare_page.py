"""Holds the tables of the page on instructions to what the simulator executes."""
import argparse
import difflib
import pathlib
import subprocess
import sys

MARK = "<!-- The rest is generated: build the target `coverage_page`. -->\n\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("printer", help="the program print_coverage")
    parser.add_argument("page", type=pathlib.Path)
    parser.add_argument("--write", action="store_true", help="bring the page up to date")
    options = parser.parse_args()
    page = options.page.read_text()
    tables = subprocess.run([options.printer], check=True, stdout=subprocess.PIPE, text=True).stdout
    wanted = page[:page.index(MARK)] + MARK + tables
    if options.write:
        options.page.write_text(wanted)
    elif wanted != page:
        print(*difflib.unified_diff(page.splitlines(), wanted.splitlines(), n=0), sep="\n")
        sys.exit(f"{options.page} is out of date: build the target coverage_page")


if __name__ == "__main__":
    main()
