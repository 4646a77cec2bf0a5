"""The figures that papers report on each benchmark, under the names of `Report.metrics`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from askdx.domain.dataset import Dataset

Figures: TypeAlias = Mapping[str, Mapping[str, float]]  # by system, then by metric
PRIMARY = "Primary"  # the classifier of groups, beside each group's own


@dataclass(frozen=True)
class Benchmark:
    name: str
    source: str
    # What tells its data from any other, whatever the folder is called.
    conditions: int
    findings: int
    test_cases: int
    scores: Figures
    classifiers: Figures = field(default_factory=dict)  # accuracy by system, then by group
    # Accuracy and questions from other sources, which belong on a plot but in no table's row.
    points: Figures = field(default_factory=dict)

    def of(self, figures: Figures, system: str) -> Mapping[str, float]:
        return next((row for name, row in figures.items() if name.lower() == system.lower()), {})


def _table(columns: str, rows: Mapping[str, tuple[float, ...]]) -> Figures:
    return {system: dict(zip(columns.split(), row, strict=False)) for system, row in rows.items()}


SD = Benchmark(
    "SD",
    "MA-HRL, tables 5 to 7",
    conditions=90,
    findings=266,
    test_cases=6000,
    scores=_table(
        "accuracy questions match_rate recall",
        {
            "SVM-ex": (32.2,),
            "SVM-ex-im": (73.1,),
            "Flat-DQN": (37.7, 6.2, 3.1, 5.6),
            "HRL": (49.5, 12.95, 10.49, 29.56),
            "HRL+KG": (55.0, 12.64, 12.0, 45.0),
            "HRL+reward": (54.4, 12.62, 11.2, 42.6),
            "HDC": (53.9, 12.94, 10.7, 42.9),
            "HRL+KG+reward": (54.6, 13.20, 10.7, 41.4),
            "HDC+KG": (55.2, 13.84, 10.4, 44.8),
            "HDC+reward": (55.3, 13.23, 12.0, 45.5),
            "MA-HRL": (56.7, 13.55, 11.4, 45.5),
        },
    ),
    classifiers=_table(
        f"{PRIMARY} 1 4 5 6 7 12 13 14 19",
        {
            "HDC": (75.3, 69.94, 91.3, 62.36, 80.65, 55.75, 63.6, 78.85, 85.92, 76.53),
            "HDC+KG": (77.1, 70.68, 92.04, 63.3, 79.77, 55.46, 65.38, 76.67, 86.39, 78.33),
            "HDC+reward": (76.1, 70.24, 92.48, 63.9, 77.27, 60.47, 62.85, 77.14, 85.6, 74.59),
            "MA-HRL": (77.9, 78.42, 94.4, 66.42, 79.91, 58.85, 64.64, 74.96, 85.6, 77.88),
        },
    ),
)
DDXPLUS = Benchmark(
    "DDXPlus",
    "TPKA, table 1",
    conditions=49,
    findings=223,
    test_cases=134_529,
    scores=_table(
        "il per gtpa ddf1 dshm minutes",
        {
            "TPKA": (19.92, 98.80, 99.81, 94.12, 74.10, 15.6),
            "CASANDE": (19.71, 98.39, 99.77, 94.24, 73.88, 30.3),
            "AARLC": (25.75, 54.55, 99.92, 78.24, 69.43, 22.2),
            "Diaformer": (18.41, 92.92, 99.01, 83.3, 69.32, 24.8),
            "BED": (17.86, 88.18, 67.71, 83.69, 65.06, 20.7),
        },
    ),
    points={"BED": {"accuracy": 99.47, "questions": 4.5}},  # 5.5 findings, with the opening one
)
_BENCHMARKS = (
    SD,
    DDXPLUS,
    Benchmark("Dxy", "HRL", 5, 41, 104, {"HRL": {"accuracy": 77.9}}),
    Benchmark("MZ-4", "HRL", 4, 230, 345, {"HRL": {"accuracy": 73.5}}),
    Benchmark("MZ-10", "HRL", 10, 331, 811, {"HRL": {"accuracy": 55.6}}),
    *(
        Benchmark(
            f"SymCat-{size}",
            "REFUEL",
            size,
            findings,
            10_000,
            {"REFUEL": {"accuracy": accuracy, "questions": 8}},
        )
        for size, findings, accuracy in ((200, 328, 54.8), (300, 349, 47.5), (400, 355, 43.8))
    ),
)


def benchmark_of(data: Dataset) -> Benchmark | None:
    shape = (len(data.catalog.conditions), len(data.catalog.findings))
    for benchmark in _BENCHMARKS:
        # DDXPlus is large, and often used in part.
        whole = len(data.test) == benchmark.test_cases or benchmark is DDXPLUS
        if shape == (benchmark.conditions, benchmark.findings) and whole:
            return benchmark
    return None


def title_of(data: Dataset) -> str:
    """What to call the data beside a figure."""
    if (benchmark := benchmark_of(data)) is None:
        return data.name
    return benchmark.name + (" sample" if len(data.test) < benchmark.test_cases else "")
