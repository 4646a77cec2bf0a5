"""The planner's table in docs/planner.md: python benchmarks/planner_scores.py DATA_FOLDER

The folder holds sd, ddxplus, dxy, mz4, mz10 and symcat. Each model has the default settings.
"""

import sys
from pathlib import Path

import askdx

CARELESS = {"miss": 0.1, "false_yes": 0.02}
BRIEF = ("accuracy", "questions", "ece")
FULL = ("accuracy", "il", "per", "gtpa", "ddf1", "dshm", "dshm_ceiling", "ece")
DIALOGUES = [{}, {"budget": 10}, {"max_questions": 20}, {"max_questions": 20, "budget": 20}]
TERMS = {
    ("sd", None): [
        {},
        *({"budget": budget} for budget in (2.4, 5, 13.4, 20)),
        {"budget": 266, "max_questions": 266},
        CARELESS,
        {"budget": 13.4, **CARELESS},
    ],
    ("ddxplus", None): [
        {},
        {"mode": "quick"},
        CARELESS,
        {"mode": "quick", **CARELESS},
        *({"mode": "quick", "budget": budget} for budget in (2, 5, 10)),
        *({"budget": budget} for budget in (10, 20)),
    ],
    **{(name, None): DIALOGUES for name in ("dxy", "mz4", "mz10")},
    **{("symcat", subset): [{"budget": 8}] for subset in (200, 300, 400)},
}


def main():
    for (name, subset), all_terms in TERMS.items():
        data = askdx.read(Path(sys.argv[1]) / name, subset=subset)
        model = askdx.train(data)
        for terms in all_terms:
            report = askdx.evaluate(model, data, **terms)
            shown = FULL if "ddf1" in report.metrics else BRIEF
            figures = ", ".join(f"{key} {report.metrics[key]:.3f}" for key in shown)
            low, high = report.intervals["accuracy"]
            print(f"{data.name} {terms}: {figures}; accuracy {low:.1f} to {high:.1f}", flush=True)


if __name__ == "__main__":
    main()
