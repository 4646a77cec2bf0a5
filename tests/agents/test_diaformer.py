import math

import numpy as np
import pytest

import askdx
from askdx.agents.replay import answers_in, replay
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import STOP
from askdx.domain.transcript import Entry, Goal, Transcript

torch = pytest.importorskip("torch")
from askdx.agents.diaformer.agent import orderless_losses, remaining  # noqa: E402
from askdx.agents.diaformer.network import visibility  # noqa: E402
from askdx.agents.diaformer.tokens import Tokeniser  # noqa: E402

DATA = toy_dataset()
FEVER, PAIN, SITE, INTENSITY, TRAVEL, SIGN = range(6)
SMALL = {"dialogues": 6400, "validations": 1, "layers": 1, "width": 32, "warm_up": 5, "rate": 0.02}


def tokens_of(opening, denials=False, **replies):
    catalog = DATA.catalog
    said = answers_in(catalog, map(Entry, replies, replies.values()))
    answers = np.zeros((1, catalog.slots.count), np.int8)
    answers[said.rows, said.slots] = said.codes
    tokeniser = Tokeniser(catalog, denials)
    told_first = np.isin(catalog.slots.finding, opening)[None]
    return tokeniser(tokeniser.told(answers), told_first, DATA.test.age[:1], DATA.test.sex[:1])


@pytest.fixture(scope="module")
def model():
    return askdx.train(DATA, "diaformer", settings=SMALL)


def test_positive_findings_become_tokens_with_the_opening_first():
    replies = {"fever": False, "pain": True, "site": ["head", "belly"], "intensity": 2}
    tokens = tokens_of([INTENSITY], **replies, travel="none")
    assert tokens.findings[tokens.order[0]].tolist() == [INTENSITY, PAIN, SITE]
    assert tokens.offsets.tolist() == [0, 1, 3]
    assert tokens.weights.tolist() == [1, 0.5, 0.5, 3 / 4]  # a mean of sites; a stretched scale

    with_denials = tokens_of([], denials=True, fever=False, pain=True)
    assert with_denials.findings.tolist() == [FEVER, PAIN]
    assert with_denials.answers[0] != with_denials.answers[1]


def test_no_position_sees_what_comes_after_its_prefix():
    tokens = tokens_of([FEVER, PAIN], fever=True, pain=True, site=["head"], intensity=1)
    assert visibility(tokens, np.array([[2, 3]]))[0].astype(int).tolist() == [
        [1, 1, 0, 0, 0, 0],
        [1, 1, 0, 0, 0, 0],
        [1, 1, 1, 0, 0, 0],
        [1, 1, 1, 1, 0, 0],
        [1, 1, 0, 0, 1, 0],
        [1, 1, 1, 0, 0, 1],
    ]


def test_every_remaining_finding_is_a_target_and_then_the_end():
    tokens = tokens_of([PAIN], fever=True, pain=True, travel="north")
    end = len(DATA.catalog.findings)
    targets = remaining(tokens, np.array([[1, 2, 3]]), end)[0]
    assert [np.flatnonzero(row).tolist() for row in targets] == [[FEVER, TRAVEL], [TRAVEL], [end]]


def test_targets_do_not_compete_with_each_other():
    logits = torch.tensor([[6.0, 2.0, 1.0, 1.0]]).log()
    loss = orderless_losses(logits, torch.tensor([[True, True, False, False]]))
    assert loss.item() == pytest.approx(-(math.log(6 / 8) + math.log(2 / 4)) / 2)


def test_a_no_moves_down_the_ranking_and_a_yes_changes_it(model):
    def ranking(*entries):
        return replay(model.agent, Transcript(entries=entries), Goal()).memory["next"]

    pain = Entry("pain", True)
    assert np.array_equal(ranking(pain), ranking(pain, Entry("fever", False)))
    assert not np.allclose(ranking(pain), ranking(pain, Entry("fever", True)), atol=0.01)


@pytest.mark.parametrize(
    ("chance", "end", "decision"), [(0.02, 0.8, SIGN), (0.02, 0.95, STOP), (1e-4, 0.8, STOP)]
)
def test_it_stops_at_a_likely_end_or_an_unlikely_question(model, chance, end, decision):
    state = replay(model.agent, Transcript(), Goal())
    state.memory["next"][:] = 0
    state.memory["next"][0, [SIGN, -1]] = chance, end
    assert model.agent.decide(state, Goal())[0] == decision


def test_its_questions_find_what_is_there(model):
    asking, silent = (askdx.evaluate(model, DATA, max_questions=n).metrics for n in (8, 0))
    assert asking["per"] > 75  # eight random questions would find under half
    assert asking["accuracy"] > silent["accuracy"] + 15


def test_a_width_that_the_heads_do_not_divide_is_refused():
    with pytest.raises(askdx.AskdxError, match="multiple of heads"):
        askdx.train(DATA, "diaformer", settings={"width": 30})


def test_weights_that_run_away_just_before_a_validation_count_as_divergence():
    with pytest.raises(askdx.AskdxError, match="diverged"):
        askdx.train(DATA, "diaformer", settings=SMALL | {"dialogues": 128, "rate": 1e30})


def test_a_width_that_the_heads_do_not_divide_is_explained():
    with pytest.raises(askdx.AskdxError, match=r"^width \(32\) .* heads \(5\)\.$"):
        askdx.train(DATA, "diaformer", settings=SMALL | {"heads": 5})
