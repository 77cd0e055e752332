"""Questions to the Storm model checker. The model is built once, outside the timing."""

import stormpy
from stormpy import datastructures, models


def chain(rows, start, goal):
    """`rows` has, for each state, the chance of going to each other."""
    builder = datastructures.SparseMatrixBuilder()
    for state, row in enumerate(rows):
        for target in sorted(row):
            builder.add_next_value(state, target, row[target])
    labels = models.StateLabeling(len(rows))
    for name, state in {"init": start, "goal": goal}.items():
        labels.add_label(name)
        labels.add_label_to_state(name, state)
    parts = models.SparseModelComponents(builder.build(), labels)
    return models.SparseDtmc(parts)


def ask(model, question):
    (formula,) = stormpy.parse_properties(question)
    start = model.initial_states[0]
    return lambda: stormpy.model_checking(model, formula).get_value(start)


def board(probabilities):
    rows = [{0: 1 - p, square + 1: p} for square, p in enumerate(probabilities)]
    return chain([*rows, {len(rows): 1.0}], 0, len(rows))


def gambler(stake, goal):
    rows = [{money - 1: 0.5, money + 1: 0.5} for money in range(1, goal)]
    return chain([{0: 1.0}, *rows, {goal: 1.0}], stake, goal)


def question(matrix, start, ending, costs):
    """The chance of an ending of a SciPy matrix or, with no `ending`, its mean cost."""
    builder, size = datastructures.SparseMatrixBuilder(), matrix.shape[0]
    labels = models.StateLabeling(size)
    for name in ("init", "goal"):
        labels.add_label(name)
    labels.add_label_to_state("init", start)
    for state in range(size):
        moves = slice(*matrix.indptr[state : state + 2])
        row = dict(zip(matrix.indices[moves].tolist(), matrix.data[moves].tolist(), strict=True))
        if row.keys() <= {state} and ending in (None, state):
            labels.add_label_to_state("goal", state)
        for target, chance in (row or {state: 1.0}).items():
            builder.add_next_value(state, target, chance)
    rewards = models.SparseRewardModel([1.0] * size if costs is None else costs.tolist())
    parts = models.SparseModelComponents(builder.build(), labels, {"cost": rewards})
    return ask(models.SparseDtmc(parts), f'{"R" if ending is None else "P"}=? [F "goal"]')


def average(matrices, rewards):
    """Its rewards may not be negative, so the least is taken off."""
    least = rewards.min()
    call = decision(matrices, rewards - least, "average", None)
    return lambda: call() + least


def decision(matrices, costs, aim, ending):
    """A question about a process, from a matrix for each action. Play starts in state 0."""
    builder = datastructures.SparseMatrixBuilder(
        force_dimensions=False, has_custom_row_grouping=True
    )
    size, paid = matrices[0].shape[0], []
    labels = models.StateLabeling(size)
    for name in ("init", "goal"):
        labels.add_label(name)
    labels.add_label_to_state("init", 0)
    for state in range(size):
        rows = []
        for action, matrix in enumerate(matrices):
            moves = slice(*matrix.indptr[state : state + 2])
            row = [*zip(matrix.indices[moves].tolist(), matrix.data[moves].tolist(), strict=True)]
            rows += [(row, float(costs[state, action]))] if row else []
        if not rows and ending in (None, state):
            labels.add_label_to_state("goal", state)
        builder.new_row_group(len(paid))
        for row, cost in rows or [([(state, 1.0)], 0.0)]:
            for target, chance in row:
                builder.add_next_value(len(paid), target, chance)
            paid.append(cost)
    rewards = models.SparseRewardModel(optional_state_action_reward_vector=paid)
    parts = models.SparseModelComponents(builder.build(), labels, {"cost": rewards})
    if aim == "average":
        return ask(models.SparseMdp(parts), "Rmax=? [LRA]")
    operator = {"minimize": "Rmin", "maximize": "Rmax", "reach": "Pmax", "avoid": "Pmin"}[aim]
    return ask(models.SparseMdp(parts), f'{operator}=? [F "goal"]')


def of_rates(rates, question, time, amounts):
    """A question of tools/check_rates.py, from state 0. `amounts` has a number for each state."""
    builder, size = datastructures.SparseMatrixBuilder(), rates.shape[0]
    labels = models.StateLabeling(size)
    for name in ("init", "goal"):
        labels.add_label(name)
    labels.add_label_to_state("init", 0)
    for state in range(size):
        moves = slice(*rates.indptr[state : state + 2])
        row = [*zip(rates.indices[moves].tolist(), rates.data[moves].tolist(), strict=True)]
        for target, rate in row or [(state, 1e-9)]:
            builder.add_next_value(state, target, rate)
        if amounts[state]:
            labels.add_label_to_state("goal", state)
    rewards = {"amount": models.SparseRewardModel(amounts.tolist())}
    model = models.SparseCtmc(models.SparseModelComponents(builder.build(), labels, rewards, True))
    text = {"mean": f"R=? [I={time}]", "total": f"R=? [C<={time}]"}
    (formula,) = stormpy.parse_properties(text.get(question, f'P=? [F<={time} "goal"]'))
    return lambda: stormpy.model_checking(model, formula, only_initial_states=True).get_value(0)
