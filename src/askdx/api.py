"""The verbs of the library: load, build and train."""

import hashlib
from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from askdx import builtin
from askdx.agents.contract import Progress, Run, ignore
from askdx.agents.knowledge_planner import KnowledgePlanner, KnowledgeSettings
from askdx.agents.registry import AgentSpec, agent_class, register
from askdx.data.acute import in_plain_words
from askdx.data.layouts import read
from askdx.domain.dataset import Dataset
from askdx.errors import InputError, ModelFileError, unknown
from askdx.model import Model, Origin


def load(model: str | Path = builtin.DEFAULT_MODEL, agent: AgentSpec | None = None) -> Model:
    """A built-in model by its name, or any by its file's path.

    `agent` is the class that it was trained with, where no installed package offers that.
    """
    if agent is not None:
        register(agent)
    if model in builtin.MODELS:
        opened = Model.open(built_in_file(str(model)))
        if opened.catalog.wording:
            return opened
        return opened.with_catalog(in_plain_words(opened.catalog))
    path = Path(model)
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise ModelFileError(f"{unknown('model', model, builtin.MODELS)} Or give a file's path.")
    return Model.open(path)


def built_in_file(name: str) -> Path:
    return builtin.FOLDER / f"{name}.askdx"


def build(*files: str | Path, policy: str | Path | None = None) -> Model:
    """The built-in knowledge as a model, with a user's files or folders laid over it in order."""
    from askdx.data.knowledge.building import build_dataset

    data = build_dataset([Path(file) for file in files])
    agent = KnowledgePlanner.fit(data, KnowledgeSettings(), Run())
    sources = " + ".join([data.name, *(Path(file).name for file in files)])
    digest = hashlib.sha256(agent.weights["rate"].tobytes()).hexdigest()[:16]
    model = Model(data.name, "knowledge-planner", agent, Origin(sources, digest, 0, 0, data.credit))
    return model if policy is None else model.with_policy(policy)


def train(
    data: Dataset | str | Path,
    agent: AgentSpec = "planner",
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
    kind = agent_class(name := register(agent))
    check_seed(seed)
    data = data if isinstance(data, Dataset) else read(data)
    data.split("train")
    chosen = kind.settings_type.configure(preset, settings, data)
    run = Run(seed, None if folder is None else Path(folder), resume, progress, note)
    cases = 0 if data.synthetic else len(data.train) + len(data.validation)
    origin = Origin(
        data.name, data.fingerprint, cases, seed, data.credit, handovers=" ".join(data.handovers)
    )
    return Model(data.name, name, kind.fit(data, chosen, run), origin)


def check_seed(seed: int) -> None:
    if not (isinstance(seed, Integral) and 0 <= int(seed) < 2**32):
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed!r}.")
