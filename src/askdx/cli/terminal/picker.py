"""A prompt while it is being answered: what is typed, listed and ticked."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from askdx.cli.terminal.prompts import Choice, Prompt
from askdx.cli.terminal.text import Paragraph, Words, indented, marked


class Picker:
    def __init__(self, prompt: Prompt, words: Words) -> None:
        self.prompt = prompt
        self.typed = prompt.typed
        self.ticked = list(prompt.ticked)
        self._found = dict.fromkeys(prompt.ticked)
        self.explaining = False
        self.done = Choice(object(), words("continue"), words.all("keys.continue"), "strong")
        self._words = words
        self._search = prompt.search and cache(prompt.search)

    @property
    def searching(self) -> bool:
        return self._search is not None and bool(self.typed.strip())

    @property
    def options(self) -> Sequence[Choice]:
        if self._search and self.searching:
            return self._search(self.typed.strip())
        if self._search:  # what was found earlier stays in sight
            return [*(c for c in self._found if c not in self.prompt.options), *self.prompt.options]
        return self.prompt.options

    @property
    def others(self) -> Sequence[Choice]:
        """Once something is ticked, "none of these" would throw it away, so it is not offered."""
        if self.prompt.proposed:
            return [self.done, *self.prompt.others]
        return [self.done] if self._changed else self.prompt.others

    @property
    def default(self) -> Choice | None:
        """What a bare Enter answers: only ticks that are the person's own."""
        return self.done if self.prompt.proposed or (self.ticked and self._changed) else None

    @property
    def _changed(self) -> bool:
        return set(self.ticked) != set(self.prompt.ticked)

    @property
    def rows(self) -> list[Choice]:
        return [*self.options, *self.others]

    def tickable(self, choice: Choice) -> bool:
        return self.prompt.several and not choice.query and choice not in self.others

    def toggle(self, choice: Choice) -> None:
        if choice in self.ticked:
            self.ticked.remove(choice)
        else:
            self.ticked.append(choice)
            self._found[choice] = None

    def key(self, choice: Choice) -> str:
        """What to type for a row: its own key, else its place in the list."""
        return choice.keys[0] if choice.keys else str(self.rows.index(choice) + 1)

    def named(self, text: str) -> Choice | None:
        """The row that has this key or text."""
        text = text.strip().casefold()
        for choice in (*self.others, *self.options):
            if text in (*choice.keys, choice.text.casefold()):
                return choice
        return next((choice for choice in self.options if self.key(choice) == text), None)

    def answer(self, choice: Choice) -> Any:
        return [ticked.value for ticked in self.ticked] if choice == self.done else choice.value

    def said(self, choice: Choice) -> list[str]:
        return [each.text for each in (self.ticked if choice == self.done else [choice])]

    def heading(self) -> list[Paragraph]:
        prompt = self.prompt
        why = [indented(prompt.why, "why")] if self.explaining else []
        return [*prompt.above, marked("? ", prompt.title, "strong", "accent"), *prompt.below, *why]

    def nothing_found(self) -> list[Paragraph]:
        missed = self.searching and not self.options
        return [indented(self._words("confirm.no_match"), "faint")] if missed else []
