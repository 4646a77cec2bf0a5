import numpy as np
import pytest

from askdx.domain.arrays import NO, NOT_ASKED, STOP, UNSURE, YES
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding, Kind
from askdx.simulation.metrics import Outcome, score
from askdx.simulation.report import Tally
from askdx.simulation.simulator import Simulator

Y, N = YES, NO
CONDITIONS = tuple(Condition(id, severity=s) for id, s in zip("ABCD", (1, 2, 2, 3), strict=True))
BINARIES = tuple(Finding(f"b{n}") for n in range(1, 5))
# Two DDXPlus-style patients, scored by hand.
WORKED = {
    "il": (5, 2),
    "per": (3 / 4, 1),
    "gtpa": (0, 1),
    "gtpa@1": (0, 0),
    "gtpa@3": (0, 1),
    "ddr": (2 / 3, 1),
    "ddp": (1, 1 / 3),
    "ddf1": (4 / 5, 1 / 2),
    "dsr": (1 / 2, 0),
    "dsp": (1, 1 / 3),
    "dshm": (2 / 3, 0),
    "map": (1, 1 / 2),
    "dshm_ceiling": (1, 0),
}


def test_the_worked_example():
    choices = (
        Finding("m", Kind.MULTIPLE, ("u", "v")),
        Finding("c", Kind.SCALE, ("0", "3"), default="0"),
    )
    cases = Cases.of(
        np.array([1, 3]),
        np.int8([[Y, Y, Y, N, Y, Y, Y, N], [Y, N, N, N, N, N, N, Y]]),
        np.tile(np.arange(8) == 0, (2, 1)),
        differential=np.array([[0.5, 0.3, 0.01, 0.19], [0, 0, 0, 1]]),
    )
    shares = np.array([[0.385, 0.01, 0.005, 0.6], [0.5, 0.1, 0, 0.4]])
    outcome = Outcome(np.array([[1, 5, 4, 3], [5, STOP, STOP, STOP]]), shares, shares)
    scores = score(Simulator(Catalog(BINARIES + choices, CONDITIONS), cases), outcome)
    means = Tally.of(scores, shares, cases.condition).report().metrics
    for name, expected in WORKED.items():
        assert scores[name].astype(float) == pytest.approx(expected), name
        assert means[name] == pytest.approx(np.mean(expected) * (1 if name == "il" else 100)), name


def test_in_dialogues_any_recorded_answer_is_a_hit():
    answers = np.int8([[Y, N, UNSURE, NOT_ASKED], [Y, Y, NOT_ASKED, NOT_ASKED]])
    cases = Cases.of(np.array([0, 0]), answers, np.tile(np.arange(4) == 0, (2, 1)))
    belief = np.array([[0.7, 0.1, 0.1, 0.1], [0.1, 0.9, 0, 0]])
    outcome = Outcome(np.array([[1, 3], [1, STOP]]), belief, belief)
    scores = score(Simulator(Catalog(BINARIES, CONDITIONS), cases), outcome, dialogues=True)
    metrics = Tally.of(scores, belief, cases.condition).report().metrics
    assert (metrics["match_rate"], metrics["recall"], metrics["accuracy"]) == (75, 75, 50)
    assert metrics["pooled_match_rate"] == metrics["pooled_recall"] == pytest.approx(200 / 3)
    assert metrics["ece"] == pytest.approx((0.3 + 0.9) / 2)
    assert "ddf1" not in metrics


def test_intervals_match_the_textbook_however_the_patients_are_batched():
    right, questions = np.arange(100) < 81, np.arange(100) % 2 * 2 + 4
    total = Tally()
    for rows in np.split(np.arange(100), [30]):
        scores = {"accuracy": right[rows]} | dict.fromkeys(
            ("questions", "hits", "implicit"), questions[rows]
        )
        total.add(Tally.of(scores, np.ones((len(rows), 1)), np.zeros(len(rows), int)))
    intervals = total.report().intervals
    assert intervals["accuracy"] == pytest.approx((72.22, 87.49), abs=0.01)  # Wilson
    assert intervals["questions"] == pytest.approx((5 - 0.196, 5 + 0.196), abs=0.001)
