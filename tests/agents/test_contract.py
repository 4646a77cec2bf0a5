import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import askdx
from askdx.agents import registry
from askdx.agents.bed import Bed
from askdx.agents.registry import agent_class
from askdx.agents.settings import SMALL_DATA
from askdx.domain.arrays import STOP
from askdx.domain.catalog import Condition

QUICK = Path(__file__).parent / "quick"  # settings that keep each training short


@pytest.mark.parametrize("name", [name for name in registry.agent_names() if name != "llm"])
def test_every_agent_passes_the_check(name):
    path = QUICK / f"{name}.json"
    askdx.check_agent(name, settings=json.loads(path.read_text()) if path.exists() else None)


class Repeats(Bed):
    def choose(self, state, goal):
        return np.zeros(len(state), int)


class Unseeded(Bed):
    @classmethod
    def learn(cls, data, settings, run):
        rows = np.random.default_rng().random(len(data.train)) < 0.5
        return super().learn(type(data)(**{**vars(data), "train": data.train[rows]}), settings, run)


class LooksSideways(Bed):
    def choose(self, state, goal):
        return super().choose(state, goal) if len(state) > 1 else np.array([STOP])


class Random(Bed):
    def choose(self, state, goal):
        return (np.random.default_rng().random(state.askable.shape) * state.askable).argmax(axis=1)


class Deaf(Bed):
    def belief(self, state):
        return np.full(state.possible.shape, 1 / state.possible.shape[1])


@pytest.mark.parametrize(
    ("agent", "rule"),
    [
        (Repeats, "none may come twice"),
        (Random, "must choose the same"),
        (Unseeded, "seed"),
        (LooksSideways, "batch of one"),
        (Deaf, "verdict"),
    ],
)
def test_the_check_catches_a_faulty_agent(agent, rule):
    with pytest.raises(askdx.AskdxError, match=rule):
        askdx.check_agent(agent)


def test_small_data_gets_settings_of_its_own_unless_the_preset_is_the_papers(toy_data):
    settings = agent_class("hrl").settings_type
    large = replace(toy_data, train=toy_data.train[np.zeros(SMALL_DATA, int)])
    assert settings.configure("compact", data=toy_data).validations == 1
    assert settings.configure("compact", {"validations": 3}, toy_data).validations == 3
    assert settings.configure("compact", data=large) == settings()
    assert settings.configure("compact", data=replace(toy_data, synthetic=True)) == settings()
    many = replace(toy_data.catalog, conditions=tuple(Condition(str(n)) for n in range(21)))
    assert settings.configure("compact", data=replace(toy_data, catalog=many)) == settings()
    assert settings.configure("paper", data=toy_data) == settings.configure("paper")


def test_training_never_sees_the_test_split(monkeypatch, toy_data):
    seen = []
    learn = Bed.learn
    monkeypatch.setattr(Bed, "learn", lambda data, *rest: seen.append(data) or learn(data, *rest))
    askdx.train(toy_data, "bed")
    assert [len(data.test) for data in seen] == [0]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"agent": "planer"}, "Did you mean 'planner'"),
        ({"preset": "big"}, "compact, paper"),
        ({"settings": {"topk": 3}}, "Did you mean 'top_k'.*focus"),
        ({"settings": {"miss": "0.9"}}, "miss='0.9'.*less than"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_request_to_train_is_explained(toy_data, terms, message):
    with pytest.raises(askdx.AskdxError, match=message):
        askdx.train(toy_data, **terms)
