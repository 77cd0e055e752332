"""The quick part of the gallery: each kind of fault once, with the cause that may be given."""

import re

import pytest

from tests.gallery import exhibits

pytestmark = [pytest.mark.programs, pytest.mark.compilers]
EXHIBITS = {exhibit.name: exhibit for exhibit in exhibits()}
QUICK = {
    "solver one_length": "Others with n = 614 fail too",
    "solver split_at_64_kb": "what comes before the last case",
    "solver at_most_4096_cases": "the 4,096 before it",
    "solver fudge_of_9e_6": "is added before rounding",
    "solver fudge_of_1e_9": "is added before rounding",
    "solver approximate_reciprocal": "too little precision",
    "solver answers_on_one_line": "all on one line",
    "solver answers_of_19_bits": None,
    "the mean in a shell": None,
    "wins alone, money_of_8_bits": None,
    "wins alone, wins_of_16_bits": "a counter of 16 bits",
    "wins alone, remainder_of_2_dropped": "in blocks of 2",
    "wins alone, threads_share_a_seed": None,
    "wins alone, coin_of_0_501": "a biased coin",
    "gambler_limit_of_8_bits": None,
    "gambler_one_bet_too_many": "allows one more bet",
    "promo_one_lane_of_4_repeated": None,
    "board_tail_of_64_lanes": None,
    "port_threshold_rounded_to_even": None,
    "port_card_in_a_float": None,
    "promo port_blocks_of_16_bits": None,
    "own game with lanes in Rust": None,
    "gambler_stake_of_16_bits": None,
    "gambler_one_bet_from_the_goal": "starts at $0 or at the goal",
    "solver digits_of_64_bits": None,
    "chain parallel_moves_lost": None,
    "chain twelve_decimals": None,
    "long-run whole_steps": None,
    "decision maximum_starts_from_0": None,
}
SLOW = "stream_right|coin_|right_in_numba|right_by_a_fallback|contest_alone|_capped|nearly"
SOLVERS = "lapack|squareone|isclose|least_squares$|largest|refinement|swapped|guessed|stops_early"
RIGHT = ["gambler right", "promo right", "board right", "right_with_one_seed", "board port right"]
RIGHT += ["long-run right", "decision right"]


def check(name, folder):
    """A tenth of the usual time is enough for a fault, unless the machine is busy."""
    exhibit = EXHIBITS[name]
    if exhibit.lacks:
        pytest.skip(f"no {exhibit.lacks}")
    effort = ["--effort", "0.1"] * (exhibit.group in ("simulators", "ports") and "501" not in name)
    report = exhibit.check(1, folder, *effort)
    return exhibit.check(1, folder) if report["passed"] and not exhibit.is_right else report


def test_its_size():
    assert sum(not exhibit.is_right for exhibit in EXHIBITS.values()) >= 100


@pytest.mark.parametrize(("name", "cause"), QUICK.items())
def test_a_fault_is_caught_and_no_wrong_cause_is_given(name, cause, tmp_path):
    report = check(name, tmp_path)
    assert not report["passed"]
    assert cause in report["cause"] if cause else report["cause"] is None


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_passes(name, tmp_path):
    assert check(name, tmp_path)["passed"]


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, each in EXHIBITS.items()
        if (each.group == "functions" and not re.search(SLOW, name))
        or (each.source == "markov" and re.search(SOLVERS, name))
    ],
)
def test_a_function(name, tmp_path):
    assert check(name, tmp_path)["passed"] == EXHIBITS[name].is_right


def test_a_tie_is_tried_whatever_the_seed(tmp_path):
    """The first seed that this check draws has only odd words at its thresholds."""
    assert not EXHIBITS["port_threshold_rounded_to_even"].check(3, tmp_path)["passed"]


def test_a_port_is_shrunk_to_the_first_trial_that_differs(tmp_path):
    report = check("port_trials_of_32_bits", tmp_path)
    assert "the first trial that differs is 4294967296." in report["summary"]
    assert " gambler 1 1 4294967296 40 80 0.5 1000000000000000000" in report["failing_run"]
