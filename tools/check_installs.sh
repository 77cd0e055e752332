#!/usr/bin/env bash
# Installs the project in the two ways that lose its symbolic links, and runs it from elsewhere.
set -euo pipefail
python=$1 project=$PWD
scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT
export CFLAGS=-O0 # this checks the packaging, and optimizing would take most of its time

runs_when_installed() {
    cd "$(mktemp -d "$scratch/XXXXXX")"
    "$python" -m venv fresh
    fresh/bin/pip install -q --no-compile "$1"
    test "$(echo 3 0.5 0.25 0 | fresh/bin/squareone solve)" = 13
    test "$(fresh/bin/squareone gambler 5 25 1000 --seed 1 | head -1)" = "215 wins of 1000"
    test "$(fresh/bin/python -m squareone coprime 20 --count --backend reference)" = 255
    test -f fresh/lib/*/site-packages/squareone/py.typed
    test -f fresh/lib/*/site-packages/squareone/fast/board.pyi
    test -z "$(find fresh/lib/*/site-packages -maxdepth 1 -name fast -o -maxdepth 1 -name reference)"
    echo "runs when installed from ${1##*/}"
}

runs_when_installed "git+file://$project" &
from_git=$!
"$python" -m build --no-isolation --outdir "$scratch" . > "$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }
runs_when_installed "$scratch"/*.whl
wait $from_git
