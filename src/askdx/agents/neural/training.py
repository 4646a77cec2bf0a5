"""The one training driver: validation, selection, the metrics log, checkpoints and resuming."""

import json
import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter, process_time
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch

from askdx.agents.contract import Agent, Run, Weights, ignore
from askdx.agents.neural import checkpoint
from askdx.agents.neural.resumable import Resumable
from askdx.agents.rollout import Evaluation
from askdx.agents.settings import Settings, bounded
from askdx.agents.threads import one_blas_thread
from askdx.domain.arrays import Array
from askdx.domain.dataset import Dataset
from askdx.errors import AskdxError, InputError
from askdx.files import replacing

LOG, CHECKPOINT = "metrics.jsonl", "checkpoint.safetensors"
EARLIER = "checkpoint-earlier.safetensors"
RUNAWAY = 1e6  # healthy losses and weights stay in the thousands at most
_LOGGED = ("questions", "accuracy", "match_rate", "recall", "per", "gtpa", "ddf1", "dshm")


class DivergenceError(AskdxError):
    """The loss ran away before there was a checkpoint to fall back on."""


@dataclass(frozen=True)
class TrainingSettings(Settings):
    dialogues: int = bounded(100_000, ge=1)  # how many to train on
    validations: int = bounded(20, ge=1)  # evenly spread; each is logged and checkpointed
    validation_cases: int = bounded(3000, ge=1)  # at most this many are interviewed
    patience: int = bounded(0, ge=0)  # stop after this many without a new best; 0 never does
    reopen: bool = True  # open each training dialogue with a random one of the record's symptoms
    synthetic: float = bounded(0.0, ge=0, le=1)  # the share of patients with recombined answers


# On small data a few dozen validation cases would choose a checkpoint by chance. So the last one is
# kept, and each agent's length of training was chosen by benchmarks/cross_validation.py.
SMALL = {"validations": 1, "synthetic": 0.5}

SettingsT = TypeVar("SettingsT", bound=TrainingSettings)


class Step(NamedTuple):
    dialogues: int  # how many ended; for a supervised learner, the records that it used
    reward: float = 0.0  # the sum of the rewards earned
    loss: float | None = None  # None if nothing was updated


class Learner(Resumable, ABC, Generic[SettingsT]):
    """One method's training, a step at a time. Draw from `rng` or PyTorch's own generator.

    A checkpoint keeps its attributes (see `Resumable`), so a resumed training ends as an unbroken
    one would have.
    """

    def __init__(self, data: Dataset, settings: SettingsT, run: Run) -> None:
        self.data, self.settings, self.run = data, settings, run
        self.rng = np.random.default_rng(run.seed)
        self.dialogues = 0  # counted by the driver

    @property
    def progress(self) -> float:
        """From 0 to 1, for schedules."""
        return min(self.dialogues / self.settings.dialogues, 1)

    def warm_up(self) -> None:
        """Pretraining: runs before the first step, and not again on resuming."""

    @abstractmethod
    def step(self) -> Step:
        """A little acting and learning."""

    @abstractmethod
    def agent(self) -> Agent[Any]:
        """An agent with a copy of the present weights."""

    def merit(self, metrics: Mapping[str, float]) -> float:
        """From validation metrics, the number by which the best checkpoint is chosen."""
        return metrics["accuracy"]


def train(
    kind: Callable[[Dataset, SettingsT, Run], Learner[SettingsT]],
    data: Dataset,
    settings: SettingsT,
    run: Run,
) -> Weights:
    """Train a learner, and return the weights that did best on the validation cases."""
    # A runaway is reported once, in words, so NumPy need not warn of it too.
    with (
        torch.random.fork_rng(range(torch.cuda.device_count())),
        np.errstate(invalid="ignore"),
        one_blas_thread(),
    ):
        torch.manual_seed(run.seed)
        return _Training(kind(data, settings, run)).complete()


def _seconds(path: Path) -> float:
    """How long a checkpoint's training has run; 0 if it is damaged."""
    with suppress(AskdxError):
        return float(checkpoint.read(path)["history"]["lines"][-1]["seconds"])
    return 0


@dataclass
class _History:
    lines: list[dict[str, Any]] = field(default_factory=list)  # of the metrics log
    best: dict[str, Array] = field(default_factory=dict)
    best_line: int = 0
    diverged: str = ""  # what the user is told
    finished: bool = False


class _Training:
    def __init__(self, learner: Learner[Any]) -> None:
        self.learner, self.run = learner, learner.run
        self.settings: TrainingSettings = learner.settings
        self.history = _History()
        data = learner.data
        if not len(cases := data.validation):
            self.run.note("There are no validation cases: training cases choose the checkpoint.")
            cases = data.train
        shuffled = np.random.default_rng(0).permutation(len(cases))
        self.cases = cases[shuffled[: self.settings.validation_cases]]
        self.identity = {
            "agent": type(learner).__name__,
            "data": data.fingerprint,
            "question limit": data.max_questions,
            "seed": self.run.seed,
            **self.settings.to_json(),
        }

    def complete(self) -> Weights:
        self.clocks = perf_counter(), process_time()
        if not self._resume():
            self.learner.warm_up()
        history = self.history
        while not history.finished:
            self._round()
            self._save()
        if history.diverged:
            self.run.note(history.diverged)
            if self.run.note is ignore:
                warnings.warn(history.diverged, RuntimeWarning, stacklevel=2)
        return history.best

    def _round(self) -> None:
        """Train up to the next validation, and validate."""
        learner, total = self.learner, self.settings.dialogues
        torch.manual_seed(learner.rng.integers(2**63))  # so that no checkpoint need keep its state
        stride = math.ceil(total / self.settings.validations)
        began = learner.dialogues
        until = min((began // stride + 1) * stride, total)
        reward, losses = 0.0, []
        while learner.dialogues < until:
            step = learner.step()
            if step.loss is not None:
                if not abs(step.loss) < RUNAWAY:
                    return self._give_up(f"loss {step.loss:.3g}")
                losses.append(step.loss)
            reward += float(step.reward)
            if step.dialogues:
                learner.dialogues += int(step.dialogues)
                self.run.progress("Training", min(learner.dialogues, total), total)
        mean_loss = sum(losses) / len(losses) if losses else None
        return self._validate(reward / (learner.dialogues - began), mean_loss)

    def _validate(self, reward: float, loss: float | None) -> None:
        learner, history = self.learner, self.history
        agent = learner.agent()
        if not all((abs(values) < RUNAWAY).all() for values in agent.weights.values()):
            return self._give_up("weights out of range")
        metrics = Evaluation(agent, dialogues=learner.data.dialogues).run(self.cases).metrics
        line = {
            "dialogues": learner.dialogues,
            "seconds": perf_counter() - self.clocks[0],
            "cpu_seconds": process_time() - self.clocks[1],
            "reward": reward,
            "loss": loss,
            "merit": learner.merit(metrics),
            **{name: metrics[name] for name in _LOGGED if name in metrics},
        }
        history.lines.append(line)
        if not history.best or line["merit"] >= history.lines[history.best_line]["merit"]:
            history.best, history.best_line = dict(agent.weights), len(history.lines) - 1
        stale = len(history.lines) - 1 - history.best_line
        history.finished = learner.progress >= 1 or 0 < self.settings.patience <= stale
        return None

    def _give_up(self, sign: str) -> None:
        history = self.history
        what = f"Training diverged after {self.learner.dialogues} dialogues ({sign})"
        if not history.best:
            raise DivergenceError(f"{what}, before any checkpoint. Try a lower learning rate.")
        best = history.lines[history.best_line]
        history.diverged = (
            f"{what} and stopped. The best checkpoint is kept ({best['dialogues']} dialogues, "
            f"{best['accuracy']:.1f}% on validation cases). Try a lower learning rate."
        )
        history.finished = True

    def _save(self) -> None:
        if (folder := self.run.folder) is None:
            return
        state = {"identity": self.identity, "history": vars(self.history)}
        if not self.history.finished:
            state["learner"] = self.learner.state_dict()
        # The log first: after a kill between the two, the next save makes them agree again.
        with replacing(folder / LOG) as temporary:
            temporary.write_text("".join(json.dumps(line) + "\n" for line in self.history.lines))
        checkpoint.write(folder / CHECKPOINT, state)

    def _resume(self) -> bool:
        """Take up the folder's checkpoint, if that is wanted and there is one."""
        run = self.run
        if run.folder is None:
            if run.resume:
                raise InputError("Resuming needs the folder that holds the checkpoint.")
            return False
        try:
            run.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AskdxError(f"Cannot write to {run.folder}: {error.strerror}.") from error
        path, earlier = run.folder / CHECKPOINT, run.folder / EARLIER
        if not run.resume:
            if path.exists():  # it may hold hours of work, and resuming may have been meant
                if not earlier.exists() or _seconds(path) >= _seconds(earlier):
                    path.replace(earlier)
                run.note(f"Training starts afresh. The longest one before it is in {earlier}.")
            return False
        if not (found := [checkpoint.read(each) for each in (path, earlier) if each.exists()]):
            run.note(f"{run.folder} holds no checkpoint: training starts from the beginning.")
            return False

        saved = max(
            found,
            key=lambda s: (s["identity"] == self.identity, s["history"]["lines"][-1]["dialogues"]),
        )
        for name, value in self.identity.items():
            if (then := saved["identity"].get(name)) != value:
                raise InputError(
                    f"Cannot resume from {run.folder}: there, {name} was {then!r}, and now it "
                    f"is {value!r}. Use the same data and settings, or train without resuming."
                )
        self.history = _History(**saved["history"])
        if not self.history.finished:
            self.learner.load_state_dict(saved["learner"])
        last = self.history.lines[-1]
        self.clocks = perf_counter() - last["seconds"], process_time() - last["cpu_seconds"]
        run.note(f"Resuming after {last['dialogues']} dialogues.")
        return True
