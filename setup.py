"""Compiles fast/. Everything else is declared in pyproject.toml."""

import multiprocessing
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

# SQUAREONE_CHECKED=1 builds with bounds checks, AddressSanitizer and UBSan.
CHECKED = os.environ.get("SQUAREONE_CHECKED") == "1"
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
OPTIMIZE = ["-O1", "-g1", "-fno-wrapv"] if CHECKED else ["-O3", "-g0"]
OVERRIDES = shlex.split(os.environ.get("CFLAGS", ""))  # the last flag wins, so these go last
FLAGS = {"extra_compile_args": OPTIMIZE + SANITIZE + OVERRIDES, "extra_link_args": SANITIZE}
# These let the compiler assume that there is no NaN or infinity, or reorder or flush arithmetic.
UNSAFE = {"-Ofast", "-ffast-math", "-ffinite-math-only", "-funsafe-math-optimizations"}
UNSAFE |= {"-fassociative-math", "-freciprocal-math", "-fno-honor-nans", "-fno-honor-infinities"}
UNSAFE |= {"-ffp-model=fast", "-ffp-model=aggressive", "-mdaz-ftz", "-fsingle-precision-constant"}
for variable in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS", "LDSHARED"):
    for flag in UNSAFE.intersection(shlex.split(os.environ.get(variable, ""))):
        raise SystemExit(
            f"{variable} has {flag}, with which squareone gives wrong answers; remove it"
        )
# Cython's own support code, which would otherwise be compiled into every module.
RUNTIME = "squareone.fast.support.runtime"
BUILD = "build/checked" if CHECKED else "build/release"
DIRECTIVES = {"boundscheck": CHECKED, "wraparound": False, "cdivision": True, "language_level": 3}
DIRECTIVES |= {"auto_pickle": False, "autotestdict": False}  # neither is used
DIRECTIVES |= {"freethreading_compatible": True}  # docs/code.md says what that takes
# The folder of a Windows Python to build for: this one or, for `make cross-compile`, another.
WINDOWS = sys.base_prefix if sys.platform == "win32" else os.environ.get("SQUAREONE_WINDOWS")


def staged() -> list[Path]:
    """Cython finds a .pxd by its package's folders, so the sources are copied into that shape."""
    folder = Path(BUILD, "staged/squareone/fast")
    shutil.rmtree(folder.parent, ignore_errors=True)
    shutil.copytree("fast", folder, ignore=shutil.ignore_patterns("*.so", "*.pyd", "kernels"))
    (folder.parent / "__init__.py").touch()
    return sorted(folder.rglob("*.pyx"))


def extension(source: Path) -> Extension:
    """One module. The kernels are compiled into `simd`, and the others call them through it."""
    holds_kernels, kernels = source.stem == "simd", Path("fast/kernels")
    return Extension(
        ".".join(source.relative_to(f"{BUILD}/staged").with_suffix("").parts),
        [path.as_posix() for path in (source, *sorted(kernels.glob("*.c")) * holds_kernels)],
        depends=sorted(
            path.as_posix() for path in kernels.glob("*.h" if holds_kernels else "api.h")
        ),
        include_dirs=[kernels.as_posix()],
        **FLAGS,
    )


class BuildForWindows(build_ext):
    """MSVC lacks the vector extensions of the kernels, so Clang builds them, as Zig ships it."""

    def build_extension(self, module: Extension) -> None:
        out, python = Path(self.get_ext_fullpath(module.name)), Path(WINDOWS)
        out.parent.mkdir(parents=True, exist_ok=True)
        cpu = "aarch64" if sysconfig.get_platform() == "win-arm64" else "x86_64"
        free = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
        library = python / "libs" / f"python3{sys.version_info.minor}{'t' * free}.lib"
        subprocess.run(
            [
                *(
                    sys.executable,
                    "-m",
                    "ziglang",
                    "cc",
                    "-target",
                    f"{cpu}-windows-gnu",
                    "-shared",
                ),
                *("-fwrapv", "-DNDEBUG", "-DMS_WIN64", *["-DPy_GIL_DISABLED=1"] * free),
                *(f"-I{folder}" for folder in (*module.include_dirs, python / "include")),
                *(*module.extra_compile_args, *module.sources, str(library), "-o", str(out)),
            ],
            check=True,
        )
        for leftover in (*out.parent.glob("*.lib"), *out.parent.glob("*.pdb")):
            leftover.unlink()


setup(
    # The twins are folders at the top level, and subpackages once installed.
    packages=[
        *find_packages("src"),
        *(f"squareone.{name}" for name in find_packages(include=["reference*", "fast*"])),
    ],
    package_dir={"": "src", "squareone.reference": "reference", "squareone.fast": "fast"},
    ext_modules=cythonize(
        [*map(extension, staged()), Extension(RUNTIME, ["runtime.c"], **FLAGS)],
        shared_utility_qualified_name=RUNTIME,
        build_dir=f"{BUILD}/cython",
        include_path=[f"{BUILD}/staged"],
        compiler_directives=DIRECTIVES,
        # Without a fork, each worker would run this file again.
        nthreads=os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0,
    ),
    cmdclass={"build_ext": BuildForWindows} if WINDOWS else {},
    options={
        "build": {"build_base": BUILD},
        "build_ext": {"parallel": not WINDOWS and os.cpu_count()},
    },
)
