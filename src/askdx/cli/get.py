"""`askdx get`: download a public data set."""

from typing import Annotated

import typer

from askdx.data.public import PUBLIC_SETS


def get(
    name: Annotated[
        str | None,
        typer.Argument(help=f"One of {', '.join(PUBLIC_SETS)}. Leave it out to list them."),
    ] = None,
) -> None:
    """Download a public data set and print its folder."""
    if name is None:
        for key, public in PUBLIC_SETS.items():
            typer.echo(f"{key:<8} {public.credit}")
        return

    from askdx.data.downloads import fetch

    name = name.lower()
    # Only the folder goes to standard output, for `askdx train "$(askdx get sd)"`.
    if name in PUBLIC_SETS:
        typer.echo(PUBLIC_SETS[name].credit, err=True)
    typer.echo(fetch(name, lambda file: typer.echo(f"Downloading {file} ...", err=True)))
