"""Styled paragraphs, and the one place where text is made safe and cut into lines."""

from collections.abc import Iterable
from dataclasses import dataclass

from wcwidth import wcswidth, wrap

from askdx import builtin
from askdx.cli.output import printable

WIDEST = 88
_NARROWEST = 2

Fragment = tuple[str, str]  # a style's name, and text
Line = list[Fragment]


@dataclass(frozen=True)
class Paragraph:
    text: str = ""
    style: str = ""
    lead: tuple[Fragment, ...] = ()  # before the first line; the others are indented to match
    band: bool = False  # the style fills the whole width


GAP = Paragraph()


class Words:
    """What the terminal says in one language: the page's words, and its own."""

    def __init__(self, language: str) -> None:
        if language not in builtin.languages():  # one that only the model speaks
            language = builtin.languages()[0]
        self.language = language
        self._words = builtin.section(language, "page") | builtin.section(language, "terminal")
        self.disclaimer: str = builtin.section(language, "consult")["disclaimer"]

    def __call__(self, key: str, /, **values: object) -> str:
        return str(self._words[key]).format(**values)

    def all(self, key: str) -> tuple[str, ...]:
        return tuple(self._words[key])


def marked(mark: str, text: str, style: str = "", mark_style: str = "") -> Paragraph:
    return Paragraph(text, style, ((mark_style or style, mark),))


def indented(text: str, style: str = "") -> Paragraph:
    return marked("  ", text, style)


def bar(share: float, width: int, style: str) -> tuple[Fragment, Fragment]:
    filled = round(share * width)
    return (style, "█" * filled), ("faint", "░" * (width - filled))


def lay_out(paragraphs: Iterable[Paragraph], width: int) -> list[Line]:
    lines = []
    for paragraph in paragraphs:
        lead = [(style, printable(text)) for style, text in paragraph.lead]
        indent = sum(wcswidth(text) for _, text in lead)
        room = max(width - indent, _NARROWEST)
        for text in wrap(printable(paragraph.text), room) or [""]:
            padding = " " * (room - wcswidth(text) if paragraph.band else 0)
            lines.append([*lead, (paragraph.style, text + padding)])
            lead = [(paragraph.style, " " * indent)]
    return lines
