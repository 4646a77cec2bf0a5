"""Nothing that tells who someone is becomes a name in a catalog."""

import json

import pytest

NAMES = ["Ann Smith", "Carl Weiss", "Dina Rao", "James Brown"]


def table(name, cells):
    rows = (f'{"AB"[n % 2]},{n % 3 % 2},"{cell}"' for n, cell in enumerate(cells))
    return "\n".join([f"diagnosis,cough,{name}", *rows])


def names_in(data):
    return json.dumps(data.catalog.to_json())


@pytest.mark.parametrize(
    "cells",
    [
        NAMES,
        [name.upper() for name in NAMES],
        ["Dr Smith", "Dr. Rao"],
        ["ann@example.org", "carl@example.org"],
        ["555-010-1000", "555-010-1001"],
        ["P01", "P02", "P03"],
    ],
)
def test_a_few_people_who_recur_are_no_choice(read, cells):
    data = read(table("xyz", cells * 10))
    assert [finding.id for finding in data.catalog.findings] == ["cough"]
    assert any(note.startswith("Left out") and "'xyz'" in note for note in data.notes)


@pytest.mark.parametrize(
    "cells",
    [["Left Arm", "Right Leg"], ["Sore Throat", "Chest Pain", "Runny Nose"], ["T1", "T2", "T3"]],
)
def test_answers_with_capitals_or_digits_stay(read, cells):
    assert set(read(table("xyz", cells * 10)).catalog.finding("xyz").options) == set(cells)


@pytest.mark.parametrize("column", ["onset", "symptoms"])
@pytest.mark.parametrize(
    "strays", [["wife Ann Smith"], ["ask Mrs Lund"] * 2, ["MRN 8812"] * 2, ["12/03/81"]]
)
def test_a_stray_cell_is_named_and_not_kept(read, column, strays):
    data = read(table(column, ["sudden", "gradual"] * 15 + strays))
    assert "gradual" in names_in(data)
    assert strays[0] not in names_in(data)
    assert strays[0] in " ".join(data.notes)


def test_a_diagnosis_with_a_telephone_number_is_left_out(read):
    data = read("diagnosis,cough\n" + "flu,1\ncold,0\n" * 5 + "flu (call 07700 900123),1\n")
    assert list(data.catalog.condition_indices) == ["cold", "flu"]
    assert any(note.endswith("in the diagnosis: 12.") for note in data.notes)


def test_a_case_is_never_taken_for_the_header(read):
    rows = [f"{n},{name},yes,{'flu' if n else 'No diagnosis'}" for n, name in enumerate(NAMES)]
    data = read("\n".join([",name,cough,diagnosis", *rows]))
    assert [finding.id for finding in data.catalog.findings] == ["cough"]
    assert len(data.train) == len(NAMES)
