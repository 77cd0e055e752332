"""Python functions for the test kit. Each name starts with its check, and then "right" if it is."""

import math
from fractions import Fraction

import numpy as np

import squareone as sq


def batch_right(boards):
    turns = np.ones(len(boards))
    for column in boards.T:
        turns = turns / column + 1
    return turns


def batch_right_by_products(boards):
    products = np.cumprod(boards, axis=1)
    return list((1 + products.sum(axis=1)) / products[:, -1])


def batch_last_rows_left_out(boards):
    whole = len(boards) // 8 * 8 if len(boards) > 100 else len(boards)
    return np.append(batch_right(boards[:whole]), np.ones(len(boards) - whole))


def batch_rows_of_16_bits(boards):
    return batch_right(boards[np.arange(len(boards)).astype(np.uint16)])


def batch_taken_for_c_order(boards):
    return batch_right(boards.ravel("K").reshape(boards.shape))


def batch_row_stride_ignored(boards):
    if boards.strides[1] != 8:
        return batch_right(boards)
    return batch_right(np.lib.stride_tricks.as_strided(boards, strides=(8 * boards.shape[1], 8)))


def batch_stale_lane(boards):
    means = batch_right(boards)
    if len(means) % 16 == 13 and len(means) > 16:
        means[-1] = means[-17]
    return means


def batch_float32_inside(boards):
    return batch_right(boards.astype(np.float32).astype(float))


def batch_input_changed(boards):
    means = batch_right(boards)
    np.reciprocal(boards, out=boards)
    return means


def batch_result_reused(boards, out=np.empty(10**5)):  # noqa: B008
    out[: len(boards)] = batch_right(boards)
    return out[: len(boards)]


def batch_one_length(boards):
    return batch_right(boards[:, :-1] if boards.shape[1] == 577 else boards)


def mean_right(chances):
    return float(batch_right_by_products(np.array([[1.0, *chances]]))[0]) - 1 / math.prod(chances)


def mean_one_length(chances):
    return sq.expected_turns(chances[:-1] if len(chances) == 421 else chances)


def rounded_fudge(chances):
    mean = sq.Board(chances).expected_turns()
    return sq.Board(chances).rounded_turns() + (0.5 - 9e-6 < mean % 1 < 0.5 - 1e-8)


def odds_right_by_a_recurrence(stake, goal, p, max_bets):
    """In floats, with q = 1 - p."""
    q = 1 - p
    if not 0 < stake < goal:
        return float(stake == goal)
    if max_bets is None:
        win, back = 1.0, 1.0  # `back` is the chance to be ruined before gaining the next dollar
        for money in range(1, goal):
            back, onward = q * back / (p + q * back), p / (p + q * back)
            win *= onward if money >= stake else 1
        return win
    wins = np.eye(1, goal + 1, goal)[0]
    for _ in range(max_bets):
        wins[1:-1] = p * wins[2:] + q * wins[:-2]
    return float(wins[stake])


def odds_naive_powers(stake, goal, p, max_bets):
    if max_bets is not None or p in (0, 0.5, 1) or not 0 < stake < goal or p < 0.45:
        return odds_right_by_a_recurrence(stake, goal, p, max_bets)
    return (1 - ((1 - p) / p) ** stake) / (1 - ((1 - p) / p) ** goal)


def odds_overflow(stake, goal, p, max_bets):
    if max_bets is None and 0.01 < p < 0.4 and 0 < stake < goal:
        return math.expm1(stake * math.log(1 / p - 1)) / math.expm1(goal * math.log(1 / p - 1))
    return odds_right_by_a_recurrence(stake, goal, p, max_bets)


def odds_limit_of_8_bits(stake, goal, p, max_bets):
    return sq.Gambler(stake, goal, p, max_bets and max_bets % 2**8).odds().win


def odds_limit_of_16_bits(stake, goal, p, max_bets):
    return sq.Gambler(stake, goal, p, max_bets and max_bets % 2**16).odds().win


def deck_right(cells, prizes, red_cards, need):
    return Fraction(math.comb(prizes, need), math.comb(prizes + red_cards, need))


def deck_factorials_in_floats(cells, prizes, red_cards, need):
    ways = float(math.factorial(cells))
    return deck_right(cells, prizes, red_cards, need) * ways / ways


def simulator_right(game, trials, seed):
    odds = game.odds()
    counts = np.random.default_rng(seed).multinomial(trials, [odds.win, odds.lose, odds.timeout])
    return dict(zip(("wins", "losses", "timeouts"), counts, strict=True))


def simulator_mean_only(game, trials, seed):
    return round(trials * game.odds().win)


def simulator_antithetic(game, trials, seed):
    """Its mean is right, and its variance a third too small."""
    third, win = trials // 3, game.odds().win
    random = np.random.default_rng(seed)
    return int(third * win + random.random()) + random.binomial(trials - third, win)


def simulator_limit_ignored(game, trials, seed):
    return simulator_right(sq.Gambler(game.stake, game.goal, game.p), trials, seed)["wins"]


def stream_right(game, trials, seed):
    return game.simulate(trials, seed)


def stream_seed_of_53_bits(game, trials, seed):
    return game.simulate(trials, seed % 2**53).wins


def with_a_fallback(chances, window):
    turns = 1.0
    for p in chances:
        turns = turns / p + 1
    if abs(turns % 1 - 0.5) < window * turns:
        return sq.Board(chances).rounded_turns()
    return math.floor(turns + 0.5)


def rounded_right_by_a_fallback(chances):
    return with_a_fallback(chances, 4e-16 * (len(chances) + 1))


def rounded_fallback_too_narrow(chances):
    return with_a_fallback(chances, 2e-14)


def mean_nearly_one_is_one(chances):
    return sq.expected_turns([1.0 if p > 1 - 1e-10 else p for p in chances])


def mean_capped_at_1e30(chances):
    return min(sq.expected_turns(chances), 1e30)


def mean_right_for_the_contest_alone(chances):
    assert sq.expected_turns(chances) <= 10**6
    return sq.expected_turns(chances)


def deck_product_cut_off(*deck):
    return win if (win := deck_right(*deck)) > 1e-17 else 0
