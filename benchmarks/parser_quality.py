"""The complaint parser's precision, recall and speed on the model-labelled phrasings.

    python benchmarks/parser_quality.py              the development phrasings, with their misses
    python benchmarks/parser_quality.py set-aside    the set-aside ones, figures only

Each finding and each option counts as one fact. A wrong sign is both an error and a miss.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

import askdx
from askdx.consult.parsing import ComplaintParser
from askdx.data.acute import in_plain_words


def facts(findings):
    """{reference: present}, where a reference is "E_91" or "E_55/V_29"."""
    flat = {}
    for id, reply in findings.items():
        if isinstance(reply, dict):
            flat |= {f"{id}/{option}": present for option, present in reply.items()}
        elif isinstance(reply, bool):
            flat[id] = reply
        else:
            flat[f"{id}/{reply}"] = True
    return flat


def judge(case, found):
    """How many facts are right, then those that are wrong and those that are missed."""
    expected, groups = facts(case["expected"]), case["expected_any"]
    missed = [ref for ref, present in expected.items() if found.get(ref) is not present]
    missed += [group[0] for group in groups if not any(map(found.get, group))]
    wrong = [
        f"{ref}={present}"
        for ref, present in found.items()
        if expected.get(ref) is not present
        and not (present and any(ref in group for group in groups))
        and (ref in expected or {ref, ref.split("/")[0]}.isdisjoint(case["allowed"]))
    ]
    return len(expected) + len(groups) - len(missed), wrong, missed


def cpu_ms(function, *arguments):
    start = time.process_time()
    return function(*arguments), (time.process_time() - start) * 1000


def main():
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("part", nargs="?", choices=["development", "set-aside"])
    part = options.parse_args().part or "development"
    path = Path(__file__).parent / "vignettes" / f"phrasings-{part}.jsonl"
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    catalog = in_plain_words(askdx.load().catalog)

    counts, parsers, times = {"all": Counter()}, {}, []
    for language in sorted({case["language"] for case in cases}):
        parsers[language], cost = cpu_ms(ComplaintParser, catalog, language)
        counts[language] = Counter()
        print(f"building the {language} parser: {cost:.0f} ms of CPU")
    for case in cases:
        complaint, cost = cpu_ms(parsers[case["language"]].parse, case["text"])
        times.append(cost)
        right, wrong, missed = judge(case, facts(complaint.findings))
        for name in ("all", case["language"]):
            counts[name].update(texts=1, right=right, wrong=len(wrong), missed=len(missed))
        if part == "development" and (wrong or missed):
            print(f"{case['text']!r}: wrong {wrong}, missed {missed}")
    print(f"one complaint: median {statistics.median(times):.2f} ms, most {max(times):.0f} ms")
    for name, count in counts.items():
        found, expected = count["right"] + count["wrong"], count["right"] + count["missed"]
        print(
            f"{name:>3}: {count['texts']} texts, "
            f"precision {count['right'] / found:.1%} ({count['right']}/{found}), "
            f"recall {count['right'] / expected:.1%} ({count['right']}/{expected})"
        )


if __name__ == "__main__":
    main()
