"""MA-HRL and its baselines at work on the toy domain."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

import askdx
from askdx.agents.contract import Run
from askdx.agents.mahrl import MaHrl, MaHrlSettings
from askdx.agents.mahrl.learner import MaHrlLearner
from askdx.agents.neural.encoding import TURN
from askdx.agents.neural.q_learning import best
from askdx.agents.replay import replay
from askdx.agents.rollout import DEFAULT_GOAL, Evaluation, turns
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import NO, STOP
from askdx.domain.state import Answers
from askdx.domain.transcript import Transcript
from askdx.simulation.simulator import Simulator

DATA = toy_dataset(2000)
TINY = {"dialogues": 200, "validations": 1, "parallel": 64, "batch": 64, "hidden": (32,)}
TINY_CLASSIFIER = {"classifier_hidden": (32,), "classifier_batch": 128, "pretraining": 5}


@cache
def trained(name):
    settings = TINY | {"dialogues": 8000, "validations": 2}
    if name != "flat-dqn":
        settings |= TINY_CLASSIFIER | {"pretraining": 200}
    return askdx.train(DATA, name, settings=settings)


class RandomQuestions(askdx.Agent):
    """Asks at random up to the limit, and diagnoses by naive Bayes, which suits the toy."""

    @classmethod
    def learn(cls, data, settings, run):
        raise NotImplementedError

    def choose(self, state, goal):
        return best(self.rng.random(state.askable.shape), state.askable)

    def weigh(self, state):
        return self.judge.weigh(state)


def random_accuracy(questions):
    agent = RandomQuestions(DATA.catalog, None, {}, questions)
    agent.rng, agent.judge = np.random.default_rng(0), askdx.train(DATA, "bed").agent
    return Evaluation(agent).run(DATA.test).metrics["accuracy"]


@pytest.mark.parametrize("name", ["ma-hrl", "hrl", "flat-dqn"])
def test_each_learner_beats_as_many_random_questions(name):
    metrics = askdx.evaluate(trained(name), DATA).metrics
    assert metrics["accuracy"] > random_accuracy(int(np.ceil(metrics["questions"]))) + 5


@pytest.mark.parametrize("name", ["ma-hrl", "flat-dqn"])
@pytest.mark.parametrize("budget", [1, 5])
def test_a_budget_sets_the_mean_length(name, budget):
    questions = askdx.evaluate(trained(name), DATA, budget=budget).metrics["questions"]
    assert questions == pytest.approx(budget, abs=0.75)


def test_a_worker_keeps_control_until_a_hit_or_its_limit():
    agent, simulator = trained("ma-hrl").agent, Simulator(DATA.catalog, DATA.test)
    hits, lengths = simulator.hits(dialogues=False), set()
    expected, worker = np.zeros((2, len(DATA.test)), int)
    for rows, state, questions in turns(agent, simulator):
        option, subtask = state.memory["option"], state.memory["subtask"]
        asking = questions != STOP
        assert np.array_equal(subtask, expected[rows])
        assert np.array_equal(option[subtask > 0], worker[rows][subtask > 0])
        assert agent.hierarchy.grouping.findings[option[asking], questions[asking]].all()
        worker[rows] = option
        expected[rows] = (subtask + 1) % agent.settings.subtask_questions * ~hits[rows, questions]
        lengths |= set(subtask.tolist())
    assert lengths == {0, 1, 2}


def test_a_volunteered_answer_ends_the_subtask():
    agent, simulator = trained("ma-hrl").agent, Simulator(DATA.catalog, DATA.test)
    state = next(state for _, state, _ in turns(agent, simulator) if state.memory["subtask"].any())
    rows = np.arange(len(state))
    last_sign = np.full_like(rows, DATA.catalog.slots.count - 1)
    agent.observe(state, Answers(rows, last_sign, np.full(len(rows), NO, np.int8)), asked=False)
    assert not state.memory["subtask"].any()


def test_a_group_that_is_ruled_out_is_not_asked_about():
    agent = trained("ma-hrl").agent
    state = agent.start(Simulator(DATA.catalog, DATA.test).patients(np.arange(200)))
    agent.decide(state, DEFAULT_GOAL)
    assert 0 in state.memory["option"]
    for condition in range(3):
        state.review(condition, confirmed=False)
    agent.decide(state, DEFAULT_GOAL)
    assert 0 not in state.memory["option"]


def test_each_combination_of_switches_trains_differently():
    masters = set()
    for hdc, reward, graph in product([False, True], repeat=3):
        switches = {"hdc": hdc, "entropy_reward": reward, "knowledge_graph": graph}
        model = askdx.train(DATA, "hrl", settings=TINY | TINY_CLASSIFIER | switches)
        masters.add(model.agent.weights["master.0.weight"].tobytes())
    assert len(masters) == 8


def test_the_published_settings_store_the_papers_transitions():
    changes = {"hidden": (8,), "classifier_hidden": (8,), "secondary_hidden": (8,), "reuse": 0.1}
    settings = MaHrlSettings.configure("paper", changes | {"entropy_reward": False})
    learner = MaHrlLearner(MaHrl, DATA, replace(settings, first_epsilon=1.0), Run())
    for _ in range(30):
        learner.step()
    stored = learner.master.replay.state_dict()["columns"]
    length = stored["next_state"][:, TURN] - stored["state"][:, TURN]
    diagnosed, at_limit = stored["action"] == 2, stored["next_state"][:, TURN] == 8
    assert set(length[~diagnosed]) == {1, 2, 3, 4, 5}
    assert at_limit.any()
    assert stored["discount"] == pytest.approx(0.95**length * ~(diagnosed | at_limit))
    # In units of 3N and 2N.
    assert set(stored["reward"][diagnosed]) == {-1, 1}
    assert stored["reward"][~diagnosed] == pytest.approx(-(0.95**length * at_limit)[~diagnosed])
    assert set(learner.workers[0].replay.columns["reward"]) == {0, 1}


def test_with_the_graph_a_worker_looks_ahead_to_the_one_question_that_it_would_ask():
    for graph in (True, False):
        settings = MaHrlSettings.configure("compact", TINY | {"knowledge_graph": graph})
        learner = MaHrlLearner(MaHrl, DATA, settings, Run())
        learner.step()
        ahead = learner.workers[0].replay.state_dict()["columns"]["next_legal"].sum(axis=1)
        assert (ahead == 1).all() == graph


def test_without_the_limits_penalty_every_dialogue_ends_in_a_diagnosis():
    learner = MaHrlLearner(MaHrl, DATA, MaHrlSettings(parallel=200, first_epsilon=1.0), Run())
    for _ in range(30):
        learner.step()
        assert learner.pool.state.asked.max() <= DATA.max_questions
    stored = learner.master.replay.state_dict()["columns"]
    assert (stored["next_legal"].sum(axis=1) == 1).any()
    assert np.array_equal(stored["discount"] == 0, stored["action"] == learner.hierarchy.diagnose)


def test_a_checkpoint_over_the_question_limit_loses():
    merit = MaHrlLearner(MaHrl, DATA, MaHrlSettings(max_mean_questions=5), Run()).merit
    scores = [
        merit({"accuracy": a, "questions": q}) for a, q in [(99, 7), (90, 6), (9, 4), (20, 5)]
    ]
    assert scores == sorted(scores)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"knowlege_graph": "no"}, "Did you mean 'knowledge_graph'.*Valid: .*hdc"),
        ({"hidden": "64,0"}, "at least one unit"),
        ({"classifier_dropout": "1.5"}, "dropout rate"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(askdx.AskdxError, match=message):
        askdx.train(DATA, "ma-hrl", settings=settings)


def test_flat_dqn_stops_once_a_clinician_has_confirmed_a_condition():
    talk = trained("flat-dqn").interview(screen=False, budget=6)
    assert talk.next_question()
    talk.confirm(talk.assessment().conditions[-1].id)
    assert talk.next_question() is None


def test_questions_that_a_child_is_spared_do_not_upset_a_subtask():
    agent = trained("ma-hrl").agent
    state = replay(agent, Transcript(age=2), DEFAULT_GOAL)
    favorite = agent.decide(state, DEFAULT_GOAL)[0]
    state = replay(agent, Transcript(age=2), DEFAULT_GOAL)
    state.askable[0, favorite] = False
    assert agent.decide(state, DEFAULT_GOAL)[0] not in (favorite, STOP)
