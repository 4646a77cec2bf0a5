"""`askdx train`: fit an agent and save it."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from askdx.cli.output import note, progress_bars
from askdx.cli.shared import Data, Preset, Subset, parse_settings
from askdx.errors import InputError


def train(
    data: Data,
    agent: Annotated[
        str, Option(help="planner, ma-hrl, tpka, a baseline, or your own.")
    ] = "planner",
    out: Annotated[Path | None, Option(help="The model file. Default: after the data.")] = None,
    seed: int = 0,
    preset: Preset = "compact",
    settings: Annotated[
        list[str] | None, Option("--set", help="key=value: change one of the agent's settings.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    subset: Subset = None,
) -> None:
    """Fit an agent on a data set's train and validation cases."""
    import askdx

    began = time.perf_counter()
    overrides = parse_settings(settings or ())
    dataset = askdx.read(data, subset=subset)
    out = out or Path(f"{dataset.name}.askdx")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: --out must name a file in a folder that exists.")
    for line in dataset.notes:
        note(line)
    with progress_bars() as progress:
        model = askdx.train(
            dataset,
            agent,
            seed=seed,
            preset=preset,
            settings=overrides,
            folder=out.with_suffix(".run"),
            resume=resume,
            progress=progress,
            note=note,
        )
    model.save(out)
    print(f"Saved {out}: {agent}, trained in {time.perf_counter() - began:.1f} s.")
