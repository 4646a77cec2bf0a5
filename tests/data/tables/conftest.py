import csv
from pathlib import Path

import pytest

import askdx
from askdx.domain.cases import Cases
from askdx.domain.transcript import decode


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def visits(examples):
    """The example clinic's rows, header first."""
    with (examples / "visits.csv").open(encoding="utf-8") as file:
        return list(csv.reader(file))[:81]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    """Read a table's text, with every case in train and in order."""
    return lambda text, name="table.csv", **options: askdx.read(
        saved(text, name), hold_out=False, **options
    )


@pytest.fixture(scope="session")
def replies():
    """Each training case's reply about a finding, with "-" for not asked."""

    def of(data, id):
        catalog = data.catalog
        codes = data.train.answers()[:, catalog.slots.span(catalog.finding_index(id))]
        return [decode(catalog.finding(id), row) if row.any() else "-" for row in codes]

    return of


@pytest.fixture(scope="session")
def content():
    """All that training sees of a data set, whatever the letter case of its names."""

    def of(data):
        cases = Cases.join([data.train, data.validation, data.test])
        return (
            [(f.id.lower(), f.kind, [o.lower() for o in f.options]) for f in data.catalog.findings],
            [condition.id.lower() for condition in data.catalog.conditions],
            [array.tobytes() for array in (cases.condition, cases.age, cases.sex, cases.bits)],
        )

    return of
