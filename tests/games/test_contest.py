import io
import tracemalloc
from itertools import chain, repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squareone as sq
from squareone import testing
from squareone._support import limits
from squareone._support.format import format_chance
from squareone.contest import _solve
from squareone.fast import contest as fast
from tests.support import around, cli, each_path, given_regimes, regime

CLEAN = "3\n0.5 0.25\n1\n2\n1\n3\n0.4 0.28\n0\n"
ANSWERS = [13, 1, 2, 14]


def outcome(chunks, backend, encoding=None):
    """All that a user would see."""
    answers = []
    try:
        return answers, _solve(chunks, "input", backend, answers.append, encoding)
    except sq.ContestError as error:
        return answers, str(error)


def assert_twins_agree(data, cut=None, encoding="utf-8"):
    expected = outcome([data], "reference", encoding)
    for _ in each_path():
        assert outcome([data], "fast", encoding) == expected
    if cut:
        pieces = [data[start : start + cut] for start in range(0, len(data), cut)]
        assert outcome(pieces, "fast", encoding) == expected


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-32"),
        CLEAN.replace(" ", "\xa0").encode("cp1252"),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", " \t\n", "\n  ", " "]),
        *(CLEAN.replace(" ", gap) for gap in ["\t", "\n", ", ", ",", " , ", ";", "\xa0", ",\n"]),
        CLEAN.removesuffix("\n"),
        CLEAN.removesuffix("0\n"),
        CLEAN.removesuffix("\n0\n"),
        CLEAN + "\x1a",
        CLEAN.replace("0.", "."),
        CLEAN.replace(".", ","),
        CLEAN.replace(".", ",").replace(" ", ", "),
        CLEAN.replace(".", ",").replace(" ", ";"),
        "3 0.5 0.25\n1\n2 1\n3 0.4 0.28\n0",
        "3\n5e-1 2.5E-01\n1\n2\n1e0\n3\n4.000000000000000000e-01 +0.28\n0",
        "3\n1/2,1/4\n1\n2\n1/1\n3\n2/5 7/25\n0",
        "3\n50% 25%\n1\n2\n100%\n3\n40% 28,0%\n0",
    ],
)
def test_input_as_people_save_it(data, backend):
    assert sq.solve(data, backend=backend) == ANSWERS
    encoded = data.encode() if isinstance(data, str) else data
    pieces = [encoded[:2], *(bytes([byte]) for byte in encoded[2:])]
    assert outcome(pieces, backend) == (ANSWERS, None)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("3\n0.5 0", r"line 4: p\(2\) is 0, but a probability must be above 0 and at most 1"),
        ("2\n0", r"line 4: p\(1\) is 0, but a probability"),
        ("2\n1.2", r"line 4: p\(1\) is 1.2, but a probability"),
        ("2\n1.0000000000000000000000001", "but a probability"),
        ("2\n-0.5", "is -0.5, but a probability"),
        ("2\n101%", "is 101%, but a probability"),
        ("3\n1,1", "that comma reads as a decimal point"),
        ("2\nnan", r"line 4: p\(1\) is nan, but it must be a number"),
        ("2\nhalf", "is half, but it must be a number"),
        ("2\n1/0", "is 1/0, but it must be a number"),
        ("2\n\x1b[2J", r"is '\\x1b\[2J'"),
        ("-3", "line 3: n is -3, but it must be from 1 to 1,000,000"),
        ("2.5", "line 3: n is 2.5, but it must be a whole number"),
        ("3\n0.5\n1", "line 5: too few probabilities: n = 3 takes 2 .* lone 1, .* write 1.0"),
        ("3\n0.5\n2\n0.5", "line 5: too few probabilities"),
        ("3", "line 4: too few probabilities: n = 3 takes 2 probabilities, but has 0"),
        ("2\n0.5 0.25", "line 4: too many probabilities: .* goes on with 0.25"),
        ("2\n0.5 1", "line 4: too many probabilities"),
        ("2 0.5 0.25", "line 3: too many probabilities"),
        ("2\n1e-999999999", "an exponent must be between -10,000 and 10,000"),
        ("1000000000000", "n is 1000000000000, but it must be from 1 to 1,000,000"),
        ("2\n0." + "1" * 3999, "at most 4,000 characters"),
        ("41\n" + "1e-9999 " * 40, "line 4: floats cannot round .* past the limit"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_named_and_earlier_answers_are_kept(case, message, backend):
    with pytest.raises(sq.ContestError, match=message) as caught:
        sq.solve(f"2\n0.5\n{case}\n0\n", backend=backend)
    assert caught.value.answers == [3]
    assert f"line {caught.value.line}:" in str(caught.value)


def test_input_that_stops_short(backend):
    with pytest.raises(sq.ContestError, match=r"line 2: too few .* the input ends after 1"):
        sq.solve("3\n0.5\n\n", backend=backend)
    with pytest.raises(sq.ContestError, match="the input ends after 2"):
        sq.solve("9\n0.5 0.5" + " " * 40 + "\n", backend=backend)
    assert sq.solve("0", backend=backend) == []
    with pytest.warns(sq.InputWarning, match="input is empty"):
        assert sq.solve(" \n", backend=backend) == []


@pytest.mark.parametrize(("case", "cause"), [(b"x", "n not whole"), (b"2 x", "not a number")])
def test_the_twin_reads_nothing_after_a_fault(case, cause):
    first, notice = fast.answers([b"1\n%s\n1\n0\n" % case], limits)
    assert (first, notice[0]) == (1, cause)


def test_cases_after_the_end_draw_a_warning(backend):
    with pytest.warns(sq.InputWarning, match="line 3: the input goes on after the final 0; 2 and"):
        assert sq.solve("1\n0\n2\n0.5\n", backend=backend) == [1]


def test_an_endless_word_is_refused(backend):
    assert "at most 4,000 characters" in outcome(repeat(b"1" * 1000), backend)[1]


@pytest.mark.parametrize("gap", [" ", ",", ", ", " ,", " " * 9])
@pytest.mark.slow
def test_a_line_longer_than_any_buffer(gap, backend):
    boards = ["2", "0.00064", "3", "0.4", "0.28", "1", "1001", *["0.999"] * 1000] * 30
    assert sq.solve(gap.join(boards), backend=backend) == [1564, 14, 1, 1721] * 30


def test_a_long_line_reads_alike_wherever_it_is_cut():
    for blanks in range(3 * 2**16 - 12, 3 * 2**16):
        assert sq.solve(b"3" + b" " * blanks + b"0,5, ,0.5\n") == [7]


def test_a_tie_spread_over_many_chunks(backend):
    text = b"1000\n" + b"1.0\n" * 998 + b"0.4\n"
    pieces = [text[start : start + 100] for start in range(0, len(text), 100)]
    assert outcome(pieces * 2, backend) == ([2499, 2499], None)


@pytest.mark.parametrize("case", [b"3\n0.5 0.25\n", b"3 0.5 0.25 "])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_cases(case):
    def peak(chunks):
        tracemalloc.start()
        _solve(chain(repeat(case * 3000, chunks), [b"0"]), "input", "fast", lambda _: None)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100) < 1.2 * peak(20)


def test_files_and_paths(tmp_path):
    path = tmp_path / "boards.txt"
    path.write_text(CLEAN)
    assert sq.solve(path) == sq.solve(io.StringIO(CLEAN)) == ANSWERS
    with pytest.raises(sq.InputError, match=r"cannot read .*missing: No such file"):
        sq.solve(tmp_path / "missing")


TIES = st.lists(testing.tied_boards(), min_size=1, max_size=2)


@given_regimes(
    regime("contest: exact rounding", boards=TIES, cut=st.just(2**16)),
    regime("contest: a tie over chunks", boards=TIES, cut=st.integers(1, 9)),
    boards=st.lists(testing.boards(), max_size=3),
    cut=st.sampled_from([2**16, 100]),
)
def test_answers_are_those_of_the_boards(boards, cut):
    lines = [f"{b.squares}\n{' '.join(map(format_chance, b.probabilities))}\n" for b in boards]
    expected = [board.rounded_turns(backend="reference") for board in boards]
    text = "".join([*lines, "0"]).encode()
    pieces = [text[start : start + cut] for start in range(0, len(text), cut)]
    for _ in each_path():
        assert outcome(pieces, "fast") == (expected, None)


NUMBERS = st.one_of(
    st.sampled_from(["0", "1", "2", "3", "0.5", "1.0", "0.4", "0,4", "1/3", "1e-1", "100%"]),
    st.from_regex(r"[+-]?[01]?[.,]?[019]{0,24}([eE][+-]?[0-4]{0,3})?%?", fullmatch=True),
    st.text("0123456789.,+-eE%/", max_size=6),
    st.text(max_size=2),
)
GAPS = st.sampled_from([" ", " ", "\n", "\n", " \n", "\t", ",", ", ", "\r\n", ";"])


@given(st.lists(st.tuples(NUMBERS, GAPS), max_size=14), st.integers(1, 9))
def test_twins_agree_on_arbitrary_text(words, cut):
    text = "".join(chain(*words)).encode(errors="replace")
    for start in (b"", b"%d\n" % (len(words) + 1)):  # without an n, most texts fail at once
        assert_twins_agree(start + text, cut)


@given(st.binary(max_size=40), st.integers(1, 9))
def test_twins_agree_on_arbitrary_bytes(data, cut):
    assert_twins_agree(data, cut, "latin-1")


@given_regimes(
    regime("contest: a word read exactly", word=around(44, 22).map("1e-{}".format)),
    regime("contest: a very long integer", word=around(600).map(lambda n: "." + "7" * n)),
    regime(name="19 digits", word=around(18).map(lambda n: "0." + "9" * n)),
    word=NUMBERS,
    usually=settings(),
)
def test_twins_read_a_number_alike(word):
    text = word.encode(errors="replace")
    assert_twins_agree(b"3 " + text + b" 1e-60")  # an answer this large shows every digit
    assert_twins_agree(b"3 " + text + b" 0.000001")


@given_regimes(
    regime("contest: runs of decimals", decimals=around(7, 2), place=around(21, 5, 37)),
    regime("contest: plain decimals", decimals=around(17, 8), place=st.integers(1, 70)),
    decimals=st.integers(1, 20),
    place=st.integers(0, 70),
    odd=NUMBERS,
    gap=GAPS,
    random=st.randoms(use_true_random=True),
    usually=settings(),
)
def test_twins_agree_on_an_odd_word_among_plain_ones(decimals, place, odd, gap, random):
    words = [f"{random.uniform(0.75, 0.94):.{decimals}f} " for _ in range(70)]
    words.insert(place, odd + gap)
    assert_twins_agree(f"72\n{''.join(words)}\n1\n0\n".encode(errors="replace"))


@pytest.mark.parametrize("decimals", [1, 2, 6, 7, 8, 9, 16, 18, 19])
@pytest.mark.slow
def test_each_character_of_a_plain_decimal_is_checked(decimals):
    plain = "0." + "8" * decimals + " "
    odd = [plain[:i] + c + plain[i + 1 :] for i in range(len(plain)) for c in "/:1\n"]
    for word in [*odd, plain.replace("8", "0"), "1." + "0" * (decimals - 1) + "1 "]:
        for before in (1, 5, 8, 20):
            assert_twins_agree(f"{before + 62}\n{plain * before}{word}{plain * 60}\n0\n".encode())


def test_the_command_prints_answers_before_a_fault(tmp_path):
    path = tmp_path / "boards.txt"
    path.write_text("2\n0.5\n4\n0.5 0.5 1.2\n")
    status, out, err = cli(["solve", path])
    assert (status, out) == (2, "3\n")
    assert err.endswith(
        "boards.txt line 4: p(3) is 1.2, but a probability must be above 0 and at most 1\n"
    )


def test_the_command_warns_and_prints_any_length(backend):
    status, out, err = cli(f"solve --backend {backend}", b"2\n1e-5000\n0\n1\n")
    assert (status, out) == (0, "1" + "0" * 4999 + "1\n")
    assert err.startswith("warning: input line 4")
