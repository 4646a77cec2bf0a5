"""`askdx compare`: agents, seeds and settings on one data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from askdx.research.tables import Table


def compare(
    data: Annotated[Path, typer.Argument(help="A data set's file or folder.")],
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="An agent, an ablation such as HRL+KG, or either with ':key=value,...'. Give it "
            "once for each. Leave it out to report on the runs already in the folder."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for runs, tables and plots.")] = Path(
        "comparison"
    ),
    seeds: Annotated[int, typer.Option(help="How many seeds, counted from 0.")] = 1,
    preset: str = "compact",
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", help="key=value, for the agents that have it. Repeat a key to try each value."
        ),
    ] = None,
    subset: int | None = None,
    split: str = "test",
    mode: str | None = None,
    budget: float | None = None,
    max_questions: int | None = None,
    miss: float = 0.0,
    false_yes: float = 0.0,
    again: Annotated[bool, typer.Option("--again", help="Repeat finished runs too.")] = False,
    ray: str | None = None,
    gpus: Annotated[float, typer.Option(min=0, help="With --ray: the GPUs for each run.")] = 0,
) -> None:
    """Train and score agents over seeds and settings, beside the published figures."""
    import askdx
    from askdx.domain.transcript import Goal
    from askdx.research import comparison
    from askdx.research.cluster import connect
    from askdx.research.contenders import parse_grid
    from askdx.research.runs import Terms
    from askdx.simulation.simulator import Misreporting

    terms = Terms(split, Goal(mode, budget, max_questions), Misreporting(miss, false_yes))
    grid = parse_grid(settings or ())
    dataset = askdx.read(data, subset=subset)
    with connect(ray, gpus) as cluster:
        outcome = comparison.compare(
            dataset,
            agent or (),
            out=out,
            seeds=seeds,
            preset=preset,
            grid=grid,
            terms=terms,
            again=again,
            cluster=cluster,
            note=lambda line: typer.echo(line, err=True),
        )
    for table in outcome.tables:
        _show(table)
    if outcome.files:
        typer.echo(f"In {out}: {', '.join(file.name for file in outcome.files)}")
    if outcome.failures:
        raise typer.Exit(1)


def _show(table: "Table") -> None:
    from rich import box
    from rich.console import Console
    from rich.measure import Measurement
    from rich.table import Column
    from rich.table import Table as Grid

    from askdx.research.tables import PUBLISHED

    first, *figures = table.header
    columns = (Column(heading, justify="right") for heading in figures)
    grid = Grid(first, *columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for label, *cells in table.rows:
        if label == PUBLISHED:
            grid.add_row(f"  {label}", *cells, style="dim")
        else:
            grid.add_row(label, *cells)
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table.title, style="bold")
    # A narrow terminal may wrap the lines, but no figure is cut.
    needed = Measurement.get(console, console.options.update_width(10_000), grid).maximum
    Console(markup=False, emoji=False, highlight=False, width=needed).print(grid)
    console.print(" ".join(table.notes), style="dim", end="\n\n")
