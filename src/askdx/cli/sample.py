"""`askdx sample`: synthetic patients, as a case table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askdx.cli.output import printable
from askdx.cli.reading import Reading, check_output, is_model, read_aloud, reads_data
from askdx.errors import InputError


@reads_data
def sample(
    source: Annotated[str, Argument(help="A planner model's name or file, or a knowledge table.")],
    out: Annotated[
        Path | None, Option(help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.")
    ] = None,
    count: Annotated[
        int, Option("--count", "--cases", "-n", min=1, max=10_000_000, help="How many patients.")
    ] = 1000,
    seed: Annotated[int, Option(min=0)] = 0,
    *,
    reading: Reading,
) -> None:
    """Draw seeded synthetic patients, and write them as a case table."""
    import numpy as np

    import askdx
    from askdx.data.synthetic import draw_cases
    from askdx.data.tables.writing import case_frame, check_table, write_table
    from askdx.research.updating import planner_of

    out = out or Path(f"{Path(source).stem}-sample.csv")
    check_output(out, [source, reading.get("knowledge")])
    if is_model(source):
        model = askdx.load(source)
        catalog, knowledge = model.catalog, planner_of(model, "be sampled").knowledge()
    else:
        data = read_aloud(source, **reading)
        if data.knowledge is None or not data.synthetic:
            raise InputError(f"{source} holds cases: train a model on them, and sample that.")
        catalog, knowledge = data.catalog, data.knowledge
    check_table(out, count, len(catalog.findings))
    cases = draw_cases(catalog, knowledge, count, np.random.default_rng(seed))
    write_table(case_frame(catalog, cases), out)
    print(printable(f"Saved {out}: {count:,} synthetic patients, seed {seed}."))
