from functools import partial

import squareone as sq
from bench.peers import plain, tuned
from bench.race import FAST, PEER, PLAIN, Entry, Job, Point, race


def table(n):
    stars = sq.count_coprime_pairs(n)
    peers = {PLAIN: plain.coprime, PEER: tuned.coprime}
    return {
        FAST: Entry(partial(sq.coprime_table, n), lambda text: text.count("*") == stars),
        **{
            who: Entry(partial(peer, n), lambda cells: (cells == ord("*")).sum() == stars)
            for who, peer in peers.items()
        },
    }


test_speed = race(
    Job(
        "coprime table",
        "a Numba sieve",
        None,
        [Point(f"n = {n:,}", partial(table, n), n) for n in (100, 300, 1000, 2000)],
        [PLAIN],
    )
)
