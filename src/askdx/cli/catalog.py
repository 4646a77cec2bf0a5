"""`askdx catalog`: edit a model's wording, codes and urgencies in a spreadsheet."""

from pathlib import Path
from typing import Annotated

from typer import Option

from askdx.cli.output import note, printable
from askdx.cli.reading import Encoding, check_model_output, check_output
from askdx.cli.shared import ModelArgument
from askdx.errors import InputError


def catalog(
    model: ModelArgument,
    out: Annotated[Path, Option(help="The table to write or, with --apply, the new model file.")],
    apply: Annotated[Path | None, Option(help="The edited table.")] = None,
    encoding: Encoding = None,
) -> None:
    """Export a model's catalog as a table, or apply an edited one without retraining."""
    import askdx
    from askdx.data.tables.catalog_table import apply_catalog, export_catalog

    loaded = askdx.load(model)
    if apply is None:
        check_output(out, [model])
        if out.exists() and out.stat().st_size:  # it may hold hours of someone's edits
            raise InputError(f"{out} exists. To apply it, use --apply; else remove or rename it.")
        export_catalog(loaded.catalog, out)
        print(printable(f"Saved {out}. Edit it, then give it to this command with --apply."))
        return

    check_model_output(out, [model, apply])
    edit = apply_catalog(loaded.catalog, apply, encoding)
    for line in edit.notes:
        note(line)
    loaded.with_catalog(edit.catalog).save(out)
    print(printable(f"Saved {out}."))
