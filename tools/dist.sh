#!/usr/bin/env bash
# Builds the sdist and, from that, a manylinux wheel. Then runs it with no compiler on the path, in
# a new virtual environment. A third argument names that, and keeps it.
set -euo pipefail
python=$1 out=$2 scratch=$(mktemp -d)
fresh=${3:-$scratch/fresh}
trap 'rm -rf "$scratch"' EXIT

"$python" -m build --no-isolation --outdir "$scratch" . > "$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }
rm -rf "$out" && mkdir -p "$out"
cp "$scratch"/*.tar.gz "$out"
"$python" -m auditwheel repair --wheel-dir "$out" "$scratch"/*.whl > "$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }

"$python" -m venv --without-pip "$fresh"
PATH=$fresh/bin "$python" -m pip --python "$fresh" install -q --no-compile --only-binary :all: \
    "$out"/*manylinux*.whl
PATH=$fresh/bin python tools/check_install.py
ls "$out"
