"""Tables, notes and progress bars for the terminal."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askdx.agents.contract import Progress

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a file or a model, unable to send the terminal commands."""
    return _CONTROLS.sub(" ", text)


def note(line: str) -> None:
    """Tell the user something, apart from the command's result."""
    print(printable(line), file=sys.stderr)


def show_table(
    rows: Iterable[Sequence[object]], header: Sequence[str] = (), figures: Sequence[int] = ()
) -> None:
    """Plain columns. Those numbered in `figures` are aligned right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    style = box.SIMPLE_HEAD if header else None
    table = Table(*header, box=style, show_header=bool(header), show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    for number, column in enumerate(table.columns):
        column.overflow = "fold"
        column.justify = "right" if number in figures else "left"
    Console(markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """A bar for each task that reports in. They show only on a terminal, and vanish when done.

    A task of 0 steps is of unknown length.
    """
    if not sys.stderr.isatty():
        yield lambda *_: None
        return

    from rich.console import Console
    from rich.progress import Progress, TaskID

    tasks: dict[str, TaskID] = {}
    with Progress(console=Console(stderr=True), transient=True) as bars:

        def report(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=None)
            bars.update(tasks[task], completed=done, total=total or None)

        yield report
