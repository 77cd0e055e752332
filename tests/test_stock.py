import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import squareone as sq
from tests.support import cli, close


def test_known_values():
    assert sq.prize_stock(games=664_000, chance=0.25, confidence=0.99) == 166_821
    assert 163_000 < sq.prize_stock(664_000, confidence=1e-13) < 164_000
    data = cli("stock --prizes 166,000 --json").json
    assert (data["games_covered"], data["prize_stock"]) == (664_000, 166_821)
    assert data["stockout_chance"] == pytest.approx(0.499, abs=5e-4)
    assert cli("stock --games 664000 --json").json == data


@given(st.integers(0, 40), st.integers(0, 20), st.integers(1, 99))
def test_against_fractions(games, twentieths, percent):
    p, confidence = Fraction(twentieths, 20), Fraction(percent, 100)

    def lasts(prizes):
        wins = range(min(prizes, games) + 1)
        return sum(math.comb(games, k) * p**k * (1 - p) ** (games - k) for k in wins)

    stock = sq.prize_stock(games, p, confidence)
    assert lasts(stock - 1) < confidence <= lasts(stock)
    assert close(sq.stockout_chance(stock, games, p), 1 - lasts(stock), 1e-11)
