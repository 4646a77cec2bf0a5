"""What a data set loses as a case table, whole and with half of its training cells blanked.

python benchmarks/case_table.py data/sd
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import askdx
from askdx.data.tables.writing import write_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    original = askdx.read(parser.parse_args().data)

    with tempfile.TemporaryDirectory() as scratch:
        whole, half = Path(scratch, "whole.csv"), Path(scratch, "half.csv")
        write_dataset(original, whole)
        table, rng = pl.read_csv(whole, infer_schema=False), np.random.default_rng(0)
        training = (table["split"] != "test").to_numpy()
        table.with_columns(
            table[id].scatter(np.flatnonzero(training & (rng.random(len(table)) < 0.5)), None)
            for id in original.catalog.finding_indices
        ).write_csv(half)
        versions = {
            "The original": original,
            "As a case table": askdx.read(whole),
            "With half of the training cells blank": askdx.read(half),
        }

    print("| Data | Accuracy | Questions |\n|---|--:|--:|")
    for name, data in versions.items():
        metrics = askdx.evaluate(askdx.train(data), data).metrics
        print(f"| {name} | {metrics['accuracy']:.1f}% | {metrics['questions']:.1f} |")


if __name__ == "__main__":
    main()
