"""Algorithms 1 to 3 on small worked numbers."""

import numpy as np
from pytest import approx

from askdx.agents.tpka import TpkaSettings, algorithms
from askdx.domain.arrays import STOP

SETTINGS = TpkaSettings(
    k_questions=(1, 2, 3),
    k_questions_step=1,
    recall_threshold=0.9,
    precision_threshold=0.5,
    round_margin=1,
    k_conditions=(2, 3, 5),
    k_conditions_step=2,
    coverage_threshold=0.9,
)


def test_recall_counts_what_is_still_expected_among_the_askable():
    chances, askable = np.array([[0.9, 0.75, 0.25]] * 2), np.array([[False, True, True]] * 2)
    assert algorithms.estimated_recall(np.array([3, 0]), chances, askable) == approx([0.75, 0])


def test_algorithm_1_moves_k():
    k, recall, precision, expected = np.array(
        [
            (2, 0.5, 1.0, 3),  # low recall comes first, whatever the precision
            (3, 0.5, 0.0, 3),  # the most
            (2, 0.9, 0.6, 1),
            (1, 0.9, 0.6, 1),  # the least
            (2, 0.9, 0.5, 2),  # neither test is strict enough to hold
        ]
    ).T
    assert algorithms.adapt_questions(k, recall, precision, SETTINGS).tolist() == expected.tolist()


def test_algorithm_1_selects_the_best_k_that_are_worth_asking():
    values = np.array(
        [
            [5.1, 5.4, 5.2, 5.3, 0],  # k cuts the round
            [5.1, 5.4, 5.2, 5.3, 0],
            [5.1, 5.4, 5.2, -np.inf, 5.15],  # stop does
            [3.0, 5.4, 4.5, 4.3, 0],  # the margin does
            [5.1, 5.4, 5.2, 5.3, 6],  # stop ranks first
        ]
    )
    assert algorithms.select_round(values, np.array([2, 3, 3, 3, 3]), SETTINGS).tolist() == [
        [1, 3, STOP, STOP],
        [1, 3, 2, STOP],
        [1, 2, STOP, STOP],
        [1, 2, STOP, STOP],
        [STOP] * 4,
    ]


def test_algorithm_2_grows_and_shrinks_k():
    wide = [0.05, 0.3, 0.12, 0.25, 0.2, 0.08]  # the top 4 hold 0.87, the top 5 hold 0.95
    sharp = [0.01, 0.01, 0.95, 0.01, 0.01, 0.01]
    belief = np.array([wide, wide, wide, sharp, sharp, sharp])
    assert algorithms.conditions_needed(belief, SETTINGS).tolist() == [5, 5, 5, 1, 1, 1]
    k = np.array([2, 4, 5, 5, 3, 2])
    assert algorithms.adapt_conditions(k, belief, SETTINGS).tolist() == [4, 5, 5, 3, 2, 2]


def test_algorithm_2_never_keeps_more_conditions_than_there_are():
    belief = np.array([[0.4, 0.3, 0.3]])
    assert algorithms.adapt_conditions(np.array([2]), belief, SETTINGS).tolist() == [3]


def test_algorithm_2_selects_the_top_k():
    kept = algorithms.leading(np.array([[0.1, 0.4, 0.2, 0.3]] * 3), np.array([1, 3, 9]))
    assert kept.astype(int).tolist() == [[0, 1, 0, 0], [0, 1, 1, 1], [1, 1, 1, 1]]


def test_algorithm_3_shifts_weight_to_exploration_while_recall_is_low():
    shift, recall = np.array([0, 0, 0.18, -0.18]), np.array([0.5, 0.9, 0.5, 0.95])
    assert algorithms.adapt_shift(shift, recall, SETTINGS) == approx([0.05, -0.05, 0.2, -0.2])
