"""The planner against the machine's limits: python benchmarks/planner_speed.py DATA_FOLDER

The folder holds sd, ddxplus and symcat. The 10,000-condition catalog needs about 8 GB of memory.
"""

import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import live_turns, made_up, timed

import askdx
from askdx.agents.planner import Planner


def bare_product(patients, conditions, columns):
    """Seconds for one float32 product of a belief with both of the planner's tables."""
    rng = np.random.default_rng(0)
    belief = rng.random((patients, conditions), np.float32)
    table = rng.random((conditions, columns), np.float32)
    return timed(lambda: belief @ table, repeats=100)[1]


def read_and_fit(path):
    data, reading = timed(lambda: askdx.read(path), repeats=2)
    model, fitting = timed(lambda: askdx.train(data))
    print(f"{data.name}: read in {reading:.2f} s, fitted in {fitting:.1f} s")
    return data, model


def batched(model, data):
    report, seconds = timed(lambda: askdx.evaluate(model, data), repeats=5)
    shape = (report.patients, len(data.catalog.conditions), 2 * data.catalog.slots.count)
    bare = bare_product(*shape) * report.metrics["questions"]
    print(
        f"  evaluated {report.patients:,} in {seconds * 1e3:.0f} ms "
        f"({report.patients / seconds:,.0f} a second): {seconds / bare:.1f} x the bare products"
    )


def live(model, data):
    bare = bare_product(1, len(data.catalog.conditions), 2 * data.catalog.slots.count)
    for screen in (False, True):
        turn = np.median([s for s, _ in live_turns(model, data.test[:100], screen=screen)])
        print(f"  live turn, {screen=}: {turn * 1e6:.0f} µs, {turn / bare:.1f} x the bare product")


def a_million(model, data):
    rng = np.random.default_rng(0)
    for count in (100_000, 1_000_000):
        many = replace(data, test=data.test[rng.integers(len(data.test), size=count)])
        _, seconds = timed(lambda many=many: askdx.evaluate(model, many))
        tracemalloc.start()
        askdx.evaluate(model, many, max_questions=2)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"  evaluated {count:,} in {seconds:.2f} s, with {peak:.0f} MB beyond the cases")


def top_k(model, data):
    agent = model.agent
    settings = replace(agent.settings, top_k=0)
    full = replace(model, agent=Planner(data.catalog, settings, agent.weights, agent.max_questions))
    results = []
    for each in (model, full):
        askdx.evaluate(each, replace(data, test=data.test[:1]))  # builds its tables
        results.append(timed(lambda each=each: askdx.evaluate(each, data)))
    (pruned, fast), (everything, slow) = results
    scores = " against ".join(
        f"{r.metrics['accuracy']:.2f}% at {r.metrics['questions']:.2f}"
        for r in (pruned, everything)
    )
    print(f"  Top-K: {fast:.2f} s against {slow:.2f} s, {slow / fast:.1f} x; {scores}")


def main():
    folder = Path(sys.argv[1])
    for name in ("sd", "ddxplus", "symcat"):
        data, model = read_and_fit(folder / name)
        batched(model, data)
        live(model, data)
        if name == "sd":
            a_million(model, data)

    for data in (
        askdx.read(folder / "symcat", subset=801),
        made_up(10_000, 5_000, sizes=(900, 100, 3000)),
    ):
        print(f"{data.name}: {len(data.catalog.conditions):,} conditions")
        top_k(askdx.train(data), data)


if __name__ == "__main__":
    main()
