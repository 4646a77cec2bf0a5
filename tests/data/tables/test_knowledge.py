import numpy as np
import pytest

import askdx
from askdx.errors import DataError

HEADER = "condition,finding,probability"


@pytest.fixture(autouse=True)
def few_patients(monkeypatch):
    monkeypatch.setattr("askdx.data.synthetic.SIZES", (200,) * 3)


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\nflu,fever,0.8\nflu,cough,0.6\ncold,cough,0.3\n",
        "Disease;Symptom;Frequency\nflu;Fever;80 %\nFLU;cough;0,6\ncold;cough;20-40%\n",
        f"{HEADER}\nflu,fever,Usually\n,cough,often\ncold,cough,3 in 10\n",
        f"{HEADER} (%)\nflu,fever,80\nflu,cough,60\ncold,cough,30\ncold,cough,30\n",
        "condition,fever,cough\nflu,usually,60%\ncold,,0.3\n",
    ],
)
def test_ways_to_write_the_same_knowledge(read, text):
    data = read(text)
    assert data.synthetic
    np.testing.assert_allclose(data.knowledge.yes, [[0.3, 0], [0.6, 0.8]], rtol=1e-6)


def test_prevalence_urgency_and_options(read):
    data = read(
        f"{HEADER},option,prevalence,urgency\n"
        "flu,onset,90%,sudden,1 in 10,Same day\ncold,onset,0.2,sudden,30%,self care\n"
    )
    np.testing.assert_allclose(data.knowledge.prevalence, [0.75, 0.25])
    assert [c.urgency for c in data.catalog.conditions] == ["self-care", "same-day"]
    assert data.catalog.finding("onset").options == ("sudden", "none of these")


def test_mistakes_are_named_together(read):
    with pytest.raises(DataError) as caught:
        read(f"{HEADER},urgency\nflu,a,oftn,soonish\nflu,b,140%,\nflu,c,,\nflu,d,0.2,\nflu,e,40,\n")
    for place in ("2, column D", "2, column C", "3, column C", "4, column C", "6, column C"):
        assert f"row {place}" in str(caught.value)
    with pytest.raises(DataError, match=r"row 3.*contradicts"):
        read(f"{HEADER}\nflu,a,0.2\nflu,A,0.3\n")


def test_frequency_beside_a_list_of_findings_is_a_symptom(read):
    assert not read("diagnosis,symptoms,frequency\ncystitis,burning,yes\nflu,fever,no\n").synthetic


def test_knowledge_is_the_prior_and_cases_outweigh_it(saved):
    knowledge = saved(
        f"{HEADER},urgency\nFLU,Rash,90%,routine\nmeasles,spots,99%,same-day\n", "k.csv"
    )

    def rash_in_flu(cases):
        path = saved("diagnosis,rash\n" + "flu,no\ncold,yes\n" * cases)
        data = askdx.read(path, knowledge=knowledge)
        assert [c.id for c in data.catalog.conditions] == ["cold", "flu", "measles"]
        assert data.catalog.condition("flu").urgency == "routine"
        np.testing.assert_allclose(data.knowledge.yes, [[1, 0], [0.9, 0], [0, 0.99]], rtol=1e-6)
        return askdx.train(data).agent.knowledge().yes[1, 0]

    assert rash_in_flu(2) > 0.5
    assert rash_in_flu(500) < 0.15


def test_kinds_that_disagree_are_refused(saved, examples):
    knowledge = saved(f"{HEADER}\nInfluenza,onset,often\n")
    with pytest.raises(DataError, match="'onset' is a choice"):
        askdx.read(examples / "visits.csv", knowledge=knowledge)
