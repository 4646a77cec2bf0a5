"""The parts that CASANDE adds: distributions, priorities, its inputs and synthetic patients."""

import numpy as np
import pytest
import torch
from pytest import approx

from askdx.agents.neural.encoding import snapshot_of
from askdx.agents.neural.evidence import Evidence
from askdx.agents.neural.networks import array, tensor
from askdx.agents.neural.patients import Recombiner
from askdx.agents.neural.prioritised import PrioritisedReplay
from askdx.agents.neural.rainbow import DuelingHead, n_step_return, of_actions, projected
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import NO, NOT_ASKED, YES
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding, Kind
from askdx.domain.dataset import Dataset


def test_n_step_returns_end_with_the_episode():
    rewards = torch.tensor([[1.0, 2, 4]] * 4)
    returns, discount = n_step_return(rewards, torch.tensor([0, 1, 2, 3]), gamma=0.5)
    assert returns.tolist() == [1, 2, 3, 3]
    assert discount.tolist() == [0, 0, 0, 0.125]


def test_projection_splits_mass_between_neighbours_and_clips_at_the_ends():
    later = torch.tensor([[0.5, 0, 0.5]] * 3)
    returns, discount = torch.tensor([0.25, 0.5, 9]), torch.tensor([0.5, 0, 1])
    moved = projected(returns, discount, later, support=torch.tensor([0.0, 1, 2]))
    assert moved.tolist() == [[0.375, 0.5, 0.125], [0.5, 0.5, 0], [0, 0, 1]]


def test_dueling_logits_average_to_the_value_stream():
    head = DuelingHead(3, [4], actions=5, atoms=3, returns=(-1, 3))
    features = tensor(np.float32([[1, 2, 3], [0, -1, 1]]))
    logits = head(features)
    assert array(logits.mean(dim=2)) == approx(array(head.value(features)), abs=1e-6)
    assert of_actions(logits, tensor(np.array([4, 0])))[0].equal(logits[0, :, 4])
    chances = tensor(np.float32([[[0.5], [0.25], [0.25]]]))
    assert head.expected(chances.log()).item() == approx(-0.5 + 0.25 + 0.75)


def test_transitions_are_drawn_by_priority_and_weighted_against_it():
    replay = PrioritisedReplay(capacity=5, exponent=0.5)
    replay.reprioritise(replay.add(x=np.arange(3)), np.array([1.0, 4, 25]))
    places, weights = replay.draw(800, correction=1, rng=np.random.default_rng(0))
    assert np.bincount(places).tolist() == [100, 200, 500]
    assert weights == approx(np.array([1, 0.5, 0.2])[places])

    replay.add(x=np.arange(3))  # the last of them takes the oldest place
    places, _ = replay.draw(2200, correction=1, rng=np.random.default_rng(0))
    assert np.bincount(places).tolist() == [500, 200, 500, 500, 500]


@pytest.mark.parametrize(("faint", "no", "no_site"), [(False, -1, -1), (True, -0.2, -0.1)])
def test_evidence_is_signed_and_a_scale_is_one_number(faint, no, no_site):
    findings = (
        Finding("cough"),
        Finding("never seen"),
        Finding("site", Kind.MULTIPLE, ("head", "chest")),
        Finding("strength", Kind.SCALE, ("0", "1", "2", "3")),
    )
    catalog = Catalog(findings, (Condition("flu"),))
    record = np.int8([[YES, NO, YES, YES, YES, NO, NO, NO]])
    cases = Cases.of(np.zeros(1), record, record == 9)
    data = Dataset("one", catalog, cases, cases, cases, max_questions=10)
    evidence = Evidence(catalog, Evidence.fit(data, faint_no=faint))

    answers = np.int8([[NO, YES, NO, YES, NO, NO, YES, NO], [NOT_ASKED] * 8])
    inputs = evidence(snapshot_of(answers, np.full(2, np.nan), np.int8([-1, -1]), np.array([4, 0])))
    assert inputs == approx(np.array([[no, no_site, 1, 0.4, 0.75], [0, 0, 0, 0, 0]]))


def test_recombined_patients_are_new_and_made_of_their_own_kind():
    data = toy_dataset()
    layout, real = data.catalog.slots, data.train
    made = Recombiner(data.catalog, real)(real, np.random.default_rng(0))
    before, after = real.answers(), made.answers()
    assert (after != before).any(axis=1).mean() > 0.9
    assert np.array_equal(after[real.opening()], before[real.opening()])
    pain = layout.head[layout.finding] == data.catalog.finding_index("pain")

    def families(answers):
        return set(map(tuple, np.column_stack([real.condition, real.sex, answers[:, pain]])))

    assert families(after) <= families(before)


def test_a_patient_without_a_donor_stays_as_they_are():
    data = toy_dataset()
    last = data.train.condition == 5
    made = Recombiner(data.catalog, data.train[~last])(data.train[last], np.random.default_rng(0))
    assert np.array_equal(made.answers(), data.train[last].answers())
