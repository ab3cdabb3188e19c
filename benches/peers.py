"""The peers. Only their compiled code is timed, never the Python around it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median
from typing import Any, TypedDict
from unittest import mock

import fim
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import precision_recall_curve
from sklearn.svm import SVC, OneClassSVM, _libsvm, _libsvm_sparse

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SAMPLES = 5
PATIENCE_SECONDS = 4.0  # A slow peer gets fewer samples.
COMPILED = [
    (_libsvm, "fit"),
    (_libsvm, "decision_function"),
    (_libsvm_sparse, "libsvm_sparse_train"),
    (_libsvm_sparse, "libsvm_sparse_decision_function"),
    (fim, "eclat"),
]

# The defaults of `--method boost`, as docs/behavior-graphs.md gives them.
SUPPORT, RECALL, COST, DECISION_DIGITS = 0.25, 0.9, 10.0, 2


class Vectors(TypedDict):
    vectors: list[list[tuple[int, float]]]
    counts: list[int]
    gamma: float
    nu: float


class Graphs(TypedDict):
    graphs: list[list[int]]
    ends: list[tuple[int, int]]


@dataclass
class Stopwatch:
    seconds: float = 0.0


@contextmanager
def compute_time() -> Iterator[Stopwatch]:
    """Adds up the time spent inside the peers' compiled functions."""
    watch = Stopwatch()

    def timed(function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object, **named: object) -> object:
            start = time.perf_counter()
            result = function(*arguments, **named)
            watch.seconds += time.perf_counter() - start
            return result

        return call

    with ExitStack() as patches:
        for module, name in COMPILED:
            patches.enter_context(
                mock.patch.object(module, name, timed(getattr(module, name)))
            )
        yield watch


def measure(work: Callable[[], Any]) -> tuple[float, Any]:
    """The median compute time of some work, and its result."""
    samples: list[float] = []
    while len(samples) < SAMPLES and sum(samples) < PATIENCE_SECONDS:
        with compute_time() as watch:
            result = work()
        samples.append(watch.seconds)
    return median(samples), result


def one_class(problem: Vectors, *, grouped: bool) -> tuple[float, Floats]:
    """Fits and scores with LIBSVM, in whichever of its dense and sparse forms is quicker."""
    entries = [
        (v, row, at)
        for row, vector in enumerate(problem["vectors"])
        for at, v in vector
    ]
    values, rows, columns = zip(*entries, strict=True)
    matrix = sparse.csr_matrix((values, (rows, columns)))
    counts = np.array(problem["counts"])

    def solve(samples: Any, weights: object) -> tuple[float, Floats]:
        machine = OneClassSVM(gamma=problem["gamma"], nu=problem["nu"])
        return measure(
            lambda: machine.fit(samples, None, weights).decision_function(samples)
        )

    forms = [(solve(form, counts), form) for form in (matrix, matrix.toarray())]
    outcome, quicker = min(forms, key=lambda tried: tried[0][0])
    if grouped:
        return outcome
    seconds, decisions = solve(quicker[np.repeat(np.arange(len(counts)), counts)], None)
    return seconds, decisions[np.cumsum(counts) - 1]


def eclat(graphs: Graphs, support: float, report: str) -> Any:
    least = math.ceil(support * len(graphs["graphs"]))
    return fim.eclat(graphs["graphs"], target="c", supp=-least, report=report)


def count_closed_sets(graphs: Graphs, support: float) -> tuple[float, int]:
    """Asks only for counts, so that no time goes into making Python lists."""
    seconds, spectrum = measure(lambda: eclat(graphs, support, "#"))
    return seconds, int(sum(spectrum.values()))


def incidence(sets: list[list[int]], width: int) -> Flags:
    matrix = np.zeros((len(sets), width), dtype=bool)
    for row, members in zip(matrix, sets, strict=True):
        row[members] = True
    return matrix


def closed_graphs(graphs: Graphs, support: float) -> Flags:
    """The distinct connected parts of eclat's closed edge sets, a row of edges each."""
    width = len(graphs["ends"])
    sets = [list(edges) for edges, _ in eclat(graphs, support, "a")]
    # eclat leaves out the edges that every graph has, as the closure of the empty set.
    sets.append(list(np.flatnonzero(incidence(graphs["graphs"], width).all(axis=0))))
    owners, edges = np.nonzero(incidence(sets, width))
    if len(edges) == 0:
        return np.zeros((0, width), dtype=bool)
    ends = np.array(graphs["ends"])
    functions = int(ends.max()) + 1
    tails, heads = owners * functions + ends[edges].T
    size = len(sets) * functions
    links = sparse.coo_matrix(
        (np.ones(len(edges), dtype=bool), (tails, heads)), (size, size)
    )
    _, part = np.unique(
        connected_components(links, directed=False)[1][tails], return_inverse=True
    )
    parts = np.zeros((part.max() + 1, width), dtype=bool)
    parts[part, edges] = True
    return (
        np.unpackbits(np.unique(np.packbits(parts, axis=1), axis=0), axis=1)[:, :width]
        > 0
    )


def precision(graphs: Graphs, failing: Flags, splits: list[list[int]]) -> float:
    """One checkpoint's precision by eclat and LIBSVM. The kernel matrix is given to it free."""
    if not graphs["ends"]:
        return float(failing.mean())
    edges = incidence(graphs["graphs"], len(graphs["ends"])).astype(float)
    contained = ((1 - edges) @ closed_graphs(graphs, SUPPORT).T == 0).astype(float)
    blocks = [
        block @ block.T / block.sum(1).mean()
        for block in (edges, contained)
        if block.any()
    ]
    kernel = np.mean(blocks, axis=0)
    best = []
    for folds in map(np.array, splits):
        decisions = np.zeros(len(failing))
        for fold in set(folds):
            train, test = folds != fold, folds == fold
            machine = SVC(C=COST, kernel="precomputed", class_weight="balanced")
            machine.fit(kernel[np.ix_(train, train)], failing[train])
            decisions[test] = machine.decision_function(kernel[np.ix_(test, train)])
        precisions, recalls, _ = precision_recall_curve(
            failing, decisions.round(DECISION_DIGITS)
        )
        best.append(precisions[recalls >= RECALL].max())
    return float(np.mean(best))


def boost(checkpoints: dict[str, Any]) -> dict[str, list[float]]:
    """Each function's entrance and exit precision. Equal checkpoints are measured once."""
    failing, splits = np.array(checkpoints["failing"]), checkpoints["splits"]
    result = {}
    for name, (entrance, leaving) in checkpoints["functions"].items():
        before = precision(entrance, failing, splits)
        after = before if leaving == entrance else precision(leaving, failing, splits)
        result[name] = [before, after]
    return result
