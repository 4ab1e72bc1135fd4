"""Where the library and the command are: in the package, if pip built it, and else on the usual paths."""
import os
import signal
import sys
from pathlib import Path


def locate(folder: str, name: str) -> str:
    own = Path(__file__).parent / folder
    return str(own / name) if own.is_dir() else name


def run_command() -> None:
    """The entry point `aqlprof`."""
    # Python ignores these, and a profiled program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    command = Path(__file__).parent / "bin" / "aqlprof"
    os.execv(command, ["aqlprof", *sys.argv[1:]])
