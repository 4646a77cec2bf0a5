"""A model's interview in one language: its questions, its answers and its conclusions in words."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from askdx import builtin
from askdx.consult.assessment import RedFlag
from askdx.consult.entries import PREFIX, SIGNS, flags_id, own_finding, replies
from askdx.consult.questions import Option, Question, Statement
from askdx.consult.red_flags import flags
from askdx.consult.signs import own_language
from askdx.domain.arrays import NO, UNSURE, YES, Codes
from askdx.domain.catalog import Catalog, Kind
from askdx.domain.transcript import Entry, Source, encode


class Phrasebook:
    def __init__(self, catalog: Catalog, language: str) -> None:
        spoken = own_language(catalog, language)
        self.messages = builtin.section(spoken, "consult")
        self._flags = builtin.section(spoken, "red_flags")["flags"]
        self._catalog, self._words = catalog, catalog.words(language)
        self.condition_names = [self._words.condition(c.id).name for c in catalog.conditions]
        self.question = lru_cache(maxsize=2048)(self._question)

    def red_flag(self, id: str) -> RedFlag:
        words = self._flags[id]
        action = words.get("action", "")
        return RedFlag(id, flags()[id].urgency, words["name"], words["reason"], action)

    def ground(self, key: str, about: str) -> str:
        if key == "flag":
            return str(self.red_flag(about))
        if key == "implied":
            return str(self.messages["grounds"][key].format(flag=self.red_flag(about).name))
        name = self._words.condition(about).name
        return str(self.messages["grounds"][key].format(condition=name))

    def aimed(self, question: Question, key: str, condition: int) -> Question:
        """The question, with the condition for whose sake it is asked."""
        why = self.messages["why"][key].format(condition=self.condition_names[condition])
        return question.but(why=why, condition=self._catalog.conditions[condition].id)

    def statements(self, entry: Entry) -> list[Statement]:
        """An entry in words: what it affirms, denies and leaves open."""
        if entry.id in self._catalog.finding_indices:
            return list(
                self.on_finding(entry.id, encode(self._catalog.finding(entry.id), entry.reply))
            )
        if entry.id == SIGNS:
            return []
        said = replies(entry)
        if own_finding(entry.id).kind is Kind.MULTIPLE:
            return [Statement(flags_id([id]), self._flags[id]["name"], said[id]) for id in said]
        words = self.messages[entry.id.removeprefix(PREFIX)]
        chosen = {id: words["options"][id] for id in said if said[id]}
        return [self._statement(entry.id, words["name"], chosen, bool(chosen) or None)]

    def on_slots(self, slots: Iterable[int], answers: Codes) -> tuple[Statement, ...]:
        """Some of a patient's answers in words, one statement a finding, in the order given."""
        layout = self._catalog.slots
        kept = np.zeros_like(answers)
        chosen = list(slots)
        kept[chosen] = answers[chosen]
        return tuple(
            statement
            for finding in dict.fromkeys(layout.finding[chosen].tolist())
            for statement in self.on_finding(
                self._catalog.findings[finding].id, kept[layout.span(finding)]
            )
        )

    def on_finding(self, id: str, codes: Codes) -> Iterator[Statement]:
        question, default = self.question(id), self._catalog.finding(id).default
        name = self._words.finding(id).name

        def options(code: int) -> dict[str, str]:
            picked = [
                question.options[i] for i in np.flatnonzero(codes == code) if question.options
            ]
            if question.kind is Kind.SCALE:
                return {option.id: f"{option.id}/{question.options[-1].id}" for option in picked}
            return {option.id: option.text for option in picked}

        if (codes == YES).any():
            yield self._statement(id, name, options(YES), default not in options(YES))
        if (codes == NO).all():
            none = self.messages["detail"].format(name=name, detail=self.messages["none"])
            yield Statement(id, none if question.options else name, False)
        elif (codes >= UNSURE).all():
            yield Statement(id, name, None)
        elif (codes == NO).any() and not codes.all():  # answered in part: "no chest pain"
            yield self._statement(id, name, options(NO), False)

    def _statement(
        self, id: str, name: str, options: dict[str, str], present: bool | None
    ) -> Statement:
        if options:
            name = self.messages["detail"].format(name=name, detail=", ".join(options.values()))
        return Statement(id, name, present, tuple(options))

    def _question(self, id: str) -> Question:
        if id.startswith(PREFIX) and id not in self._catalog.finding_indices:
            return self._own_question(id).but(source=Source.SCREENING)
        finding, words = self._catalog.finding(id), self._words
        regions = self._catalog.regions
        options = tuple(
            Option(
                option,
                words.option(id, option).name,
                words.region(regions[option]).name if option in regions else None,
            )
            for option in finding.options
        )
        term = words.finding(id)
        text = term.question or self.messages["questions"][finding.kind].format(name=term.name)
        return Question(id, text, finding.kind, options, term.low, term.high)

    def _own_question(self, id: str) -> Question:
        finding = own_finding(id)
        if finding.kind is Kind.MULTIPLE:
            words = self.messages["flags"]
            texts = {flag: self._flags[flag]["question"] for flag in finding.options}
        else:
            words = self.messages[id.removeprefix(PREFIX)]
            texts = words["options"]
        options = tuple(Option(option, texts[option]) for option in finding.options)
        return Question(id, words["question"], finding.kind, options, why=words["why"])
