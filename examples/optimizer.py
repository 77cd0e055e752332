"""Spends a fixed total of chance on a board's squares, so that it takes the fewest turns."""

import numba
import numpy as np

import squareone as sq


@numba.njit
def improve(chances, tries):
    """Moves a little from one square to another, and keeps each move that helps."""
    best = sq.expected_turns(chances)
    for attempt in range(tries):
        first, second, size, _ = sq.stream_block(1, attempt, 0)
        up, down, step = first % len(chances), second % len(chances), 0.05 * size / 2**32
        tried = chances[up], chances[down]
        chances[up] = min(chances[up] + step, 1)
        chances[down] -= chances[up] - tried[0]
        mean = sq.expected_turns(chances)
        if mean < best:
            best = mean
        else:
            chances[up], chances[down] = tried
    return best


if __name__ == "__main__":
    board = np.full(10, 0.8)
    print(f"from {sq.expected_turns(board):.2f} to {improve(board, 1_000_000):.2f} turns")
    print(board.round(2))
