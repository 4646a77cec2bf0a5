"""A screen with colours and arrow keys."""

from collections.abc import Callable, Iterable
from typing import Any

from prompt_toolkit import Application, print_formatted_text
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import ConditionalContainer, HSplit, Layout, Window
from prompt_toolkit.layout.controls import BufferControl, FormattedTextControl
from prompt_toolkit.layout.processors import AfterInput
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style
from wcwidth import wcswidth

from askdx.cli.terminal.menu import Menu
from askdx.cli.terminal.prompts import Choice, GoBack, Prompt
from askdx.cli.terminal.text import GAP, WIDEST, Line, Paragraph, Words, indented, lay_out, marked

# The terminal's own colours, which suit its background. Without colour, bands are still reversed.
_STYLE = Style.from_dict(
    {
        "strong": "bold",
        "faint": "dim",
        "accent": "ansicyan",
        "why": "italic ansicyan",
        "for": "ansigreen",
        "against": "ansimagenta",
        "warning": "ansiyellow",
        "danger": "bold ansired",
        "emergency": "bold reverse ansired bg:ansiwhite",
        "same-day": "bold reverse ansiyellow bg:ansiblack",
        "routine": "bold reverse ansiblue bg:ansiwhite",
        "self-care": "bold reverse ansigreen bg:ansiblack",
        "unknown": "bold reverse",
    }
)


class KeyboardScreen:
    def __init__(self, words: Words) -> None:
        self._words = words
        self._menu = Menu(Prompt(title=""), words)
        self._buffer = Buffer(multiline=False, on_text_changed=self._on_typing)
        self._output = create_output()
        if isinstance(self._output, Vt100_Output):
            self._output.enable_cpr = False  # where nobody reports the cursor, each prompt stalls
        self._app: Application[Choice] = Application(
            self._layout(),
            _STYLE,
            include_default_pygments_style=False,
            key_bindings=self._keys(),
            erase_when_done=True,
            output=self._output,
        )
        self._app.ttimeoutlen = 0.1  # how long Esc waits to be the start of an arrow key

    def show(self, paragraphs: Iterable[Paragraph]) -> None:
        print_formatted_text(
            _formatted(lay_out(paragraphs, self._width)),
            style=_STYLE,
            output=self._output,
            include_default_pygments_style=False,
        )

    def ask(self, prompt: Prompt) -> Any:
        self._menu = menu = Menu(prompt, self._words)
        self._buffer.reset(Document(prompt.typed))
        try:
            choice = self._app.run()
        except GoBack:
            self.show([marked("← ", self._words("back"), "faint")])
            raise
        self.show(
            [*[GAP] * prompt.first, *self._record(prompt.title, " · ".join(menu.said(choice)))]
        )
        return menu.answer(choice)

    def _record(self, title: str, said: str) -> list[Paragraph]:
        """What stays on the screen of an answered prompt: one line, if it fits."""
        if wcswidth(f"✓ {title}  {said}") in range(self._width):
            return [Paragraph(said, "accent", (("faint", "✓ "), ("", f"{title}  ")))]
        return [marked("✓ ", title, mark_style="faint"), indented(said, "accent")]

    @property
    def _width(self) -> int:
        return min(self._output.get_size().columns - 1, WIDEST)

    @property
    def _takes_text(self) -> bool:
        return bool(self._menu.prompt.read or self._menu.prompt.search or self._buffer.text)

    def _heading(self) -> list[Line]:
        return lay_out([GAP, *self._menu.heading()], self._width)

    def _body(self) -> list[Line]:
        taken = len(self._heading()) + self._takes_text + len(self._buffer.text) // self._width
        return self._menu.body(self._width, self._output.get_size().rows - taken)

    def _layout(self) -> Layout:
        def placeholder() -> FormattedText:
            text = "" if self._buffer.text else self._menu.prompt.placeholder
            return FormattedText([("class:faint", text)])

        field = Window(
            BufferControl(self._buffer, input_processors=[AfterInput(placeholder)]),
            wrap_lines=True,
            dont_extend_height=True,
            get_line_prefix=lambda line, wraps: [("class:accent", "  " if line or wraps else "> ")],
        )
        heading, body = _window(self._heading), _window(self._body)
        shown = ConditionalContainer(field, Condition(lambda: self._takes_text))
        return Layout(HSplit([heading, shown, body]), focused_element=field)

    def _on_typing(self, buffer: Buffer) -> None:
        if buffer.text != self._menu.typed:
            self._menu.type(buffer.text)

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        empty = Condition(lambda: not self._buffer.text)
        explainable = Condition(lambda: bool(self._menu.prompt.why))

        keys.add("up")(lambda _: self._menu.move(-1))
        keys.add("down")(lambda _: self._menu.move(1))
        keys.add("tab")(lambda _: self._menu.jump())
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        keys.add("<sigint>")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        keys.add("c-d", filter=empty)(lambda event: event.app.exit(exception=EOFError))

        @keys.add("escape", eager=True)
        @keys.add("left", filter=empty)
        def back(event: KeyPressEvent) -> None:
            if self._menu.searching and not self._menu.prompt.read:
                self._buffer.text = ""
            elif not self._menu.prompt.first:
                event.app.exit(exception=GoBack)

        @keys.add("?", filter=empty & explainable)
        def explain(_: KeyPressEvent) -> None:
            self._menu.explaining = not self._menu.explaining

        @keys.add(" ", filter=Condition(lambda: not self._menu.typing))
        def tick(_: KeyPressEvent) -> None:
            self._menu.tick()
            self._buffer.document = Document(self._menu.typed)

        @keys.add("enter")
        def enter(event: KeyPressEvent) -> None:
            if choice := self._menu.enter():
                event.app.exit(result=choice)
            self._buffer.document = Document(self._menu.typed)

        return keys


def _window(lines: Callable[[], list[Line]]) -> Window:
    return Window(FormattedTextControl(lambda: _formatted(lines())), dont_extend_height=True)


def _formatted(lines: list[Line]) -> FormattedText:
    fragments = [fragment for line in lines for fragment in [("", "\n"), *line]][1:]
    return FormattedText(("class:" + ",".join(style.split()), text) for style, text in fragments)
