"""Builds the extension: the kernels once for each instruction set, and the rest once.

CC and CFLAGS are honoured. No flag may let the compiler round differently from the source.
"""

import os
import re
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCES = sorted(Path("csrc").glob("*/*.c"))
HEADERS = sorted(Path("csrc").glob("*/*.h")) + sorted(Path("csrc").glob("*/*.cu"))
KERNEL_FOLDERS = ("cuda", "frame", "materials", "lights", "raster", "shade")

FLAGS = [
    *("-std=c11", "-O3", "-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"),
    *("-fno-strict-aliasing", "-fvisibility=hidden", "-Wall", "-Wno-psabi"),
]
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt", "-mprfchw"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]


def instruction_sets() -> dict[str, list[str]]:
    """Return the flags of each kernel set for the platform being built for."""
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    if "x86_64" in target or "amd64" in target:
        return {"generic": [], "avx2": ["-DISA_AVX2", *AVX2], "avx512": ["-DISA_AVX512", *AVX512]}
    if "aarch64" in target or "arm64" in target:
        return {"generic": [], "neon": ["-DISA_NEON"]}
    return {"generic": []}


class BuildKernels(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        """Python 3.15 adds the platform to the suffix, and older ones would not find that file."""
        return re.sub(r"\.abi3-[\w-]+\.so$", ".abi3.so", super().get_ext_filename(fullname))

    def build_extension(self, ext: Extension) -> None:
        if sys.platform == "win32":  # the kernels need vector extensions, which MSVC lacks
            self.compiler.initialize()
            self.compiler.cc = "clang-cl"
        shared = [s for s in SOURCES if not is_kernel(s)] + [
            embed_device_sources(Path(self.build_temp))
        ]
        jobs = [(source, "shared", []) for source in shared]
        for name, flags in instruction_sets().items():
            jobs += [(s, name, [f"-DISA_NAME={name}", *flags]) for s in SOURCES if is_kernel(s)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(lambda job: self.compile_one(ext, *job), jobs))
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(ext.name),
            libraries=self.get_libraries(ext),
            export_symbols=self.get_export_symbols(ext),
            build_temp=self.build_temp,
        )

    def compile_one(self, ext: Extension, source: Path, folder: str, flags: list[str]) -> str:
        debugging = ["-UNDEBUG"] if self.debug else ["-g0", "-DNDEBUG"]  # asserts contracts
        prefix = "/clang:" if sys.platform == "win32" else ""
        (output,) = self.compiler.compile(
            [str(source)],
            output_dir=str(Path(self.build_temp, folder)),
            include_dirs=ext.include_dirs,
            extra_postargs=[prefix + flag for flag in (*FLAGS, *debugging, *flags)],
        )
        return output


def embed_device_sources(folder: Path) -> Path:
    """Write a C file that holds the GPU's source, so that NVRTC compiles what this build did."""
    texts: dict[str, bytes] = {}
    wanted = ["device/entry.cu"]
    while wanted:
        if (name := wanted.pop()) not in texts:
            texts[name] = Path("csrc", name).read_bytes()
            wanted += re.findall(r'#include "(.+)"', texts[name].decode())
    data = b"".join(name.encode() + b"\0" + text + b"\0" for name, text in sorted(texts.items()))
    path = folder / "device_sources.c"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "#include <stddef.h>\n"
        f"const unsigned char DEVICE_SOURCES[] = {{{','.join(map(str, data))}}};\n"
        "const size_t DEVICE_SOURCES_SIZE = sizeof DEVICE_SOURCES;\n"
    )
    return path


def is_kernel(source: Path) -> bool:
    return source.parent.name in KERNEL_FOLDERS


setup(
    ext_modules=[
        Extension(
            "lightpass._core",
            [source.as_posix() for source in SOURCES],
            depends=[header.as_posix() for header in HEADERS],
            include_dirs=["csrc", np.get_include()],
            libraries=[] if sys.platform == "win32" else ["m", "pthread"],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildKernels},
    options={"bdist_wheel": {"py_limited_api": "cp314"}},
)
