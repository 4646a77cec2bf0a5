"""What the papers show beyond final scores: accuracy by group, and interviews turn by turn."""

from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.agents.rollout import Evaluation, interview_all, turns
from askdx.domain.arrays import Floats
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.domain.state import State
from askdx.research.published import PRIMARY
from askdx.simulation.metrics import differential_scores, ratio
from askdx.simulation.simulator import Simulator

SIZES = ("k_questions", "k_conditions")  # in the memory of agents that adapt them
FOLLOWED = 1000  # patients; following one costs a belief on every turn


def groups_of(catalog: Catalog) -> list[str]:
    """The conditions' groups, with numbers in order; none unless they divide the conditions."""
    groups = {condition.group or "" for condition in catalog.conditions}
    if "" in groups or len(groups) < 2:
        return []
    return sorted(groups, key=lambda group: group.zfill(9) if group.isdigit() else group)


def group_scores(evaluation: Evaluation, cases: Cases) -> tuple[dict[str, float], list[list[int]]]:
    """MA-HRL's table 7 and figure 8: each classifier's accuracy, and [true, predicted] groups.

    The primary classifier is the belief summed over each group. A group's own is the belief
    within that group, and is scored on its patients alone.
    """
    catalog = evaluation.agent.catalog
    if not (groups := groups_of(catalog)):
        return {}, []
    members = np.array([[c.group == group for c in catalog.conditions] for group in groups])
    confusion, right = np.zeros((len(groups), len(groups)), int), np.zeros(len(groups))
    for batch in cases.batches():
        simulator = _simulator(evaluation, batch)
        belief = interview_all(evaluation.agent, simulator, evaluation.goal).belief
        true = members.argmax(axis=0)[batch.condition]
        np.add.at(confusion, (true, (belief @ members.T).argmax(axis=1)), 1)
        np.add.at(right, true, (belief * members[true]).argmax(axis=1) == batch.condition)
    patients = confusion.sum(axis=1)
    accuracy = {PRIMARY: 100 * float(confusion.trace() / len(cases))}
    for group, share, count in zip(groups, ratio(right, patients), patients, strict=True):
        if count:
            accuracy[group] = 100 * float(share)
    return accuracy, confusion.tolist()


def turn_by_turn(evaluation: Evaluation, cases: Cases) -> dict[str, list[float]]:
    """Means after 0, 1, 2, ... questions, over a seeded sample of the cases.

    A finished interview keeps its last scores. Each K is the mean of those still going.
    """
    cases = cases[np.random.default_rng(0).permutation(len(cases))[:FOLLOWED]]
    latest: dict[str, Floats] = {}
    curves: dict[str, list[float]] = {}
    for rows, state, _ in turns(evaluation.agent, _simulator(evaluation, cases), evaluation.goal):
        for name, scores in _scores(evaluation.agent, state, cases[rows]).items():
            latest.setdefault(name, np.zeros(len(cases)))[rows] = scores
        means = {name: 100 * scores.mean() for name, scores in latest.items()}
        means |= {name: state.memory[name].mean() for name in SIZES if name in state.memory}
        for name, mean in {**means, "going": 100 * len(rows) / len(cases)}.items():
            curves.setdefault(name, []).append(float(mean))
    return curves


def _scores(agent: Agent[Any], state: State, cases: Cases) -> dict[str, Any]:
    scores = {"accuracy": agent.belief(state).argmax(axis=1) == cases.condition}
    if cases.differential is not None:
        shares = agent.differential(state).astype(np.float32)
        found = differential_scores(shares, cases.differential, agent.catalog.severe)
        scores |= {name: found[name] for name in ("ddf1", "dshm") if name in found}
    return scores


def _simulator(evaluation: Evaluation, cases: Cases) -> Simulator:
    return Simulator(evaluation.agent.catalog, cases, evaluation.misreporting)
