#!/usr/bin/env bash
# Compiles and links what cannot be run here: the kernels for Windows and macOS, and every module
# for Windows. The headers and library of a Windows Python come from micromamba, unless
# SQUAREONE_WINDOWS names the folder of one.
set -euo pipefail
python=$1 out=$PWD/build/cross
mkdir -p "$out"

for target in x86_64-windows-gnu aarch64-windows-gnu aarch64-macos x86_64-macos; do
    "$python" -m ziglang cc -target $target -O3 -g0 -Ifast/kernels tools/check_kernels.c \
        fast/kernels/*.c -o "$out/kernels-$target"
    echo "the kernels link for $target"
done

if [ -z "${SQUAREONE_WINDOWS:-}" ]; then
    export SQUAREONE_WINDOWS=$out/python
    version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
    [ -d "$SQUAREONE_WINDOWS/libs" ] || micromamba create -q -y -p "$SQUAREONE_WINDOWS" \
        --platform win-64 -c conda-forge --no-deps "python=$version"
fi
"$python" setup.py -q build_ext --force --build-lib "$out/windows"
echo "$(find "$out/windows" -type f | wc -l) modules link for Windows"
