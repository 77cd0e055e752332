"""Solves the published chains in a folder, on both twins, against their published answers."""

import math
import sys
from pathlib import Path

import squareone as sq
from tests.chains import PUBLISHED

if __name__ == "__main__":
    for name, (ending, answer) in PUBLISHED.items():
        chain = sq.Chain.read(Path(sys.argv[1]) / name)
        for backend in ("fast", "reference") if len(chain.states) < 5000 else ("fast",):
            found = (
                chain.endings(backend=backend)[ending]
                if ending
                else chain.cost.mean(backend=backend)
            )
            if not math.isclose(found, answer, rel_tol=1e-12):
                sys.exit(f"{name}: the {backend} twin gives {found!r}, not {answer!r}")
        print(f"{name}: right")
