"""Decision processes in which a change has far to go, for the tests and the benchmarks.

Each is a matrix for each action, and the costs by state and action. Play starts in state 0, and
the endings come last.
"""

import numpy as np
from scipy import sparse


def by_action(size, endings, *actions):
    """An action is a list of moves, each a target and a chance for every state."""
    found = []
    for moves in actions:
        to, chances = (
            np.concatenate([np.broadcast_to(part, size) for part in parts])
            for parts in zip(*moves, strict=True)
        )
        kept = chances > 0
        places = np.tile(np.arange(size), len(moves))[kept], to[kept]
        found.append(sparse.csr_array((chances[kept], places), shape=(size + endings,) * 2))
    return found


def costs_of(size, *costs):
    return np.column_stack([np.append(np.broadcast_to(cost, size), 0) for cost in costs])


def long_ladder(levels):
    """Half of all tries fail: a plain one to the bottom, and a safe one by a level."""
    level = np.arange(levels)
    falls = 0, np.maximum(level - 1, 0)
    actions = ([(level + 1, 0.5), (fall, 0.5)] for fall in falls)
    return by_action(levels, 1, *actions), costs_of(levels, 10, 500)


def least_climb(levels):
    total = last = 0
    for _ in range(levels):
        total += (last := min(20 + total, 1000 + last))
    return total


def prizes(length, peaks):
    along = np.arange(length) / length
    return 1 + np.sin(np.pi * peaks * along) ** 2 * (1 + along)


def stopping(prize, around=1):
    """A fair walk along a tube, which may stop for the prize. To walk off an end is worth 0."""
    size = len(prize) * around
    state = np.arange(size)
    targets = [state + around, state - around]
    targets += [state - state % around + (state + k) % around for k in (1, -1)] * (around > 1)
    walk = [(np.where((to >= 0) & (to < size), to, size), 1 / len(targets)) for to in targets]
    return by_action(size, 1, walk, [(size, 1.0)]), costs_of(size, 0, prize.repeat(around))


def concave_envelope(prize):
    """The values of `stopping` (Dynkin and Yushkevich)."""
    corners = [(-1, 0)]
    for x, y in [*enumerate(prize), (len(prize), 0)]:
        while len(corners) > 1:
            (x0, y0), (x1, y1) = corners[-2:]
            if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                break
            corners.pop()
        corners.append((x, y))
    return np.interp(range(len(prize)), *zip(*corners, strict=True))


def lake(is_hole, ahead=0.8):
    """Each of four ways to go may slip to either side. The first ending is the far corner, and
    the second is a hole."""
    side, size = len(is_hole), is_hole.size
    x, y = np.indices((side, side)).reshape(2, -1)
    ways = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    to = np.array([(x + i).clip(0, side - 1) * side + (y + j).clip(0, side - 1) for i, j in ways])
    to = np.where(is_hole.flat[to] | is_hole.ravel(), size + 1, np.where(to == size - 1, size, to))
    aside = ahead if ahead == 1 / 3 else round((1 - ahead) / 2, 15)
    actions = ([(to[k], ahead), (to[k - 1], aside), (to[k - 3], aside)] for k in range(4))
    return by_action(size, 2, *actions), None


def holes(side, share=0.1, seed=1):
    """None of them is at the start or the goal, or next to either."""
    is_hole = np.random.default_rng(seed).random((side, side)) < share
    is_hole[:2, :2] = is_hole[-2:, -2:] = False
    return is_hole


def side_rooms(levels):
    """A fair gambler with 1 to so much money, who may visit a room at each level for free. The
    first ending is the win."""
    state, size = np.arange(2 * levels), 2 * levels
    is_level, across = state < levels, (state + levels) % size
    up, down = np.where(state == levels - 1, size, state + 1), np.where(state, state - 1, size + 1)
    bet = [(up, is_level / 2), (down, is_level / 2)]
    return by_action(size, 2, [(across, 1.0)], bet), None
