"""The random stream, version 1, and the totals of games played on it. See docs/stream.md.

>>> [f"{word:08x}" for word in philox(counter=0, key=0)]
['6627e8d5', 'e169c58d', 'bc57ac4c', '9b00dbd8']
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import floor

VERSION = 1
WORD = 2**32

# Wins, losses and timeouts; the sum, sum of squares, least and most of the games' lengths; the sum
# and sum of squares of the timeouts' gains; then, if asked for, each game's gain and its length
# as 64-bit integers. A gain is the final state less the first.
Totals = tuple[int, int, int, int, int, int, int, int, int, bytes, bytes]

# Called now and then during a long run, so that it can end the run by raising.
Heartbeat = Callable[[], object]


def philox(counter: int, key: int) -> tuple[int, int, int, int]:
    """One block of Philox4x32-10, from a 128-bit counter and a 64-bit key."""
    a, b, c, d = counter % WORD, (counter >> 32) % WORD, (counter >> 64) % WORD, counter >> 96
    key_high, key_low = divmod(key, WORD)
    for _ in range(10):
        first_high, first_low = divmod(0xD2511F53 * a, WORD)
        second_high, second_low = divmod(0xCD9E8D57 * c, WORD)
        a, b, c, d = second_high ^ b ^ key_low, second_low, first_high ^ d ^ key_high, first_low
        key_low, key_high = (key_low + 0x9E3779B9) % WORD, (key_high + 0xBB67AE85) % WORD
    return a, b, c, d


def words(seed: int, trial: int, first_block: int, blocks: int) -> list[int]:
    """The words of some consecutive blocks of one trial."""
    counters = range(first_block, first_block + blocks)
    return [word for block in counters for word in philox(trial << 64 | block, seed)]


def trial_words(seed: int, trial: int, heartbeat: Heartbeat = lambda: None) -> Iterator[int]:
    """All the words of one trial."""
    for block in range(2**64):
        heartbeat()
        yield from words(seed, trial, block, 1)


def bits(words: Iterable[int]) -> Iterator[int]:
    """Each word's bits, lowest first."""
    for word in words:
        for place in range(32):
            yield word >> place & 1


def threshold(chance: Fraction) -> int:
    """A draw with this chance succeeds if its word is below the threshold.

    >>> threshold(Fraction(1, 3)), threshold(Fraction(1))
    (1431655765, 4294967296)
    """
    return floor(chance * WORD + Fraction(1, 2))


def tally(
    play: Callable[[Iterator[int]], Iterable[int]],
    start: int,
    goal: int,
    seed: int,
    trials: range,
    per_game: bool,
    heartbeat: Heartbeat,
) -> Totals:
    """Plays each trial on its own words. `play` yields the state after each step of a game.

    A game that ends on `goal` is won, one that ends on 0 is lost, and any other ran out of time.
    """
    wins = losses = timeouts = total = squares = longest = gain = gain_squares = 0
    shortest = 2**64 - 1
    gains, lengths = array("q"), array("q")
    for trial in trials:
        heartbeat()
        state, length = start, 0
        for state in play(trial_words(seed, trial, heartbeat)):  # noqa: B007 (the last is kept)
            length += 1
        if state == goal:
            wins += 1
        elif state == 0:
            losses += 1
        else:
            timeouts += 1
            gain += state - start
            gain_squares += (state - start) ** 2
        total += length
        squares += length**2
        shortest, longest = min(shortest, length), max(longest, length)
        if per_game:
            gains.append(state - start)
            lengths.append(length)
    sums = total, squares, shortest, longest, gain, gain_squares
    return wins, losses, timeouts, *sums, gains.tobytes(), lengths.tobytes()
