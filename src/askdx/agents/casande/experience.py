"""Training interviews, laid out for replay: each one's steps follow one another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.agents.neural.encoding import snapshot
from askdx.agents.neural.q_learning import explored
from askdx.agents.rollout import DEFAULT_GOAL, turns
from askdx.domain.arrays import STOP, Array
from askdx.domain.cases import Cases
from askdx.simulation.simulator import Simulator


def play(
    agent: Agent[Any],
    cases: Cases,
    epsilon: float,
    rng: np.random.Generator,
    remembered: Sequence[str] = (),
) -> dict[str, Array]:
    """Interview the patients, with a share of random actions. One row a decision, by column.

    `remembered` names the parts of the agent's memory that become columns too.
    """
    catalog = agent.catalog
    simulator, stop = Simulator(catalog, cases), len(catalog.findings)
    positives = np.pad(simulator.positives(), ((0, 0), (0, 1)))
    steps = []
    for rows, state, decisions in turns(agent, simulator):
        legal = np.ones((len(rows), stop + 1), bool)
        legal[:, :STOP] = state.askable & (state.asked < agent.limit(DEFAULT_GOAL))[:, None]
        actions = explored(decisions % (stop + 1), legal, epsilon, rng)
        decisions[:] = np.where(actions == stop, STOP, actions)  # `turns` asks what is left here
        steps.append(
            {
                "case": rows,
                "asked": state.asked.copy(),
                "snapshot": snapshot(state),
                "legal": legal,
                "action": actions,
                "findable": positives[rows] & legal,
                **{name: state.memory[name].copy() for name in remembered},
            }
        )
    order = np.argsort(np.concatenate([step["case"] for step in steps]), kind="stable")
    columns = {name: np.concatenate([step[name] for step in steps])[order] for name in steps[0]}
    case = columns.pop("case")
    return columns | {
        "steps_left": np.bincount(case)[case] - 1 - columns["asked"],
        "positive": positives[case, columns["action"]],
        "condition": cases.condition[case],
        "truth": cases.targets(len(catalog.conditions))[case],
    }
