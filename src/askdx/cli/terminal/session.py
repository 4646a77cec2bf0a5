"""One interview in the terminal, from the welcome to the result."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from askdx.cli.terminal import pages
from askdx.cli.terminal.complaint import Heard, Listener
from askdx.cli.terminal.person import age_prompt, sex_prompt
from askdx.cli.terminal.prompts import GoBack, Screen
from askdx.cli.terminal.questions import question_prompt
from askdx.cli.terminal.text import GAP, Paragraph, Words
from askdx.consult.interview import Interview
from askdx.consult.red_flags import EMERGENCY
from askdx.consult.situation import practice_of
from askdx.domain.transcript import Goal, Transcript
from askdx.model import Model


class Session:
    def __init__(self, model: Model, language: str, goal: Goal, keyboard: bool) -> None:
        self._model, self._language, self._goal = model, language, goal
        self._person = Transcript()
        self._typed = ""
        # What cannot be interviewed with is refused here, before any prompt.
        self._talk = self._interview(self._person)
        self._talk.next_question()
        self._words = Words(language)
        self._screen = _screen(self._words, keyboard)
        phrasebook = practice_of(model.agent, language).phrasebook
        self._listener = Listener(model.catalog, phrasebook, language, self._words)

    def run(self) -> None:
        self._screen.show(pages.welcome(self._model, self._language, self._words))
        steps = (self._age, self._sex, self._complaint, self._confirm, self._questions)
        step = 0
        while step < len(steps):
            try:
                steps[step]()
                step += 1
            except GoBack:
                step = max(step - 1, 0)
                if steps[step] == self._confirm and not self._heard.enough:
                    step -= 1
        self._screen.show(pages.outcome(self._talk.assessment(), self._words))

    def leave(self) -> None:
        """Nobody leaves without hearing of a danger that has already shown."""
        result, words = self._talk.assessment(), self._words
        self._screen.show([GAP, Paragraph(words("stopped"))])
        if result.urgency == EMERGENCY or result.red_flags:
            self._screen.show([GAP, *pages.what_to_do(result, words)])
        else:
            self._screen.show([Paragraph(words("start.emergency"))])

    def _age(self) -> None:
        self._person = replace(self._person, age=self._screen.ask(age_prompt(self._words)))

    def _sex(self) -> None:
        self._person = replace(self._person, sex=self._screen.ask(sex_prompt(self._words)))

    def _complaint(self) -> None:
        listener, age = self._listener, self._person.age
        self._typed = missed = self._screen.ask(listener.first_prompt(self._typed))
        self._hear(listener.hear(missed, age))
        while not self._heard.enough:
            answer = self._screen.ask(listener.second_prompt(missed))
            if answer is None:
                return
            # "My testicle hurts" may fit no finding, and must still steer the screening.
            kept = self._heard.text if self._heard.telling else ""
            if isinstance(answer, str):
                missed = answer
                self._typed = ". ".join(filter(None, [kept, answer]))
                self._hear(listener.hear(self._typed, age))
            else:
                self._hear(listener.hear(kept, age, found=answer))

    def _hear(self, heard: Heard) -> None:
        self._heard = heard
        self._open(choice.value for choice in heard.choices)

    def _confirm(self) -> None:
        if not self._heard.enough:
            return
        self._hear(self._heard)
        alarm = []
        if self._talk.next_question() is None and self._talk.assessment().urgency == EMERGENCY:
            alarm = [Paragraph(self._words("complaint.alarm"), "danger"), GAP]
        confirmed = self._screen.ask(self._listener.confirmation(self._heard, alarm))
        if confirmed is None:
            raise GoBack
        self._open(confirmed)

    def _questions(self) -> None:
        wording = self._model.catalog.words(self._language)
        while question := self._talk.next_question():
            try:
                reply = self._screen.ask(question_prompt(question, wording, self._words))
            except GoBack:
                if not self._talk.back():
                    raise
            else:
                self._talk.answer(question.id, reply)

    def _open(self, confirmed: Iterable[Any]) -> None:
        entries = self._listener.opening(self._heard, list(confirmed))
        self._talk = self._interview(replace(self._person, entries=entries))

    def _interview(self, transcript: Transcript) -> Interview:
        goal = asdict(self._goal)
        return Interview.resume(self._model.agent, transcript, language=self._language, **goal)


def _screen(words: Words, keyboard: bool) -> Screen:
    if keyboard:
        from askdx.cli.terminal.keyboard import KeyboardScreen

        return KeyboardScreen(words)

    from askdx.cli.terminal.plain import PlainScreen

    return PlainScreen(words)
