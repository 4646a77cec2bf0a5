import numpy as np
import pytest

import askdx
from askdx.data.toy import toy_dataset

pytest.importorskip("torch")
from askdx.agents.aarlc import AarlcSettings, adapt, question_rewards, settled

SMALL = {"dialogues": 3200, "validations": 1, "policy_hidden": "32", "classifier_hidden": "32"}


def test_it_stops_under_the_threshold_of_the_leading_condition():
    belief = np.array([[0.9, 0.1], [0.1, 0.9]])  # 0.325 nats each
    assert settled(belief, np.array([0.33, 0.32])).tolist() == [True, False]


def test_a_question_earns_its_hit_and_its_share_of_the_opening_entropy():
    rewards = question_rewards(
        hit=np.array([True, False, False]),
        fall=np.array([0.5, 0.5, -0.5]),
        opening=np.array([2.0, 1.0, 1.0]),
        settings=AarlcSettings(mu=2, nu=3),
    )
    assert rewards == pytest.approx([2 * 0.7 + 3 * 0.25, 2 * -0.3 + 3 * 0.5, 2 * -0.3])


def test_thresholds_follow_right_diagnoses_outside_a_dead_band():
    thresholds = np.ones(3)
    adapt(thresholds, np.array([0, 0, 1]), np.array([0.0, 0.4, 0.995]), inertia=0.9)
    assert thresholds == pytest.approx([0.9 * 0.9 + 0.1 * 0.4, 1, 1])


def test_the_policy_learns_to_ask_better_than_an_untrained_one():
    data = toy_dataset()

    def scores(policy_rate_share):
        settings = SMALL | {"rate": 0.02, "policy_rate_share": policy_rate_share}
        return askdx.evaluate(askdx.train(data, "aarlc", settings=settings), data).metrics

    trained, untrained = scores(1), scores(1e-9)
    assert trained["match_rate"] > untrained["match_rate"] + 10
    assert trained["accuracy"] > untrained["accuracy"] + 10
