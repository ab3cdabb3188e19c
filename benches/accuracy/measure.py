"""Measures how often `tracesift suspects` finds known faults, beside Ochiai on coverage.

The corpus is a folder of text traces, plain or zstd, and a `truth.tsv` with the columns file,
program, faulty_functions and faulty_points (names between commas, or `-` for none).
"""

import argparse
import csv
import json
import math
import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

Scores = dict[str, float]
CUTS = {"functions": (1, 3, 5), "points": (1, 5, 10)}


def subsample(path: Path, failing: int, passing: int) -> bytes:
    """A trace with at most so many runs of each label."""
    text = subprocess.check_output(["zstd", "-dcf", path])
    runs = re.split(rb"(?m)^(?=# run )", text)[1:]
    draw = random.Random(path.name)
    kept = []
    for label, count in ((b"fail", failing), (b"pass", passing)):
        labelled = [run for run in runs if run[: run.index(b"\n")].endswith(label)]
        kept += draw.sample(labelled, min(count, len(labelled)))
    return b"".join(kept)


def ask(binary: str, command: str, trace: bytes) -> Any:
    call = [binary, command, "--json", "-"]
    return json.loads(
        subprocess.run(call, input=trace, capture_output=True, check=True).stdout
    )


def ochiai(report: Any) -> dict[str, Scores]:
    """Where there are points, a function has the score of its best one."""

    def score(suspect: Any) -> float:
        runs = max(1, suspect["failing"] + suspect["passing"])
        return float(
            round(suspect["failing"] / math.sqrt(report["failing"] * runs), 12)
        )

    functions = {function["name"]: score(function) for function in report["functions"]}
    for point in report["points"]:
        functions[point["function"]] = max(
            functions.get(point["function"], 0), score(point)
        )
    return {
        "functions": functions,
        "points": {p["name"]: score(p) for p in report["points"]},
    }


def found(scores: Scores, faulty: set[str], places: int) -> float:
    """The chance, in percent, of a faulty name in the first places, with ties in random order."""
    best = max(
        (score for name, score in scores.items() if name in faulty), default=math.inf
    )
    places -= sum(score > best for score in scores.values())
    tied = [name in faulty for name, score in scores.items() if score == best]
    missed = 1.0
    for place in range(min(places, len(tied))):
        missed *= max(0, tied.count(False) - place) / (len(tied) - place)
    return 100 * (1 - missed)


def figures(truth: dict[str, str], options: argparse.Namespace) -> Scores:
    path = options.corpus / truth["file"]
    trace = subsample(path, *options.runs) if options.runs else path.read_bytes()
    report = ask(options.binary, "suspects", trace)
    baseline = ochiai(report)
    row = {"split": 100.0 * bool(report["groups"])}
    for kind, cuts in CUTS.items():
        faulty = set(truth[f"faulty_{kind}"].split(",")) - {"-"}
        scores = {suspect["name"]: suspect["score"] for suspect in report[kind]}
        for cut in cuts if faulty else ():
            row[f"{kind}@{cut}"] = found(scores, faulty, cut)
            row[f"ochiai_{kind}@{cut}"] = found(baseline[kind], faulty, cut)
    if options.backtrace:
        frames = ask(options.binary, "backtrace", trace)["backtrace"]
        row["on_stack"] = 100.0 * any(
            f in frames for f in truth["faulty_functions"].split(",")
        )
        row["frames"] = len(frames)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", nargs=2, type=int, metavar=("FAILING", "PASSING"))
    parser.add_argument("--backtrace", action="store_true")
    options = parser.parse_args()

    programs = defaultdict(list)
    with (options.corpus / "truth.tsv").open() as table:
        for truth in csv.DictReader(table, delimiter="\t"):
            programs[truth["program"]].append(figures(truth, options))
    everything = [row for rows in programs.values() for row in rows]
    for program, rows in [*programs.items(), ("all", everything)]:
        names = dict.fromkeys(name for row in rows for name in row)
        means = (
            f"{name} {mean(r[name] for r in rows if name in r):.1f}" for name in names
        )
        print(f"{program} ({len(rows)}):", ", ".join(means))


if __name__ == "__main__":
    main()
