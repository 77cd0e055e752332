"""The compiled ways to read a large table give what the plain ones do."""

import io
import random
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import squareone as sq
from squareone._model import model
from squareone._readers import files, rules
from tests.chains import any_moves
from tests.support import reaches, slow_examples

NAMES = ["{}", "s{}", '"a long name, with a comma, {}"', " é{} ", "{}.0"]
NUMBERS = ["1", "0.25", "7e-05", "0.1234567890123456", "0.30000000000000004", "1.500", "12.5", "0"]
ODD = ["0.10000000000000001", "1/3", "5%", ".5", "1e400", "1,5", "-1", "", "1.", "0.5e", "9" * 25]
INTRUDERS = ["", "# a, b, 1, 2", "Total,,9,", "a,b", 'a"b,c,1,1', "a,b,1,1,1", "from,to,n,cost"]


def outcome(text):
    try:
        return sq.Chain.read(io.BytesIO(text.encode()), normalize=True, start=None).__getstate__()
    except sq.InputError as error:
        return str(error)


@reaches("reading: a scan", "reading: many digits")
@slow_examples
@given(
    st.integers(),
    st.sampled_from(NAMES),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from(["", "{},"]),
    st.lists(st.sampled_from(INTRUDERS) | st.sampled_from(ODD).map("a,b,1,{}".format), max_size=2),
)
def test_scanning_changes_nothing(seed, name, delimiter, index, intruders):
    pick = random.Random(seed)
    numbers = [*NUMBERS, *(repr(pick.random() ** 9) for _ in range(20))]
    lines = [
        f"{name.format(n % 300)},{name.format(pick.randrange(320))},{pick.choice(numbers[:5])},"
        f"{pick.choice(numbers)}"
        for n in range(400)
    ]
    for line in intruders:
        lines.insert(pick.randrange(9, len(lines)), line)
    rows = [index.format(n or "") + line for n, line in enumerate(["from,to,n,cost", *lines])]
    text = "\n".join(rows).replace(",", delimiter)
    text = text.replace(".", ",") if delimiter == ";" and seed % 2 else text
    expected = outcome(text)
    with mock.patch.object(files, "WORTH_SCANNING", 0):
        assert outcome(text) == expected


def test_an_error_deep_in_a_large_file_names_its_line():
    lines = ["from,to,chance", *(f"s{n},s{n + 1},1" for n in range(40_000))]
    assert sq.Chain.read(io.StringIO("\n".join(lines))).steps.mean() == 40_000
    for chance, message in [("often", "chance is often"), ("0.5", "the chances of state 's29999'")]:
        lines[30_000] = f"s29999,s30000,{chance}"
        with pytest.raises(sq.InputError, match=f"line 30001: {message}"):
            sq.Chain.read(io.StringIO("\n".join(lines)))


@reaches("reading: a search")
@slow_examples
@given(any_moves())
def test_the_compiled_search_finds_the_same_states(moves):
    def searches():
        own = sq.Chain(moves, 0)._model
        return own.reached.tolist(), own.leading_to(own.endings).tolist()

    expected = searches()
    with mock.patch.object(model, "MANY_MOVES", 0):
        assert searches() == expected


@pytest.mark.parametrize("name", [int, lambda n: 10**12 * (n - 5), "s{}".format, lambda n: n / 2])
def test_long_frames_are_read_as_lists_are(name):
    moves = [(name(n * 7 % 999), name(n * 5 % 1001), 1 + n % 3) for n in range(3000)]
    frame, expected = (
        pd.DataFrame(moves, columns=["from", "to", "n"]),
        sq.Chain(moves, name(0), normalize=True),
    )
    for same in (frame, frame.astype(object), frame.astype({"from": "category"}), pa.table(frame)):
        chain = sq.Chain(same, name(0), normalize=True)
        assert (chain, type(chain.start)) == (expected, type(name(0)))
    with pytest.raises(sq.InputError, match="row 2000: a state is missing"):
        sq.Chain(frame.assign(to=frame["to"].where(np.arange(3000) != 1999)), normalize=True)


@reaches("reading: a rule")
@slow_examples
@given(
    any_moves(),
    st.sampled_from([list, tuple, iter]),
    st.sampled_from([None, [], "x", (0,), ([], 1)]),
)
def test_the_compiled_search_of_a_rule_finds_the_same_chain(moves, holder, stray):
    def rule(state):
        own = [(to, float(p) if to % 2 else p, cost) for at, to, p, cost in moves if at == state]
        return holder(own + [stray] * (state == 2 and stray is not None))

    def found():
        try:
            return sq.Chain.from_rule(0, rule).__getstate__()
        except sq.InputError as error:
            return str(error)

    expected = found()
    with mock.patch.object(rules, "WORTH_COMPILING", 0):
        assert found() == expected
