from dataclasses import replace

import numpy as np
import pytest

import askdx
from askdx.agents.replay import replay
from askdx.data.synthetic import draw_cases
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import NO, NOT_ASKED, STOP, YES
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding, Kind
from askdx.domain.dataset import Dataset, Knowledge
from askdx.domain.transcript import Entry, Goal, Transcript

CONDITIONS = (Condition("A"), Condition("B"))
CATALOG = Catalog(
    (
        Finding("pain"),
        Finding("site", Kind.MULTIPLE, ("head", "chest"), "nowhere", "pain"),
        Finding("travel", Kind.SINGLE, ("none", "north", "south"), "none"),
    ),
    CONDITIONS,
)
# Pain; head, chest; no travel (what the others leave), north, south.
TABLE = Knowledge(
    np.array([[0.8, 0.5, 0.2, 0, 0.1, 0.1], [0.4, 0.1, 0.6, 0, 0.5, 0.0]], np.float32),
    prevalence=np.array([0.75, 0.25]),
)


def fitted(count=10, synthetic=True, **settings):
    cases = draw_cases(CATALOG, TABLE, count, np.random.default_rng(0))
    data = Dataset("two", CATALOG, cases, cases, cases, 5, TABLE, synthetic)
    return askdx.train(data, "bed", settings=settings).agent


def after(agent, **replies):
    return replay(agent, Transcript(entries=tuple(map(Entry, replies, replies.values()))), Goal())


def expected_divergence(prior, chances):
    """The paper's utility, from [answers, conditions]."""
    joint = np.array(chances) * prior
    posterior = joint / joint.sum(axis=1, keepdims=True)
    return (joint * np.log(np.maximum(posterior, 1e-30) / prior)).sum()


@pytest.mark.parametrize(
    ("replies", "odds"),
    [
        ({"pain": True}, 0.8 / 0.4),
        ({"pain": False}, 0.2 / 0.6),  # the site that this implies adds nothing
        ({"pain": None}, 1),
        ({"pain": True, "site": ["head"]}, 2 * 0.5 / 0.1),
        ({"pain": True, "site": ["head", "chest"]}, 2 * 5 * 0.2 / 0.6),
        ({"pain": True, "site": []}, 2 * (0.5 * 0.8) / (0.9 * 0.4)),
        ({"travel": "none"}, 0.8 / 0.5),
        ({"travel": "south"}, 0.1 / 1e-7),
    ],
)
def test_each_answer_multiplies_the_odds(replies, odds):
    agent = fitted()
    first, second = agent.belief(after(agent, **replies))[0]
    assert first / second == pytest.approx(3 * odds, rel=1e-4)


def test_utility_is_the_expected_divergence_of_the_belief():
    agent, prior = fitted(), TABLE.prevalence
    sites = [
        expected_divergence(prior, [[a, b], [1 - a, 1 - b]])
        for a, b in ((0.5, 0.1), (0.2, 0.6), (0.4, 0.36))
    ]
    assert agent.utility(after(agent))[0] == pytest.approx(
        [
            expected_divergence(prior, [[0.8, 0.4], [0.2, 0.6]]),
            max(sites),
            expected_divergence(prior, [[0.8, 0.5], [0.1, 0.5], [0.1, 0]]),
        ],
        abs=1e-5,
    )


def test_it_asks_the_most_useful_question_until_none_passes_the_threshold():
    utility = fitted().utility(after(fitted()))[0, 2]
    for threshold, decision in ((utility - 0.001, 2), (utility + 0.001, STOP)):
        agent = fitted(threshold=threshold)
        assert agent.decide(after(agent), Goal())[0] == decision


def test_a_child_is_counted_among_the_cases_with_its_parent():
    counted = fitted(20_000, synthetic=False).weights["yes"]
    assert counted[:, 1:3] == pytest.approx(TABLE.yes[:, 1:3], abs=0.03)
    assert not np.array_equal(counted[:, 1:3], TABLE.yes[:, 1:3])


@pytest.mark.parametrize(("dialogues", "odds"), [(True, 0.25 / 0.5), (False, 1)])
def test_silence_is_an_answer_only_in_real_dialogues(dialogues, odds):
    answers = np.array([YES, YES, NO, NOT_ASKED, YES, NO, NOT_ASKED, NOT_ASKED], np.int8)[:, None]
    cases = Cases.of(np.arange(8) // 4, answers, np.zeros((8, 1), bool))
    catalog = Catalog((Finding("cough"),), CONDITIONS)
    data = Dataset("talks", catalog, cases, cases, cases, 1, dialogues=dialogues)
    agent = askdx.train(data, "bed").agent
    first, second = agent.belief(after(agent, cough=None))[0]
    assert first / second == pytest.approx(odds)


def test_a_condition_without_cases_is_never_the_diagnosis():
    data = toy_dataset()
    data = replace(data, train=data.train[data.train.condition > 0])
    agent = askdx.train(data, "bed").agent
    belief = agent.belief(after(agent, fever=True, pain=False))
    assert np.isfinite(belief).all() and belief[0, 0] < 1e-6
