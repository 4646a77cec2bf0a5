"""Both agents on the toy domain: learning, rounds, a doctor's review and bad input."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import askdx
from askdx.agents.casande.experience import play
from askdx.agents.replay import advance, replay
from askdx.agents.rollout import DEFAULT_GOAL, interview_all, turns
from askdx.agents.tpka import Tpka
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import STOP
from askdx.domain.transcript import Entry, Source, Verdict
from askdx.simulation.simulator import Simulator
from askdx.simulation.transcripts import transcript_of

DATA = toy_dataset()
SIMULATOR = Simulator(DATA.catalog, DATA.test)
SMALL = {
    "dialogues": 1500,
    "validations": 1,
    "parallel": 100,
    "batch": 64,
    "reuse": 2,
    "rate": 1e-2,
    "buffer": 5000,
    "target_period": 10,
    "warm_steps": 100,
    "teacher_epochs": 20,
    "encoder": (48,),
    "heads": (32,),
    "atoms": 11,
    "returns": (-8, 12),
}
TINY = SMALL | {"dialogues": 100, "warm_steps": 2, "teacher_epochs": 1, "reuse": 0.5}
UNAIDED = {"warm_steps": 0, "synthetic": 0, "imitation": 0, "listing": 0, "dense": False}
both = pytest.mark.parametrize("agent", ["casande", "tpka"])


@cache
def trained(agent):
    return askdx.train(DATA, agent, settings=SMALL)


def random_per(questions):
    """The PER of asking this many findings at random."""
    opened = (1 / SIMULATOR.positives().sum(axis=1)).mean()
    return 100 * (opened + (1 - opened) * questions / (len(DATA.catalog.findings) - 1))


@both
def test_it_finds_far_more_than_random_questions_do(agent):
    metrics = askdx.evaluate(trained(agent), DATA).metrics
    assert metrics["per"] > random_per(metrics["questions"]) + 25
    assert metrics["accuracy"] > 70
    assert metrics["ddf1"] > 75


@both
def test_rainbow_learns_from_the_rewards_alone(agent):
    settings = SMALL | UNAIDED | {"dialogues": 2500, "first_epsilon": 1, "reuse": 3}
    metrics = askdx.evaluate(askdx.train(DATA, agent, settings=settings), DATA).metrics
    assert metrics["per"] > random_per(metrics["questions"]) + 15
    assert metrics["accuracy"] > 50


@both
def test_a_budget_shortens_interviews(agent):
    assert askdx.evaluate(trained(agent), DATA).metrics["questions"] > 5
    assert 2 < askdx.evaluate(trained(agent), DATA, budget=3).metrics["questions"] < 4


def test_tpka_runs_the_network_once_a_round():
    passes = {}
    for name in ("casande", "tpka"):
        agent, rows = trained(name).agent, []
        with agent.network.encoder.register_forward_hook(lambda *a, r=rows: r.append(len(a[2]))):
            asked = sum((decided != STOP).sum() for *_, decided in turns(agent, SIMULATOR))
        passes[name] = sum(rows) / asked
    assert passes["casande"] >= 1
    assert passes["tpka"] < 0.7


@both
def test_the_belief_that_a_pass_keeps_is_never_stale(agent):
    agent = trained(agent).agent
    for _, state, _ in turns(agent, Simulator(DATA.catalog, DATA.test[:1])):
        afresh = state[[0]]
        afresh.memory["current"][:] = False
        assert np.allclose(agent.weigh(state), agent.weigh(afresh))


def test_a_live_interview_runs_the_network_once_a_round_too():
    model, passes, rounds = trained("tpka"), [], set()
    talk = model.interview(findings={"sign 0": True}, screen=False)
    with model.agent.network.encoder.register_forward_hook(lambda *_: passes.append(1)):
        while question := talk.next_question():
            assert question.why
            rounds.add(int(talk._case.state.memory["began_at"][0]))
            talk.answer(question.id, False if question.kind == "binary" else None)
    assert len(passes) <= len(rounds) + 1 < len(talk.transcript.entries) - 1


def test_rounds_of_one_ask_what_casande_asks():
    casande = trained("casande").agent
    tpka = trained("tpka").agent
    weights = {**casande.weights, "positive_rates": np.ones_like(tpka.weights["positive_rates"])}
    single = Tpka(DATA.catalog, replace(tpka.settings, k_questions=(1, 1, 1)), weights, 8)
    ours, theirs = (interview_all(agent, SIMULATOR).questions for agent in (single, casande))
    assert np.array_equal(ours, theirs)


def test_the_top_k_differential_is_shorter_and_loses_nothing_listed():
    tpka = trained("tpka").agent
    narrow = Tpka(DATA.catalog, replace(tpka.settings, k_conditions=(1, 1, 9)), tpka.weights, 8)
    _, belief, differential = interview_all(narrow, SIMULATOR)
    assert (differential == 0).any()
    assert (differential.sum(axis=1) > 0.9899).all()
    assert np.array_equal(differential > 0.01, belief > 0.01)


@both
def test_a_doctor_can_rule_out_and_confirm_in_a_live_interview(agent):
    talk = trained(agent).interview(findings={"sign 0": True}, screen=False)
    talk.answer(talk.next_question().id, None)
    assert talk.assessment().conditions[0].id == "illness 0"
    talk.rule_out("illness 0")
    result = talk.assessment()
    assert sum(condition.probability for condition in result.conditions) == pytest.approx(1)
    assert "illness 0" not in [condition.id for condition in result.differential]
    talk.confirm("illness 4")
    assert talk.assessment().differential[0].id == "illness 4"


def test_a_verdict_ends_the_round_and_steers_the_next():
    tpka = trained("tpka").agent
    start = replay(tpka, transcript_of(SIMULATOR, 0), DEFAULT_GOAL)
    first = tpka.decide(start, DEFAULT_GOAL)[0]
    second = start.memory["round"][0, 1]
    assert second != STOP
    rates = tpka.weights["positive_rates"].copy()
    rates[5, second] = 0  # illness 5 never shows it
    agent = Tpka(DATA.catalog, tpka.settings, {**tpka.weights, "positive_rates": rates}, 8)
    state = replay(agent, transcript_of(SIMULATOR, 0, [first]), DEFAULT_GOAL)
    assert agent.decide(state, DEFAULT_GOAL)[0] == second

    state.review(5, confirmed=True)
    assert agent.decide(state, DEFAULT_GOAL)[0] != second
    assert state.memory["began_at"][0] == 1
    assert state.memory["k_conditions"][0] == tpka.settings.k_conditions[0]


def test_a_round_that_was_shown_and_never_answered_leaves_no_trace():
    tpka, opening = trained("tpka").agent, transcript_of(SIMULATOR, 0)
    told = Entry("sign 20", True, Source.VOLUNTEERED)
    live = replay(tpka, opening, DEFAULT_GOAL)
    tpka.decide(live, DEFAULT_GOAL)
    advance(tpka, live, [told], DEFAULT_GOAL)
    tpka.decide(live, DEFAULT_GOAL)
    live.review(2, confirmed=False)

    entries = (*opening.entries, told)
    verdicts = (Verdict("illness 2", confirmed=False, after=len(entries)),)
    again = replay(tpka, replace(opening, entries=entries, verdicts=verdicts), DEFAULT_GOAL)
    assert tpka.decide(live, DEFAULT_GOAL) == tpka.decide(again, DEFAULT_GOAL)
    for name, kept in live.memory.items():
        assert np.array_equal(kept, again.memory[name]), name


def test_played_interviews_lie_end_to_end_and_finish_with_stop():
    played = play(trained("tpka").agent, DATA.train[:50], 0.5, np.random.default_rng(0))
    last = played["steps_left"] == 0
    assert last.sum() == 50
    assert np.array_equal(played["action"] == len(DATA.catalog.findings), last)
    assert (np.diff(played["asked"])[~last[:-1]] == 1).all()
    assert played["legal"][np.arange(len(last)), played["action"]].all()
    assert played["asked"].max() == DATA.max_questions


@both
def test_data_without_severities_or_differentials_trains_and_says_so(agent):
    conditions = tuple(replace(condition, severity=None) for condition in DATA.catalog.conditions)
    data = replace(DATA, catalog=replace(DATA.catalog, conditions=conditions))
    notes = []
    model = askdx.train(data, agent, settings=TINY, note=notes.append)
    metrics = askdx.evaluate(model, data).metrics
    assert "ddf1" in metrics
    assert "dshm" not in metrics
    assert len(notes) == 1
    assert "leaves out the severity rewards" in notes[0]

    labels = replace(DATA, train=replace(DATA.train, differential=None))
    askdx.train(labels, agent, settings=TINY, note=notes.append)
    assert "diagnosis stands in" in notes[1]


@both
def test_a_resumed_training_ends_as_an_unbroken_one(agent, tmp_path):
    settings = TINY | {"dialogues": 300, "validations": 3}

    def kill(task, done, total):
        if task == "Training" and done == 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        askdx.train(DATA, agent, settings=settings, folder=tmp_path / "a", progress=kill)
    logs = []
    for name in "ab":
        askdx.train(DATA, agent, settings=settings, folder=tmp_path / name, resume=True)
        lines = (tmp_path / name / "metrics.jsonl").read_text().splitlines()
        logs.append([line[line.index('"reward"') :] for line in lines])
    assert len(logs[0]) == 3
    assert logs[0] == logs[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k_question": 3}, "Did you mean 'k_questions'"),
        ({"k_questions": "3,2,1"}, "the least, the first and the most"),
        ({"encoder": "0"}, "width of 1 or more"),
        ({"returns": "5,5"}, "the lowest value, then a higher"),
        ({"buffer": 10}, "900 or more"),
        ({"rate": 1e12}, "diverged"),
        ({"warm_rate": 1e12, "warm_steps": 20}, "diverged"),
    ],
)
def test_bad_settings_get_one_clear_line(settings, message):
    with pytest.raises(askdx.AskdxError, match=message):
        askdx.train(DATA, "tpka", settings=TINY | {"reuse": 2} | settings)
