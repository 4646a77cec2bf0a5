"""Tell a table of cases from a table of knowledge, and read it as a data set."""

from collections.abc import Sequence
from pathlib import Path

from askdx.data.synthetic import synthetic_dataset
from askdx.data.tables import headers
from askdx.data.tables.case_table import CaseTable
from askdx.data.tables.columns import fold
from askdx.data.tables.combining import combined
from askdx.data.tables.knowledge_table import is_knowledge, read_knowledge
from askdx.data.tables.loading import load_table
from askdx.data.tables.options import Options
from askdx.data.tables.records import MAX_QUESTIONS
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset
from askdx.errors import DataError


def read_table(path: Path, options: Options, like: Catalog | None, hold_out: bool) -> Dataset:
    def is_header(names: Sequence[str]) -> bool:
        named = options.diagnosis is not None and fold(options.diagnosis) in map(fold, names)
        return named or _has_diagnosis(names)

    def has_cases(names: Sequence[str]) -> bool:
        return len(names) > 2 and not headers.is_knowledge_header(names)

    table = load_table(path, options, is_header, has_cases)
    if not is_knowledge(table, options):
        return CaseTable(table, options, like).dataset(path.stem, hold_out)
    catalog, knowledge = read_knowledge(table, options)
    notes = (*table.notes, "There are no cases, so all patients are drawn from the table.")
    return synthetic_dataset(
        path.stem, catalog, knowledge, max_questions=MAX_QUESTIONS, notes=notes
    )


def with_knowledge(data: Dataset, path: Path, options: Options) -> Dataset:
    """The options that name sheets and columns are the cases'; the rest hold for both files."""
    if data.synthetic:
        raise DataError(f"{data.name} has no cases for --knowledge to go with: give it alone.")
    options = Options(encoding=options.encoding, decimal=options.decimal)
    table = load_table(path, options, _has_diagnosis, headers.is_knowledge_header)
    catalog, knowledge = read_knowledge(table, options)
    return combined(data, catalog, knowledge, table.notes)


def _has_diagnosis(names: Sequence[str]) -> bool:
    return any(map(headers.names_diagnosis, names))
