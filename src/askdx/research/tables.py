"""A comparison's tables: as text for the terminal and Markdown, and as numbers in CSV."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from askdx.files import replacing
from askdx.research.published import PRIMARY
from askdx.research.standings import HEADINGS, TABLE_FILES, Spread, Standing, Standings

PUBLISHED = "  published"  # the label of a row of a paper's figures, under ours


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]

    def text(self) -> str:
        """Aligned columns, as wide as they need to be: no figure is ever folded."""
        rows = self._padded(lambda cell: cell)
        header, *body = ("  ".join(row).rstrip() for row in rows)
        return "\n".join([self.title, "", header, "-" * len(header), *body, "", *self.notes, ""])

    def markdown(self) -> str:
        header, *body = self._padded(_literal)
        rule = ["-" * len(header[0]), *("-" * max(len(cell) - 1, 1) + ":" for cell in header[1:])]
        grid = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
        return "\n".join([f"## {_literal(self.title)}", "", *grid, "", *self.notes, ""])

    def _padded(self, write: Callable[[str], str]) -> list[list[str]]:
        rows = [[write(cell) for cell in row] for row in (self.header, *self.rows)]
        first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
        return [[row[0].ljust(first), *map(str.rjust, row[1:], others)] for row in rows]


def tables_of(standings: Standings) -> list[Table]:
    tables = [_scores(standings)]
    if standings.groups:
        tables.append(_classifiers(standings))
    return tables


def write_tables(standings: Standings, tables: Sequence[Table], out: Path) -> list[Path]:
    """The tables as they are shown; every metric by contender; and every metric by run."""
    files = markdown, summary, runs = [out / name for name in TABLE_FILES]
    with replacing(markdown) as temporary:
        temporary.write_text("\n".join(table.markdown() for table in tables), "utf-8")
    _write_csv(summary, [_summary(row) for row in standings.rows])
    _write_csv(
        runs,
        [
            {"agent": row.label, "seed": run.seed, **run.metrics, **_by_group(run.classifiers)}
            for row in standings.rows
            for run in row.runs
        ],
    )
    return files


def _scores(standings: Standings) -> Table:
    """MA-HRL's tables 5 and 6, or TPKA's table 1."""
    columns, rows = standings.columns, []
    for row in standings.rows:
        rows.append([row.label, str(len(row.runs)), *(_ours(row.metrics[c]) for c in columns)])
        if row.published:
            theirs = {name: f"{figure:.2f}" for name, figure in row.published.items()}
            if "minutes" in theirs:
                theirs["seconds"] = f"{row.published['minutes']} min"
            rows.append([PUBLISHED, "", *(theirs.get(name, "") for name in columns)])

    notes = ["Mean ± standard deviation over seeds; rates in percent."]
    if standings.benchmark and any(row.published for row in standings.rows):
        notes.append(f"Published: {standings.benchmark.source}.")
    if "dshm" in columns:
        notes.append(
            f"DSHM's ceiling here is {standings.rows[0].metrics['dshm_ceiling'].mean:.2f}."
        )
    if "seconds" in columns:
        notes.append("DE is the seconds taken for all cases: compare only its ratios.")
    return Table(standings.title, ["Agent", "Seeds", *(HEADINGS[c] for c in columns)], rows, notes)


def _classifiers(standings: Standings) -> Table:
    """MA-HRL's table 7."""
    columns, rows = [PRIMARY, *standings.groups], []
    for row in standings.rows:
        ours, theirs = row.classifiers, row.published_classifiers
        rows.append([row.label, *(f"{ours[c].mean:.1f}" if c in ours else "" for c in columns)])
        if theirs:
            rows.append([PUBLISHED, *(f"{theirs[c]:.1f}" if c in theirs else "" for c in columns)])
    note = (
        f"{PRIMARY}: the right group. Each group: the right condition within it, on its patients."
    )
    return Table("Accuracy by group of conditions", ["Agent", *columns], rows, [note])


def _ours(spread: Spread) -> str:
    return f"{spread.mean:.2f}" + ("" if spread.deviation is None else f" ± {spread.deviation:.2f}")


def _summary(row: Standing) -> dict[str, object]:
    cells: dict[str, object] = {"agent": row.label, "seeds": len(row.runs)}
    for name, spread in row.metrics.items():
        cells |= {name: spread.mean, f"{name}_sd": spread.deviation}
    return cells | {f"{name}_published": figure for name, figure in row.published.items()}


def _by_group(accuracy: Mapping[str, float]) -> dict[str, float]:
    # The prefix also keeps a spreadsheet from taking a group's name for a formula.
    return {f"group {group}": figure for group, figure in accuracy.items()}


def _write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    columns = dict.fromkeys(name for row in rows for name in row)
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)


def _literal(text: str) -> str:
    """Text that Markdown shows as it is."""
    return "".join(f"\\{c}" if c in "\\|<[*`" else c for c in text.replace("\n", " "))
