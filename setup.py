"""Builds the extension: the kernels once for each instruction set, and the rest once.

The compiler is $CC, or else `cc`. With neither, or with CC=zig, it is the Clang in the `ziglang`
package. So it always is for Windows, since the kernels need vector extensions that MSVC lacks.
CFLAGS and LDFLAGS are honoured, and _PYTHON_HOST_PLATFORM names another platform to build for.
"""

import os
import platform
import re
import shlex
import struct
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

SOURCES = sorted(Path("csrc").glob("*/*.c"))
HEADERS = sorted(Path("csrc").glob("*/*.h")) + sorted(Path("csrc").glob("*/*.cu"))
KERNEL_FOLDERS = ("cuda", "frame", "materials", "lights", "raster", "shade")

# These follow CFLAGS, since no flag may let the compiler round differently from the source.
FIXED_FLAGS = [
    *("-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"),
    *("-fno-strict-aliasing", "-fvisibility=hidden", "-Wall", "-Wno-psabi"),
]
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt", "-mprfchw"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
# The flags of each kernel set besides the generic one. binding/dispatch.c expects the same sets.
INSTRUCTION_SETS = {
    "x86_64": {"avx2": ["-DISA_AVX2", *AVX2], "avx512": ["-DISA_AVX512", *AVX512]},
    "aarch64": {"neon": ["-DISA_NEON"]},
}

PLATFORM = sysconfig.get_platform()  # linux-x86_64, win-amd64, macosx-10.15-universal2, ...
FOR_WINDOWS, FOR_MACOS = PLATFORM.startswith("win"), PLATFORM.startswith("macosx")
ZIG = "ziglang>=0.17.1"


def architectures() -> list[str]:
    """Name the processors to build for. python.org's Python for macOS holds two."""
    name = PLATFORM.rpartition("-")[2]
    if name == "win32":
        sys.exit("lightpass needs a 64-bit Python: install one from python.org")
    aliases = {"universal2": ["x86_64", "aarch64"], "amd64": ["x86_64"], "arm64": ["aarch64"]}
    return aliases.get(name, [name])


def system_compiler() -> list[str] | None:
    """Return the command of this machine's own compiler, if it has one that can be used."""
    if FOR_WINDOWS or os.environ.get("CC") == "zig":
        return None
    if os.environ.get("CC"):
        return shlex.split(os.environ["CC"])
    try:  # a Mac without Apple's tools has a `cc` that only offers to install them
        subprocess.run(["cc", "--version"], check=True, capture_output=True)
    except OSError, subprocess.CalledProcessError:
        return None
    return ["cc"]


SYSTEM_COMPILER = system_compiler()


def compiler_for(architecture: str) -> list[str]:
    """Return the command that compiles and links for one processor."""
    if FOR_MACOS:
        version = os.environ.get("MACOSX_DEPLOYMENT_TARGET") or PLATFORM.split("-")[1]
        if architecture == "aarch64" and version.startswith("10."):
            version = "11.0"  # the first for Apple's processors
        system = f"macos.{version}"
        options = [
            "-arch",
            architecture.replace("aarch64", "arm64"),
            f"-mmacosx-version-min={version}",
        ]
    elif FOR_WINDOWS:
        system, options = "windows-gnu", []
    else:
        system, options = (
            "linux-gnu.2.28" if platform.libc_ver()[0] == "glibc" else "linux-musl",
            [],
        )
    if SYSTEM_COMPILER:
        return [*SYSTEM_COMPILER, *options]
    return [sys.executable, "-m", "ziglang", "cc", "-target", f"{architecture}-{system}"]


def flags_from(variable: str) -> list[str]:
    return shlex.split(os.environ.get(variable, ""))


def run(*command: object, cwd: Path | None = None) -> None:
    words = [str(word) for word in command]
    try:
        subprocess.run(words, cwd=cwd, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        if SYSTEM_COMPILER:
            advice = "install GCC or Clang and name it in CC, or set CC=zig to have one downloaded"
        else:
            advice = f'if the compiler is missing, run: pip install "{ZIG}"'
        raise CompileError(f"{shlex.join(words)}\nfailed; {advice}") from error


class BuildKernels(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        """Python 3.15 adds the platform to the suffix, and 3.14 would not find that file."""
        return str(Path(*fullname.split("."))) + (".pyd" if FOR_WINDOWS else ".abi3.so")

    def build_extension(self, ext: Extension) -> None:
        if not Path(sysconfig.get_path("include"), "Python.h").exists():
            raise CompileError(
                "this Python lacks its C headers: install python3-dev (Debian, Ubuntu) "
                "or python3-devel (Fedora)"
            )
        folder = Path(self.build_temp).resolve()
        sources = [*SOURCES, embed_device_sources(folder)]
        libraries = {
            name: self.build_library(name, sources, folder / name) for name in architectures()
        }
        path = Path(self.get_ext_fullpath(ext.name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a running program may have the old one mapped
        path.write_bytes(
            universal_binary(libraries) if len(libraries) > 1 else libraries.popitem()[1]
        )
        path.chmod(0o755)

    def build_library(self, architecture: str, sources: list[Path], folder: Path) -> bytes:
        compiler = compiler_for(architecture)
        debugging = ["-UNDEBUG"] if self.debug else ["-g0", "-DNDEBUG"]  # asserts contracts
        flags = ["-std=c11", "-O3", "-fPIC", *debugging, *flags_from("CFLAGS"), *FIXED_FLAGS]
        jobs = {
            f"{name}-{source.parent.name}-{source.stem}.o": [*own_flags, "-c", source]
            for source in sources
            for name, own_flags in variants_of(source, architecture).items()
        }
        folder.mkdir(parents=True, exist_ok=True)
        command = [*compiler, *flags, "-Icsrc"]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda name: run(*command, *jobs[name], "-o", folder / name), jobs))

        # From inside the folder, since whole paths would overflow Windows' longest command.
        library = self.get_ext_filename("_core")
        options = [*flags_from("CFLAGS"), *flags_from("LDFLAGS"), *link_flags()]
        run(*compiler, "-shared", *jobs, *options, "-o", library, cwd=folder)
        return (folder / library).read_bytes()


def variants_of(source: Path, architecture: str) -> dict[str, list[str]]:
    """Return the flags that set apart each object made from a source file."""
    if source.parent.name in KERNEL_FOLDERS:
        sets = {"generic": [], **INSTRUCTION_SETS.get(architecture, {})}
        return {name: [f"-DISA_NAME={name}", *flags] for name, flags in sets.items()}
    if source.parent.name == "binding":
        headers = (np.get_include(), *map(sysconfig.get_path, ("include", "platinclude")))
        return {"shared": [word for folder in headers for word in ("-isystem", folder)]}
    return {"shared": []}


def link_flags() -> list[str]:
    if FOR_WINDOWS:  # python3.dll is the stable ABI
        return ["-s", f"-L{Path(sys.base_prefix, 'libs')}", "-lpython3"]
    return ["-undefined", "dynamic_lookup"] if FOR_MACOS else ["-lm", "-lpthread"]


def universal_binary(libraries: dict[str, bytes]) -> bytes:
    """Join Mach-O files as `lipo -create` would; zig has no lipo. See <mach-o/fat.h>."""
    page_bits = 14
    page = 1 << page_bits
    header, body = struct.pack(">2I", 0xCAFEBABE, len(libraries)), b""
    for library in libraries.values():
        body += bytes(-len(body) % page)
        cpu_type, cpu_subtype = struct.unpack_from("<2I", library, 4)
        header += struct.pack(
            ">5I", cpu_type, cpu_subtype, page + len(body), len(library), page_bits
        )
        body += library
    return header.ljust(page, b"\0") + body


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


setup(
    ext_modules=[
        Extension(
            "lightpass._core",
            [source.as_posix() for source in SOURCES],
            depends=[header.as_posix() for header in HEADERS],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildKernels},
    options={"bdist_wheel": {"py_limited_api": "cp314"}},
    setup_requires=[] if SYSTEM_COMPILER else [ZIG],  # pip adds these to pyproject.toml's
)
