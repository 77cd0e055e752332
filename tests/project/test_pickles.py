"""What earlier releases pickled keeps opening. tests/pickles/samples.py stores a release's."""

import pickle
from dataclasses import fields

import pytest

import squareone as sq
from tests.pickles.samples import FOLDER, GAMES, samples
from tests.support import names_in

RELEASES = {path.stem: pickle.loads(path.read_bytes()) for path in FOLDER.glob("*[0-9].pickle")}
STORED = [
    pytest.param(name, data, id=f"{release}: {name}")
    for release, pickles in sorted(RELEASES.items())
    for name, data in pickles.items()
]


@pytest.fixture(scope="module")
def today():
    return samples()


def assert_same(old, new):
    """Equal, but for the last digits of floats, which vary with SciPy and the vector path."""
    assert type(old) is type(new)
    if isinstance(new, float):
        assert old == pytest.approx(new, rel=1e-12, abs=0)
    elif isinstance(new, tuple):
        for pair in zip(old, new, strict=True):
            assert_same(*pair)
    elif isinstance(new, BaseException):
        assert_same(old.args, new.args)
        assert vars(old).keys() == vars(new).keys()
        assert_same((*vars(old).values(),), (*vars(new).values(),))
    elif isinstance(new, sq.Audit | sq.Endings | sq.Sweep):
        for field in fields(new):
            assert_same(getattr(old, field.name), getattr(new, field.name))
    elif isinstance(new, sq.GamblerOdds):
        assert (old, old.final_money) == (new, new.final_money)
    else:
        assert (old, repr(old)) == (new, repr(new))


@pytest.mark.parametrize(("name", "data"), STORED)
def test_a_stored_object_equals_todays(name, data, today):
    assert_same(pickle.loads(data), today[name])


def test_this_release_is_stored_and_the_next_will_have_every_public_class(today):
    assert sq.__version__ in RELEASES
    stored = {type(sample).__name__ for sample in today.values()}
    classes = {name for name in sq.__all__ if isinstance(getattr(sq, name), type)}
    assert classes - stored == {"Game", "Run"}  # which have no objects of their own


@pytest.mark.parametrize("name", ["chain", "chain, given", "matrix", "ladder"])
def test_a_stored_run_of_a_chain_goes_on(name, backend):
    old = pickle.loads(RELEASES["1.1.0"][f"{name}, per game"])
    more = old.game.simulate(25, 7, first_trial=43, per_game=True, backend=backend)
    assert old + more == old.game.simulate(65, 7, first_trial=3, per_game=True)


def test_every_public_class_of_the_first_release_is_stored():
    stored = {type(pickle.loads(data)).__name__ for data in RELEASES["1.0.0"].values()}
    assert len(stored & {*sq.__all__}) >= 20


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("per_game", [False, True])
def test_a_stored_run_goes_on(release, name, per_game, backend):
    old = pickle.loads(RELEASES[release][f"{name}, {'per game' if per_game else 'totals'}"])
    more = old.game.simulate(25, old.seed, first_trial=43, per_game=per_game, backend=backend)
    whole = GAMES[name]().simulate(65, 7, first_trial=3, per_game=per_game)
    assert old + more == whole
    assert hash(old + more) == hash(whole)
    for array in ("lengths", "outcomes", "money") if per_game else ():
        if hasattr(whole, array):
            assert getattr(old, array).tolist() == getattr(whole, array)[:40].tolist()


def test_new_pickles_name_public_paths_only(today):
    for sample in today.values():
        data = pickle.dumps(sample)
        assert {name for name in names_in(data) if "squareone" in name} == {"squareone"}
        assert b"numpy" not in data
        assert_same(pickle.loads(data), sample)


def test_every_public_name_reports_the_package():
    assert {getattr(sq, name).__module__ for name in sq.__all__} == {"squareone"}


def test_a_run_from_a_later_release_is_refused(today, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("squareone._run.stored.RUN_FORMAT", 4)
        data = pickle.dumps(today["promo, totals"])
    with pytest.raises(sq.InputError, match="format 4; it needs a newer squareone"):
        pickle.loads(data)
