"""The papers' agents on `general`'s knowledge: python benchmarks/scale.py DATA OUT [AGENT...]

Each is trained on patients drawn from the knowledge, unless OUT has its model already. It then
interviews other such patients, and Avey's vignettes through the reader and the triage. DATA is as
for outside_cases.py. Times are CPU time.
"""

import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

from outside_cases import interviews

import askdx
from askdx.data.knowledge.files import BUILT_IN
from askdx.research import vignettes

PATIENTS = 2000
# Sized to at most a quarter of an hour each.
TRAINING = {"validations": 4, "validation_cases": 500}
RAINBOW = TRAINING | {"dialogues": 12_000, "warm_steps": 3000, "heads": (128,)}
AGENTS = {
    "planner": {},
    "ma-hrl": TRAINING | {"dialogues": 100_000},
    "flat-dqn": TRAINING | {"dialogues": 100_000, "bfloat16": True},
    "casande": RAINBOW,
    "tpka": RAINBOW,
}


def trained(agent, data, out):
    if agent == "general":
        return askdx.load()
    if not (path := out / f"{agent}.askdx").exists():
        began = process_time()
        askdx.train(data, agent, settings=AGENTS[agent], folder=out / agent).save(path)
        print(f"{agent} trained in {(process_time() - began) / 60:.1f} minutes.")
    return askdx.load(path)


def turn_milliseconds(model, cases):
    """A live turn: the next question, and the answer "don't know"."""
    spent = turns = 0
    for case in cases:
        talk = model.interview(age=case.age, sex=case.sex, complaint=case.text)
        began = process_time()
        while question := talk.next_question():
            talk.answer(question.id, None)
            turns += 1
        spent += process_time() - began
    return 1000 * spent / turns


def main(folder, out, *agents):
    data, cases = askdx.read(BUILT_IN), interviews(Path(folder))
    data = replace(data, test=data.test[:PATIENTS])
    Path(out).mkdir(parents=True, exist_ok=True)
    for agent in agents or ("general", *AGENTS):
        model = trained(agent, data, Path(out))
        drawn = askdx.evaluate(model, data).metrics
        written = vignettes.metrics(vignettes.run(model, cases))
        print(
            f"{agent}: drawn {drawn['accuracy']:.1f}%, {drawn['questions']:.1f} questions;",
            ", ".join(f"{name} {value:.1f}" for name, value in written.items()),
            f"; {turn_milliseconds(model, cases):.2f} ms a turn",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
