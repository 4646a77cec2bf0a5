"""The encoding, the pool, replay, target networks and schedules."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from askdx.agents.neural import pool as pool_module
from askdx.agents.neural.encoding import Encoding, snapshot_of
from askdx.agents.neural.networks import Target, mlp
from askdx.agents.neural.patients import training_patients
from askdx.agents.neural.pool import Pool
from askdx.agents.neural.q_learning import explored
from askdx.agents.neural.replay import Replay
from askdx.agents.neural.schedules import Pace, linear
from askdx.agents.neural.training import TrainingSettings
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES
from askdx.domain.cases import Cases

DATA = toy_dataset(200)
ANSWERS = np.array([[YES, NO, UNSURE, NOT_ASKED]], np.int8)
SNAPSHOT = snapshot_of(ANSWERS, np.array([7.0]), np.array([1], np.int8), asked=2)


def test_the_state_tracker_has_three_inputs_a_finding_then_age_sex_and_turn():
    encoding = Encoding(signed=False, unsure=True, age=True, sex=True, turns=8)
    yes, no, unsure, age, sex, turn = np.split(encoding(SNAPSHOT)[0], [4, 8, 12, 20, 22])
    assert np.array_equal([yes, no, unsure], np.eye(4)[:3])
    assert (age.tolist(), sex.tolist(), turn) == ([0, 0, 1, 0, 0, 0, 0, 0], [0, 1], 0.25)


def test_an_exact_age_tells_two_people_of_one_band_apart():
    ages = np.array([16, 29, np.nan])
    people = snapshot_of(ANSWERS.repeat(3, axis=0), ages, np.ones(3, np.int8))
    banded = Encoding(signed=True, unsure=False, age=True, sex=False, turns=0)
    young, older, _ = banded(people)
    assert np.array_equal(young, older)
    young, older, unknown = replace(banded, exact_age=True)(people)[:, 4:]
    assert young.sum() < older.sum() and not unknown.any()


def test_patients_are_recombined_only_where_they_can_be_labelled():
    settings = TrainingSettings(reopen=False, synthetic=1)
    labels = replace(DATA, train=replace(DATA.train, differential=None))
    for data, are_real in ((DATA, True), (labels, False)):
        cases = training_patients(data, np.random.default_rng(0), settings)(100)
        assert (
            np.isin(cases.hashes(yes_only=True), data.train.hashes(yes_only=True)).all() == are_real
        )


def test_what_training_never_shows_gets_no_input():
    train = DATA.train
    ageless = replace(DATA, train=Cases.of(train.condition, train.answers(), train.opening()))
    assert Encoding.of(ageless, signed=True, turn=False)(SNAPSHOT).tolist() == [[1, -1, 0, 0]]
    assert Encoding.of(DATA) == Encoding(signed=False, unsure=False, age=True, sex=True, turns=8)


def test_each_seat_answers_from_its_own_record_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(pool_module, "_WAITING_SLOTS", 1)
    rng = np.random.default_rng(0)
    pool = Pool(DATA, 16, training_patients(DATA, rng, TrainingSettings(reopen=False)))
    for _ in range(50):
        askable = pool.state.askable
        pool.ask(np.arange(16), explored(np.zeros(16, int), askable, 1, rng))
        known = pool.state.answers != NOT_ASKED
        records = pool.simulator.cases[pool.case].answers()
        assert np.array_equal(pool.state.answers[known], records[known])
        pool.renew(seats := np.flatnonzero(pool.exhausted() | (rng.random(16) < 0.2)))
        assert not pool.state.asked[seats].any()
        assert len(pool.simulator.cases) <= 32


@pytest.mark.parametrize(("dialogues", "varies"), [(False, True), (True, False)])
def test_only_synthetic_openings_are_drawn_again(dialogues, varies):
    richest = [(DATA.train.answers() == YES).sum(axis=1).argmax()]
    data = replace(DATA, train=DATA.train[richest], dialogues=dialogues)
    cases = training_patients(data, np.random.default_rng(0), TrainingSettings())(50)
    assert (cases.answers()[cases.opening()] == YES).all()
    assert (len(np.unique(cases.opening(), axis=0)) > 1) == varies


def test_replay_samples_only_its_latest_transitions():
    replay, rng = Replay(4), np.random.default_rng(0)
    replay.add(number=np.array([1, 2, 3]))
    assert set(replay.sample(100, rng)["number"]) == {1, 2, 3}
    replay.add(number=np.array([4, 5, 6]))
    assert set(replay.sample(100, rng)["number"]) == {3, 4, 5, 6}


def test_a_target_network_catches_up_once_a_period():
    online = mlp(1, (), 1)
    target = Target(online, period=3)
    online[0].bias.data += 1
    caught_up = []
    for _ in range(3):
        target.follow(online)
        caught_up.append(torch.equal(target.network[0].bias, online[0].bias))
    assert caught_up == [False, False, True]


def test_updates_follow_experience_whatever_its_batches():
    at_once, singly = Pace(batch=8, reuse=2), Pace(batch=8, reuse=2)
    assert at_once.updates(100) == sum(singly.updates(1) for _ in range(100)) == 25


def test_a_linear_schedule_holds_its_last_value():
    assert [linear(1, 0.5, progress, until=0.5) for progress in (0, 0.25, 0.9)] == [1, 0.75, 0.5]
