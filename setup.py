"""Compiles fast/. Everything else is declared in pyproject.toml."""

import os
import shlex
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

FAST = Path("src/squareone/fast")
if not FAST.is_dir():
    raise SystemExit(
        f"{FAST} should be a symbolic link to fast/, but this checkout has no links. "
        "Clone again with: git clone -c core.symlinks=true URL"
    )

# SQUAREONE_CHECKED=1 builds with bounds checks, AddressSanitizer and UBSan.
CHECKED = os.environ.get("SQUAREONE_CHECKED") == "1"
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
OPTIMIZE = ["-O1", "-g1", "-fno-wrapv"] if CHECKED else ["-O3", "-g0"]
OVERRIDES = shlex.split(os.environ.get("CFLAGS", ""))  # the last flag wins, so these go last
# These let the compiler assume that there is no NaN or infinity, or reorder or flush arithmetic.
UNSAFE = {"-Ofast", "-ffast-math", "-ffinite-math-only", "-funsafe-math-optimizations"}
UNSAFE |= {"-fassociative-math", "-freciprocal-math", "-fno-honor-nans", "-fno-honor-infinities"}
UNSAFE |= {"-ffp-model=fast", "-ffp-model=aggressive", "-mdaz-ftz", "-fsingle-precision-constant"}
for variable in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS", "LDSHARED"):
    for flag in UNSAFE.intersection(shlex.split(os.environ.get(variable, ""))):
        raise SystemExit(
            f"{variable} has {flag}, with which squareone gives wrong answers; remove it"
        )
BUILD = "build/checked" if CHECKED else "build/release"
DIRECTIVES = {"boundscheck": CHECKED, "wraparound": False, "cdivision": True, "language_level": 3}
DIRECTIVES |= {"auto_pickle": False, "autotestdict": False}  # neither is used


def extension(source: Path) -> Extension:
    """One module. The kernels are compiled into `simd`, and the others call them through it."""
    holds_kernels = source.stem == "simd"
    return Extension(
        f"squareone.fast.{source.stem}",
        [str(source), *sorted(map(str, FAST.glob("kernels/*.c") if holds_kernels else []))],
        depends=sorted(map(str, FAST.glob("kernels/*.h" if holds_kernels else "kernels/api.h"))),
        include_dirs=[str(FAST / "kernels")],
        extra_compile_args=OPTIMIZE + SANITIZE + OVERRIDES,
        extra_link_args=SANITIZE,
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(FAST.glob("*.pyx"))],
        build_dir=f"{BUILD}/cython",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
    ),
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": os.cpu_count()}},
)
