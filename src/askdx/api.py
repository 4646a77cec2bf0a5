"""The verbs of the library: load, train and evaluate."""

import sys
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from askdx import builtin
from askdx.agents.contract import Progress, Run, ignore
from askdx.agents.registry import agent_class
from askdx.agents.rollout import Evaluation, Mapper
from askdx.data.acute import in_plain_words
from askdx.data.layouts import read
from askdx.domain.alignment import aligned
from askdx.domain.dataset import Dataset
from askdx.domain.transcript import Goal
from askdx.errors import InputError, ModelFileError, unknown
from askdx.model import Model, Origin
from askdx.simulation.report import Report
from askdx.simulation.simulator import Misreporting
from askdx.version import __version__

NAMED_MODELS = ("acute", "general")
ACUTE_FILE = builtin.FOLDER / "acute.askdx"


def load(model: str | Path = "acute") -> Model:
    """A model by its name or its file's path. `general` is downloaded and built on first use."""
    if model == "acute":
        acute = Model.open(ACUTE_FILE)
        return acute.with_catalog(in_plain_words(acute.catalog))
    if model == "general":
        return _general()
    path = Path(model)
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise ModelFileError(f"{unknown('model', model, NAMED_MODELS)} Or give a file's path.")
    return Model.open(path)


def train(
    data: Dataset | str | Path,
    agent: str = "planner",
    *,
    seed: int = 0,
    preset: str = "compact",
    settings: Mapping[str, Any] | None = None,
    folder: str | Path | None = None,
    resume: bool = False,
    progress: Progress = ignore,
    note: Callable[[str], None] = ignore,
) -> Model:
    """Fit an agent on the train and validation splits.

    `settings` overrides the preset's. With a `folder`, long trainings keep checkpoints and a
    metrics log there, and `resume` goes on from them. `note` hears what the user should know.
    """
    kind = agent_class(agent)
    chosen = kind.settings_type.configure(preset, settings)
    _check_seed(seed)
    data = data if isinstance(data, Dataset) else read(data)
    data.split("train")
    run = Run(seed, None if folder is None else Path(folder), resume, progress, note)
    cases = 0 if data.synthetic else len(data.train) + len(data.validation)
    origin = Origin(
        data.name, data.fingerprint, cases, seed, data.credit, handovers=" ".join(data.handovers)
    )
    return Model(data.name, agent, kind.fit(data, chosen, run), origin)


def evaluate(
    model: Model | str | Path,
    data: Dataset | str | Path,
    *,
    split: str = "test",
    mode: str | None = None,
    budget: float | None = None,
    max_questions: int | None = None,
    miss: float = 0.0,
    false_yes: float = 0.0,
    seed: int = 0,
    progress: Progress = ignore,
    mapper: Mapper | None = None,
) -> Report:
    """Interview each patient of a split once, without screening, and score the interviews.

    Patients deny a present finding with probability `miss` and affirm an absent one with
    probability `false_yes`; `seed` fixes which.
    """
    goal, misreporting = Goal(mode, budget, max_questions), Misreporting(miss, false_yes)
    _check_seed(seed)
    model = model if isinstance(model, Model) else load(model)
    data = data if isinstance(data, Dataset) else read(data, like=model.catalog)
    cases = aligned(data.split(split), data.catalog, model.catalog)
    evaluation = Evaluation(model.agent, goal, data.dialogues, misreporting, seed)
    return evaluation.run(cases, progress, mapper)


def _check_seed(seed: int) -> None:
    if not (isinstance(seed, Integral) and 0 <= int(seed) < 2**32):
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed!r}.")


def _general() -> Model:
    from askdx.data.downloads import cache_folder, general_sources
    from askdx.data.public import PUBLIC_SETS

    # The name changes with askdx's own tables, so that a corrected urgency is never masked.
    tables = b"".join(map(Path.read_bytes, sorted((builtin.FOLDER / "general").glob("*.json"))))
    path = cache_folder() / f"general-{__version__}-{zlib.crc32(tables):08x}.askdx"
    with suppress(ModelFileError):  # a damaged copy is built again, like a missing one
        return Model.open(path)
    print(f"Building the general model from {PUBLIC_SETS['symcat'].credit}", file=sys.stderr)
    sources = general_sources(lambda file: print(f"Downloading {file} ...", file=sys.stderr))
    replace(train(sources), name="general").save(path)
    return Model.open(path)
