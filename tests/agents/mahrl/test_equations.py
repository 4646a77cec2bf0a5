"""The paper's equations 3 to 16, on numbers small enough to work by hand."""

from math import log

import numpy as np
import pytest
import torch
from pytest import approx

from askdx.agents.mahrl import MaHrlSettings, knowledge, rewards
from askdx.agents.mahrl.classifier import FlatClassifier, TwoTierClassifier
from askdx.agents.mahrl.groups import Group
from askdx.agents.neural.encoding import EXTRAS, Encoding
from askdx.agents.neural.networks import tensor
from askdx.agents.neural.q_learning import best, td_loss, td_targets

N = 28
BLANK = np.zeros((2, 1 + len(EXTRAS)), np.int8)  # two patients, one finding


def classifier(kind):
    """Two groups of two conditions, with networks that have no hidden layer."""
    columns = np.array([0, *EXTRAS])
    groups = [Group(np.array(own), np.array([0]), columns, None) for own in ([0, 2], [1, 3])]
    encoding = Encoding(signed=False, unsure=False, age=False, sex=False, turns=0)
    return kind(groups, encoding, MaHrlSettings(classifier_hidden=()), slots=1)


@pytest.fixture
def two_tier():
    """It says 3/4 and 1/4 of the groups; then 1/2 and 1/2, or 1/5 and 4/5, of their conditions."""
    tiers = classifier(TwoTierClassifier)
    networks = (tiers.primary, *tiers.secondary)
    for network, chances in zip(networks, ([0.75, 0.25], [0.5, 0.5], [0.2, 0.8]), strict=True):
        network[0].bias.data.copy_(torch.tensor(chances).log())
    return tiers


def test_3_a_subtask_sums_discounted_rewards():
    total = 0
    for question, reward in enumerate([4, 0, 8], 1):
        total = rewards.subtask_return(total, reward, question, gamma=0.5)
    assert total == 0.5 * 4 + 0.125 * 8


def test_3_a_diagnosis_is_not_discounted():
    assert rewards.subtask_return(0, 84, question=0, gamma=0.5) == 84


def test_4_and_5_the_loss_is_the_squared_td_error():
    following = np.array([[10.0, 4, 2], [10, 4, 2], [10, 4, 2]])
    legal = np.array([[False, True, True], [True, True, True], [False, False, False]])
    # A subtask of two questions; an interview's end; a worker with nothing left to ask.
    targets = td_targets(np.array([1.0, 3, 2]), np.array([0.5**2, 0, 0.5]), following, legal)
    assert targets.tolist() == [1 + 0.25 * 4, 3, 2]
    values = tensor(np.array([[0, 5, 0], [1, 0, 0], [0, 0, 2]], np.float32))
    assert td_loss(values, np.array([1, 0, 2]), targets).item() == approx((9 + 4 + 0) / 3)


def test_6_and_7_each_tier_has_its_cross_entropy(two_tier):
    first, last = -log(0.75) - log(0.5), -log(0.25) - log(0.8)
    assert two_tier.loss(BLANK, np.array([0, 3])).item() == approx((first + last) / 2)


def test_the_belief_is_the_product_of_the_tiers(two_tier):
    assert two_tier.probabilities(BLANK)[0] == approx([0.375, 0.05, 0.375, 0.2])


def test_8_and_9_each_tier_has_its_entropy(two_tier):
    master, workers = two_tier.entropies(two_tier.probabilities(BLANK))
    assert master[0] == approx(0.562335)
    assert workers[0] == approx([log(2), 0.500402], abs=1e-6)


def test_a_flat_classifier_gives_everyone_its_one_entropy():
    master, workers = classifier(FlatClassifier).entropies(np.full((1, 4), 0.25))
    assert [*master, *workers[0]] == approx([log(4)] * 3)


@pytest.mark.parametrize(
    ("before", "after", "first", "reward"),
    [(1.5, 1.0, 2.0, 0.25), (1.0, 1.5, 2.0, 0), (0.06, 0.01, 0.0, 0.5), (2.0, 0.0, 0.5, 1)],
)
def test_10_and_11_a_fall_in_entropy_pays(before, after, first, reward):
    assert rewards.entropy_reward(np.array(before), after, first) == approx(reward)


def test_12_the_masters_rewards():
    assert rewards.master_reward(np.array([False, True]), 0.25, N).tolist() == [0.25, -83.75]
    right = np.array([True, False])
    assert rewards.diagnosis_reward(right, N, penalty=0).tolist() == [84, 0]
    assert rewards.diagnosis_reward(right, N, penalty=3).tolist() == [84, -84]
    assert rewards.diagnosis_reward(np.array([0.75]), N, penalty=3).tolist() == [42]


def test_13_a_workers_rewards():
    assert rewards.worker_reward(np.array([True, False]), 0.25, N).tolist() == [56.25, 0.25]


def test_14_edges_are_shares_of_a_conditions_findings():
    edges = knowledge.edge_weights(np.array([[6, 2, 0], [1, 1, 2], [0, 0, 0]]))
    assert edges.tolist() == [[0.75, 0.25, 0], [0.25, 0.25, 0.5], [0, 0, 0]]


def test_15_the_graph_turns_a_belief_into_expected_findings():
    edges = np.array([[0.75, 0.25, 0], [0.25, 0.25, 0.5]])
    assert knowledge.expected_findings(edges, np.array([[0.2, 0.8]]))[0] == approx(
        [0.35, 0.25, 0.4]
    )


def test_16_a_question_that_both_like_beats_the_favourite_of_either():
    legal = np.array([[True, True, True, False]])
    values, expected = np.array([[60.0, 59, 52, 99]]), np.array([[0.0, 0.35, 0.4, 0.25]])
    scores = knowledge.mixed(values, expected, legal)
    # The z-scores are 0.843, 0.562 and -1.405, and the same in reverse.
    assert scores[0, :3] == approx([0.699 + 0.197, 2 * 0.637, 0.197 + 0.699], abs=1e-3)
    assert best(scores, legal) == [1]


def test_16_a_term_without_spread_has_no_say():
    legal = np.ones((1, 3), bool)
    assert not knowledge.standardised(np.full((1, 3), 0.1, np.float32), legal).any()
