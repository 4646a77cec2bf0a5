import json
import zipfile

import pytest

import askdx
from askdx.domain.transcript import decode

HEADER = "AGE,DIFFERENTIAL_DIAGNOSIS,SEX,PATHOLOGY,EVIDENCES,INITIAL_EVIDENCE\n"
ROWS = (
    """38,"[['Otite', 0.75], [""Crise d'asthme"", 0.25]]",M,Otite,"""
    """"['mal', 'lieu_@_tête', 'lieu_@_cou', 'force_@_2', 'trav1_@_Asie']",mal\n"""
    """2,"[['Otite', 1.0]]",F,Crise d'asthme,"['toux', 'lieu_@_nulle_part']",toux\n"""
)


def evidence(name, kind="B", values=(), parent=None):
    return {
        "name": name,
        "code_question": parent or name,
        "question_en": f"{name}?",
        "question_fr": f"{name} ?",
        "is_antecedent": False,
        "default_value": values[0] if values else 0,
        "value_meaning": {},
        "possible-values": list(values),
        "data_type": kind,
    }


@pytest.fixture
def folder(tmp_path):
    evidences = [
        evidence("mal"),
        evidence("lieu", "M", ("nulle_part", "tête", "cou"), "mal"),
        evidence("force", "C", (0, 1, 2), "mal"),
        evidence("toux", parent="missing"),
        evidence("trav1", "M", ("N", "Asie")),
    ]
    facts = {"icd10-id": "j17, j18", "symptoms": {"mal": {}}, "antecedents": {}, "severity": 2}
    conditions = {name: {"condition_name": name, **facts} for name in ("Otite", "Crise d'asthme")}
    (tmp_path / "release_evidences.json").write_text(json.dumps({e["name"]: e for e in evidences}))
    (tmp_path / "release_conditions.json").write_text(json.dumps(conditions))
    (tmp_path / "release_train_patients.csv").write_text(HEADER + ROWS, "utf-8")
    with zipfile.ZipFile(tmp_path / "release_test_patients.zip", "w") as archive:
        archive.writestr("release_test_patients", HEADER + ROWS)
    return tmp_path


@pytest.mark.parametrize("split", ["train", "test"])
def test_csv_and_zip_give_the_records(folder, split):
    data = askdx.read(folder)
    catalog, cases = data.catalog, data.split(split)
    assert [(f.kind, f.parent) for f in catalog.findings] == [
        ("binary", None),
        ("multiple", "mal"),
        ("scale", "mal"),
        ("binary", None),
        ("single", None),
    ]
    assert [
        [decode(f, row[catalog.slots.span(i)]) for i, f in enumerate(catalog.findings)]
        for row in cases.answers()
    ] == [[True, ["tête", "cou"], 2, False, "Asie"], [False, [], 0, True, "N"]]
    assert cases.differential.tolist() == [[0.75, 0.25], [1, 0]]
    assert (cases.age.tolist(), cases.sex.tolist(), cases.condition.tolist()) == (
        [38, 2],
        [1, 0],
        [0, 1],
    )
    assert catalog.slots.finding[cases.opening().argmax(axis=1)].tolist() == [0, 3]
    assert catalog.conditions[0].icd10 == "J17"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "release_train_patients.csv"),
        (HEADER, "no cases"),
        (HEADER + ROWS[:-30], "release_train_patients.csv"),
        (HEADER + ROWS.replace("['toux'", "['tous'"), "row 3: .*'tous'. Did you mean 'toux'"),
        (HEADER + ROWS.replace("38,", "380,"), "row 2: Impossible age '380'"),
        (HEADER.replace("SEX", "GENRE") + ROWS, "SEX"),
    ],
)
def test_a_bad_patient_file_is_explained(folder, text, message):
    (folder / "release_train_patients.csv").write_text(text, "utf-8")
    with pytest.raises(askdx.AskdxError, match=message):
        askdx.read(folder)


@pytest.mark.parametrize("name", ["release_test_patients.zip", "release_evidences.json"])
def test_a_cut_off_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:90])
    with pytest.raises(askdx.AskdxError, match=name):
        askdx.read(folder)
