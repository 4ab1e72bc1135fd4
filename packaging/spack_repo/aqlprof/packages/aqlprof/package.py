"""For Spack 1.0 and later: spack repo add packaging/spack_repo/aqlprof && spack install aqlprof"""
from pathlib import Path
from typing import List

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Aqlprof(CMakePackage):
    """Performance counters and thread traces for AMD GPUs: an independent drop-in for AQLprofile,
    with a profiler command, a trace decoder and a simulated GPU."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")
    version("main", branch="main")
    variant("tools", default=True, description="Build the command, libaqlprof and the simulator too")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", when="+tools", type="build")
    # From 6.3 on, ROCR brings hsakmt with it.
    depends_on("hsa-rocr-dev@6.3:")
    for library in ("cli11", "fmt@9:", "libdrm", "nlohmann-json", "numactl", "re2", "sqlite",
                    "yaml-cpp", "zlib-api"):
        depends_on(library, when="+tools")
    # Its clang compiles the kernels, and its disassembler is linked in. ROCm 6.4 is the first with LLVM 19.
    depends_on("llvm-amdgpu@6.4:", when="+tools", type="build")

    def cmake_args(self) -> List[str]:
        return [self.define_from_variant("AQLPROF_BUILD_TOOLS", "tools")]
