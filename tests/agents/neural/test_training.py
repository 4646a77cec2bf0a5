"""The training driver: its log, selection, resuming and divergence."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

import askdx
from askdx.agents.contract import Run
from askdx.agents.flat_dqn import FlatDqnLearner, FlatDqnSettings
from askdx.agents.neural.training import CHECKPOINT, LOG, train
from askdx.data.toy import toy_dataset

DATA = toy_dataset(300)
SHORT = {"dialogues": 600, "validations": 4, "parallel": 32, "batch": 32, "hidden": (16,)}
SHORT |= {"dropout": 0.2, "buffer": 200, "target_period": 7}
EXTRA = {"flat-dqn": {}, "ma-hrl": {"pretraining": 5, "classifier_batch": 32}}


def fit(name="flat-dqn", data=DATA, changes=(), **options):
    model = askdx.train(data, name, settings=SHORT | EXTRA[name] | dict(changes), **options)
    return model.agent.weights


def log_of(folder):
    return [json.loads(line) for line in (folder / LOG).read_text().splitlines()]


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)


def interrupted(folder, name="flat-dqn"):
    def kill(task, done, total):
        if task == "Training" and done > 0.6 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(name, folder=folder, progress=kill)


def scripted(merits=(1, 2, 3, 4), fails_at=math.inf, loss=math.nan):
    """A learner with these merits, whose loss runs away; and the weights that it shows."""
    shown = []

    class Scripted(FlatDqnLearner):
        def step(self):
            step = super().step()
            return step._replace(loss=loss) if self.dialogues >= fails_at else step

        def merit(self, metrics):
            shown.append(self.agent().weights)
            return merits[len(shown) - 1]

    return Scripted, shown


@pytest.mark.parametrize("name", EXTRA)
def test_a_resumed_training_ends_as_an_unbroken_one(name, tmp_path):
    unbroken = fit(name, folder=tmp_path / "unbroken")
    interrupted(tmp_path, name)
    assert len(log_of(tmp_path)) == 2
    steps = []
    resumed = fit(name, folder=tmp_path, resume=True, progress=lambda *step: steps.append(step))
    assert same(resumed, unbroken)
    assert steps[0][1] > 300
    for ours, theirs in zip(log_of(tmp_path), log_of(tmp_path / "unbroken"), strict=True):
        for key in ("dialogues", "reward", "loss", "questions", "accuracy"):
            assert ours[key] == theirs[key]
    seconds = [line["seconds"] for line in log_of(tmp_path)]
    assert seconds == sorted(seconds)


def test_resuming_starts_afresh_without_a_checkpoint_and_repeats_nothing_finished(tmp_path):
    notes = []
    first = fit(folder=tmp_path, resume=True, note=notes.append)
    assert "no checkpoint" in notes[0]
    assert same(first, fit(folder=tmp_path, resume=True, progress=pytest.fail))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"changes": {"gamma": 0.5}}, "gamma was 0.95"),
        ({"seed": 1}, "seed was 0"),
        ({"data": toy_dataset(300, seed=1)}, "data was"),
        ({"name": "ma-hrl"}, "agent was"),
    ],
)
def test_resuming_another_training_is_refused(options, cause, tmp_path):
    interrupted(tmp_path)
    before = (tmp_path / CHECKPOINT).read_bytes()
    with pytest.raises(askdx.AskdxError, match=cause):
        fit(folder=tmp_path, resume=True, **options)
    assert (tmp_path / CHECKPOINT).read_bytes() == before


def test_forgetting_to_resume_loses_no_checkpoint(tmp_path):
    interrupted(tmp_path)
    before = (tmp_path / CHECKPOINT).read_bytes()
    fit(folder=tmp_path)
    assert (tmp_path / "checkpoint-earlier.safetensors").read_bytes() == before


def test_a_pickle_is_not_opened_as_a_checkpoint(tmp_path):
    torch.save({"history": {}}, tmp_path / CHECKPOINT)
    with pytest.raises(askdx.AskdxError, match="damaged"):
        fit(folder=tmp_path, resume=True)


def test_the_best_checkpoint_is_returned_and_patience_ends_the_search():
    kind, shown = scripted(merits=(1, 5, 2, 9))
    weights = train(kind, DATA, FlatDqnSettings(**SHORT, patience=1), Run())
    assert [same(weights, other) for other in shown] == [False, True, False]


@pytest.mark.parametrize("loss", [math.nan, math.inf, 1e9])
def test_a_diverging_loss_stops_training_and_keeps_the_best_checkpoint(loss, tmp_path):
    kind, shown = scripted(merits=(5, 1), fails_at=380, loss=loss)
    notes, settings = [], FlatDqnSettings(**SHORT)
    weights = train(kind, DATA, settings, Run(folder=tmp_path, note=notes.append))
    assert same(weights, shown[0])
    assert "diverged" in notes[0]
    with pytest.warns(RuntimeWarning, match="best checkpoint is kept"):
        assert same(weights, train(kind, DATA, settings, Run(folder=tmp_path, resume=True)))


def test_a_huge_rate_diverges_before_there_is_anything_to_keep():
    with pytest.raises(askdx.AskdxError, match=r"diverged.*lower learning rate"):
        fit(changes={"rate": 1e4})


def test_training_cases_stand_in_for_missing_validation_cases():
    notes = []
    fit(data=replace(DATA, validation=DATA.validation[:0]), note=notes.append)
    assert "no validation cases" in notes[0]


def test_a_buffer_beyond_any_memory_is_refused():
    with pytest.raises(askdx.AskdxError, match="more memory"):
        fit(changes={"buffer": 10**16})


@pytest.mark.parametrize("name", ["bed", "aarlc", "diaformer"])
def test_a_budget_is_a_ceiling_for_agents_that_cannot_aim_at_it(name):
    model = askdx.train(DATA, name, settings={} if name == "bed" else {"dialogues": 64})
    free, held = (askdx.evaluate(model, DATA, budget=b).metrics["questions"] for b in (None, 1))
    assert 0 < held <= 1 < free


def test_resuming_finds_the_checkpoint_that_a_killed_fresh_start_set_aside(tmp_path):
    def kill(*_):
        raise KeyboardInterrupt

    interrupted(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fit(folder=tmp_path, progress=kill)
    notes = []
    fit(folder=tmp_path, resume=True, note=notes.append)
    assert notes[0].startswith("Resuming after")
