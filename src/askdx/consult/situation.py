"""One moment of an interview: what is known, and what follows from it."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from askdx.agents.replay import replay_all
from askdx.consult.cohort import Cohort, Practice
from askdx.consult.entries import Told, is_own
from askdx.consult.evidence import Misfit
from askdx.consult.red_flags import EMERGENCY, SELF_CARE, Flag, flags
from askdx.consult.screening import Screening
from askdx.consult.signs import affirmed
from askdx.domain.arrays import UNSURE, Floats
from askdx.domain.state import State
from askdx.domain.transcript import Goal, Transcript

# Chosen on DDXPlus's validation cases and the development vignettes.
# Other models' records are sparser, so there only a plain excess of foreign symptoms counts.
_ACUTE_WEIGHTS = Misfit(
    foreign=1.5, explained=-0.6, history=-0.1, sites=3, details=1.5, missing=0.7
)
_ACUTE_LIMIT = 0.25
# People with a cold report few of its symptoms, so a mild condition is allowed to miss more.
_MILD_ALLOWANCE = 1.25
_BEYOND_DOUBT = 4
_MOST_IN_VAIN = 12  # questions that may pass without a symptom, or a complaint's cause, coming up

practice_of = lru_cache(maxsize=16)(Practice)


@dataclass
class Situation:
    """Each conclusion is drawn when it is first needed, since most turns need few."""

    cohort: Cohort
    row: int  # this person's, in the cohort
    transcript: Transcript
    told: Told
    screen: bool

    @property
    def practice(self) -> Practice:
        return self.cohort.practice

    @cached_property
    def state(self) -> State:
        return self.cohort.state[self.row : self.row + 1]

    @property
    def belief(self) -> Floats:
        belief: Floats = self.cohort.beliefs[self.row]
        return belief if self._as_a_cold is None else self._as_a_cold

    @cached_property
    def screening(self) -> Screening:
        age, sex = self.transcript.age, self.transcript.sex
        return Screening(self.told, self.cohort.signs[self.row], age, sex)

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
        return self._strangeness > 0 and self._as_a_cold is None

    @property
    def hopeless(self) -> bool:
        """So far out of scope that more of the agent's questions would only waste time."""
        limit = _BEYOND_DOUBT
        if self.cohort.state.asked[self.row] >= _MOST_IN_VAIN:
            if not self._has_symptom:
                return True
            limit = limit if self.told.signs is None else 0
        return self._strangeness > limit and not self.confirmed

    @property
    def mostly_unsure(self) -> bool:
        """Whether most yes/no questions got "maybe" or "don't know"."""
        answers = self.state.answers[0, self.state.catalog.slots.binary]
        return bool(2 * np.count_nonzero(answers >= UNSURE) > np.count_nonzero(answers))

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
        return self.cohort.has_symptom[self.row]

    @cached_property
    def _as_a_cold(self) -> Floats | None:
        """The belief about a plain cold that has too few symptoms to pass for one of DDXPlus's."""
        practice = self.practice
        if not (practice.is_acute and self._strangeness > 0 and self.screening.is_plain_cold):
            return None
        belief = practice.belief_at_home(self.state)
        leader = int(belief.argmax())
        misfits = practice.evidence.misfits(self.state.answers, np.array([leader]))
        return belief if misfits and self._is_mild(misfits[0], leader) else None

    def _is_mild(self, misfit: Misfit, condition: int) -> bool:
        """Whether a minor condition accounts for all that the person has."""
        minor = self.practice.agent.catalog.conditions[condition].urgency == SELF_CARE
        return minor and not (misfit.foreign or misfit.sites or misfit.details)

    @cached_property
    def _strangeness(self) -> float:
        """How badly even the likeliest condition fits. Above 0, it is something else."""
        is_acute = self.practice.is_acute
        if is_acute and any(not flags()[id].in_acute for id in affirmed(self.told.flags)):
            return math.inf
        if self.cohort.misfits is None:
            return 0
        misfit, leader = self.cohort.misfits[self.row], self.cohort.leaders[self.row]
        if not is_acute:
            return misfit.foreign - max(misfit.explained, 1)
        limit = _ACUTE_LIMIT + _MILD_ALLOWANCE * self._is_mild(misfit, leader)
        return math.fsum(map(operator.mul, misfit, _ACUTE_WEIGHTS)) - limit


def situations(
    practice: Practice, transcripts: Sequence[Transcript], goal: Goal, screen: bool
) -> list[Situation]:
    """Where each transcript leads. An entry that makes no sense raises an InputError."""
    findings, told = practice.agent.catalog.finding_indices, [Told() for _ in transcripts]
    for own, transcript in zip(told, transcripts, strict=True):
        for entry in transcript.entries:
            if is_own(entry.id, findings):
                own.add(entry)
    state = replay_all(practice.agent, transcripts, goal, practice.asked_from if screen else None)
    cohort = Cohort(practice, state, goal)
    return [Situation(cohort, row, each, told[row], screen) for row, each in enumerate(transcripts)]
