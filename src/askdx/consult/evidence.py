"""How a model's findings bear on its conditions: reasons, scope, and what would rule one out."""

from typing import Any, NamedTuple

import numpy as np

from askdx.agents.contract import Agent
from askdx.agents.planner import Planner
from askdx.domain.arrays import NO, UNKNOWN_SEX, YES, Bools, Codes, Floats, Ints
from askdx.domain.state import Answers, Patients, State

_USUAL = 0.4  # a finding that at least this share of a condition's patients have
_FOREIGN = 0.01  # one that a condition all but never causes
_TELLING = 1.5  # how much likelier an answer must be under a condition to count for it
_TOLD = 0.8  # the share of their symptoms that people own to


class Misfit(NamedTuple):
    foreign: float  # symptoms that the condition does not cause
    explained: float  # symptoms that it does cause
    history: float  # risk factors that it has
    sites: float  # the foreign share of each multiple choice, summed
    details: float  # foreign answers to single choices and scales
    missing: float  # the surprise, in nats, of its usual symptoms that were denied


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
        self._multiple: Bools = (layout.width > 1) & ~layout.pick_one  # by finding

    def has_symptom(self, answers: Codes) -> list[bool]:
        """For each patient of a batch."""
        found: list[bool] = ((answers == YES) & self._symptom).any(axis=1).tolist()
        return found

    def reasons(self, answers: Codes, condition: int) -> tuple[Ints, Ints]:
        """The slots that speak for a condition and those against it, strongest first."""
        rate, present = self._rate[condition], (answers == YES) & self._layout.positive
        lift = np.where(present, rate / self._overall, (1 - rate) / (1 - self._overall))
        supports = present & (lift >= _TELLING) & (rate > _FOREIGN)
        unexplained = present & self._symptom & self._plain & (rate <= _FOREIGN)
        missing = (answers == NO) & self._symptom & self._plain & (rate >= _USUAL)
        order = np.argsort(lift, kind="stable")
        return order[supports[order]][::-1], order[(unexplained | missing)[order]]

    def misfits(self, answers: Codes, conditions: Ints) -> list[Misfit] | None:
        """How badly each patient's condition accounts for their answers; None without tables."""
        if not self._exact:
            return None
        layout = self._layout
        telling = ((answers == YES) & layout.positive) | ((answers == NO) & self._symptom)
        rows, slots = np.divmod(np.flatnonzero(telling), layout.count)
        present, rate = answers[rows, slots] == YES, self._rate[conditions[rows], slots]
        findings, symptom, plain = layout.finding[slots], self._symptom[slots], self._plain[slots]
        foreign, explained = present & (rate <= _FOREIGN), present & (rate > _FOREIGN)
        choice = rows * len(layout.width) + findings
        picked = np.bincount(choice, present)[choice].clip(1)
        terms = (
            foreign & symptom & plain,
            explained & symptom & plain,
            explained & ~symptom & plain,
            (foreign & self._multiple[findings]) / picked,
            present & (rate <= _FOREIGN / 2) & layout.pick_one[findings],
            -np.log1p(-_TOLD * rate) * (~present & plain),
        )
        totals = [np.bincount(rows, term, len(answers)).tolist() for term in terms]
        return list(map(Misfit, *totals))

    def expected(self, state: State, belief: Floats) -> Ints:
        """The yes/no findings that are still open, the likeliest yes first."""
        slots = self._open_slots(state)
        findings: Ints = self._layout.finding[slots[np.argsort(-belief @ self._rate[:, slots])]]
        return findings

    def points_to(self, findings: Ints, beliefs: Floats) -> list[int]:
        """For each patient, the condition that would gain most from a yes to their finding."""
        rate = self._rate.T[self._layout.start[findings]]
        gain = beliefs * (rate - (beliefs * rate).sum(axis=1, keepdims=True))
        conditions: list[int] = gain.argmax(axis=1).tolist()
        return conditions

    def rule_out(self, state: State, belief: Floats, condition: int) -> int | None:
        """The finding that the condition usually has and its rivals do not, if one is left."""
        slots = self._open_slots(state)
        rate = self._rate[:, slots]
        rivals = max(1 - belief[condition], _FOREIGN)
        margin = (rate[condition] - belief @ rate) / rivals  # over the rivals' own rate
        if not len(slots) or margin.max() < _USUAL:
            return None
        return int(self._layout.finding[slots[margin.argmax()]])

    def _open_slots(self, state: State) -> Ints:
        slots: Ints = self._layout.start[state.askable[0] & (self._layout.width == 1)]
        return slots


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
    rates: Floats = _TOLD * lift / lift.max(axis=0)
    return rates
