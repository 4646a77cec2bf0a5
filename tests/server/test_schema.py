"""Generated requests, valid and not, get no 5xx and no answer that breaks the schema."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES = 12  # for each operation, valid and then invalid
SETTINGS = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))

# Random ids are refused at the door. These get further.
ANSWERS = {
    "E_53": [True, False],
    "E_55": [[], ["V_29"], {"V_29": False}, {"V_25": True, "V_29": None}, {}],
    "E_56": [0, 9, {"3": False}, {}],
    "E_91": [True, False],
    "E_167": [True],
    "E_204": ["V_10", "V_1", {"V_1": None}],
    "screen:signs": [{}, {"fever": True, "stiff_neck": None}],
    "screen:stroke": [True, False],
    "screen:seizure+stroke": [[], ["seizure"], {"stroke": False}],
    "screen:duration": ["months", {"days": False}],
}
OBSERVATIONS = ["s_e_53", "s_e_55--v_29", "s_e_56--0", "s_e_56--9", "s_e_91", "p_e_204--v_10"]
OBSERVATIONS += ["s_screen-stroke", "s_screen-lump", "s_screen-intensity--mild"]


@pytest.fixture
def schema(url, client, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    schema.config.update(base_url=url)
    return schema


def fuzz(cases, count):
    """The statuses that the cases got."""
    statuses = set()

    @seed(0)
    @settings(SETTINGS, max_examples=count)
    @given(cases)
    def check(case):
        statuses.add(case.call_and_validate(checks=CHECKS).status_code)

    check()
    return statuses


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_every_operation(schema, mode):
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 20
    for operation in operations:
        if mode.is_positive or operation.body or operation.query:
            assert fuzz(operation.as_strategy(generation_mode=mode), EXAMPLES)


@pytest.mark.parametrize("path", ["next", "assessment", "handover", "handover/fhir"])
def test_any_mix_of_real_answers(schema, path):
    entries = [{"id": id, "reply": r} for id, replies in ANSWERS.items() for r in [*replies, None]]
    sources = st.sampled_from(["opening", "asked", "volunteered", "screening"])
    entry = st.builds(lambda e, source: e | {"source": source}, st.sampled_from(entries), sources)
    verdict = st.fixed_dictionaries(
        {"condition": st.sampled_from(["GERD", "URTI"]), "confirmed": st.booleans()},
        optional={"after": st.integers(0, 9)},
    )
    body = st.fixed_dictionaries(
        {"entries": st.lists(entry, max_size=8), "verdicts": st.lists(verdict, max_size=2)},
        optional={
            "age": st.floats(0, 125),
            "complaint": st.text(),
            "max_questions": st.integers(0),
        },
    )
    operation = schema[f"/v1/{path}"]["POST"]
    assert 200 in fuzz(body.map(lambda body: operation.Case(body=body)), 3 * EXAMPLES)


@pytest.mark.parametrize("path", ["diagnosis", "triage", "explain", "rationale", "suggest"])
def test_any_mix_of_real_evidence(schema, path):
    item = st.fixed_dictionaries(
        {
            "id": st.sampled_from(OBSERVATIONS),
            "choice_id": st.sampled_from(["present", "absent", "unknown"]),
            "source": st.sampled_from([None, "initial", "suggest"]),
        }
    )
    rest = {"sex": "male", "age": {"value": 40}, "target": "c_gerd"}
    operation = schema[f"/v3/{path}"]["POST"]
    cases = st.lists(item, max_size=6).map(lambda e: operation.Case(body={"evidence": e, **rest}))
    assert 200 in fuzz(cases, 2 * EXAMPLES)
