import zipfile

import numpy as np
import pytest

from askdx.data.ddxplus_patients import read_patients
from askdx.data.tables import text
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import YES
from askdx.errors import DataError

CATALOG = toy_dataset(6).catalog
HEADER = "AGE,DIFFERENTIAL_DIAGNOSIS,SEX,PATHOLOGY,EVIDENCES,INITIAL_EVIDENCE"
ROW = (
    "{age},\"[['illness 1', 0.75], ['illness 4', 0.25]]\",F,illness 4,"
    "\"['pain', 'site_@_chest', 'intensity_@_2', 'travel_@_none']\",pain"
)
ROWS = [ROW.format(age=age) for age in range(120)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 2000)


@pytest.mark.parametrize(
    ("top", "ending", "encoding"),
    [
        ([HEADER], "\n", "utf-8"),
        (["Patients", "", HEADER.lower().replace("_", " "), " "], "\r\n", "utf-8-sig"),
        ([HEADER], "\r", "utf-16"),
    ],
)
def test_blocks_add_up_to_the_file(tmp_path, top, ending, encoding):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("patients", ending.join([*top, *ROWS]).encode(encoding))
    cases = read_patients(tmp_path / "a.zip", CATALOG)
    assert cases.age.tolist() == list(range(120))
    assert set(cases.condition) == {4}
    np.testing.assert_array_equal(cases.differential[-1], [0, 0.75, 0, 0, 0.25, 0])
    # pain, its site, its intensity in place of the default, and no travel
    assert np.flatnonzero(cases.answers()[-1] == YES).tolist() == [1, 3, 7, 9]
    assert np.flatnonzero(cases.opening()[-1]).tolist() == [1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("chest", "chets", "Did you mean 'site_@_chest'"),
        (", 0.25", "", r"\[name, share\]"),
        ("0.75", "75", "Impossible share"),
        (",F,", ",?,", "Unknown sex"),
    ],
)
def test_a_wrong_cell_is_named_by_its_row(tmp_path, old, new, message):
    rows = [HEADER, *ROWS[:98], ROWS[98].replace(old, new), *ROWS[99:]]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    with pytest.raises(DataError, match=f"row 100: .*{message}"):
        read_patients(tmp_path / "a.csv", CATALOG)


def test_several_wrong_rows_are_named_at_once(tmp_path):
    rows = [HEADER, ROWS[0].replace("chest", "chets"), ROWS[1], ROW.format(age=300)]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    with pytest.raises(DataError, match=r"row 2: Unknown evidence.*\n.*row 4: Impossible age"):
        read_patients(tmp_path / "a.csv", CATALOG)
