"""Numbers and lists as people type them."""

import warnings
from fractions import Fraction

import pytest

import squareone as sq
from squareone._inputs.lists import read_values
from tests.support import cli


def column(command, name):
    return [row[name] for row in cli(f"sweep {command} --seed 1 --json").json["rows"]]


@pytest.mark.parametrize(
    "text", ["1000", "1e3", "1.0E+3", "10^3", "10**3", "1_000", "1,000", "1*10^3", "+1000"]
)
def test_a_count_reads_alike_everywhere(text):
    assert cli(f"gambler 1 2 '{text}' --json").json["simulation"]["trials"] == 1000
    assert column(f"--stake 1 --goal 2 --trials '{text}'", "trials") == [1000]
    assert cli(f"board 0.5 --at '{text}' --json").json["law"][0]["turn"] == 1000
    assert "limit is 1000." in cli(f"promo --trials 999 --max-draws '{text}'").err


@pytest.mark.parametrize(
    "text",
    ["0.25", "1/4", "1 / 4", "1 in 4", "2 IN 8", "25%", "25 %", "2^-2", "0.5 in 2", "250 in 1,000"],
)
def test_a_chance_reads_alike_everywhere(text):
    assert sq.Gambler(1, 2, text).p == sq.Board([text]).probabilities[0] == Fraction(1, 4)
    assert cli(f"stock --games 8 --chance '{text}' --json").json["prizes"] == 2
    assert column(f"--stake 1 --goal 2 --trials 1 --p '0.1,{text}'", "p") == [0.1, 0.25]
    assert cli(f"board 0.5 {text} --json").json["exact"]["expected_turns"] == 13


def test_money_may_have_a_dollar_sign():
    assert cli("gambler '$5' '$1,000' --json").json["exact"]["win"] == 0.005
    assert column("--stake '$1..$2, 3$' --goal '$9' --trials 1", "stake") == [1, 2, 3]
    assert "trials is $9" in cli("gambler 5 25 '$9'").err


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("5", [5]),
        ("5,10, 20", [5, 10, 20]),
        ("100, 200", [100, 200]),
        ("100,200,400", [100, 200, 400]),
        ("10,100,1000", [10, 100, 1000]),
        ("1,000..3,000:1,000; 10,000", [1000, 2000, 3000, 10_000]),
        ("5..8", [5, 6, 7, 8]),
        ("5..5", [5]),
        ("5:26:10", [5, 15, 25]),
        ("10^2..1e4:x10,7", [100, 1000, 10_000, 7]),
        ("0.25..3/4:0.25", [0.25, 0.5, 0.75]),
        ("none,3", [None, 3]),
    ],
)
def test_lists_with_one_reading(text, values):
    with warnings.catch_warnings(action="error"):
        assert read_values("goal", text) == values


@pytest.mark.parametrize(
    ("name", "text", "values", "other"),
    [
        ("goal", "10:10:50", [10], "10..50:10"),
        ("goal", "1:2:9", [1], "1..9:2"),
        ("goal", "100..500:x10", [100], "100..500:40"),
        ("p", "0.4..0.6", [Fraction(2, 5)], "0.4..0.6:0.02"),
        ("p", "0,1", [0, 1], "0.1"),
        ("trials", "2,500", [2, 500], "2500"),
        ("trials", "1,250,500", [1, 250, 500], "1250500"),
        ("trials", "500,2,500", [500, 2, 500], "500,2500"),
        ("trials", "1.000", [1], "1000"),
        ("trials", "7 10.000", [7, 10], "10000"),
    ],
)
def test_two_readings_keep_the_documented_one_and_name_both(name, text, values, other):
    with pytest.warns(sq.InputWarning, match=f"is read as .*If you meant .*{other},") as caught:
        assert read_values(name, text, chances=name == "p") == values
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("5-20", "a range looks like"),
        ("0.4-0.6", "a range looks like"),
        ("9..5", "must rise"),
        ("5:1:20", "The step comes last, as in 5..20:1"),
        ("1..9:0", "must rise"),
        ("1..9:x1", "must rise"),
        ("0..9:x2", "must rise"),
        ("1,000,500", "write a thousand as 1000"),
        ("1..1e18", "at most 100,000 values"),
        ("9^999999999", "an exponent must be between"),
        ("1 in 0", "must be a number"),
        ("ten", "goal is ten, but it must be a number"),
    ],
)
def test_bad_lists_are_named(text, message):
    with pytest.raises(sq.InputError, match=message):
        read_values("goal", text)


def test_a_repeated_list_adds_up_and_another_option_is_refused():
    assert column("--stake 3 --stake 5,6 --goal 9 --trials 1", "stake") == [3, 5, 6]
    assert len(cli("board 0.5 --at 3 --at 4 --json").json["law"]) == 2
    result = cli("promo --trials 3 --trials 5 --json")
    assert result.err == "error: --trials was given as 3 and as 5; give it once\n"


def test_the_command_warns_once():
    status, _, err = cli("sweep --stake 1 --goal 2 --trials 2,500")
    assert (status, err.count("warning: trials has 2,500, which is read as 2, 500")) == (0, 1)


def test_json_carries_the_warnings():
    warnings = cli("sweep --stake 1 --goal 2 --trials 2,500 --json").json["warnings"]
    assert [text[:22] for text in warnings] == ["trials has 2,500, whic"]
    assert cli("promo --json").json["warnings"] == []


def test_a_list_that_states_a_game_must_have_one_reading():
    assert "write '1, 500' or '1500'" in cli("ladder .5 .5 --cost 1,500").err
    assert cli("ladder 1 1 --cost '1, 500' --json").json["exact"]["expected_cost"] == 501
