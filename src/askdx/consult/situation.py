"""One moment of an interview: what is known, and what follows from it."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.consult.dangers import Dangers
from askdx.consult.entries import Told
from askdx.consult.evidence import Evidence, Misfit
from askdx.consult.phrasebook import Phrasebook
from askdx.consult.red_flags import EMERGENCY, SELF_CARE, Flag, Signs, flags
from askdx.consult.screening import Screening
from askdx.consult.signs import CatalogSigns, affirmed
from askdx.data.acute import is_acute
from askdx.domain.arrays import YES, Bools, Floats
from askdx.domain.state import State
from askdx.domain.transcript import Transcript

# Chosen on DDXPlus's validation cases and the development vignettes.
# Other models' records are sparser, so there only a plain excess of foreign symptoms counts.
_ACUTE_WEIGHTS = Misfit(
    foreign=1.5, explained=-0.6, history=-0.1, sites=3, details=1.5, missing=0.7
)
_ACUTE_LIMIT = 0.25
# People with a cold report few of its symptoms, so a mild condition is allowed to miss more.
_MILD_ALLOWANCE = 1.25
_BEYOND_DOUBT = 4
_MOST_IN_VAIN = 12  # questions that may pass without any symptom coming up


class Practice:
    """What all interviews with one agent in one language share."""

    def __init__(self, agent: Agent[Any], language: str) -> None:
        self.agent = agent
        self.phrasebook = Phrasebook(agent.catalog, language)
        self.evidence = Evidence(agent)
        self.dangers = Dangers(agent.catalog)
        self.signs = CatalogSigns(agent.catalog)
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
        if not self._has_symptom:
            return bool(self.transcript.entries)
        return self._strangeness > 0

    @property
    def hopeless(self) -> bool:
        """So far out of scope that more of the agent's questions would only waste time."""
        if self.state.asked[0] >= _MOST_IN_VAIN and not self._has_symptom:
            return True
        return self._strangeness > _BEYOND_DOUBT and not self.confirmed

    def flags_due(self, urgencies: Sequence[str]) -> list[Flag]:
        """The flags that are still to be asked about before the interview may end.

        Dangerous conditions that are still plausible bring up their own flags. Out of scope, the
        advice rests on the flags alone, so more of them are asked.
        """
        practice = self.practice
        plausible = [] if self.out_of_scope else practice.dangers.plausible(self.belief)
        hints = frozenset().union(*map(practice.signs.of_condition, plausible))
        return self.screening.closing(
            urgencies, hints, self.out_of_scope and EMERGENCY in urgencies
        )

    @property
    def _has_symptom(self) -> bool:
        return self.practice.evidence.has_symptom(self.state.answers[0])

    @cached_property
    def _strangeness(self) -> float:
        """How badly even the likeliest condition fits. Above 0, it is something else."""
        is_acute = self.practice.is_acute
        if is_acute and any(not flags()[id].in_acute for id in affirmed(self.told.flags)):
            return math.inf
        leader = int(self.belief.argmax())
        misfit = self.practice.evidence.misfit(self.state.answers[0], leader)
        if misfit is None:
            return 0
        if not is_acute:
            return misfit.foreign - max(misfit.explained, 1)
        mild = self.state.catalog.conditions[leader].urgency == SELF_CARE
        lenient = mild and not (misfit.foreign or misfit.sites or misfit.details)
        limit = _ACUTE_LIMIT + _MILD_ALLOWANCE * lenient
        return math.fsum(map(operator.mul, misfit, _ACUTE_WEIGHTS)) - limit

    def _signs(self, slots: Bools) -> Signs:
        return frozenset().union(*map(self.practice.signs.of_slot, np.flatnonzero(slots).tolist()))
