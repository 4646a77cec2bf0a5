"""Tables that say the same in another shape, and those that only seem whole."""

import zipfile

import numpy as np
import pytest

import askdx
from askdx.errors import DataError


def test_a_row_for_each_finding_equals_a_row_for_each_visit(read, content):
    long = read(
        "row,visit id,age,symptom,present,diagnosis\n"
        "1,v1,30,fever,yes,flu\n2,v2,40,cough,yes,cold\n3,v1,30,cough,no,flu\n"
        "4,v2,40,fever,no,cold\n5,v3,30,fever,yes,flu\n6,v3,30,rash,yes,flu\n"
    )
    wide = read("age,cough,fever,rash,diagnosis\n30,n,y,,flu\n40,y,n,,cold\n30,,y,y,flu\n")
    assert content(long) == content(wide)
    assert "6 rows make 3 cases" in " ".join(long.notes)


def test_one_cell_with_two_findings_does_not_part_the_visits(read):
    rows = "".join(f"v{n},fever,flu\nv{n},cough,flu\n" for n in range(10))
    assert len(read(f"visit id,symptom,diagnosis\n{rows}v0,rash; ache,flu\n").train) == 10


def test_one_doctors_patients_are_not_one_case(read):
    data = read("doctor,symptom,diagnosis\n" + "a,fever,flu\na,cough,flu\nb,cough,cold\n" * 8)
    assert len(data.train) == 24
    assert "read as a case of its own" in " ".join(data.notes)


def dated(born, seen):
    return f'DOB,visit date,cough,diagnosis\n"{born}",{seen},y,flu\n,{seen},n,cold\n'


@pytest.mark.parametrize(
    ("born", "seen", "age"),
    [
        ("1980-07-02", "2020-01-02 09:30:00", 39.5),
        ("02/07/1980", "31/12/2019", 39.5),
        ("07/02/1980", "12/31/2019", 39.5),
        ("Jul 2, 1980", "2020-01-02", 39.5),
        ("02/07/1980", "02/01/2020", np.nan),
        ("02/07/80", "2020-01-02", np.nan),
    ],
)
def test_age_comes_from_dates_that_leave_no_doubt(read, born, seen, age):
    data = read(dated(born, seen))
    np.testing.assert_allclose(data.train.age, [age, np.nan], atol=0.01)
    assert ("No age is worked out" in " ".join(data.notes)) == np.isnan(age)


def test_a_birth_after_the_visit_is_named(read):
    with pytest.raises(DataError, match="row 2, column A"):
        read(dated("2021-01-01", "2020-01-02"))


def test_a_file_that_ends_within_a_row_is_refused(read):
    text = "diagnosis,a,b,c,d\n" + "flu,y,n,y,n\ncold,n,y,n,y\n" * 3
    with pytest.raises(DataError, match=r"row 8: .* cut off"):
        read(text + "flu,y,n")
    assert len(read(text + "flu,y,n\n").train) == 7
    assert len(read(text + "Total,3,3").train) == 6


def test_an_opendocument_sheet_is_read(tmp_path, read, content):
    rows = [["diagnosis", "cough"], ["flu", "yes"], ["cold", "no"]]
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{body}</table:table>')
    plain = read("\n".join(map(",".join, rows)))
    assert content(askdx.read(tmp_path / "a.ods", hold_out=False)) == content(plain)


def test_bands_that_the_model_lacks_are_not_lost_silently(saved):
    def pulses(least):
        rows = (f"{'AB'[n % 2]},{n % 2},{least + n // 2}" for n in range(40))
        return saved("\n".join(["diagnosis,cough,pulse", *rows]), f"{least}.csv")

    model = askdx.train(pulses(60))
    with pytest.warns(UserWarning, match="'pulse'.*like=model.catalog"):
        askdx.evaluate(model, askdx.read(pulses(90)))
