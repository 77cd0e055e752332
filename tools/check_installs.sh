#!/usr/bin/env bash
# Installs the project in the two ways that lose its symbolic links, and runs it from elsewhere.
set -euo pipefail
python=$1 project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -m build --no-isolation --outdir "$scratch" . > "$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }
cd "$scratch"
for source in "$scratch"/*.whl "git+file://$project"; do
    "$python" -m venv --clear fresh
    fresh/bin/pip install -q "$source"
    test "$(echo 3 0.5 0.25 0 | fresh/bin/squareone solve)" = 13
    test "$(fresh/bin/squareone gambler 5 25 1000 --seed 1 | head -1)" = "215 wins of 1000"
    test "$(fresh/bin/python -m squareone coprime 20 --count --backend reference)" = 255
    test -f fresh/lib/*/site-packages/squareone/py.typed
    test -f fresh/lib/*/site-packages/squareone/fast/board.pyi
    test -z "$(find fresh/lib/*/site-packages -maxdepth 1 -name fast -o -maxdepth 1 -name reference)"
    echo "runs when installed from ${source##*/}"
done
