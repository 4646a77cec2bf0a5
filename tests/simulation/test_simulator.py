import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given

import askdx
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import MAYBE, NO, NOT_ASKED, UNSURE, YES
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding
from askdx.simulation.simulator import Misreporting, Simulator
from tests.strategies import datasets, seeded


def everything_told(simulator):
    rows = np.arange(len(simulator.cases))
    answers = (
        simulator.answer(rows, np.full(len(rows), finding)).codes.reshape(len(rows), -1)
        for finding in range(len(simulator.catalog.findings))
    )
    return np.hstack(list(answers))


@seeded
@given(datasets())
def test_truthful_patients_tell_their_record(data):
    assert np.array_equal(
        everything_told(Simulator(data.catalog, data.train)), data.train.answers()
    )


@seeded
@given(datasets())
def test_wrong_answers_are_still_well_formed(data):
    layout = data.catalog.slots
    told = everything_told(Simulator(data.catalog, data.train, Misreporting(0.5, 0.5)))
    assert (layout.reduce(np.add, (told == YES).astype(int))[:, layout.pick_one] <= 1).all()


def test_what_is_not_on_record_is_dont_know_and_a_recorded_doubt_is_maybe():
    catalog = Catalog((Finding("a"), Finding("b"), Finding("c")), (Condition("x"),))
    cases = Cases.of(np.array([0]), np.int8([[NO, NOT_ASKED, UNSURE]]), np.zeros((1, 3), bool))
    assert everything_told(Simulator(catalog, cases)).tolist() == [[NO, UNSURE, MAYBE]]


def test_misreporting_keeps_its_rates_and_spares_the_opening():
    data = toy_dataset(3000)
    careless = Simulator(data.catalog, data.train, Misreporting(0.1, 0.02))
    binary = data.catalog.slots.width[data.catalog.slots.finding] == 1
    truth, told = data.train.answers()[:, binary], everything_told(careless)[:, binary]
    assert (told[truth == YES] == NO).mean() == pytest.approx(0.1, abs=0.01)
    assert (told[truth == NO] == YES).mean() == pytest.approx(0.02, abs=0.003)
    opening = careless.patients(np.arange(3000)).opening
    assert np.array_equal(opening.codes, data.train.answers()[data.train.opening()])


def test_the_environment_passes_gymnasiums_checker(toy_data):
    check_env(askdx.InterviewEnv(toy_data, miss=0.1), skip_render_check=True)


def test_an_episode_answers_rewards_and_ends(toy_data):
    env = askdx.InterviewEnv(toy_data, "test", max_questions=1)
    findings, case = len(toy_data.catalog.findings), toy_data.test[3:4]
    _, info = env.reset(options={"case": 3})
    question = np.flatnonzero(info["action_mask"][:2])[0]
    observation, reward, *ended, info = env.step(question)
    assert (observation[question], reward, ended) == (case.answers()[0, question], -0.01, [0, 0])
    assert not info["action_mask"][:findings].any()
    assert env.step(question)[3]
    assert env.step(findings + case.condition[0])[1:3] == (1, True)
