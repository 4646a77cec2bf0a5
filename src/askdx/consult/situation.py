"""One moment of an interview: what is known, and what follows from it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.consult.entries import Told
from askdx.consult.evidence import Evidence
from askdx.consult.phrasebook import Phrasebook
from askdx.consult.red_flags import EMERGENCY, Signs
from askdx.consult.screening import Screening
from askdx.consult.signs import FindingSigns
from askdx.consult.urgency import Dangers, Triage
from askdx.data.acute import is_acute
from askdx.domain.arrays import YES, Bools, Floats
from askdx.domain.state import State
from askdx.domain.transcript import Transcript

MOST_MISFIT = 1.0


class Practice:
    """What all interviews with one agent in one language share."""

    def __init__(self, agent: Agent[Any], language: str) -> None:
        self.agent = agent
        self.phrasebook = Phrasebook(agent.catalog, language)
        self.evidence = Evidence(agent)
        self.dangers = Dangers(agent.catalog)
        self.finding_signs = FindingSigns(agent.catalog)
        self.is_acute = is_acute(agent.catalog)


practice_of = lru_cache(maxsize=16)(Practice)


@dataclass
class Situation:
    """Each conclusion is drawn when it is first needed, since most turns need few."""

    practice: Practice
    transcript: Transcript
    state: State
    told: Told
    screen: bool

    @cached_property
    def belief(self) -> Floats:
        belief: Floats = self.practice.agent.belief(self.state)[0]
        return belief

    @cached_property
    def screening(self) -> Screening:
        present = (self.state.answers[0] == YES) & self.state.catalog.slots.positive
        opening = self._signs(present & self.state.opening[0])
        age, sex = self.transcript.age, self.transcript.sex
        return Screening(self.told, opening, self._signs(present), age, sex)

    @cached_property
    def triage(self) -> Triage:
        dangers = self.practice.dangers
        return Triage(self.screening, dangers, self.belief, self.out_of_scope, self.screen)

    @property
    def stopped_early(self) -> bool:
        return self.screen and self.screening.ends_interview

    @property
    def confirmed(self) -> bool:
        return any(verdict.confirmed for verdict in self.transcript.verdicts)

    @cached_property
    def out_of_scope(self) -> bool:
        if self.confirmed:
            return False
        answers, evidence = self.state.answers[0], self.practice.evidence
        if not evidence.has_symptom(answers):
            return bool(self.transcript.entries)
        if self.practice.is_acute and self._beyond_acute():
            return True
        return evidence.misfit(answers, self.belief) > MOST_MISFIT

    def _beyond_acute(self) -> bool:
        flags = self.screening.confirmed
        return any(flag.urgency == EMERGENCY and not flag.in_acute for flag in flags)

    def _signs(self, slots: Bools) -> Signs:
        by_slot = self.practice.finding_signs
        return frozenset().union(*[by_slot[slot] for slot in np.flatnonzero(slots).tolist()])
