#!/usr/bin/env bash
# Checks out the tree as Git for Windows does, with CRLF and no symbolic links. From that it builds
# the sdist and a repaired wheel, and runs the sdist's examples for compiled code against the wheel.
set -euo pipefail
python=$1 scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CFLAGS=-O0 # this checks the packaging, and optimizing would take most of its time

git -c core.symlinks=false -c core.autocrlf=true checkout-index --all --prefix "$scratch/checkout/"
dist=$PWD/tools/dist.sh
cd "$scratch/checkout"
bash "$dist" "$python" "$scratch/dist" "$scratch/fresh"

"$python" -m pip --python "$scratch/fresh" install -q --no-compile \
    Cython hypothesis numba pytest setuptools
tar -xzf "$scratch"/dist/*.tar.gz -C "$scratch"
cd "$scratch"/squareone-*/
"$scratch/fresh/bin/pytest" -q -p no:cacheprovider tests/simulation/test_compiled.py
