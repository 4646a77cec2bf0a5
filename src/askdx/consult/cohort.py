"""The array work of interviews that are resumed together. One on its own is a cohort of one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.consult.dangers import Dangers
from askdx.consult.evidence import Evidence, Misfit
from askdx.consult.phrasebook import Phrasebook
from askdx.consult.red_flags import SELF_CARE, rules
from askdx.consult.signs import CatalogSigns, FindingSigns
from askdx.data.acute import is_acute
from askdx.domain.arrays import UNSURE, YES, Floats, Ints
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Goal
from askdx.errors import InputError

_MINOR_ODDS = 20  # how much commoner minor illnesses are at home than among DDXPlus's patients


class Practice:
    """What all interviews with one agent in one language share."""

    def __init__(self, agent: Agent[Any], language: str) -> None:
        if agent.offline:
            raise InputError(
                "This agent is an upper bound that reads the whole record, so it cannot "
                "interview anyone. Train another, such as 'planner'."
            )
        self.agent = agent
        self.phrasebook = Phrasebook(agent.catalog, language)
        self.evidence = Evidence(agent)
        self.dangers = Dangers(agent.catalog)
        self.signs = CatalogSigns(agent.catalog)
        self.is_acute = is_acute(agent.catalog)
        # Synthetic infants smoke; real ones are not asked.
        limits = rules()["asked_from"] if self.is_acute else {}
        self.asked_from = np.array([limits.get(f.id, 0) for f in agent.catalog.findings])
        sites = rules()["sites_of"] if self.is_acute else {}
        self.site_sexes: dict[str, str] = {id: sex for sex in sites for id in sites[sex]}

    def other_sex_sites(self, sex: str | None) -> set[str]:
        """The body sites that a person of this sex is not offered."""
        return {id for id, owner in self.site_sexes.items() if sex not in (None, owner)}

    def belief_at_home(self, state: State) -> Floats:
        """One person's, from their yeses alone and with minor illnesses as common as they are."""
        catalog = self.agent.catalog
        present = np.where(catalog.slots.positive & (state.answers == YES), state.answers, 0)
        fresh = self.agent.start(Patients(state.age, state.sex, Answers.of(present)))
        fresh.possible = state.possible
        minor = [condition.urgency == SELF_CARE for condition in catalog.conditions]
        odds = self.agent.belief(fresh)[0] * np.where(minor, _MINOR_ODDS, 1)
        belief: Floats = (odds / odds.sum()).astype(np.float32)
        return belief


@dataclass
class Cohort:
    """Each property has one element a person. It is worked out for all when one first needs it."""

    practice: Practice
    state: State
    goal: Goal

    @cached_property
    def beliefs(self) -> Floats:
        return self.practice.agent.belief(self.state)

    @cached_property
    def leaders(self) -> Ints:
        leaders: Ints = self.beliefs.argmax(axis=1)
        return leaders

    @cached_property
    def choices(self) -> list[tuple[int, int]]:
        """The agent's next finding or STOP, and the condition that a yes to it would favor."""
        findings = self.practice.agent.decide(self.state, self.goal)
        conditions = self.practice.evidence.points_to(findings, self.beliefs)
        return list(zip(findings.tolist(), conditions, strict=True))

    @cached_property
    def misfits(self) -> list[Misfit] | None:
        return self.practice.evidence.misfits(self.state.answers, self.leaders)

    @cached_property
    def has_symptom(self) -> list[bool]:
        return self.practice.evidence.has_symptom(self.state.answers)

    @cached_property
    def signs(self) -> list[FindingSigns]:
        answers, layout = self.state.answers, self.state.catalog.slots
        undenied = ((answers == YES) & layout.positive) | ((answers >= UNSURE) & layout.binary)
        found = [FindingSigns(set(), set(), set()) for _ in answers]
        for place in np.flatnonzero(undenied).tolist():
            row, slot = divmod(place, layout.count)
            if not (signs := self.practice.signs.of_slot(slot)):
                continue
            if answers[row, slot] != YES:
                found[row].doubted.update(signs)
                continue
            found[row].present.update(signs)
            if self.state.opening[row, slot]:
                found[row].opening.update(signs)
        return found
