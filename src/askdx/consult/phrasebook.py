"""A model's interview in one language: its questions, its answers and its conclusions in words."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from askdx import builtin
from askdx.consult import entries
from askdx.consult.parsing import spoken_language
from askdx.consult.questions import Option, Question, Statement
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES, Codes
from askdx.domain.catalog import Catalog, Kind
from askdx.domain.transcript import TOGETHER, Entry, Source, encode
from askdx.reading.vocabulary import vocabulary
from askdx.triage.policy import Policy, RuleWords


class Phrasebook:
    def __init__(self, catalog: Catalog, policy: Policy, language: str) -> None:
        self._language = spoken_language(catalog, language)
        self.messages = builtin.section(self._language, "consult")
        self._catalog, self._policy, self.words = catalog, policy, catalog.words(language)
        self.question = lru_cache(maxsize=4096)(self._question)

    @cached_property
    def condition_names(self) -> list[str]:
        return [self.words.condition(condition.id).name for condition in self._catalog.conditions]

    def rule(self, id: str) -> RuleWords:
        return self._policy.words(id, self._language)

    def other_language(self, code: str | None) -> tuple[str, ...]:
        """What to tell someone who wrote in a language that askdx cannot read."""
        lines: dict[str, str] = builtin.table("emergency-lines.json")
        return (
            (
                self.messages["other_language"],
                *dict.fromkeys([lines.get(code, lines["en"]), *lines.values()]),
            )
            if code
            else ()
        )

    def aimed(self, question: Question, condition: int) -> Question:
        """The question, with the condition for whose sake it is asked."""
        id = self._catalog.conditions[condition].id
        why = self.messages["why"]["condition"].format(condition=self.words.condition(id).name)
        return question.but(why=why, condition=id)

    def statements(self, entry: Entry) -> list[Statement]:
        """An entry in words: what it affirms, denies and leaves open."""
        id, reply, shared = entry.id, entry.reply, vocabulary(self._language)
        present = reply if isinstance(reply, bool) else None
        if id in entries.SINGLE_CHOICES:
            return list(self.on_finding(id, encode(entries.SINGLE_CHOICES[id], reply)))
        if id in self._catalog.finding_indices:
            return list(self.on_finding(id, encode(self._catalog.finding(id), reply)))
        if id.startswith(entries.SAID):
            return [Statement(id, shared.findings[id.removeprefix(entries.SAID)].name, present)]
        if id.startswith(entries.NAMED):
            condition = id.removeprefix(entries.NAMED)
            name = shared.conditions.get(condition) or self.words.condition(condition).name
            return [Statement(id, self.messages["named"].format(condition=name), present)]
        said = entries.flag_answers(entry, self._policy)
        return [Statement(entries.flags_id(id), self.rule(id).name, said[id]) for id in said]

    def on_slots(self, slots: Iterable[int], answers: Codes) -> Iterator[Statement]:
        """Some of a patient's answers in words, one statement a finding, in the order given."""
        layout = self._catalog.slots
        kept = np.zeros_like(answers)
        chosen = list(slots)
        kept[chosen] = answers[chosen]
        return (
            statement
            for finding in dict.fromkeys(layout.finding[chosen].tolist())
            for statement in self.on_finding(
                self._catalog.findings[finding].id, kept[layout.span(finding)]
            )
        )

    def on_finding(self, id: str, codes: Codes) -> Iterator[Statement]:
        question, own = self.question(id), id in entries.SINGLE_CHOICES
        default = None if own else self._catalog.finding(id).default
        name = (
            self.messages[id.removeprefix(entries.PREFIX)]["name"]
            if own
            else self.words.finding(id).name
        )

        def options(code: int) -> dict[str, str]:
            picked = [
                question.options[i] for i in np.flatnonzero(codes == code) if question.options
            ]
            if question.kind is Kind.SCALE:
                return {option.id: f"{option.id}/{question.options[-1].id}" for option in picked}
            return {option.id: option.text for option in picked}

        said = set(codes.tolist())
        if YES in said:
            # The default, such as "I have not been abroad", denies the finding as a whole.
            chosen = options(YES)
            yield (
                Statement(id, name, False)
                if default in chosen
                else self._statement(id, name, chosen, True)
            )
        if said == {NO}:
            none = self.messages["detail"].format(name=name, detail=self.messages["none"])
            yield Statement(id, none if question.options else name, False)
        elif min(said) >= UNSURE:
            yield Statement(id, name, None)
        elif {NO, NOT_ASKED} <= said:  # answered in part: "no chest pain"
            yield self._statement(id, name, options(NO), False)

    def _statement(
        self, id: str, name: str, options: dict[str, str], present: bool | None
    ) -> Statement:
        if options:
            name = self.messages["detail"].format(name=name, detail=", ".join(options.values()))
        return Statement(id, name, present, tuple(options))

    def _question(self, id: str, by_carer: bool = False) -> Question:
        catalog, words = self._catalog, self.words
        if id in entries.SINGLE_CHOICES or id not in catalog.finding_indices:
            return (
                self._together(id, by_carer) if id.startswith(TOGETHER) else self._own(id, by_carer)
            )
        finding, regions = catalog.finding(id), catalog.regions
        options = tuple(
            Option(
                option,
                words.option(id, option).name,
                words.region(regions[option]).name if option in regions else None,
            )
            for option in finding.options
        )
        term, plain = words.finding(id), self._voiced(self.messages["questions"], by_carer)
        text = (
            (by_carer and term.carer) or term.question or plain[finding.kind].format(name=term.name)
        )
        return Question(id, text, finding.kind, options, term.low, term.high)

    def _together(self, id: str, by_carer: bool) -> Question:
        ids, shared = id.removeprefix(TOGETHER).split("+"), vocabulary(self._language).findings
        symptoms = all(each in shared and shared[each].is_symptom for each in ids)
        text = self._voiced(self.messages["questions"], by_carer)[
            "symptoms" if symptoms else "others"
        ]
        options = tuple(Option(each, self.words.finding(each).name) for each in ids)
        return Question(id, text, Kind.MULTIPLE, options)

    def _own(self, id: str, by_carer: bool) -> Question:
        if id in entries.SINGLE_CHOICES:
            kind, words = (
                Kind.SINGLE,
                self._voiced(self.messages[id.removeprefix(entries.PREFIX)], by_carer),
            )
            texts = words["options"]
        else:
            kind, words = Kind.MULTIPLE, self._voiced(self.messages["flags"], by_carer)
            texts = {flag: self.rule(flag).question for flag in entries.flags_in(id, self._policy)}
        options = tuple(Option(option, text) for option, text in texts.items())
        return Question(
            id, words["question"], kind, options, why=words["why"], source=Source.SCREENING
        )

    @staticmethod
    def _voiced(messages: dict[str, Any], by_carer: bool) -> dict[str, Any]:
        return messages | messages.get("carer", {}) if by_carer else messages
