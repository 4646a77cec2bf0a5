"""How a prompt moves and looks under the arrow keys."""

from askdx.cli.terminal.picker import Picker
from askdx.cli.terminal.prompts import Choice, Prompt
from askdx.cli.terminal.text import Line, Paragraph, Words, indented, lay_out, marked
from askdx.errors import InputError

_MOST_FOUND = 10  # lines for a list that can be searched


class Menu(Picker):
    def __init__(self, prompt: Prompt, words: Words) -> None:
        super().__init__(prompt, words)
        self.cursor: Choice | None = self.default
        self.typing = bool(prompt.read)  # while it lasts, Space is a space
        self._warning = ""
        self._just_ticked = False  # so that Space then Enter answers, as in other programs
        self._top = 0

    def move(self, step: int) -> None:
        if rows := self.rows:
            start = rows.index(self.cursor) if self.cursor in rows else -1 if step > 0 else 0
            self._point(rows[(start + step) % len(rows)])

    def jump(self) -> None:
        """Past a long list, to the answers under it; and back."""
        rows = self.options if self.cursor in self.others else self.others
        self._point(rows[0] if rows else self.cursor)

    def type(self, text: str) -> None:
        self.typed = text
        if self.prompt.read or not text.strip():
            self._point(self.default)
        elif self.searching:
            meant = [other for other in self.others if text.casefold() in other.keys]
            self._point(next(iter([*meant, *self.options]), None))
        else:
            start = text.strip().casefold()
            alike = [row for row in self.rows if row.text.casefold().startswith(start)]
            self._point(self.named(text) or (alike[0] if len(alike) == 1 else None))
        number = text.isdigit() and not self.searching
        self.typing = bool(self.prompt.read or (text and not number))

    def tick(self) -> None:
        if (choice := self.cursor) and choice.query:
            self.typed = choice.query
            self._point(None)
        elif choice and self.tickable(choice):
            self.toggle(choice)
            if not self.searching:
                self.typed = ""
            self._point(choice)
            self._just_ticked = self.default is not None

    def enter(self) -> Choice | None:
        """The answer, if Enter gives one."""
        if self._just_ticked:
            return self.done
        if self.cursor and (self.cursor.query or self.tickable(self.cursor)):
            if self.typing and self.cursor in self.ticked:
                self.toggle(self.cursor)  # to find something again is not to take it back
            if self.typing:
                self.typed = ""
            self.tick()
        elif self.cursor:
            return self.cursor
        elif self.prompt.read:
            try:
                return Choice(self.prompt.read(self.typed.strip()), self.typed.strip())
            except InputError as error:
                self._warning = str(error)
        else:
            self._warning = self._words("menu.choose")
            if not (self.searching and self.options):
                self.typed, self.typing = "", False
        return None

    def body(self, width: int, height: int) -> list[Line]:
        """The rows and the hints, scrolled to fit."""
        warning = [marked("! ", self._warning, "warning")] if self._warning else []
        footer = [*lay_out(warning, width), *self._hints(width)]
        if not self.prompt.search:
            # "None of these" scrolls with the rest, so that it comes after all that it denies.
            return [*self._scrolled(self.rows, width, height - len(footer)), *footer]
        others = lay_out([*self.nothing_found(), *map(self._row, self.others)], width)
        room = min(height - len(footer) - len(others), _MOST_FOUND + 2 * len(self._found))
        return [*self._scrolled(list(self.options), width, room), *others, *footer]

    def _point(self, choice: Choice | None) -> None:
        self.cursor, self._just_ticked, self._warning = choice, False, ""
        self.typing = bool(self.prompt.read)

    def _row(self, choice: Choice) -> Paragraph:
        here = choice == self.cursor
        lead = [("accent", "❯ " if here else "  ")]
        if self.tickable(choice):
            lead.append(("accent", "[x] ") if choice in self.ticked else ("faint", "[ ] "))
        return Paragraph(choice.text, f"accent {choice.style}" if here else choice.style, (*lead,))

    def _scrolled(self, rows: list[Choice], width: int, height: int) -> list[Line]:
        def block(row: int) -> list[Line]:
            return lay_out([self._row(rows[row])], width)

        def end(top: int, room: int) -> int:
            for row in range(top, len(rows)):
                if (room := room - len(block(row))) < 0:
                    return max(row, top + 1)
            return len(rows)

        def more(arrow: str, count: int) -> list[Line]:
            text = f"{arrow} {self._words('menu.more', count=count)}"
            return lay_out([indented(text, "warning")] if count else [], width)

        if end(0, height) == len(rows):
            return [line for row in range(len(rows)) for line in block(row)]
        here = rows.index(self.cursor) if self.cursor in rows else 0
        top = min(max(self._top, here - height), here)
        while (bottom := end(top, height - 1 - (top > 0))) <= here:
            top += 1
        self._top = top
        shown = [line for row in range(top, bottom) for line in block(row)]
        return [*more("↑", top), *shown, *more("↓", len(rows) - bottom)]

    def _hints(self, width: int) -> list[Line]:
        prompt = self.prompt
        on_box = self.cursor is not None and self.tickable(self.cursor)
        hints = {
            "menu.move": bool(self.rows),
            "menu.tick": prompt.several and not self.typing and bool(self.options),
            "menu.pick": on_box and self.typing,
            "menu.enter": not on_box or self._just_ticked,
            "menu.jump": bool(prompt.search) and len(self.options) > _MOST_FOUND // 2,
            "menu.why": bool(prompt.why),
            "menu.back": not prompt.first,
        }
        # Each hint is kept whole on its line.
        shown = [self._words(key).replace(" ", "\xa0") for key, on in hints.items() if on]
        return lay_out([indented("   ".join(shown), "faint")], width)
