"""`askdx ask`: an interview in the terminal."""

import os
import sys
from typing import Annotated

import typer

from askdx.cli.shared import Budget, MaxQuestions, Mode, ModelOption


def ask(
    model: ModelOption = "acute",
    language: Annotated[str, typer.Option(help="en or fr.")] = "en",
    mode: Mode = None,
    budget: Budget = None,
    max_questions: MaxQuestions = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Typed answers, without arrow keys or colours.")
    ] = False,
) -> None:
    """Be interviewed in the terminal. This is the default command."""
    from askdx.api import load
    from askdx.cli.terminal.session import Session
    from askdx.domain.transcript import Goal

    goal = Goal(mode, budget, max_questions)
    session = Session(load(model), language.lower(), goal, keyboard=not plain and _has_keyboard())
    try:
        session.run()
    except (KeyboardInterrupt, EOFError) as reason:
        session.leave()
        raise typer.Exit(130 if isinstance(reason, KeyboardInterrupt) else 1) from None


def _has_keyboard() -> bool:
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return at_terminal and os.environ.get("TERM") not in ("dumb", "unknown")
