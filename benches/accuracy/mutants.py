"""Makes corpora for measure.py by seeding faults in copies of modules of Python's library.

It writes `calls/` and `lines/`, with one fault in each version, and `pairs/`, with two.
It needs Python 3.11 or later on Linux, and PYTHONHASHSEED=0 for the same result each time.
"""

import ast
import contextlib
import itertools
import os
import resource
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from types import FrameType, ModuleType
from typing import Any

from programs import TESTS

RUNS = 250
VERSIONS = 20
PAIRS = 8
# A fault that fails more runs than this, or mostly by raising, is too easy to be of interest.
MOST_FAILING = RUNS // 4
FILE = "module.py"
SWAPS: dict[type, type] = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.NotEq}
SWAPS |= {ast.Add: ast.Sub, ast.And: ast.Or}
SWAPS |= {new: old for old, new in SWAPS.items()}


class Endless(BaseException):
    """A mutant did not stop. The module under test cannot catch this."""


@dataclass
class Fault:
    function: str
    lines: Sequence[int]
    node: ast.AST
    field: str
    value: object

    @contextlib.contextmanager
    def seeded(self) -> Iterator[None]:
        right = getattr(self.node, self.field)
        setattr(self.node, self.field, self.value)
        try:
            yield
        finally:
            setattr(self.node, self.field, right)


def faults_at(node: ast.AST, function: str) -> Iterator[Fault]:
    """Wrong operators and constants, missing conditions and omitted statements."""
    if isinstance(node, ast.expr | ast.AugAssign):
        lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        if isinstance(node, ast.Compare) and (swap := SWAPS.get(type(node.ops[0]))):
            yield Fault(function, lines, node, "ops", [swap(), *node.ops[1:]])
        if swap := SWAPS.get(type(getattr(node, "op", None))):
            yield Fault(function, lines, node, "op", swap())
        if isinstance(node, ast.BoolOp):
            yield Fault(
                function, lines, node, "values", [node.values[0], *node.values[:-1]]
            )
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            wrong = not node.value if isinstance(node.value, bool) else node.value + 1
            yield Fault(function, lines, node, "value", wrong)
    body = getattr(node, "body", None)
    for at, statement in enumerate(
        body if isinstance(body, list) and len(body) > 1 else []
    ):
        assert body is not None
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.If):
            around = [other.lineno for other in body[max(at - 1, 0) : at + 2]]
            yield Fault(
                function,
                [statement.lineno, *around],
                node,
                "body",
                body[:at] + body[at + 1 :],
            )


def faults(scope: ast.AST, prefix: str = "") -> Iterator[Fault]:
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.ClassDef):
            yield from faults(child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.FunctionDef):
            nodes = [node for statement in child.body for node in ast.walk(statement)]
            if not any(isinstance(node, ast.FunctionDef) for node in nodes):
                for node in [child, *nodes]:
                    yield from faults_at(node, prefix + child.name)


def run(tree: ast.Module, program: str, traced: bool) -> list[tuple[str, list[str]]]:
    """Each test's outcome and events, or nothing if the module does not load or stop."""
    module = sys.modules["mutant"] = ModuleType("mutant")
    module.__package__ = os.path.dirname(program)
    results: list[tuple[str, list[str]]] = []
    events: list[str] = []

    def note(frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if code.co_filename != FILE or code.co_name.startswith("<"):
            return None
        if event == "line":
            events.append(f". {FILE}:{frame.f_lineno}\n")
        elif event != "exception":
            events.append(f"{'>' if event == 'call' else '<'} {code.co_qualname}\n")
        return note

    signal.setitimer(signal.ITIMER_VIRTUAL, 5 if traced else 0.3)
    try:
        exec(compile(tree, FILE, "exec"), module.__dict__)  # noqa: S102
        for seed in range(RUNS):
            events = []
            sys.settrace(note if traced else None)
            try:
                outcome = repr(TESTS[program](module, Random(seed)))
            except Exception as error:  # noqa: BLE001
                outcome = f"raised {type(error).__name__}"
            results.append((outcome, events))
    except (Endless, Exception):  # noqa: BLE001
        return []
    finally:
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return results


class Program:
    def __init__(self, name: str) -> None:
        source = (Path(os.__file__).parent / name).read_text()
        self.name = name
        self.tree = ast.parse(source)
        self.expected = run(self.tree, name, traced=True)

    def failures(self, fault: Fault) -> dict[int, str]:
        with fault.seeded():
            pairs = zip(
                run(self.tree, self.name, traced=False), self.expected, strict=False
            )
        return {
            seed: got[0]
            for seed, (got, right) in enumerate(pairs)
            if got[0] != right[0]
        }

    def subtle_faults(self) -> Iterator[tuple[Fault, set[int]]]:
        """Faults on different lines, each with the tests that it fails."""
        unused = {event for _, events in self.expected for event in events}
        candidates = list(faults(self.tree))
        Random(self.name).shuffle(candidates)
        for fault in candidates:
            line = f". {FILE}:{fault.lines[0]}\n"
            failures = self.failures(fault) if line in unused else {}
            raised = sum(outcome.startswith("raised") for outcome in failures.values())
            if 2 * raised < len(failures) <= MOST_FAILING:
                unused.remove(line)
                yield fault, set(failures)

    def record(self, corpus: Path, number: int, seeded: Sequence[Fault]) -> None:
        with contextlib.ExitStack() as stack:
            for fault in seeded:
                stack.enter_context(fault.seeded())
            results = run(self.tree, self.name, traced=True)
        if not results:
            return
        has_lines = corpus.name != "calls"
        file = f"{TESTS[self.name].__name__}-{number}.trace"
        with (corpus / file).open("w") as trace:
            for seed, (outcome, events) in enumerate(results):
                label = "pass" if outcome == self.expected[seed][0] else "fail"
                trace.write(f"# run t{seed} {label}\n")
                trace.writelines(
                    event for event in events if has_lines or event[0] != "."
                )
        functions = ",".join(fault.function for fault in seeded)
        points = ",".join(f"{FILE}:{line}" for fault in seeded for line in fault.lines)
        with (corpus / "truth.tsv").open("a") as truth:
            print(
                file,
                self.name,
                functions,
                points if has_lines else "-",
                sep="\t",
                file=truth,
            )


def interrupt(*_: object) -> None:
    raise Endless


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    for corpus in ("calls", "lines", "pairs"):
        (folder / corpus).mkdir(parents=True)
        header = "file\tprogram\tfaulty_functions\tfaulty_points\n"
        (folder / corpus / "truth.tsv").write_text(header)
    for program in map(Program, TESTS):
        chosen = list(itertools.islice(program.subtle_faults(), VERSIONS))
        for number, (fault, _) in enumerate(chosen):
            program.record(folder / "calls", number, [fault])
            program.record(folder / "lines", number, [fault])
        # Each of two faults must fail a few tests of its own, or there is nothing to tell apart.
        pairs = [
            (one, other)
            for (one, fails), (other, others) in itertools.combinations(chosen, 2)
            if one.function != other.function
            and min(len(fails - others), len(others - fails)) > 2
        ]
        Random(program.name).shuffle(pairs)
        for number, pair in enumerate(pairs[:PAIRS]):
            program.record(folder / "pairs", number, pair)


if __name__ == "__main__":
    # Some mutants turn on a module's debugging output.
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        main(Path(sys.argv[1]))
