#!/usr/bin/env bash
# Builds a copy with coverage and AddressSanitizer, and runs tools/fuzz.py on it. Needs Clang.
set -euo pipefail
python=$1 seconds=$2 copy=build/fuzz

mkdir -p $copy/corpus
cp -a setup.py pyproject.toml README.md LICENSE src reference fast $copy
(cd $copy && CC=clang LDSHARED="clang -shared" CFLAGS="-fsanitize=address,fuzzer-no-link" \
    "$python" setup.py -q build --build-lib site --force)

cp examples/boards.txt $copy/corpus
printf '4\r\n1/3, 5e-1 50%%\r\n2 0,4 0\n1' > $copy/corpus/spellings
{ echo 61; for _ in {1..30}; do printf '0.987654 0.912345 '; done; echo; } > $copy/corpus/plain

runtime=$("$python" -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so
LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0 PYTHONMALLOC=malloc \
    PYTHONPATH=$copy/site \
    "$python" tools/fuzz.py $copy/corpus -max_total_time="$seconds" -max_len=700 \
    -artifact_prefix=$copy/
