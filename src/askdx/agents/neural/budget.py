"""Question budgets for agents that stop when stopping has the highest value.

A margin added to that value shortens or lengthens interviews. Validation cases map it to a budget.
"""

from typing import Any

import numpy as np

from askdx.agents.contract import Agent, Weights
from askdx.agents.rollout import Evaluation
from askdx.agents.settings import Settings
from askdx.domain.dataset import Dataset
from askdx.domain.transcript import Goal

_SIZES = np.array([0.015, 0.03, 0.06, 0.12, 0.25, 0.5, 1, 4])  # for values within about ±1
_MARGINS = np.concatenate([_SIZES[::-1], [0], -_SIZES])
_CASES = 600


def stop_margin(weights: Weights, goal: Goal) -> float:
    return 0.0 if goal.budget is None else float(np.interp(goal.budget, *weights["budgets"]))


def calibrated(
    kind: type[Agent[Any]], data: Dataset, settings: Settings, weights: Weights
) -> Weights:
    """The weights, with the table that `stop_margin` reads."""
    cases = data.validation if len(data.validation) else data.train
    cases = cases[np.random.default_rng(0).permutation(len(cases))[:_CASES]]
    agent = kind(data.catalog, settings, weights, data.max_questions)
    questions = []
    for margin in _MARGINS:
        agent.weights = {**weights, "budgets": np.array([[0], [margin]])}
        questions.append(Evaluation(agent, Goal(budget=0)).run(cases).metrics["questions"])
    budgets, first = np.unique(questions, return_index=True)
    return {**weights, "budgets": np.stack([budgets, _MARGINS[first]])}
