"""`askdx update`: teach a planner model new cases."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from askdx.cli.output import note, printable, show_table
from askdx.cli.reading import Reading, check_model_output, reads_data
from askdx.cli.shared import ModelArgument
from askdx.cli.summaries import accuracy_cells

if TYPE_CHECKING:
    from askdx.simulation.report import Report


@reads_data
def update(
    model: ModelArgument,
    data: Annotated[list[Path], Argument(help="Hand-over files, folders of them, or case tables.")],
    out: Annotated[Path, Option(help="The new model file.")],
    check: Annotated[
        Path | None, Option(help="Earlier data, to score both models on its test cases too.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Add confirmed cases to a planner model, and score it before and after."""
    import askdx
    from askdx.research import updating

    check_model_output(out, [model, check, *data])
    old = askdx.load(model)
    result = updating.update(old, *data, **reading)
    for line in result.notes:
        note(line)
    on = "new cases, cross-validated" if result.cross_validated else "new test cases"
    rows = _rows(on, result.before, result.after)
    if check is not None:
        earlier = askdx.read(check, like=old.catalog)
        reports = (askdx.evaluate(version, earlier) for version in (old, result.model))
        rows += _rows(f"test cases of {earlier.name}", *reports)
    result.model.save(out)
    show_table(rows, ("scored on", "", "accuracy", "95% interval", "questions"), (2, 3, 4))
    print(printable(f"\nSaved {out}. New cases learned: {result.cases:,}."))


def _rows(cases: str, before: "Report", after: "Report") -> list[tuple[str, ...]]:
    return [
        (f"{before.patients:,} {cases}", "before", *accuracy_cells(before)),
        ("", "after", *accuracy_cells(after)),
    ]
