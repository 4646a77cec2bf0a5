"""CASANDE's rewards and TPKA's equations 2 to 10, on one worked step.

Of four conditions, a, c and d are severe. K_π is 2, so the top K are a and b.
"""

from dataclasses import replace
from math import exp, log, log2

import numpy as np
import pytest
from pytest import approx

from askdx.agents.casande import CasandeSettings
from askdx.agents.casande.aids import imitation_loss, listing_loss
from askdx.agents.casande.learner import Bootstrap
from askdx.agents.casande.rewards import Rewards, Transitions
from askdx.agents.contract import Run
from askdx.agents.neural.networks import tensor
from askdx.agents.tpka import Tpka, TpkaSettings
from askdx.agents.tpka.learner import TpkaLearner
from askdx.agents.tpka.rewards import TopKRewards
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import STOP
from askdx.domain.catalog import Catalog, Condition, Finding

CATALOG = Catalog(
    (Finding("x"), Finding("y")),
    tuple(Condition(id, severity=level) for id, level in zip("abcd", (1, 3, 2, 2), strict=True)),
)
RATES = np.float32([[0.5, 1], [0.5, 0], [0.5, 0], [0.5, 0]])  # so m(y) is the belief in a
BEFORE, AFTER, TRUTH = (0.4, 0.3, 0.2, 0.1), (0.6, 0.095, 0.3, 0.005), (0.5, 0.25, 0.25, 0)
MEMORY = {
    "k_questions": np.array([3]),
    "k_conditions": np.array([2]),
    "shift": np.float32([0]),
    "round": np.array([[1, STOP, STOP]]),
}


def row(values):
    return tensor(np.float32([values]))


def flags(values):
    return tensor(np.array([values], bool))


STEP = Transitions(row(BEFORE), row(AFTER), row(TRUTH), row(2), flags(1), flags(0), MEMORY)
CASANDE = Rewards(CATALOG, CasandeSettings(gamma=0.99))
TPKA = TopKRewards(CATALOG, TpkaSettings(gamma=0.99), RATES)


def sigmoid(x):
    return 1 / (1 + exp(-x))


def j(u, v):
    return (u * log2(2 * u / (u + v)) + v * log2(2 * v / (u + v))) / 2


# With c and d in one bucket.
CE_BEFORE = -(0.5 * log(0.4) + 0.25 * log(0.3) + 0.25 * log(0.2 + 0.1))
CE_AFTER = -(0.5 * log(0.6) + 0.25 * log(0.095) + 0.25 * log(0.3 + 0.005))
DEPTH = j(0.4, 0.6) + j(0.4, 0.6) + j(0.3, 0.095)  # finding y, then conditions a and b
EXPLORE, CONFIRM = 1 - sigmoid(26 / 30 * (2 - 0.2 * (3 + 2))), 2 / (30 - 0.5 * 2)


def test_casande_explores_first_and_confirms_later():
    explore, confirm = CASANDE.weights(STEP._replace(turn=row([60 / 13, 135 / 13, 30])[0]))
    assert explore.tolist() == approx([0.5, 1 - sigmoid(5), 0], abs=1e-6)
    assert confirm.tolist() == approx([sigmoid(-5), 0.5, 1], abs=1e-6)


def test_casande_rewards_a_question_and_an_ending():
    def cross_entropy(belief):
        return -sum(y * log(b) for y, b in zip(TRUTH, belief, strict=True))

    x = 26 * 2 / 30 - 13
    explore = 12 * (1 - sigmoid(x + 9)) * sum(map(j, BEFORE, AFTER))
    confirm = sigmoid(x + 4) * (cross_entropy(BEFORE) - 0.99 * cross_entropy(AFTER))
    assert CASANDE(STEP).item() == approx(2 - 0.5 + explore + confirm + 0.75 * 0.99, abs=1e-5)
    assert CASANDE(STEP._replace(final=flags(1))).item() == approx(1 - cross_entropy(BEFORE))


def test_casande_clips_its_rewards():
    leap = STEP._replace(before=row([0, 0, 0, 1]), after=row(TRUTH), turn=row(7.5))
    weight = sigmoid(-2.5)  # the two schedules cross here
    expected = 1.5 + 12 * weight * 0.25 + weight * 2 + 0.75 * 0.99
    assert CASANDE(leap).item() == approx(expected, abs=1e-5)


def test_equation_2_pays_for_depth_on_all_but_the_last_step():
    idle = TopKRewards(CATALOG, TpkaSettings(gamma=0.99, exploration_reward=0), RATES)
    assert (TPKA(STEP) - idle(STEP)).item() == approx(12 * EXPLORE * DEPTH, abs=1e-5)
    assert TPKA(last := STEP._replace(final=flags(1))) == idle(last)


def test_equation_3_sums_over_the_round_and_the_top_conditions():
    assert TPKA.depth(STEP).item() == approx(DEPTH, abs=1e-6)


def test_equations_4_and_6_weigh_by_turn_and_k():
    assert [weight.item() for weight in TPKA.weights(STEP)] == approx([EXPLORE, CONFIRM])
    late = STEP._replace(turn=row(30))
    assert [weight.item() for weight in TPKA.weights(late)] == approx([0, 1], abs=1e-6)


def test_algorithm_3_moves_both_weights_within_0_and_1():
    shifted = STEP._replace(memory=MEMORY | {"shift": np.float32([0.2])})
    assert [weight.item() for weight in TPKA.weights(shifted)] == approx([EXPLORE + 0.2, 0])


def test_equation_5_keeps_the_earlier_top_k_for_both_beliefs():
    change = 0.99 * CE_AFTER - CE_BEFORE
    assert TPKA.cross_entropy_change(STEP).item() == approx(change, abs=1e-6)
    idle = TopKRewards(CATALOG, TpkaSettings(gamma=0.99, confirmation_reward=0), RATES)
    assert (TPKA(STEP) - idle(STEP)).item() == approx(-CONFIRM * change, abs=1e-5)


@pytest.mark.parametrize(
    ("before", "after", "reward"),
    [
        (BEFORE, AFTER, 0.99),  # d is rightly ruled out
        (AFTER, BEFORE, -1),
        (AFTER, AFTER, 0),
        (BEFORE, (0.5, 0.4, 0, 0.1), 0),  # c is on the record's list: dropping it earns nothing
    ],
)
def test_equation_7_pays_for_ruling_out_the_severe(before, after, reward):
    step = STEP._replace(before=row(before), after=row(after))
    assert TPKA.severity(step).item() == approx(reward)


def test_equation_8_scores_the_final_list():
    last = STEP._replace(final=flags(1))
    assert TPKA(last).item() == approx(-CE_BEFORE + 2 / 2, abs=1e-6)
    without_c = last._replace(before=row([0.4, 0.3, 0.001, 0.299]))
    assert TPKA(without_c).item() == approx(-CE_BEFORE + 1 / 2, abs=1e-6)


def test_without_severities_their_terms_vanish():
    plain = replace(CATALOG, conditions=tuple(Condition(id) for id in "abcd"))
    rewards = TopKRewards(plain, TpkaSettings(), RATES)
    assert rewards.severity(STEP).item() == 0
    assert rewards.classification(STEP).item() == approx(-CE_BEFORE)


def learner(**settings):
    small = TpkaSettings(encoder=(4,), heads=(), atoms=3, returns=(0, 4), **settings)
    return TpkaLearner(Tpka, toy_dataset(60), small, Run())


def test_equation_9_and_the_categorical_loss_that_replaces_it():
    logits = row([0.25, 0.5, 0.25]).log()  # over the atoms 0, 2 and 4: Q is 2
    goal = Bootstrap(returns=row(1), discount=row(0.5), later=row([0, 0, 1]))  # 1 + 0.5 · 4
    assert learner(squared_loss=True).value_loss(logits, goal).item() == approx((3 - 2) ** 2 / 2)
    divergence = 0.5 * log(0.5 / 0.5) + 0.5 * log(0.5 / 0.25)  # 3 lies halfway from 2 to 4
    assert learner().value_loss(logits, goal).item() == approx(divergence)


def test_equation_10_is_half_the_cross_entropy_over_the_top_k():
    loss = learner().classifier_loss(row(BEFORE), MEMORY | {"truth": np.float32([TRUTH])})
    assert loss.item() == approx(CE_BEFORE / 2)


@pytest.mark.parametrize("dense", [False, True])
def test_equation_10_takes_only_final_states_unless_dense(dense, monkeypatch):
    taught, tpka = [], learner(dense=dense, parallel=32, batch=64, first_epsilon=1)
    monkeypatch.setattr(tpka, "_teach_classifier", lambda batch, _: taught.append(batch) or 0)
    tpka.step()
    assert taught
    assert any(batch["steps_left"].any() for batch in taught) == dense


def test_imitation_wants_a_findable_positive_and_else_stop():
    values = 0.3 * row([0.2, 0.5, 9, 0.3]).log()  # a choice of 0.2, 0.5 and 0.3 among the legal
    legal = flags([1, 1, 0, 1])
    both = imitation_loss(values, legal, flags([1, 1, 0, 0]))
    assert both.item() == approx(-(log(0.2) + log(0.5)) / 2)
    assert imitation_loss(values, legal, flags([0] * 4)).item() == approx(-0.08 * log(0.3))


def test_listing_minds_most_the_label_and_then_the_severe():
    def loss(*belief):
        truth, severe = row([0.4, 0.3, 0.3, 0]), flags([0, 0, 1, 1])
        return listing_loss(row(belief).log(), truth, tensor(np.array([0])), severe).item()

    off = 0.001
    no_label, no_severe = loss(off, 0.3, 0.3, off), loss(0.3, 0.3, off, off)
    assert no_label > no_severe > loss(0.3, off, 0.3, off) > loss(0.3, 0.3, 0.3, off)
    assert loss(0.3, 0.3, 0.3, 0.02) > loss(0.3, 0.3, 0.3, off)
