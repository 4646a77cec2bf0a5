import json
from dataclasses import asdict, replace

import numpy as np
import pytest

import askdx
from askdx.agents.rollout import interview_all
from askdx.agents.settings import Settings
from askdx.consult.interview import Interview
from askdx.consult.setting import setting_of
from askdx.domain.arrays import STOP
from askdx.domain.catalog import Catalog, Condition, Finding
from askdx.domain.transcript import Entry, Transcript
from askdx.domain.wording import Term, Wording
from askdx.simulation.simulator import Simulator
from askdx.simulation.transcripts import reply_of, transcript_of

COLD = {"age": 30, "sex": "female", "complaint": "runny nose, cough and a sore throat"}


@pytest.mark.parametrize("agent", ["planner", "bed", "svm-ex"])
def test_unscreened_it_asks_what_the_evaluation_asks(toy_data, agent):
    model = askdx.train(toy_data, agent)
    catalog, simulator = model.catalog, Simulator(model.catalog, toy_data.test[:12])
    outcome = interview_all(model.agent, simulator)
    for row, expected in enumerate(outcome.questions):
        opening = transcript_of(simulator, row)
        findings = {entry.id: entry.reply for entry in opening.entries}
        talk = model.interview(age=opening.age, sex=opening.sex, findings=findings, screen=False)
        asked = []
        while question := talk.next_question():
            assert question.why
            asked.append(catalog.finding_index(question.id))
            talk.answer(question.id, reply_of(simulator, row, asked[-1]))
        assert asked == expected[expected != STOP].tolist()
        leader = talk.assessment().conditions[0]
        assert leader.probability == pytest.approx(outcome.belief[row].max(), abs=1e-4)


def test_an_upper_bound_cannot_interview(toy_data):
    with pytest.raises(askdx.AskdxError, match="whole record"):
        askdx.train(toy_data, "svm-ex-im").interview()


def test_a_transcript_that_went_through_json_resumes_exactly(acute):
    talk = acute.interview(age=45, sex="male", complaint="cough and fever for 3 days")
    talk.rule_out("Bronchitis")
    while question := talk.next_question():
        sent = json.loads(json.dumps([asdict(entry) for entry in talk.transcript.entries]))
        transcript = replace(talk.transcript, entries=tuple(Entry(**entry) for entry in sent))
        resumed = Interview.resume(acute.agent, transcript)
        assert resumed.next_question() == question
        assert resumed.assessment() == talk.assessment()
        reply = {"binary": question.number % 5 == 0, "multiple": []}.get(question.kind)
        talk.answer(question.id, reply)


def test_a_named_condition_and_hints_weigh_the_same_live_and_resumed(general):
    talk = general.interview(age=30, sex="female", complaint="migraine, and maybe a bit queasy")
    while question := talk.next_question():
        resumed = Interview.resume(general.agent, talk.transcript)
        assert resumed.next_question() == question
        assert resumed.assessment().conditions == talk.assessment().conditions
        is_choice = question.kind == "multiple"
        yes = [question.options[0].id] if is_choice and question.source == "asked" else []
        talk.answer(question.id, yes if is_choice else None)


class InOrder(askdx.Agent):
    """Asks what is open in the catalog's order, and remembers how many choices were its own."""

    sequential = True

    @classmethod
    def learn(cls, data, settings, run):
        return {}

    def start(self, patients):
        state = super().start(patients)
        state.memory["own"] = np.zeros(len(state), int)
        return state

    def observe(self, state, answers, asked=True):
        super().observe(state, answers, asked)
        state.memory["own"] += asked

    def choose(self, state, goal):
        return state.askable.argmax(axis=1)

    def weigh(self, state):
        return np.ones(state.possible.shape)


def test_a_denied_flag_stands_in_a_replay_where_it_stood_live():
    findings = tuple(map(Finding, ["belly-rigid", "itch", "cough", "sneezing"]))
    agent = InOrder(Catalog(findings, (Condition("a"), Condition("b"))), Settings(), {}, 2)
    talk = Interview(agent, age=30, complaint="zxqv")
    while question := talk.next_question():
        assert question.id != "belly-rigid"
        assert Interview.resume(agent, talk.transcript).next_question() == question
        talk.answer(question.id, {"binary": False, "multiple": []}.get(question.kind))
    assert Interview.resume(agent, talk.transcript)._case.state.memory["own"] == 2


def test_back_retraces_every_step_and_keeps_the_opening(acute, finish):
    talk = acute.interview(**COLD)
    opening = talk.transcript
    questions = finish(talk)
    assert len({question.id for question in questions}) == len(questions)
    assert [q.progress for q in questions] == sorted(q.progress for q in questions)
    assert questions[-1].progress < 1
    for question in reversed(questions):
        assert talk.back()
        assert talk.next_question() == question
    assert not talk.back()
    assert talk.transcript == opening


def test_verdicts_change_the_ranking_and_can_be_undone(acute, finish):
    talk = acute.interview(**COLD)
    finish(talk)
    before = talk.assessment()
    leader = before.conditions[0]
    talk.rule_out(leader.name)
    after = talk.assessment()
    assert talk.explain(leader.id).probability == 0
    assert leader.id not in [condition.id for condition in after.differential]
    assert len(after.conditions) == 49
    assert sum(c.probability for c in after.conditions) == pytest.approx(1, abs=1e-5)
    talk.confirm("Pneumonia")
    confirmed = talk.assessment()
    assert (confirmed.likely[0].id, confirmed.review.confirmed) == ("Pneumonia", "Pneumonia")
    assert {c.id for c in after.differential} & {c.id for c in confirmed.differential[1:]}
    assert (confirmed.urgency, confirmed.advice) == (before.urgency, before.advice)
    assert talk.assessment(verdicts=False) == before
    assert talk.back()
    assert talk.back()
    assert talk.assessment() == before


@pytest.mark.parametrize("limit", [0, 1, 2, 6])
def test_a_hard_limit_counts_screening_and_keeps_room_for_it(acute, finish, limit):
    talk = acute.interview(**COLD, max_questions=limit)
    questions = finish(talk)
    assert len(questions) <= limit
    assert sum(q.id.startswith("screen:") for q in questions) >= min(limit, 2)


def test_findings_are_believed_over_the_complaint(acute):
    talk = acute.interview(complaint="cough and fever", findings={"E_91": False})
    assert {s.id: s.present for s in talk.statements()} == {"E_201": True, "E_91": False}


def test_statements_add_up_and_follow_corrections(acute):
    talk = acute.interview(findings={"E_55": {"V_29": True}, "E_91": True})
    talk.answer("E_55", {"V_101": True})
    talk.answer("E_91", False)
    talk.answer("screen:stroke+seizure", {"stroke": False, "seizure": None})
    talk.answer("screen:duration", "days")
    said = {statement.id: statement for statement in talk.statements()}
    assert set(said["E_55"].options) == {"V_29", "V_101"}
    assert [said[id].present for id in ("E_91", "screen:stroke", "screen:seizure")] == [
        False,
        False,
        None,
    ]
    assert said["screen:duration"].text == "Duration: 1 to 6 days"


def test_a_site_from_the_complaint_comes_already_chosen(acute, finish):
    questions = finish(acute.interview(age=50, complaint="pain in my left ear"))
    sites = next(question for question in questions if question.id == "E_55")
    chosen = [(o.text, o.region) for o in sites.options if o.id in sites.selected]
    assert chosen == [("Left ear", "Head and face")]


def test_what_is_still_open(acute):
    talk = acute.interview(age=60, sex="male", complaint="cough and fever")
    assert "E_201" not in talk.expected_findings()
    assert "E_77" in talk.expected_findings()[:10]
    first = talk.next_question()
    assert talk.flags_to_ask()[0] == first.options[0].id
    talk.answer(first.id, [])
    assert not {option.id for option in first.options} & set(talk.flags_to_ask())


@pytest.mark.parametrize(
    ("id", "reply", "message"),
    [
        ("E_999", True, "Unknown finding"),
        (7, True, "Unknown finding"),
        ("E_91", "yes", "true or false"),
        ("screen:strok", True, "Did you mean 'stroke'"),
        ("screen:stroke+stroke", [], "twice"),
        ("screen:stroke+seizure", True, "list of option ids"),
        ("screen:stroke+seizure", ["sepsis"], "Unknown answer"),
        ("screen:duration", "ages", "Unknown answer"),
        ("screen:said:feverr", True, "Did you mean 'fever'"),
        ("screen:signs", ["fever"], "must map signs"),
    ],
)
def test_a_bad_answer_is_refused_and_loses_nothing(acute, id, reply, message):
    talk = acute.interview(**COLD)
    before = talk.transcript, talk.next_question(), talk.assessment()
    with pytest.raises(askdx.AskdxError, match=message):
        talk.answer(id, reply)
    assert (talk.transcript, talk.next_question(), talk.assessment()) == before
    with pytest.raises(askdx.AskdxError, match=message):
        Interview.resume(acute.agent, Transcript(entries=(Entry(id, reply),)))


@pytest.mark.parametrize(
    "arguments",
    [
        {"age": -1},
        {"age": "40", "complaint": "cough"},
        {"sex": "x"},
        {"language": "xx"},
        {"findings": ["E_91"]},
        {"complaint": "cough " * 2000},
        {"mode": "fast"},
    ],
)
def test_bad_arguments_are_refused(acute, arguments):
    with pytest.raises(askdx.AskdxError):
        acute.interview(**arguments)


def test_french_throughout(acute, finish):
    talk = acute.interview(
        age=30, complaint="je tousse, mal à la gorge, nez qui coule", language="fr"
    )
    for question in finish(talk):
        english = setting_of(acute.agent, "en").phrasebook
        assert question.text != english.question(question.id).text
    result = talk.assessment()
    assert result.urgency == "self-care"
    assert "pharmacien" in result.advice


def test_a_language_that_only_the_model_speaks(toy):
    spanish = Wording(findings={"fever": Term("fiebre", "¿Tiene fiebre?")})
    model = toy.with_catalog(replace(toy.catalog, wording={"es": spanish}))
    talk = model.interview(complaint="fiebre", language="es")
    assert [statement.text for statement in talk.statements()] == ["fiebre"]
    assert talk.next_question().text.startswith("Does any")
