"""BED on SymCat-200, within 15 questions: its accuracy, and its interviews a second.

    python benchmarks/bed_speed.py data/symcat

The time covers simulating, interviewing and scoring 10,000 patients, in CPU seconds.
"""

import argparse
import time

import askdx

PUBLISHED_CODE = 4.9  # interviews a second, on a machine like the one in docs/baselines.md
LIMIT = 15


def main():
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("symcat", help="the SymCat folder; `askdx get symcat` prints it")
    options.add_argument("--repeats", type=int, default=3)
    arguments = options.parse_args()
    data = askdx.read(arguments.symcat, subset=200)
    model = askdx.train(data, "bed")

    seconds = []
    for _ in range(arguments.repeats):
        start = time.process_time()
        report = askdx.evaluate(model, data, max_questions=LIMIT)
        seconds.append(time.process_time() - start)
    speed = report.patients / min(seconds)
    low, high = report.intervals["accuracy"]
    print(f"accuracy   {report.metrics['accuracy']:.2f}% ({low:.1f} to {high:.1f})")
    print(f"questions  {report.metrics['questions']:.2f}")
    print(f"speed      {speed:,.0f} interviews a second")
    print(f"           {speed / PUBLISHED_CODE:,.0f} times the published code's {PUBLISHED_CODE}")


if __name__ == "__main__":
    main()
