"""A ladder's own formulas, against the general solver on the same moves."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import squareone as sq
from tests.chains import ANY_COSTS, assert_close, figures
from tests.support import cli, close, slow_examples

CHANCES = st.sampled_from([1, 0.5, 0.9, 0.35, 1e-9, 1e-120, 1 - 1e-16, 0.1 + 0.2, Fraction(1, 3)])
UPGRADE = [0.5, 0.45, 0.45, 0.4, 0.4, 0.4, 0.35, 0.35, 0.35, 0.35]


@st.composite
def rules(draw):
    chances = draw(st.lists(CHANCES, min_size=1, max_size=9))
    falls = [draw(st.integers(0, level)) for level in range(len(chances))]
    each = st.lists(ANY_COSTS, min_size=len(chances), max_size=len(chances))
    return chances, falls, draw(each), draw(each), draw(st.integers(0, len(chances)))


def typed(values):
    return [Fraction(str(value)) for value in values]


def as_chain(chances, falls, costs, fail_costs, start):
    moves = [(level, level, 0) for level in range(len(chances) + 1)]  # to keep their order
    for level, (p, cost, extra) in enumerate(
        zip(*map(typed, (chances, costs, fail_costs)), strict=True)
    ):
        moves += [(level, level + 1, p, cost), (level, falls[level], 1 - p, cost + extra)]
    return sq.Chain(moves, start, endings=[len(chances)])


def test_the_worked_example(backend):
    ladder = sq.Ladder([0.9, 0.6, 0.3], fall="down", cost=[10, 20, 50])
    assert ladder.steps.mean(exact=True) == Fraction(1010, 81)
    assert ladder.cost.mean(exact=True) == Fraction(25400, 81)
    assert ladder.steps.ppf(0.9, backend=backend) == 26
    assert np.round(ladder.sensitivity(backend=backend), 2).tolist() == [-39.78, -288.07, -1008.23]
    run = ladder.simulate(1000, seed=1, backend=backend)
    assert (run.total_steps, run.total_cost) == (12952, 323480)


def test_an_upgrade():
    assert round(sq.Ladder(UPGRADE).steps.mean(), 2) == 19464.83
    drops = sq.Ladder(UPGRADE, [0] * 5 + [4, 5, 6, 7, 8], cost=0, fail_cost=[0] * 5 + [1] * 5)
    assert (round(drops.steps.mean(), 2), round(drops.cost.mean(), 2)) == (2830.95, 79.39)
    assert drops.steps.ppf(0.1) == 313


@slow_examples
@given(rules())
def test_it_is_the_chain_of_its_moves(given_rules):
    ladder, chain = sq.Ladder(*given_rules), as_chain(*given_rules)
    exact = figures(chain, exact=True)
    assert figures(ladder, exact=True) == exact
    for backend in ("fast", "reference"):
        assert_close(figures(ladder, backend=backend), exact, 1e-14)
        slopes = zip(
            ladder.sensitivity(backend=backend), ladder.sensitivity(exact=True), strict=True
        )
        assert all(close(abs(near), -slope, 1e-14) for near, slope in slopes)
        assert ladder.cost.support(backend=backend) == chain.cost.support(backend=backend)
    assert np.allclose(ladder.steps.sf(range(12)), chain.steps.sf(range(12)), rtol=1e-13, atol=0)
    if chain.steps.mean() < 1e4:
        assert ladder.simulate(40, 1)._totals == chain.simulate(40, 1)._totals


@slow_examples
@given(rules(), st.data())
def test_a_sensitivity_is_a_derivative(given_rules, data):
    chances, *others = given_rules
    level, chances = data.draw(st.integers(0, len(chances) - 1)), typed(chances)
    step, ladder = chances[level] / 10**30, sq.Ladder(chances, *others)
    chances[level] -= step
    change = ladder.cost.mean(exact=True) - sq.Ladder(chances, *others).cost.mean(exact=True)
    slope = ladder.sensitivity(exact=True)[level]
    assert abs(change / step - slope) <= abs(slope) / 10**20 or ladder.chances[level] == 1


def test_falls_that_would_fill_a_matrix():
    levels = 600
    halving = (
        [0.99] * levels,
        [level // 2 for level in range(levels)],
        [1] * levels,
        [2] * levels,
        0,
    )
    assert_close(figures(sq.Ladder(*halving)), figures(as_chain(*halving)))
    assert sq.Ladder([0.99999] * 10**5, np.arange(10**5) // 2).steps.mean() > 10**5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.5, 0],), "the chance of level 1 is 0, but a probability must be above 0"),
        (([0.5, 45],), "for a percentage, write 45%"),
        ((0.5,), "chances is 0.5, but it must be a sequence"),
        (([[0.5]],), "must be a sequence"),
        (({0.5},), "must be a sequence"),
        ((range(1, 10**12),), "at most 2,000,000 levels"),
        (([0.5], "up"), "fall is up, but it must be 'bottom', 'down', 'stay', or"),
        (([0.5], 0), "fall is 0, but"),
        (([0.5], [0, 0]), "fall has 2 values, but .* each of the 1 level"),
        (([0.5, 0.5], [0, 2]), "the fall from level 1 is 2, but .* from 0 to 1"),
        (([0.5, 0.5], "down", [1]), "cost has 1 value, but"),
        (([0.5, 0.5], "down", [1, -1e301]), "the cost of level 1 is .* at least -1e.300"),
        (([0.5], "down", 1, float("nan")), "fail_cost is nan"),
        (([0.5], "down", float("inf")), "cost is inf"),
        (([0.5], "down", True), "cost is True"),
        (([0.5], "down", 1, 0, 2), "start is 2, but .* from 0 to 1"),
    ],
)
def test_bad_rules(arguments, message):
    with pytest.raises(sq.InputError, match=message):
        sq.Ladder(*arguments)


def test_equal_ladders_however_they_are_written():
    one = sq.Ladder(np.array([0.5, 0.25]), "down", [3, 3], [0, 0])
    assert one == sq.Ladder(["1/2", "25%"], [0, 0], 3) != sq.Ladder([0.5, 0.25], cost=4)
    ladder = sq.Ladder([0.5, "1/3", 1], "down", [1, 2.5, 10**20 + 1], 0.1, 1)
    assert eval(repr(ladder), {"Ladder": sq.Ladder}) == ladder


def test_the_command_fits_one_screen():
    status, out, err = cli("ladder 50% 45% 45% --fall down")
    assert (status, err) == (0, "")
    assert len(out.splitlines()) <= 24
    assert max(map(len, out.splitlines())) <= 100
    assert "Level 1 is the most worth improving" in out


def test_a_saving_is_what_one_point_really_saves():
    rows = cli("ladder 99.99% 1% 50% 1 --fall down --cost 1000,1,5,2 --exact --json").json["levels"]
    chances = [Fraction(row["chance"]) for row in rows]
    for level, row in enumerate(rows):
        better = [min(p + Fraction(level == at, 100), 1) for at, p in enumerate(chances)]
        means = [
            sq.Ladder(each, "down", [1000, 1, 5, 2]).cost.mean(exact=True)
            for each in (chances, better)
        ]
        assert Fraction(row["saving"]) == means[0] - means[1]
    assert "Level 1 is the most" in cli("ladder 99.99% 90% --fall stay --cost 1000,100").out


def test_the_commands_data():
    line = "ladder 90% 60% 30% --fall 0,0,1 --cost $10,20,50 --trials 1000 --seed 1"
    data = cli(f"{line} --exact --json").json
    assert data["exact"]["expected_cost"] == "25400/81"
    assert data["simulation"]["total_cost"] == 323480
    assert data["quantiles"][2] == {"level": 0.9, "steps": 26, "cost": 650}
    assert data["game"]["most_worth_improving"] == 2
    assert cli(f"{line} --table --csv").out.splitlines()[3].startswith("2,0.3,1,50,0,3.33")
    assert cli(f"{line} --at 3 --csv").out.splitlines()[1].startswith("3,0.16")
    assert cli("ladder 0.1x400 --json").json["levels"][0]["sensitivity"] == "-Infinity"
    assert cli("ladder 1x3 --cost 5x2,1 --json").json["game"]["most_worth_improving"] is None


def test_a_simulation_stands_in_for_quantiles_that_cannot_be_had_exactly():
    line = "ladder 0.5 0.5 --cost 1,3.14159265"
    assert "warning: left out: the distribution of the cost" in cli(f"{line} --exact").err
    rows = cli(f"{line} --trials 999 --seed 1 --json").json["quantiles"]
    assert rows[0].pop("cost") == pytest.approx(4.14159265, 1e-3)
    assert rows[0] == {"level": 0.1, "steps": 2, "simulated_cost": 4.14159265}
