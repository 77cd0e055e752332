"""How often the gates are right: python -m bench.trials ours|users [TIMES]."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench import gate, revisions
from bench.worker import Worker

SLOWDOWN, JOBS_A_TRIAL = 1.3, 2
# A library's generator is slowed by a busy neighbour about as much as squareone is, and one that
# is written out far less. That difference is what a history must withstand.
COINS = {
    "drand48": "drand48() < 0.5",
    "xorshift": "(bits ^= bits << 13, bits ^= bits >> 7, bits ^= bits << 17) >> 63",
}
SIMULATOR = """
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    long stake = atol(words[1]), goal = atol(words[2]), trials = atol(words[3]), wins = 0;
    unsigned long long bits = 0x9E3779B97F4A7C15;
    for (long trial = 0, played = trials * atof(WORK); trial < played; trial++) {
        long money = stake;
        while (money > 0 && money < goal) money += 2 * (long)(COIN) - 1;
        wins += money == goal && trial < trials;
    }
    printf("%ld wins of %ld\\n", wins, trials);
}
"""


def ours(folder, times):
    """Two copies of this tree must pass. Then the times of one job in one copy are multiplied."""
    tree, base = (revisions.copy_of_tree(folder / name) for name in ("tree", "base"))

    class Slowed(Worker):
        def receive(self, *patience):
            answer = super().receive(*patience)
            is_sample = self.site == tree and self.request == "sample"
            return (answer[0] * SLOWDOWN, answer[1]) if is_sample else answer

        def send(self, *request):
            self.request = request[0]
            super().send(*request)

    for _ in range(times):
        found = gate.compare(tree, base)
        yield "identical code passes", found.passed(), [*gate.describe(found)][-1]
        for job in random.sample([*found.jobs()], JOBS_A_TRIAL):
            places = [place for place in found.ratios if place.job == job]
            slowed = gate.compare(tree, base, places, start=Slowed)
            told = f"{job}, at {len(slowed.slower())} of {len(places)} points"
            yield "a slower job fails", bool(slowed.slower()), told


def users(folder, times):
    """Each trial has a history of its own, whose one record may be a lucky one."""

    def bench(program, *options):
        line = [sys.executable, "-m", "squareone", "bench", "gambler", *options, "--", program]
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
        assert "times as long" in done.stdout, done.stdout + done.stderr
        return done.returncode, done.stdout.splitlines()[-1]

    (folder / "a.c").write_text(SIMULATOR)
    for trial in range(times):
        coin = [*COINS][trial % len(COINS)]
        for name, work in {"same": 1, "slower": SLOWDOWN}.items():
            flags = "-O2", f'-DWORK="{work:.1f}"', f"-DCOIN={COINS[coin]}"
            subprocess.run(["cc", *flags, "a.c", "-o", name], cwd=folder, check=True)
        (folder / "history").unlink(missing_ok=True)
        yield "a history begins", bench("./same", "--history", "history")[0] == 0, coin
        for name, status in {"same": 0, "slower": 1}.items():
            shutil.copy(folder / "history", folder / "copy")
            for way in (("--history", "copy"), ("--against", "./same")):
                found, verdict = bench(f"./{name}", *way, "--max-slowdown", "1.2")
                yield f"{name}, with {way[0]}", found == status, verdict


def main(whose, times="10"):
    """Identical code must pass our gate every time, and all else be right 9 times in 10."""
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        began = time.monotonic()
        for case, is_right, told in {"ours": ours, "users": users}[whose](
            Path(scratch), int(times)
        ):
            seconds, began = time.monotonic() - began, time.monotonic()
            print(
                f"{'right' if is_right else 'WRONG'}: {case}, {seconds:.0f} s: {told}", flush=True
            )
            results[case].append((is_right, seconds))
    status = 0
    for case, runs in results.items():
        right, longest = sum(is_right for is_right, _ in runs), max(seconds for _, seconds in runs)
        print(f"{case}: right {right} times of {len(runs)}, in at most {longest:.0f} s")
        status |= right < len(runs) * (1 if case.startswith("identical") else 0.9)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
