"""Compare settings by cross-validation on a data set's train and validation cases.

    python benchmarks/cross_validation.py data/dxy planner hrl "hrl dialogues=20000 synthetic=0"

Each argument after the data is an agent with any changed settings. Test cases are not used.
"""

import sys
from dataclasses import replace
from time import process_time

import numpy as np

import askdx
from askdx.agents.settings import split_setting
from askdx.data.layouts import with_validation
from askdx.domain.cases import Cases, folds

FOLDS = 5
SCORES = ("accuracy", "questions", "recall")


def scores(data, agent, settings):
    """Each fold is trained with a seed of its own."""
    cases = Cases.join([data.train, data.validation])
    fold = folds(cases.condition, FOLDS)
    for number in range(FOLDS):
        rest = replace(data, train=cases[fold != number], validation=cases[:0])
        part = replace(with_validation(rest), test=cases[fold == number])
        model = askdx.train(part, agent, settings=settings, seed=number)
        metrics = askdx.evaluate(model, part).metrics
        yield [metrics[name] for name in SCORES]


def main(path, *candidates):
    data = askdx.read(path)
    for candidate in candidates:
        agent, *settings = candidate.split()
        began = process_time()
        means = np.mean(list(scores(data, agent, dict(map(split_setting, settings)))), axis=0)
        cells = [f"{name} {mean:.1f}" for name, mean in zip(SCORES, means, strict=True)]
        seconds = (process_time() - began) / FOLDS
        print(f"{', '.join(cells)}, {seconds:.0f} s a fold: {candidate}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
