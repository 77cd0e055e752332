"""The committed ratios to a peer, by vector path and CPU. They move far less than times do."""

import json
from pathlib import Path

from bench.race import FAST
from bench.table import cpu
from squareone._cli.saving import write_file
from squareone.fast import simd

FILE = Path(__file__).with_name("ratios.json")
SLOWDOWN = 1.5  # well above the noise, and well below 2


def ratios(results):
    return {
        f"{name} / {job.peers[0]}": float(f"{seconds[job.peers[0]] / seconds[FAST]:.3g}")
        for name, (job, seconds) in results.items()
        if FAST in seconds and job.peers[0] in seconds
    }


def load():
    return json.loads(FILE.read_text()) if FILE.exists() else {}


def save(results):
    stored = load()
    stored.setdefault(simd.current(), {})[cpu()] = ratios(results)
    write_file(FILE, f"{json.dumps(stored, indent=2)}\n".encode())


def expected():
    """This CPU's own ratios or, as CPUs differ by over 2x, the least that any other has."""
    by_cpu = load().get(simd.current(), {})
    if cpu() in by_cpu:
        return by_cpu[cpu()], "its own baseline"
    least = {}
    for stored in by_cpu.values():
        for job, ratio in stored.items():
            least[job] = min(ratio, least.get(job, ratio))
    return least, "the least of other CPUs (make bench-baseline gives it a sharper one)"


def holds(results):
    """Prints the comparison. With nothing to compare, it does not hold."""
    (stored, source), now = expected(), ratios(results)
    print(f"\n{cpu()}, vector path {simd.current()}, against {source}")
    slowdowns = []
    for job, before in stored.items():
        if job not in now:
            print(f"{'missing':>23}  {job}")
            continue
        slowdowns.append(before / now[job])
        flag = "SLOWER" if slowdowns[-1] > SLOWDOWN else "ok"
        print(f"{before:6g} -> {now[job]:<6g} {flag:>6}  {job}")
    print(f"worst slowdown: {max(slowdowns):.2f}x" if slowdowns else "nothing to compare")
    return bool(slowdowns) and max(slowdowns) <= SLOWDOWN
