"""One moment of an interview, in the pipeline's order: transcript, belief, signs, triage."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from askdx.agents.replay import advance, replay
from askdx.consult.entries import (
    CARER,
    NAMED,
    PREFIX,
    SAID,
    SINGLE_CHOICES,
    WITHDRAWN,
    Told,
    choice_fact,
)
from askdx.consult.opening import AGE_IN_DAYS, BY_CARER, DAYS_A_YEAR, MAIN, WHILE
from askdx.consult.setting import Setting
from askdx.domain.arrays import MAX_AGE, NO, SEXES, UNSURE, YES, Floats
from askdx.domain.state import State
from askdx.domain.transcript import Entry, Goal, Source, Transcript, one_by_one
from askdx.errors import unknown
from askdx.reading.mentions import CONDITION, WARNING
from askdx.triage import Ground, Screening, Signs, grounds_for, screen
from askdx.triage import policy as facts

REQUEST = "request"  # the finding for a repeat prescription, a sick note and the like

_ANSWERS_FOR_THEMSELVES = 12  # years
_LEAST_HINT = 0.4  # a weaker one moves the belief, and brings up no red flag
_MOST_UNEXPLAINED = 1  # symptoms, beyond as many as are explained


@dataclass
class Case:
    """Each step is taken when it is first needed, since most turns need few."""

    setting: Setting
    transcript: Transcript
    goal: Goal
    screens: bool  # whether red flags are asked, and end the interview
    told: Told
    state: State

    @classmethod
    def of(cls, setting: Setting, transcript: Transcript, goal: Goal, screens: bool) -> Self:
        """Where a transcript leads. An entry that makes no sense raises an InputError."""
        told = Told()
        entries = tuple(one_by_one(transcript.entries, setting.catalog.finding_indices))
        for entry in entries:
            take_in(setting, told, entry)
        transcript = _with_person(transcript, told)
        askable = (
            transcript.age >= setting.ask_from if screens and transcript.age is not None else True
        )
        state = replay(setting.agent, _with_denials(setting, told, transcript), goal, askable)
        case = cls(setting, transcript, goal, screens, told, state)
        setting.agent.suggest(state, *case._suggestions())
        return case

    def after(self, entry: Entry) -> Self:
        """The next moment. It takes over this one's state, unless the entry calls for a replay."""
        setting = self.setting
        transcript = replace(self.transcript, entries=(*self.transcript.entries, entry))
        if entry.source == Source.ASKED:
            entries = [entry]
        elif entry.source == Source.SCREENING and entry.id not in setting.catalog.finding_indices:
            take_in(setting, self.told, entry)
            entries = _denied_by(setting, self.told, transcript, entry)
        else:  # it can undo what an earlier answer implied
            return self.of(setting, transcript, self.goal, self.screens)
        advance(setting.agent, self.state, entries, self.goal)
        case = replace(self, transcript=transcript)
        setting.agent.suggest(case.state, *case._suggestions())
        return case

    @cached_property
    def as_given(self) -> Self:
        """The same without a clinician's verdicts, which never change the advice."""
        if not self.transcript.verdicts:
            return self
        return self.of(self.setting, replace(self.transcript, verdicts=()), self.goal, self.screens)

    @cached_property
    def belief(self) -> Floats:
        belief: Floats = self.setting.agent.belief(self.state)[0]
        return belief

    @cached_property
    def hints(self) -> dict[str, float]:
        """The signs of the complaint that still stand, from 0 to 1."""
        hints = {}
        for key, strength in (self.told.signs or {}).items():
            name, _, claim = key.partition(WHILE)
            if strength and (not claim or self._is_affirmed(claim)):
                hints[name] = 1.0 if strength is True else min(max(strength / 100, 0), 1)
        if self.told.facts.get(WITHDRAWN):
            hints = {
                k: v for k, v in hints.items() if k not in (facts.UNREAD_TEXT, facts.OTHER_LANGUAGE)
            }
        return hints

    @cached_property
    def signs(self) -> Signs:
        setting, told, hints, answers = self.setting, self.told, self.hints, self.state.answers[0]
        implied, layout = setting.vocabulary.implied, setting.catalog.slots
        known = {name for name in facts.CIRCUMSTANCES[:3] if name in hints}
        stated, present, denied = set(known), set(known), set(told.having(SAID, False))
        hinted = {name for name in hints if name in implied and hints[name] >= _LEAST_HINT}
        for id, option in told.choices.items():
            (stated if id in told.opening else present).add(choice_fact(id, str(option)))
        for id in told.having(SAID, True):
            (stated if SAID + id in told.opening else present).add(id)
        opening = self.state.opening[0]
        for slot in np.flatnonzero(
            (answers != 0) & ((answers != NO) | layout.binary) & layout.positive
        ).tolist():
            meaning, code = setting.meaning(slot), answers[slot]
            if code == NO:
                denied.update(
                    meaning.findings
                    if meaning.exact and (meaning.either or len(meaning.findings) == 1)
                    else ()
                )
            elif code == YES and not meaning.either:
                (stated if opening[slot] else present).update(meaning.findings)
            elif code != UNSURE:
                hinted.update(meaning.findings)

        def with_implied(names: set[str]) -> frozenset[str]:
            return frozenset(general for name in names for general in implied.get(name, [name]))

        everything = with_implied(stated | present)
        complains = any(
            setting.vocabulary.findings[id].is_symptom for id in everything & implied.keys()
        )
        unread = not known.isdisjoint({facts.UNREAD_TEXT, facts.OTHER_LANGUAGE})
        return Signs(
            self.transcript.age,
            self.transcript.sex,
            with_implied(stated),
            everything,
            with_implied(hinted - denied),
            setting.vocabulary.settled_by(frozenset(denied - everything)),
            told.flags,
            {name.removeprefix(WARNING): hints[name] for name in hints if name.startswith(WARNING)},
            unclear=unread or not (complains or told.having(NAMED, True)),
        )

    @cached_property
    def screening(self) -> Screening:
        return screen(self.setting.policy, self.signs)

    @cached_property
    def unknown_symptoms(self) -> list[str]:
        """What the person has, and the model has no finding for."""
        shared = self.setting.vocabulary.findings
        return [id for id in self.told.having(SAID, True) if shared[id].is_symptom]

    @cached_property
    def out_of_scope(self) -> bool:
        case, catalog = self.as_given, self.setting.catalog
        belief = case.belief if self.setting.agent.knows_rates else None
        explained, unexplained = self.setting.evidence.fit(case.state.answers[0], belief)
        explained += sum(id in catalog.condition_indices for id in self.told.having(NAMED, True))
        # The "pain" of a heel that the model lacks is not explained either.
        chains = (self.setting.vocabulary.implied[id] for id in self.unknown_symptoms)
        explained -= len({chain[-1] for chain in chains if chain[1:]})
        if explained <= 0:
            hinted = any(
                self.hints[id] >= _LEAST_HINT
                for id in self.hints.keys() & catalog.finding_indices.keys()
            )
            return bool(self.transcript.entries) and not hinted
        return unexplained + len(self.unknown_symptoms) > explained + _MOST_UNEXPLAINED

    @cached_property
    def is_request(self) -> bool:
        """Whether the person only wants something done, and tells of no trouble."""
        signs = self.signs
        worrying = signs.resembled or not signs.present.isdisjoint(facts.CIRCUMSTANCES[:2])
        shared = self.setting.vocabulary.findings
        troubled = any(shared[id].is_symptom for id in signs.present & shared.keys())
        return REQUEST in signs.stated and not (worrying or troubled or self.screening.raised)

    @property
    def by_carer(self) -> bool:
        age = self.transcript.age
        guessed = BY_CARER in self.hints or (age is not None and age < _ANSWERS_FOR_THEMSELVES)
        return guessed if self.told.facts.get(CARER) is None else bool(self.told.facts[CARER])

    @property
    def stopped_early(self) -> bool:
        return self.screens and self.screening.ends_interview

    def grounds(self, finished: bool = False) -> list[Ground]:
        """Every reason for a level. `finished` supposes that no red flag is left to ask."""
        setting, answers = self.setting, self.state.answers[0, self.setting.catalog.slots.binary]
        circumstances = {
            facts.OUT_OF_SCOPE: self.out_of_scope,
            facts.MOSTLY_UNSURE: 2 * np.count_nonzero(answers >= UNSURE)
            > np.count_nonzero(answers),
        }
        present = self.signs.present.union(name for name in circumstances if circumstances[name])
        # After an emergency stop, too little was asked to go by the conditions.
        silent = self.out_of_scope or self.stopped_early or not setting.knows_urgency
        return grounds_for(
            setting.policy,
            replace(self.signs, present=present),
            self.screening,
            None if silent else self.as_given.belief,
            setting.ranks,
            finished or not self.screens,
        )

    def _is_affirmed(self, id: str) -> bool:
        catalog = self.setting.catalog
        if id not in catalog.finding_indices:
            return bool(self.told.facts.get(id) or self.told.facts.get(SAID + id))
        return bool(
            (self.state.answers[0, catalog.slots.span(catalog.finding_index(id))] == YES).any()
        )

    def _suggestions(self) -> tuple[Floats, Floats]:
        catalog = self.setting.catalog
        findings = np.zeros((1, catalog.slots.count), np.float32)
        conditions = np.zeros((1, len(catalog.conditions)), np.float32)
        named = {CONDITION + id: 1.0 for id in self.told.having(NAMED, True)}
        for name, strength in (self.hints | named).items():
            id = name.removeprefix(MAIN).removeprefix(CONDITION)
            if name.startswith(CONDITION):
                if id in catalog.condition_indices:
                    conditions[0, catalog.condition_indices[id]] = strength
            elif id in catalog.finding_indices and self._is_affirmed(id) == name.startswith(MAIN):
                slot = catalog.slots.start[catalog.finding_indices[id]]
                findings[0, slot] = strength
        return findings, conditions


def take_in(setting: Setting, told: Told, entry: Entry) -> None:
    """Add an entry to `told` if it is the consultation's. An unknown id raises an InputError."""
    id, findings = entry.id, setting.catalog.finding_indices
    if not (isinstance(id, str) and (id in findings or id.startswith(PREFIX))):
        raise unknown("finding", id, findings)
    if id not in findings or id in SINGLE_CHOICES:
        told.add(entry, setting.policy, setting.vocabulary)


def _with_denials(setting: Setting, told: Told, transcript: Transcript) -> Transcript:
    """Each denial stands where it was made, since an agent's later choices depend on it."""
    if False not in told.flags.values():
        return transcript
    parts = [[entry, *_denied_by(setting, told, transcript, entry)] for entry in transcript.entries]
    verdicts = (replace(v, after=sum(map(len, parts[: v.after]))) for v in transcript.verdicts)
    return replace(transcript, entries=tuple(chain(*parts)), verdicts=tuple(verdicts))


def _denied_by(setting: Setting, told: Told, transcript: Transcript, entry: Entry) -> list[Entry]:
    """A no to a flag is a no to the findings that are the flag itself, unless they were told."""
    if not entry.id.startswith(PREFIX):
        return []
    flags, known = entry.id.removeprefix(PREFIX).split("+"), setting.catalog.finding_indices
    denied = (setting.policy.flags[id] for id in flags if told.flags.get(id) is False)
    if findings := {id for rule in denied for id in rule.conclusive if id in known}:
        findings -= {key.partition(WHILE)[0] for key, hint in (told.signs or {}).items() if hint}
        findings -= {each.id for each in one_by_one(transcript.entries, known)}
    source = Source.OPENING if entry.source == Source.OPENING else Source.VOLUNTEERED
    binary = (id for id in sorted(findings) if not setting.catalog.finding(id).options)
    return [Entry(id, False, source) for id in binary]


def _with_person(transcript: Transcript, told: Told) -> Transcript:
    """The complaint's age and sex stand in where none were given."""
    signs, age, sex = told.signs or {}, transcript.age, transcript.sex
    if age is None and (days := signs.get(AGE_IN_DAYS)) is not None:
        age = min(max(round(days / DAYS_A_YEAR, 2), 0), MAX_AGE)
    return replace(transcript, age=age, sex=sex or next(filter(signs.get, SEXES), None))
