"""Reading and training at scale: CPU seconds and peak memory, each in a process of its own.

    python benchmarks/large_data.py data/ddxplus [--cases 1000000] [--train]

The DDXPlus file is the folder's own training cases, repeated. The case tables are drawn from the
example clinic's model, with an identifier and a measurement in each row, as a clinic has them.
"""

import argparse
import ast
import resource
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import askdx

EXAMPLE = Path(__file__).parents[1] / "examples" / "visits.csv"
PATIENTS = "release_train_patients"


def write_ddxplus(source: Path, folder: Path, count: int) -> None:
    folder.mkdir()
    for name in ("release_evidences.json", "release_conditions.json"):
        shutil.copyfile(source / name, folder / name)
    with (
        zipfile.ZipFile(source / f"{PATIENTS}.zip") as archive,
        archive.open(archive.namelist()[0]) as file,
    ):
        header, *rows = islice(file, count + 1)
    with (folder / f"{PATIENTS}.csv").open("wb") as out:
        out.write(header)
        out.writelines(row.rstrip() + b"\n" for row in islice(cycle(rows), count))


def write_visits(path: Path, count: int) -> None:
    import polars as pl

    from askdx.data.synthetic import draw_cases
    from askdx.data.tables.writing import case_frame

    model, rng = askdx.train(EXAMPLE), np.random.default_rng(0)
    cases = draw_cases(model.catalog, model.agent.knowledge(), count, rng)
    case_frame(model.catalog, cases).with_columns(
        pl.format("V{}", pl.int_range(count)).alias("visit id"),
        pl.Series("weight (kg)", rng.normal(72, 12, count).round(1)),
    ).write_csv(path)


def read_with_pandas(folder: Path) -> None:
    import pandas as pd

    table = pd.read_csv(folder / f"{PATIENTS}.csv")
    for column in ("EVIDENCES", "DIFFERENTIAL_DIAGNOSIS"):
        table[column] = table[column].map(ast.literal_eval)


def read(path: Path) -> None:
    askdx.read(path)


def read_and_train(path: Path) -> None:
    askdx.train(path)


def measured(job: Callable[..., None], *arguments: object) -> tuple[float, float]:
    began = time.process_time()
    job(*arguments)
    seconds = time.process_time() - began
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # kB on Linux


def apart(job: Callable[..., None], *arguments: object) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, job, *arguments).result()


def report(data: str, count: int, job: Callable[[Path], None], path: Path) -> float:
    seconds, megabytes = apart(job, path)
    name = job.__name__.replace("_", " ")
    print(f"| {data} | {count:,} | {name} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("ddxplus", type=Path)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--train", action="store_true", help="also train the planner")
    arguments = parser.parse_args()

    print("| Data | Cases | Job | CPU seconds | Peak MB |\n|---|--:|---|--:|--:|")
    for count in (arguments.cases // 10, arguments.cases):
        with tempfile.TemporaryDirectory() as scratch:
            table, folder = Path(scratch, "visits.csv"), Path(scratch, "ddxplus")
            apart(write_visits, table, count)
            write_ddxplus(arguments.ddxplus, folder, count)
            report("case table", count, read, table)
            ours = report("DDXPlus", count, read, folder)
            theirs = report("DDXPlus", count, read_with_pandas, folder)
            if arguments.train:
                report("case table", count, read_and_train, table)
                report("DDXPlus", count, read_and_train, folder)
    print(f"\naskdx reads {count:,} DDXPlus cases {theirs / ours:.1f} times as fast as pandas.")


if __name__ == "__main__":
    main()
