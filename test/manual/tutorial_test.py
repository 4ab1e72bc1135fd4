"""Runs the commands of docs/tutorial.md, and holds their output to the page's.

Usage: tutorial_test.py PROGRAM...
The programs' folders go on the PATH. Numbers and line breaks may differ, and "..." stands for any text.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def outline(text: str) -> str:
    """A number that follows a file's name is a line, and stays."""
    return " ".join(re.sub(r"(?<![\w:.])\d[\d,.]*", "N", text).split())


def main() -> int:
    path = os.pathsep.join([*(str(Path(program).parent) for program in sys.argv[1:]), os.environ["PATH"]])
    blocks = re.findall(r"^```console\n(.*?)^```", (DOCS / "tutorial.md").read_text(), re.M | re.S)
    steps = [step.split("\n", 1) for block in blocks for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(DOCS / "examples/transpose.hip", folder)
        for command, shown in steps:
            outcome = subprocess.run(command, shell=True, cwd=folder, env=os.environ | {"PATH": path},
                                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            pattern = ".*".join(re.escape(outline(part)) for part in shown.split("..."))
            if outcome.returncode != 0 or (shown and not re.fullmatch(pattern, outline(outcome.stdout))):
                print(f"$ {command}\nThe page has:\n{shown}\nBut it gave:\n{outcome.stdout}")
                return 1
    print(f"{len(steps)} commands ran as the page says")
    return 0 if steps else 1


if __name__ == "__main__":
    sys.exit(main())
