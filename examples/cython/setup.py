import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

import squareone

# Apple's compiler has no OpenMP, and `prange` then runs on one thread.
openmp = {"win32": ["/openmp"], "darwin": []}.get(sys.platform, ["-fopenmp"])
game = Extension(
    "own_game",
    ["own_game.pyx"],
    include_dirs=[squareone.get_include()],
    extra_compile_args=openmp,
    extra_link_args=[] if sys.platform == "win32" else openmp,
)
setup(ext_modules=cythonize([game], include_path=[squareone.get_include()]))
