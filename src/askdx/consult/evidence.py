"""How a model's findings bear on its conditions: reasons, scope, and what would rule one out."""

from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.agents.planner import Planner
from askdx.domain.arrays import NO, UNKNOWN_SEX, YES, Bools, Codes, Floats, Ints
from askdx.domain.state import Answers, Patients, State

_USUAL = 0.4  # a finding that at least this share of a condition's patients have
_FOREIGN = 0.01  # one that a condition all but never causes
_TELLING = 1.5  # how much likelier an answer must be under a condition to count for it
_LEADING = 5


class Evidence:
    def __init__(self, agent: Agent[Any]) -> None:
        catalog = agent.catalog
        self._layout = layout = catalog.slots
        self._exact = isinstance(agent, Planner)
        # [conditions, slots]: the share of each condition's patients who say yes.
        self._rate = agent.likelihood.recorded if isinstance(agent, Planner) else _probed(agent)
        self._overall = self._rate.mean(axis=0)
        symptoms = np.array([not finding.antecedent for finding in catalog.findings])
        self._symptom: Bools = symptoms[layout.finding] & layout.positive
        self._plain: Bools = (layout.width == 1)[layout.finding]  # a yes/no finding's slot

    def has_symptom(self, answers: Codes) -> bool:
        return bool((answers[self._symptom] == YES).any())

    def reasons(self, answers: Codes, condition: int) -> tuple[Ints, Ints]:
        """The slots that speak for a condition and those against it, strongest first."""
        rate, present = self._rate[condition], (answers == YES) & self._layout.positive
        lift = np.where(present, rate / self._overall, (1 - rate) / (1 - self._overall))
        supports = present & (lift >= _TELLING) & (rate > _FOREIGN)
        unexplained = present & self._symptom & self._plain & (rate <= _FOREIGN)
        missing = (answers == NO) & self._symptom & self._plain & (rate >= _USUAL)
        order = np.argsort(lift, kind="stable")
        return order[supports[order]][::-1], order[(unexplained | missing)[order]]

    def misfit(self, answers: Codes, belief: Floats) -> float:
        """How much of what the person has is foreign to even the leading conditions."""
        if not self._exact:
            return 0.0
        present = np.flatnonzero((answers == YES) & self._symptom & self._plain)
        return float((self._rate[belief.argmax(), present] <= _FOREIGN).sum())

    def points_to(self, finding: int, belief: Floats) -> int:
        """The condition that would gain most from a yes."""
        rate = self._rate[:, self._layout.start[finding]]
        return int((belief * (rate - belief @ rate)).argmax())

    def rule_out(self, state: State, belief: Floats, condition: int) -> int | None:
        """The finding that the condition usually has and its rivals do not, if one is left."""
        slots = self._layout.start[state.askable[0] & (self._layout.width == 1)]
        rate = self._rate[:, slots]
        margin = rate[condition] - belief @ rate
        if not len(slots) or margin.max() < _USUAL:
            return None
        return int(self._layout.finding[slots[margin.argmax()]])


def _probed(agent: Agent[Any]) -> Floats:
    """Rough rates for an agent without tables, from its belief after each yes on its own."""
    count = agent.catalog.slots.count
    each = np.arange(count)
    patients = Patients(
        np.full(count + 1, np.nan, np.float32),
        np.full(count + 1, UNKNOWN_SEX, np.int8),
        Answers(each, each, np.full(count, YES, np.int8)),  # the last patient says nothing
    )
    belief = agent.belief(agent.start(patients)) + 1e-6
    lift = (belief[:-1] / belief[-1]).T
    rates: Floats = 0.8 * lift / lift.max(axis=0)
    return rates
