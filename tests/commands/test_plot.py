from fractions import Fraction

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import squareone as sq
from squareone import plot
from tests.support import ROOT, cli


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_board_law(ax):
    board = sq.Board([0.5, 0.25])
    assert plot.board_law(board, board.simulate(10**5, seed=1, per_game=True), ax=ax) is ax
    simulated, exact = (patch.get_data().values for patch in ax.patches)
    assert exact[:2].tolist() == [0.125, 0.0625]
    assert simulated == pytest.approx(exact, abs=0.005)
    with pytest.raises(sq.InputError, match="it must be of"):
        plot.board_law(sq.Board([0.5]), board.simulate(1), ax=ax)


def test_gambler_paths(ax):
    game = sq.Gambler(5, 10)
    assert plot.gambler_paths(game, 1, [41], ax=ax) is ax
    assert ax.lines[0].get_ydata().tolist() == [5, *game.replay(1, 41)]


def test_sweep_chart(ax):
    assert plot.sweep_chart(sq.sweep(5, "10..80:x2", 100, seed=1), ax=ax) is ax
    assert ax.lines[0].get_ydata().tolist() == [0.5, 0.25, 0.125, 0.0625]
    assert (ax.get_xlabel(), ax.get_xscale()) == ("goal (dollars)", "log")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("count", [2, 7, 18, 40])
@pytest.mark.heavy
def test_the_curves_of_a_sweep_differ_and_are_named(count, ax):
    plot.sweep_chart(sq.sweep("1..50", f"51..{50 + count}", 1, seed=1), ax=ax)
    curves = [line for line in ax.lines if line.get_linestyle() != "None"]
    assert len({line.get_color() for line in curves}) == len(curves) == count
    assert curves[0].get_linestyle() != curves[1].get_linestyle()
    assert (legend(ax)[0], legend(ax)[-1]) == ("goal $51", f"goal ${50 + count}")
    assert len(legend(ax)) == count or count > 18


def test_a_sweep_without_trials_has_its_exact_curve_alone(ax):
    plot.sweep_chart(sq.sweep(5, [10, 20]), ax=ax)
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0.5, 0.25]]
    assert ax.get_title() == "Exact chances\nGambler's ruin: stake $5, p = 0.5, no bet limit"


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (
            lambda ax: plot.gambler_paths(sq.Gambler(5, 25, "1/3", 300), 1, ax=ax),
            "stake $5, goal $25, p = 1/3, at most 300 bets",
        ),
        (
            lambda ax: plot.distribution(sq.Ladder([0.9] * 29 + [0.5], "down", 7).steps, ax=ax),
            "takes\nLadder of 30 levels, falling by one: chances 0.9, 0.9, 0.9, ..., 0.5",
        ),
        (lambda ax: plot.promo_endings(sq.Promo(), ax=ax), "9 cards, 3 prizes, 1 red card, 3 need"),
        (lambda ax: plot.board_law(sq.Board([0.5, "1/3"]), ax=ax), "3 squares: chances 0.5, 1/3"),
        (lambda ax: plot.board_law(sq.Board([0.9] * 20), ax=ax), "21 squares: each chance 0.9"),
        (lambda ax: plot.board_law(sq.Board([0.9] * 8 + [0.5]), ax=ax), "0.9, ..., 0.5"),
        (lambda ax: plot.board_law(sq.Board(["0." + "9" * 30]), ax=ax), "chance 1 - 1e-30"),
        (
            lambda ax: plot.sweep_chart(sq.sweep(5, [9, 10], 7, p=0.4, max_bets=50), ax=ax),
            "stake $5, p = 0.4, at most 50 bets, 7 trials",
        ),
    ],
)
def test_a_title_names_the_game(draw, words, ax):
    assert words in draw(ax).get_title()


def test_distribution(ax):
    assert plot.distribution(sq.Board([0.5, 0.25]).turns, ax=ax) is ax
    chances, edges, _ = ax.patches[0].get_data()
    assert (chances[:2].tolist(), edges[:2].tolist()) == ([0.125, 0.0625], [2.5, 3.5])
    assert [line.get_xdata()[0] for line in ax.lines] == [10, 27, 52]
    assert legend(ax)[1:] == ["median 10 turns", "90% by 27 turns", "99% by 52 turns"]
    with pytest.raises(sq.InputError, match="it must be a Distribution"):
        plot.distribution(sq.Promo(), ax=ax)


@pytest.mark.parametrize(
    "lengths",
    [
        lambda: sq.Board([1, 1]).turns,
        lambda: sq.Board([0.1] * 20).turns,
        lambda: sq.Board([1e-290]).turns,
        lambda: sq.Gambler(5, 5).bets,
        lambda: sq.Gambler(5, 25).bets,
        lambda: sq.Gambler(1, 300).bets,
        lambda: sq.Promo().moves,
    ],
)
@pytest.mark.heavy
def test_odd_distributions_are_drawn_whole(lengths):
    d, (bars, curve) = lengths(), Figure().subplots(2)
    plot.distribution(d, ax=bars), plot.distribution(d, cumulative=True, ax=curve)
    assert 0.9949 < bars.patches[0].get_data().values.sum() < 1 + 1e-12
    x, y = curve.lines[0].get_xydata()[1:-1].T
    assert y == pytest.approx(d.cdf(x))
    for ax in bars, curve:
        ax.figure.draw_without_rendering()
        assert ax.get_xlim()[0] < d.median() <= d.ppf(0.99) < ax.get_xlim()[1]


@pytest.mark.parametrize(
    "lengths", [lambda: sq.Gambler(4, 24).bets, lambda: sq.Board([1, 1, 0.03]).turns]
)
def test_gaps_between_lengths_leave_the_bars_smooth(lengths, ax):
    chances = plot.distribution(lengths(), ax=ax).patches[0].get_data().values
    assert (np.diff(chances[chances.argmax() :]) <= 0).all()


def test_a_spike_at_the_bet_limit_is_set_apart(ax):
    bets = sq.Gambler(50, 100, max_bets=1000).bets
    chances = plot.distribution(bets, ax=ax).patches[0].get_data().values
    assert chances.sum() == pytest.approx(bets.cdf(999), abs=1e-5)
    assert f"{bets.pmf(1000):.1%} end at 1,000 bets, off the scale" in legend(ax)


@pytest.mark.parametrize(
    ("wins", "games", "alternative"),
    [(1, 15, "less"), (35, 100, "greater"), (249_998_900_000, 10**12, "less")],
)
def test_counts_are_drawn_among_those_of_the_claim(wins, games, alternative, ax):
    result = sq.audit(wins, games, alternative=alternative)
    honest, tail = (patch.get_data() for patch in plot.audit_evidence(result, ax=ax).patches[:2])
    expected = np.diff(stats.binom.cdf(honest.edges, games, 0.25))
    assert honest.values == pytest.approx(expected, abs=1e-6)
    assert tail.values.sum() == pytest.approx(result.p_value, abs=1e-5)
    assert f"seen: {wins:,}" in legend(ax)


def test_the_suspicious_counts_are_the_audits(ax):
    audits = [sq.audit(wins, 100, alternative="two-sided") for wins in range(101)]
    spared = [audit.wins for audit in audits if not audit.suspicious]
    regions = {f"suspicious: {spared[0] - 1} or fewer", f"suspicious: {spared[-1] + 1} or more"}
    assert regions < {*legend(plot.audit_evidence(audits[20], ax=ax))}


def test_promo_endings(ax):
    assert plot.promo_endings(sq.Promo(), ax=ax) is ax
    assert [sum(bars.datavalues) for bars in ax.containers] == pytest.approx([0.75, 0.25])


def test_audit_evidence(ax):
    result = sq.audit(0, 15)
    assert plot.audit_evidence(result, ax=ax) is ax
    assert ax.lines[0].get_xydata()[-1].tolist() == [15, result.e_value]


def test_coprime_image(ax):
    assert plot.coprime_image(120, ax=ax) is ax
    assert (ax.images[0].get_array() == (np.gcd.outer(range(1, 121), range(1, 121)) == 1)).all()


@pytest.mark.heavy
@pytest.mark.parametrize(
    "command",
    [
        "board 0.1x20",
        "board 1 --trials 5",
        "gambler 5 5",
        "promo --cells 500 --trials 2e6",
        "sweep --stake 5 --goal 9 --trials 9 --max-bets 5,50,none --p 1/3,1/2",
        f"audit '{ROOT}/examples/promo-log.csv'",
        "audit --wins 1 --games 99999",
        "audit --wins 9 --games 10 --claimed 1 --alternative two-sided",
        "audit --wins 3 --games 1e12 --claimed 1e-100 --alternative greater",
        "coprime 1",
    ],
)
def test_commands_write_pictures(command, tmp_path):
    for name, start in [("a.png", b"\x89PNG"), ("a.svg", b"<?xml")]:
        assert cli(f"{command} --plot {tmp_path / name}").status == 0
        assert (tmp_path / name).read_bytes().startswith(start)


def test_two_distributions_on_one_axes_can_be_told_apart(ax):
    for d in (sq.Gambler(5, 25).bets, sq.Board([0.5]).turns):
        plot.distribution(d, True, ax=ax)
    colours = {line.get_label(): line.get_color() for line in ax.lines}
    gambler = colours["Gambler's ruin: stake $5, goal $25, p = 0.5, no bet limit"]
    assert gambler != colours["Board of 2 squares: chance 0.5"] == colours["median 2 turns"]
    assert ax.get_xlim()[1] > sq.Gambler(5, 25).bets.ppf(0.99)


def test_labelled_designs_get_bars_of_one_width(ax):
    short, long = sq.Board([0.1]).turns, sq.Board([0.002]).turns
    plot.distribution(short, ax=ax, label="$1 or $2")
    assert legend(ax)[0] == "$1 or $2"
    plot.distribution(long, ax=ax, label="slow")
    assert ax.get_title().endswith("\n$1 or $2 against slow")
    assert [text.split(",")[0] for text in legend(ax)] == [
        f"$1 or $2: median {short.median()} turns",
        f"slow: median {long.median()} turns",
    ]
    assert {width for bars in ax.patches for width in np.diff(bars.get_data().edges)} == {50}
    assert len({bars.get_edgecolor() for bars in ax.patches}) == len(ax.patches) == 2
    assert len(ax.lines) == 6
    ax.clear()
    assert legend(plot.distribution(short, ax=ax))[0] == "exact"


@pytest.mark.parametrize(
    ("length", "pities"),
    [(180, {90: 0.5, 180: 1}), (500, {500: 1}), (2000, {2000: 1}), (3000, {333: 0.1, 777: 0.2})],
)
def test_a_pity_keeps_its_spike(length, pities, ax):
    chances = {pull: pities.get(pull, 2 / length) for pull in range(1, length + 1)}
    moves = [(n, to, p) for n, win in chances.items() for to, p in (("won", win), (n + 1, 1 - win))]
    steps = sq.Chain(moves).steps
    run = steps.game.simulate(30_000, seed=1, per_game=True)
    simulated, exact = (
        bars.get_data() for bars in plot.distribution(steps, run=run, ax=ax).patches
    )
    stems = {line.get_xdata()[0]: line.get_label() for line in ax.lines if line.get_markevery()}
    for pull in pities:
        assert f"{100 * steps.pmf(pull):.3g}% end at {pull:,} steps" in stems[pull]
    apart = steps.pmf([*stems]).sum() if length > 600 else 0
    assert exact.values.sum() + apart == pytest.approx(steps.cdf(exact.edges[-1]))
    assert simulated.values == pytest.approx(exact.values, abs=0.01)


@pytest.mark.parametrize(
    ("unit", "median"),
    [("0.005", "0.305"), (5 * 10**11, "30.5 trillion"), (10**40, "6.1e+41"), ("1e-9", "6.1e-08")],
)
def test_costs_of_any_size_are_readable(unit, median, ax):
    cost = sq.Ladder([0.9, 0.6, 0.3], "down", [Fraction(unit) * n for n in (2, 5, 14)]).cost
    assert f"median {median}" in legend(plot.distribution(cost, ax=ax))
    ticks = [tick.get_text() for tick in ax.get_xticklabels()]
    assert len({*ticks}) == len(ticks) > 3
    assert max(map(len, ticks)) <= 13


def test_a_named_cost_over_its_run(ax):
    ladder = sq.Ladder([0.9, 0.5], cost={"gold": 7, "gems": [0.5, 1]})
    run = ladder.simulate(10**5, seed=1, per_game=True)
    plot.distribution(ladder.costs["gems"], run=run, ax=ax)
    simulated, exact = (bars.get_data().values for bars in ax.patches)
    assert simulated == pytest.approx(exact, abs=0.01)
    assert ax.get_xlabel() == "cost of the game (gems)"
    assert "median 3" in legend(ax)


@pytest.mark.parametrize("cumulative", [False, True])
def test_real_prices_are_approximated_and_it_says_so(cumulative, ax):
    cost = sq.Ladder([0.3] * 3, "down", [36514500, 43008300, 50185100]).cost
    plot.distribution(cost, cumulative, ax=ax)
    assert "costs within 0.1%" in ax.get_title()
    assert "exact" not in legend(ax)
    (median,) = (line for line in ax.lines if line.get_label().startswith("median 1.22"))
    assert median.get_xdata()[0] == pytest.approx(1.2215e9, rel=0.001)
    drawn = ax.lines[0].get_ydata()[-1] if cumulative else ax.patches[0].get_data().values.sum()
    assert 0.9949 < drawn < 1


def test_trace(ax):
    ladder = sq.Ladder([0.5] * 9)
    assert plot.trace(ladder, range(30), ax=ax) is ax
    rows = np.transpose([line.get_ydata() for line in ax.lines])
    assert rows[:, :6].tolist() == ladder.trace(range(30))[:, :6].tolist()
    assert rows.sum(axis=1) == pytest.approx(1)
    assert ax.get_legend().get_texts()[-1].get_text() == "the other 4 states"
    assert "Ladder of 9 levels" in ax.get_title()


def test_continuous_time(ax):
    array = sq.ContinuousChain.read(ROOT / "examples/array.csv")
    assert plot.trace(array, [0, 24, 8760], ax=ax).get_yscale() == "log"
    ax.clear()
    x, y = plot.distribution(array.time, cumulative=True, ax=ax).lines[0].get_data()
    assert y == pytest.approx(array.time.cdf(x))
    with pytest.raises(sq.LimitError, match="never ends"):
        plot.distribution(sq.ContinuousChain([(0, 1, 1), (1, 0, 1)]).time, ax=ax)
