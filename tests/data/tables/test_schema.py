"""What is proposed for a table, how a user corrects it, and that no cell is lost in silence."""

import gzip
import json
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

import askdx
from askdx.cli import main
from askdx.errors import DataError
from askdx.research.updating import update

SMALL = "diagnosis,fever,cough\nflu,yes,no\ncold,no,yes\n"


def table(name, cells):
    rows = (f'{"AB"[n % 2]},{n % 3 % 2},"{cell}"' for n, cell in enumerate(cells))
    return "\n".join([f"diagnosis,cough,{name}", *rows])


def run(arguments):
    with pytest.raises(SystemExit) as ended:
        main(arguments)
    assert not ended.value.code


def ids(data):
    return list(data.catalog.finding_indices)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("oxygen", [*range(80, 95), *range(95, 101), *[95, 96, 97, 98] * 9]),
        ("ill for", [f"{days} days" for days in (*range(1, 13), *[2, 3] * 9)]),
    ],
)
def test_a_cell_that_is_named_like_a_band_is_still_a_number(read, replies, name, cells):
    assert "-" not in replies(read(table(name, cells * 8)), name)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(["single", "multiple", "scale", "measurement"]),
    st.lists(
        st.sampled_from(["1", "2", "7", "2.5", "95", "3 days", "2 weeks", "4 kg", "left", "a; b"]),
        min_size=4,
        max_size=30,
    ),
)
def test_every_cell_lands_in_an_option_or_is_reported(read, replies, kind, cells):
    data = read(table("x", cells), kinds={"x": kind})
    notes = [note for note in data.notes if "'x'" in note]
    if "x" not in ids(data):
        assert any(note.startswith("Left out") for note in notes)
        return
    for cell, reply in zip(cells, replies(data, "x"), strict=True):
        assert reply != "-" or any(repr(cell) in note for note in notes)


def test_a_patient_is_never_the_header(read):
    text = ",,,\n" + "flu,fever,cough,aches\nflu,fever,aches,\ngout,joint pain,,\n" * 4
    with pytest.raises(DataError, match=r"no header.*--diagnosis A"):
        read(text)
    data = read(text, diagnosis="A")
    assert (len(data.train), ids(data)) == (12, ["aches", "cough", "fever", "joint pain"])


def test_a_header_can_be_given(read, replies):
    text = "37,2\tno\tcold\n39,5\tyes\tflu\n" * 3
    with pytest.raises(DataError, match="--header"):
        read(text, "a.data", diagnosis="C")
    assert replies(read(text, "a.data", header="temp, cough, diagnosis"), "cough")[1] is True


def test_codes_are_not_guessed(read):
    text = table("sex", [1, 2] * 3)
    assert "--codes" in " ".join(read(text).notes)
    assert read(text, codes={"sex": {"1": "male", "2": "female"}}).train.sex[:2].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Length of stay_min", [35, 610, 92, 1800]),
        ("triage_expert", [1, 2, 3, 4]),
        ("ward type", [1, 2, 3]),
        ("code 2", ["4659", "486", "V202", "311", "4019"]),
        ("family", ["Okafor", "Smith", "Lindqvist"]),
        ("xyz", ["Okafor", "Smith", "Lindqvist"]),
    ],
)
def test_what_nobody_can_be_asked_is_left_out_and_enters_no_model(read, name, cells):
    data = read(table(name, cells * 10))
    assert ids(data) == ["cough"]
    assert "Okafor" not in json.dumps(data.catalog.to_json())


@pytest.mark.parametrize("cells", [["yes", "no"], ["never", "often"], [0, 1, 2, 3]])
def test_a_symptom_about_names_is_no_identifier(read, cells):
    assert "trouble recalling names" in ids(read(table("trouble recalling names", cells * 10)))


@pytest.mark.parametrize("stray", ["999", "-1", "#BOŞ!", "unable"])
def test_a_stray_among_numbers_is_a_blank_and_is_named(read, replies, stray):
    data = read(table("pulse", [stray] * 12 + [*range(60, 120)]))
    assert replies(data, "pulse").count("-") == 12
    assert stray in " ".join(data.notes)


def test_a_chief_complaint_gives_findings_in_generals_words(read):
    data = read(table("Chief_complain", ["chest pain, Ms Lund", "SOB"] * 5))
    assert ids(data) == ["Chest pain", "cough", "Shortness of breath"]
    assert data.train.opening()[:2].tolist() == [[True, False, False], [False, False, True]]


def test_an_empty_duplicate_column_gives_way(read, replies):
    assert replies(read("diagnosis,a,a\nflu,0,1\ncold,0,0\n"), "a") == [True, False]


def test_copies_of_a_row_stay_on_one_side_of_the_split(saved):
    rows = [f"{'AB'[n % 2]},{','.join(f'{n:010b}')}\n" for n in range(50)]
    data = askdx.read(saved("diagnosis,a,b,c,d,e,f,g,h,i,j\n" + "".join(rows * 4)))
    assert len(data.test) == 40
    assert not np.isin(data.test.hashes(), data.train.hashes()).any()


def test_a_patients_visits_stay_on_one_side_of_the_split(saved):
    rows = (f"p{n % 25},{n % 25},{n % 3 % 2},{'AB'[n % 25 % 2]}\n" for n in range(100))
    data = askdx.read(saved("patient id,age,cough,diagnosis\n" + "".join(rows)))
    assert len(data.test) == 20
    assert not np.isin(data.test.age, [*data.train.age, *data.validation.age]).any()


@pytest.mark.parametrize("newest_first", [False, True])
def test_an_update_counts_only_the_new_rows_of_a_grown_table(saved, newest_first):
    rows = [f"{n},{n % 3 % 2},{'AB'[n % 2]}\n" for n in range(70)]
    model = askdx.train(saved("age,cough,diagnosis\n" + "".join(rows[:50]), "old.csv"))
    grown = saved("age,cough,diagnosis\n" + "".join(rows[:: -1 if newest_first else 1]))
    result = update(model, grown)
    assert result.cases == 20
    with pytest.raises(DataError, match="already learned"):
        update(result.model, grown)


def test_like_holds_for_a_knowledge_table(read, general):
    catalog = read("condition,finding,probability\nGout,Fever,0.1\n", like=general.catalog).catalog
    assert (catalog.conditions[0].id, catalog.findings[0].id) == ("gout", "fever")
    assert catalog.words("fr").finding("fever").name == "Fièvre"


def test_a_knowledge_table_in_other_words(read):
    data = read("condition,finding,how likely,Urgency level\nA,fever,often,routine\n")
    assert data.synthetic and data.catalog.conditions[0].urgency == "routine"


def test_a_stray_quote_swallows_no_row(read):
    text = 'diagnosis,fever,notes\nflu,yes,"feels awful\n' + "cold,no,fine\n" * 60
    assert len(read(text).train) == 61


def test_names_merged_over_two_header_rows(read):
    data = read("age,sex,symptoms,,\n,,fever,cough,diagnosis\n30,f,yes,no,flu\n41,m,no,yes,cold\n")
    assert (data.train.age.tolist(), ids(data)) == ([30, 41], ["cough", "fever"])


def test_a_hidden_sheet_is_named(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Summary").write_column(0, 0, ["visits", "many"])
        sheet = book.add_worksheet("Data")
        for at, line in enumerate(SMALL.splitlines()):
            sheet.write_row(at, 0, line.split(","))
        sheet.hide()
    with pytest.raises(DataError, match=r"Hidden.*'Data'"):
        askdx.read(tmp_path / "a.xlsx")
    assert ids(askdx.read(tmp_path / "a.xlsx", sheet="Data")) == ["cough", "fever"]


def test_packed_files_and_other_suffixes(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(SMALL.encode()))
    (tmp_path / "a.data").write_text(SMALL)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", SMALL)
    for name in ("a.csv.gz", "a.data", "a.zip"):
        assert ids(askdx.read(tmp_path / name)) == ["cough", "fever"]


def test_none_is_an_unknown_sex(read):
    assert read(table("sex", ["F", "None"])).train.sex.tolist() == [0, -1]


def test_a_condition_named_once_for_each_block(read):
    data = read("diagnosis,fever\nflu,yes\n,yes\n,no\ncold,no\n,no\n,yes\n")
    assert data.train.condition.tolist() == [1, 1, 1, 0, 0, 0]


def test_what_general_knows_is_offered(read):
    catalog = read("diagnosis,Polydipsia\nAppendicitis,no\nZork,yes\n").catalog
    assert "thirst" in catalog.words().finding("Polydipsia").question
    assert [condition.urgency for condition in catalog.conditions] == ["emergency", None]


def test_a_schema_is_written_edited_and_kept_for_updates(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved(table("sex", [1, 2] * 10), "a.csv")
    run(["inspect", "a.csv", "--out", "a.toml"])
    assert "No urgency" in capsys.readouterr().out
    text = (tmp_path / "a.toml").read_text()
    text = text.replace('role = "ignore"', 'role = "sex"\ncodes = { 1 = "male", 2 = "female" }')
    text = text.replace("Do you have a cough?", "Coughing?").replace('"A" = ""', '"A" = "gout"')
    saved(text, "a.toml")
    run(["train", "a.csv", "--schema", "a.toml", "--out", "a.askdx"])
    catalog = askdx.load("a.askdx").catalog
    assert catalog.words().finding("cough").question == "Coughing?"
    assert catalog.condition("A").urgency
    assert askdx.read(saved(table("sex", [2, 1])), like=catalog).train.sex.tolist() == [0, 1]
    with pytest.raises(DataError, match=r"columns\.sex\.role"):
        askdx.read("a.csv", schema=saved(text.replace('"sex"\n', '"sx"\n'), "b.toml"))


def test_a_models_schema_keeps_nothing_that_held_for_one_file(read):
    like = read(table("ward", "xy" * 3), leave_out="ward", encoding="cp1252").catalog
    later = read("diagnosis,cough\nÉ,1\n", like=like)
    assert later.catalog.conditions[-1].id == "É"


def test_none_beside_no_is_a_blank(read, replies):
    assert replies(read(table("fever", [1, 0, "None"])), "fever") == [True, False, "-"]


def test_codes_for_yes_and_no_are_given_once(read, replies):
    data = read("diagnosis,fever,cough\nflu,2,1\ncold,1,2\n", yes="2", no="1")
    assert replies(data, "fever") == [True, False]


def test_a_name_that_is_a_slip_from_another_keeps_its_own_wording(read):
    assert not read(table("lameness", "yn")).catalog.words().finding("lameness").question


@pytest.mark.parametrize(
    "name",
    ["Symptoms (choice=Fever)", "grp_a/signs/fever", "fever_yn", "Any of these? [Fever]"],
)
def test_a_forms_export_is_asked_by_the_name_within(read, name):
    assert "a fever" in read(table(name, "yn")).catalog.words().finding(name).question


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Family history (choice=Diabetes)", "Family history: Diabetes"),
        ("Do you have a rash? [arms]", "Do you have a rash? [arms]"),
        ("ear_ache/discharge", "ear ache/discharge"),
    ],
)
def test_a_question_that_gives_a_choice_its_meaning_stays(read, name, shown):
    assert read(table(name, "yn")).catalog.words().finding(name).name == shown


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Intake", ["poor", "good"]), ("water source", ["borehole", "piped", "river"])],
)
def test_an_ordinary_choice_is_no_bookkeeping_and_no_name(read, name, cells):
    assert name in ids(read(table(name, cells * 10)))


def test_a_forms_age_groups(read):
    data = read(table("What is your age?", ["Under 18", "18-24", "65+", "80 or older"]))
    assert data.train.age.tolist() == [9, 21, 65, 80]


def test_an_age_takes_the_schemas_unit(read, saved):
    schema = saved('[columns.age]\nunit = "days"', "a.toml")
    assert read(table("age", [3652.5, 7305]), schema=schema).train.age.tolist() == [10, 20]


def test_a_zero_far_below_all_readings_is_a_blank(read, replies):
    assert replies(read(table("insulin", [0, *range(40, 90)] * 2)), "insulin")[0] == "-"
    assert "-" not in replies(
        read(table("parasite count", [0, *range(40, 90)] * 2)), "parasite count"
    )


@pytest.mark.parametrize("cells", [[1, 2], [1, 2, 97, 98]])
def test_two_codes_are_never_a_scale_or_a_measurement(read, cells):
    assert ids(read(table("chest pain", cells * 10))) == ["cough"]


def test_a_comma_within_brackets_parts_no_options(read):
    data = read(table("where", ["Pain (back, side), Rash", "Rash", "Pain (back, side)"] * 5))
    assert data.catalog.finding("where").options == ("Pain (back, side)", "Rash")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Who came with you?", ["Alone", "Mother", "Grace"]),
        ("enrolled_by", ["jsmith", "apatel"]),
        ("xyz", ["amina_okello", "peter_moyo", "ruth_banda"]),
        ("Consent obtained?", ["yes", "no"]),
    ],
)
def test_a_forms_own_columns_are_left_out(read, name, cells):
    assert ids(read(table(name, cells * 10))) == ["cough"]


def test_other_layouts_are_refused_with_their_cause(read):
    pairs = "".join(f"{'ABCDE'[n % 5]},sign {n % 7}\n" for n in range(30))
    with pytest.raises(DataError, match='Add a column "probability"'):
        read("disease,symptom\n" + pairs)
    assert len(read("disease,symptom\n" + pairs * 3).train) == 90
    with pytest.raises(DataError, match="Add a column that names it"):
        read("fever,dx_flu,dx_cold\n1,1,0\n0,0,1\n")
