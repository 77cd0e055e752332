import numpy as np
import pytest
from matplotlib.figure import Figure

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
    assert (ax.get_xlabel(), ax.get_xscale()) == ("goal", "log")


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
        "coprime 1",
    ],
)
def test_commands_write_pictures(command, tmp_path):
    for name, start in [("a.png", b"\x89PNG"), ("a.svg", b"<?xml")]:
        assert cli(f"{command} --plot {tmp_path / name}").status == 0
        assert (tmp_path / name).read_bytes().startswith(start)
