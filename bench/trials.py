"""How often `squareone bench` fails a program made 1.5 times slower,
and passes an unchanged one."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TIMES, WANTED, SECONDS = 20, 19, 30
SOURCE = """
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    long stake = atol(words[1]), goal = atol(words[2]), trials = atol(words[3]), wins = 0;
    for (long trial = 0; trial < trials * WORK; trial++) {
        long money = stake;
        while (money > 0 && money < goal) money += 2 * (drand48() < 0.5) - 1;
        wins += money == goal && trial < trials;
    }
    printf("%ld wins of %ld\\n", wins, trials);
}
"""


def bench(folder, program, *options):
    line = [sys.executable, "-m", "squareone", "bench", "gambler", "--max-slowdown", "1.2"]
    began = time.monotonic()
    done = subprocess.run(
        [*line, *options, "--", program], cwd=folder, capture_output=True, text=True
    )
    assert "times as long" in done.stdout, done.stdout + done.stderr
    return done.returncode, time.monotonic() - began


def main(folder, times):
    (folder / "a.c").write_text(SOURCE)
    for name, work in {"same": 1, "slower": 1.5}.items():
        subprocess.run(["cc", "-O2", f"-DWORK={work}", "a.c", "-o", name], cwd=folder, check=True)
    results = {}
    for _ in range(times):  # each against a history of its own, whose one record may be a lucky one
        (folder / "history").unlink(missing_ok=True)
        bench(folder, "./same", "--history", "history")
        for name, status in {"same": 0, "slower": 1}.items():
            shutil.copy(folder / "history", folder / "copy")
            for way in (("--history", "copy"), ("--against", "./same")):
                found, seconds = bench(folder, f"./{name}", *way)
                results.setdefault((name, way[0]), []).append((found == status, seconds))
    for (name, way), runs in results.items():
        right, longest = sum(is_right for is_right, _ in runs), max(seconds for _, seconds in runs)
        print(f"{name}, {way}: right {right} times of {times}, in at most {longest:.0f} s")
    return any(
        sum(is_right and seconds < SECONDS for is_right, seconds in runs) * TIMES < WANTED * times
        for runs in results.values()
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else TIMES))
