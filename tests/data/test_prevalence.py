import numpy as np
import pytest

from askdx.data.prevalence import group_shares, visit_shares


def world(conditions=6, symptoms=4):
    """True prevalence, P(symptom | condition), and the P(condition | symptom) that follows."""
    rng = np.random.default_rng(0)
    prevalence = rng.dirichlet(np.ones(conditions))
    shows = rng.uniform(0.1, 0.9, (conditions, symptoms))
    joint = prevalence[:, None] * shows
    return prevalence, shows, joint / joint.sum(axis=0)


def test_consistent_tables_give_the_true_prevalence():
    prevalence, shows, causes = world()
    shares, fitted = visit_shares(shows, causes, np.zeros(6))
    assert fitted.all()
    assert shares == pytest.approx(prevalence, rel=1e-4)


def test_a_condition_in_no_list_explains_less_than_each_last_entry():
    prevalence, shows, causes = world()
    rarest = prevalence.argmin()
    causes[rarest] = 0
    shares, fitted = visit_shares(shows, causes, np.zeros(6))
    assert np.flatnonzero(~fitted).tolist() == [rarest]
    assert shares[rarest] > 0
    assert ((shares[:, None] * shows).argmin(axis=0) == rarest).all()


def test_a_count_of_visits_lowers_the_guess():
    _, shows, causes = world()
    causes[0] = 0
    shares, _ = visit_shares(shows, causes, np.array([1, 10_000, 0, 0, 0, 0]))
    assert shares[0] == pytest.approx(shares[1] / 10_000)


def test_conditions_that_no_chain_links_to_the_rest_are_not_fitted():
    shows = np.array([[0.5, 0], [0.5, 0], [0, 0.5]])
    causes = np.array([[0.6, 0], [0.2, 0], [0, 0.9]])
    shares, fitted = visit_shares(shows, causes, np.zeros(3))
    assert fitted.tolist() == [True, True, False]
    assert shares[0] == pytest.approx(3 * shares[1])


def test_tables_with_nothing_in_common_give_an_even_prior():
    shares, fitted = visit_shares(np.eye(2), 1 - np.eye(2), np.zeros(2))
    assert shares.tolist() == [0.5, 0.5]
    assert not fitted.any()


def test_group_shares_survive_rounding_and_wild_rows():
    truth = np.random.default_rng(0).dirichlet(np.ones(4), 100)
    odds = np.round(truth / [0.05, 0.15, 0.5, 0.3], 1)
    odds[:5] = [4, 4, 4, 4]
    shares = group_shares(odds)
    assert shares[5:] == pytest.approx(truth[5:], abs=0.04)
    assert (shares > 0).all()
