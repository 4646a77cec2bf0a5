"""A clinic's own tables: cases, knowledge, or both. docs/own-data.md describes them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset

DELIMITED, RECORDS = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson")
WORKBOOKS, PARQUET = (".xlsx", ".xlsm", ".xls", ".ods"), (".parquet",)
SUFFIXES = (*DELIMITED, *WORKBOOKS, *PARQUET, *RECORDS)


def recognises(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES


def read(
    path: Path,
    knowledge: str | Path | None = None,
    sheet: str | Sequence[str] = (),
    encoding: str | None = None,
    decimal: str | None = None,
    diagnosis: str | None = None,
    leave_out: str | Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    blank: str | None = None,
    yes: str | Sequence[str] = (),
    no: str | Sequence[str] = (),
    unsure: str | Sequence[str] = (),
    like: Catalog | None = None,
    hold_out: bool = True,
) -> Dataset:
    """A case table, with `knowledge` as its prior if given, or a knowledge table alone."""
    from askdx.data.tables.options import Options
    from askdx.data.tables.reading import read_table, with_knowledge

    options = Options(
        sheet, encoding, decimal, diagnosis, leave_out, kinds or {}, blank, yes, no, unsure
    )
    data = read_table(path, options, like, hold_out)
    return data if knowledge is None else with_knowledge(data, Path(knowledge), options)
