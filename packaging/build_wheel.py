"""What pip calls: packs python/aqlprof, with an installed tree of the libraries and the command inside it."""
from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(aqlprof VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"aqlprof-{VERSION}"
# The package reaches the C API by ctypes, so one wheel serves every Python.
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
METADATA = f"""\
Metadata-Version: 2.1
Name: aqlprof
Version: {VERSION}
Summary: Performance counters and thread traces for AMD GPUs
Requires-Python: >=3.9
Provides-Extra: pandas
Requires-Dist: pandas; extra == "pandas"
"""


def cmake(*arguments: str | Path) -> None:
    subprocess.run(["cmake", *arguments], check=True)


def install_tree(prefix: Path, build: Path) -> None:
    if not (build / "CMakeCache.txt").exists():
        cmake("-S", ROOT, "-B", build, "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_UNITY_BUILD=ON",
              "-DCMAKE_INSTALL_LIBDIR=lib")
        cmake("--build", build, "--parallel", str(len(os.sched_getaffinity(0))))
    cmake("--install", build, "--prefix", prefix, "--component", "runtime", "--strip")


def files_in(folder: Path) -> dict[str, Path]:
    """A wheel has no links, so it holds a library under the names of its links, and not under its own."""
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
    linked = {path.resolve() for path in files if path.is_symlink()}
    return {f"aqlprof/{path.relative_to(folder)}": path
            for path in files if path.is_symlink() or path.resolve() not in linked}


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: dict[str, str] | None = None,
                metadata_directory: str | None = None) -> str:
    """The setting `build-dir` names a finished build to pack, in place of making one."""
    name, info = f"{NAME}-{TAG}.whl", f"{NAME}.dist-info"
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "prefix")
        install_tree(prefix, Path((config_settings or {}).get("build-dir", f"{scratch}/build")))
        with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED,
                             strict_timestamps=False) as wheel:
            for member, path in {**files_in(ROOT / "python/aqlprof"), **files_in(prefix)}.items():
                wheel.write(path, member)
            wheel.writestr(f"{info}/METADATA", METADATA)
            wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n")
            wheel.writestr(f"{info}/entry_points.txt",
                           "[console_scripts]\naqlprof = aqlprof._files:run_command\n")
            record = "".join(record_line(member, wheel.read(member)) for member in wheel.namelist())
            wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
        for name in tracked:
            archive.add(ROOT / name, f"{NAME}/{name}")
        description = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        description.size = len(METADATA)
        archive.addfile(description, io.BytesIO(METADATA.encode()))
    return f"{NAME}.tar.gz"
