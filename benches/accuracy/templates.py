"""Measures how well log messages are grouped, beside Drain3, on Loghub's sets of 2,000 lines.

The folder holds `NAME_2k.log` and `NAME_2k.log_structured.csv`, at any depth. A line is grouped
rightly if its group has exactly the lines of its true template.
"""

import argparse
import csv
import io
import subprocess
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from statistics import mean

from drain3 import TemplateMiner
from drain3.masking import MaskingInstruction
from drain3.template_miner_config import TemplateMinerConfig

# Drain3 is given masks for addresses and numbers, as its manual advises.
EDGES = r"(?<![A-Za-z0-9]){}(?![A-Za-z0-9])"
MASKS = (
    r"([0-9a-f]{2,}:){3,}[0-9a-f]{2,}",
    r"\d{1,3}(\.\d{1,3}){3}",
    r"0x[0-9a-fA-F]+",
    r"[-+]?\d+",
)


def accuracy(groups: Sequence[Hashable], truth: list[str]) -> float:
    def members(names: Sequence[Hashable]) -> set[frozenset[int]]:
        lines = defaultdict(set)
        for line, name in enumerate(names):
            lines[name].add(line)
        return set(map(frozenset, lines.values()))

    return sum(map(len, members(groups) & members(truth))) / len(truth)


def ours(binary: str, lines: list[str]) -> list[str]:
    """Each line's shape: its template with the states masked too."""
    call = [binary, "convert", "--table", "--input-format", "log", "-"]
    text = "".join(f"{line}\n" for line in lines)
    table = subprocess.run(
        call, input=text, capture_output=True, text=True, check=True
    ).stdout
    shapes = {
        int(row["line"]): row["shape"] for row in csv.DictReader(io.StringIO(table))
    }
    return [shapes.get(number, "") for number in range(1, len(lines) + 1)]


def drain(lines: list[str]) -> list[int]:
    config = TemplateMinerConfig()
    config.masking_instructions = [
        MaskingInstruction(EDGES.format(mask), "*") for mask in MASKS
    ]
    miner = TemplateMiner(config=config)
    return [miner.add_log_message(line)["cluster_id"] for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("loghub", type=Path)
    args = parser.parse_args()
    print("| set | messages | Drain3 | raw lines | Drain3 |\n|---|--:|--:|--:|--:|")
    rows = []
    for path in sorted(args.loghub.rglob("*_2k.log")):
        with Path(f"{path}_structured.csv").open() as file:
            parsed = list(csv.DictReader(file))
        truth = [row["EventId"] for row in parsed]
        inputs = [row["Content"] for row in parsed], path.read_text().splitlines()
        rows.append(
            [
                accuracy(groups, truth)
                for lines in inputs
                for groups in (ours(args.binary, lines), drain(lines))
            ]
        )
        print(f"| {path.name[:-7]} |", *(f"{it:.2f} |" for it in rows[-1]))
    print("| mean |", *(f"{mean(column):.2f} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
