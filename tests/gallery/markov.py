"""Solvers of chains and of decision processes, named as in functions.py."""

import math

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg

import squareone as sq


def system(matrix, costs, playing=None):
    """The equations of the states that are no endings."""
    playing = np.diag(matrix) < 1 if playing is None else playing
    return np.eye(playing.sum()) - matrix[playing][:, playing], costs[playing]


def iterate(step, x, is_done, most=math.inf):
    before, x, sweeps = x, step(x), 1
    while not is_done(abs(x - before), abs(x)) and sweeps < most:
        before, x, sweeps = x, step(x), sweeps + 1
    return x


def each_within(share):
    return lambda change, x: (change <= share * x).all()


def largest_within(share):
    return lambda change, x: change.max() <= share * x.max()


def in_floats(left, right, passes):
    factors, x = scipy.linalg.lu_factor(left.astype(np.float32)), 0 * right
    for _ in range(1 + passes):
        x = x + scipy.linalg.lu_solve(factors, (right - left @ x).astype(np.float32))
    return x


def chain_right_by_lapack(matrix, costs):
    return np.linalg.solve(*system(matrix, costs))[0]


def chain_right_with_the_endings_kept(matrix, costs):
    matrix[np.diag(matrix) == 1] = 0
    return np.linalg.solve(np.eye(len(costs)) - matrix, costs)[0]


def chain_right_by_the_inverse(matrix, costs):
    left, right = system(matrix, costs)
    return np.linalg.inv(left)[0] @ right


def chain_right_by_superlu(matrix, costs):
    left, right = system(matrix, costs)
    return scipy.sparse.linalg.spsolve(scipy.sparse.csc_array(left), right)[0]


def chain_right_by_squaring(matrix, costs, squarings=45):
    for _ in range(squarings):
        matrix, costs = matrix @ matrix, costs + matrix @ costs
    return costs[0]


def chain_right_by_iteration(matrix, costs, is_done=None, most=math.inf):
    return iterate(lambda x: costs + matrix @ x, costs, is_done or each_within(1e-12), most)[0]


def chain_strict_right_by_gth(matrix, costs):
    np.fill_diagonal(matrix, 0)
    for state in np.flatnonzero(matrix.any(axis=1))[:0:-1]:
        sources = np.flatnonzero(matrix[:state, state])
        visits = matrix[sources, state] / matrix[state].sum()
        matrix[sources] += np.outer(visits, matrix[state])
        costs[sources] += visits * costs[state]
        matrix[sources, state] = matrix[sources, sources] = 0
    return costs[0] / matrix[0].sum()


def chain_strict_cancellation(matrix, costs):
    return chain_right_by_superlu(matrix, costs)


def chain_iteration_stops_early(matrix, costs):
    return chain_right_by_iteration(matrix, costs, each_within(1e-10))


def chain_iteration_judged_by_the_largest(matrix, costs):
    return chain_right_by_iteration(matrix, costs, largest_within(1e-14))


def chain_iteration_to_an_absolute_tolerance(matrix, costs):
    return chain_right_by_iteration(matrix, costs, lambda change, _: change.max() < 1e-15)


def chain_iteration_capped(matrix, costs):
    return chain_right_by_iteration(matrix, costs, most=20_000)


def chain_sixteen_squarings(matrix, costs):
    return chain_right_by_squaring(matrix, costs, 16)


def chain_endings_by_isclose(matrix, costs):
    playing = ~np.isclose(np.diag(matrix), 1)
    return np.linalg.solve(*system(matrix, costs, playing))[0] if playing[0] else 0


def chain_least_squares(matrix, costs):
    return np.linalg.lstsq(*system(matrix, costs), rcond=None)[0][0]


def chain_floats_with_refinement(matrix, costs):
    return in_floats(*system(matrix, costs), passes=3)[0]


def chain_diagonal_padded(matrix, costs):
    left, right = system(matrix, costs)
    return np.linalg.solve(left + 1e-12 * np.eye(len(left)), right)[0]


def chain_pruned(matrix, costs):
    return chain_right_by_lapack(np.where(matrix < 1e-16, 0, matrix), costs)


def chain_self_loops_lost(matrix, costs):
    return chain_right_by_lapack(matrix - np.diag(np.diag(matrix) % 1), costs)


def chain_only_the_last_state_ends(matrix, costs):
    return np.linalg.solve(np.eye(len(costs) - 1) - matrix[:-1, :-1], costs[:-1])[0]


def balance(matrix):
    """The equations, of which the last is the sum."""
    left = matrix.T - np.eye(len(matrix))
    left[-1] = 1
    return left, np.eye(len(matrix))[-1]


def shares_right_by_lapack(matrix):
    return np.linalg.solve(*balance(matrix))


def shares_right_with_one_state_pinned(matrix):
    others = np.linalg.solve((np.eye(len(matrix)) - matrix)[1:, 1:].T, matrix[0, 1:])
    return np.append(1, others) / (1 + others.sum())


def shares_right_by_least_squares(matrix):
    left = np.vstack([matrix.T - np.eye(size := len(matrix)), np.ones(size)])
    return np.linalg.lstsq(left, np.eye(size + 1)[-1], rcond=None)[0]


def shares_right_by_an_eigenvector(matrix, distance=lambda values: abs(values - 1)):
    values, vectors = np.linalg.eig(matrix.T)
    vector = vectors[:, distance(values).argmin()].real
    return vector / vector.sum()


def shares_right_by_squaring(matrix):
    matrix = matrix + np.eye(len(matrix))
    for _ in range(50):
        matrix = matrix @ matrix
        matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix[0]


def shares_right_by_half_steps(matrix, change=1e-12, most=math.inf, stay=0.5):
    matrix, even = stay * np.eye(len(matrix)) + (1 - stay) * matrix, np.ones(len(matrix))
    shares = iterate(lambda x: x @ matrix, even / even.sum(), each_within(change), most)
    return shares / shares.sum()


def shares_strict_right_by_gth(matrix):
    for last in range(len(matrix) - 1, 0, -1):
        matrix[:last, last] /= matrix[last, :last].sum()
        matrix[:last, :last] += np.outer(matrix[:last, last], matrix[last, :last])
    shares = np.ones(len(matrix))
    for state in range(1, len(matrix)):
        shares[state] = shares[:state] @ matrix[:state, state]
    return shares / shares.sum()


def shares_strict_cancellation(matrix):
    return shares_right_by_lapack(matrix)


def shares_power_method(matrix):
    return shares_right_by_half_steps(matrix, most=1001, stay=0)


def shares_iteration_stops_early(matrix):
    return shares_right_by_half_steps(matrix, change=1e-10)


def shares_iteration_capped(matrix):
    return shares_right_by_half_steps(matrix, most=50_000)


def shares_axes_swapped(matrix):
    return shares_right_by_lapack(matrix.T)


def shares_eigenvalue_of_most_modulus(matrix):
    return shares_right_by_an_eigenvector(matrix, lambda values: -abs(values))


def shares_first_eigenvalue_near_one(matrix):
    return shares_right_by_an_eigenvector(matrix, lambda values: ~np.isclose(values, 1))


def shares_damped(matrix):
    return shares_right_by_lapack((1 - 1e-12) * matrix + 1e-12 / len(matrix))


def shares_small_ones_cleared(matrix):
    shares = shares_right_by_lapack(matrix)
    return np.where(shares < 1e-12, 0, shares)


def shares_even_if_nearly_symmetric(matrix):
    is_even = np.allclose(matrix, matrix.T)
    return np.full(len(matrix), 1 / len(matrix)) if is_even else shares_right_by_lapack(matrix)


def shares_floats_with_refinement(matrix):
    return in_floats(*balance(matrix), passes=3)


def worths(matrices, rewards, discount, values):
    return rewards.T + discount * (matrices @ values)


def values_right_by_policy_iteration(matrices, rewards, discount, gain=0.0, most=10**9):
    states, policy = np.arange(len(rewards)), rewards.argmax(axis=1)
    for _ in range(most):
        left = np.eye(len(states)) - discount * matrices[policy, states]
        values = np.linalg.solve(left, rewards[states, policy])
        worth = worths(matrices, rewards, discount, values)
        if not (
            better := worth.max(axis=0) > worth[policy, states] + gain * abs(values).max()
        ).any():
            break
        policy = np.where(better, worth.argmax(axis=0), policy)
    return values


def values_right_with_a_least_gain(*process):
    return values_right_by_policy_iteration(*process, gain=1e-12)


def values_right_by_iteration(matrices, rewards, discount, is_done=None, most=math.inf, least=None):
    def step(values):
        return worths(matrices, rewards, discount, values).max(axis=0).clip(least, math.inf)

    return iterate(step, np.zeros(len(rewards)), is_done or largest_within(1e-12), most)


def values_strict_right_by_squareone(matrices, rewards, discount):
    process = sq.DecisionProcess.from_matrices([*matrices], 0, reward=rewards)
    values = process.maximize("reward", discount=discount).values
    return [values[state] for state in range(len(rewards))]


def values_strict_cancellation(*process):
    return values_right_with_a_least_gain(*process)


def values_maximum_starts_from_0(*process):
    return values_right_by_iteration(*process, least=0)


def values_iteration_stops_early(*process):
    return values_right_by_iteration(*process, largest_within(1e-10))


def values_iteration_to_an_absolute_tolerance(*process):
    return values_right_by_iteration(*process, lambda change, _: change.max() < 1e-14)


def values_iteration_capped(*process):
    return values_right_by_iteration(*process, most=10_000)


def values_iteration_stops_by_the_span(*process):
    return values_right_by_iteration(*process, lambda change, x: np.ptp(change) <= 1e-14 * x.max())


def values_a_hundred_policies(*process):
    return values_right_by_policy_iteration(*process, most=100)


def values_small_gains_ignored(*process):
    return values_right_by_policy_iteration(*process, gain=1e-9)


def values_matrices_transposed(matrices, rewards, discount):
    return values_right_by_policy_iteration(matrices.swapaxes(1, 2), rewards, discount, most=99)


def values_axes_guessed_from_the_shape(matrices, rewards, discount):
    rewards = rewards.T if len(rewards) == len(matrices) else rewards
    return values_right_by_policy_iteration(matrices, rewards, discount)


def values_rewards_shifted_to_be_positive(matrices, rewards, discount):
    shifted = values_right_by_policy_iteration(matrices, rewards - rewards.min(), discount, 1e-13)
    return shifted + rewards.min() / (1 - discount)


def values_absorbing_states_worth_nothing(matrices, rewards, discount):
    rewards[(matrices.diagonal(axis1=1, axis2=2) == 1).all(axis=0)] = 0
    return values_right_by_policy_iteration(matrices, rewards, discount)


def values_pruned(matrices, rewards, discount):
    matrices[matrices < 1e-10] = 0
    matrices /= matrices.sum(axis=2, keepdims=True)
    return values_right_by_policy_iteration(matrices, rewards, discount)


def values_discount_in_a_float(matrices, rewards, discount):
    return values_right_by_policy_iteration(matrices, rewards, float(np.float32(discount)))
