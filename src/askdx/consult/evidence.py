"""How a model's findings bear on its conditions: the reasons for each, and whether any fits."""

from functools import cached_property
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.domain.arrays import NO, YES, Bools, Codes, Floats, Ints
from askdx.domain.state import State
from askdx.domain.transcript import DURATION
from askdx.reading.vocabulary import Vocabulary

# Shares of a condition's patients who have a finding.
_USUAL, _FAIRLY_COMMON, _FOREIGN = 0.55, 0.12, 0.02
# How much likelier a symptom, and a piece of history, must be under a condition to count for it.
_TELLING, _TELLING_HISTORY = 1.5, 2.5


class Evidence:
    def __init__(self, agent: Agent[Any], vocabulary: Vocabulary) -> None:
        self._agent, findings = agent, agent.catalog.findings
        self._layout = layout = agent.catalog.slots
        self._history: Bools = np.array([f.antecedent for f in findings])[layout.finding]
        qualifies = [
            f.id in vocabulary.findings and vocabulary.findings[f.id].qualifier for f in findings
        ]
        rates_it = [f.parent is not None or f.id == DURATION for f in findings] & layout.pick_one
        # What could be a complaint on its own.
        self.symptom: Bools = (
            layout.positive & ~self._history & ~(qualifies | rates_it)[layout.finding]
        )

    def reasons(self, answers: Codes, condition: int) -> tuple[Ints, Ints]:
        """The slots that speak for a condition and those against it, strongest first."""
        rate, layout = self._agent.rates[condition], self._layout
        present = (answers == YES) & layout.positive
        lift = np.where(present, rate / self._overall, (1 - rate) / (1 - self._overall))
        telling = lift >= np.where(self._history, _TELLING_HISTORY, _TELLING)
        supports = (
            present
            & telling
            & (rate >= _FAIRLY_COMMON)
            & (self.symptom | (lift >= _TELLING_HISTORY))
        )
        supports &= ~self._implied_by(supports)
        plain = self.symptom & layout.binary
        unexplained = present & plain & (rate <= _FOREIGN)
        if layout.implied.size:  # an unusual detail of a usual symptom is no reason against
            unexplained &= ~np.append(self.symptom, False)[layout.implied[:, 0]]
        missing = (answers == NO) & plain & (rate >= _USUAL)
        order = np.argsort(lift, kind="stable")
        return order[supports[order]][::-1], order[(unexplained | missing)[order]]

    def fit(self, answers: Codes, belief: Floats | None) -> tuple[int, int]:
        """How many of the person's symptoms the likeliest condition explains, and how many not."""
        present = (answers == YES) & self.symptom
        general = np.append(present, False)[self._layout.implied].any(axis=1)
        slots = np.flatnonzero(present & ~general)
        if belief is None:  # for an agent whose rates are too rough to tell
            return len(slots), 0
        explained = int((self._agent.rates[belief.argmax(), slots] > _FOREIGN).sum())
        return explained, len(slots) - explained

    def expected(self, state: State, belief: Floats) -> Ints:
        """The yes/no findings that are still open, the likeliest yes first."""
        slots = self._layout.start[state.askable[0] & (self._layout.width == 1)]
        findings: Ints = self._layout.finding[
            slots[np.argsort(-(belief @ self._agent.rates)[slots])]
        ]
        return findings

    def points_to(self, findings: list[int], belief: Floats) -> int:
        """The condition that would gain most from a yes to these findings."""
        rate = self._agent.rates.T[self._layout.start[findings]].sum(axis=0)
        return int((belief * (rate - belief @ rate)).argmax())

    def _implied_by(self, slots: Bools) -> Bools:
        implied = np.zeros(len(slots) + 1, bool)
        implied[self._layout.implied[slots]] = True
        return implied[:-1]

    @cached_property
    def _overall(self) -> Floats:
        overall: Floats = self._agent.rates.mean(axis=0)
        return overall
