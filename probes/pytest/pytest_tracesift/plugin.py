"""The pytest hooks: the options, a run for each test, and the folder of traces."""

from __future__ import annotations

import gzip
import shlex
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from .recorder import Project, Run
from .tracers import Tracer

_SUFFIX = ".trace.gz"
_STAGING = "tracesift_staging"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tracesift")
    group.addoption(
        "--tracesift", action="store_true", help="record the calls and lines of each test"
    )
    group.addoption(
        "--tracesift-output",
        default="traces",
        metavar="FOLDER",
        help="the folder for the traces (default: %(default)s)",
    )
    group.addoption(
        "--tracesift-overwrite", action="store_true", help="replace the traces in that folder"
    )
    group.addoption(
        "--tracesift-max-events",
        type=int,
        default=5_000_000,
        metavar="N",
        help="keep only the first N events of each test (default: %(default)s)",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("tracesift"):
        return
    if config.getoption("tracesift_max_events") < 1:
        raise pytest.UsageError("--tracesift-max-events must be at least 1")
    # Under xdist, the workers record into a staging folder that their controller publishes.
    if hasattr(config, "workerinput"):
        staging = Path(config.workerinput[_STAGING])
    else:
        folder = Folder(config)
        config.pluginmanager.register(folder)
        staging = folder.staging
    config.pluginmanager.register(Recording(config, staging))


class Recording:
    """Traces each test's set-up, call and tear-down, and stages them as one labelled run."""

    def __init__(self, config: pytest.Config, staging: Path) -> None:
        self._staging = staging
        self._most_events: int = config.getoption("tracesift_max_events")
        self._tracer = Tracer(Project(config.rootpath, config.getini("python_files")))
        config.add_cleanup(self._tracer.close)
        self._numbers: dict[str, int] = {}
        self._run = Run(0)
        self._outcomes: set[str] = set()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._numbers = {item.nodeid: number for number, item in enumerate(session.items)}

    def _traced(self) -> Iterator[None]:
        self._tracer.resume(self._run)
        yield
        self._tracer.pause()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Iterator[None]:
        self._run, self._outcomes = Run(self._most_events), set()
        yield from self._traced()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        yield from self._traced()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Iterator[None]:
        yield from self._traced()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcomes.add(report.outcome)
        if report.when != "teardown" or not self._run:
            return
        run, self._run = self._run, Run(0)
        label = "fail" if "failed" in self._outcomes else "pass"
        if label == "pass" and self._outcomes != {"passed"}:
            return
        header = f"# run {' '.join(report.nodeid.splitlines())} {label}\n"
        text = "".join([header, *run.text()]).encode(errors="backslashreplace")
        number = self._numbers.setdefault(report.nodeid, len(self._numbers))
        name = f"{number:09}.{label}.{'cut' if run.lost_events else 'whole'}"
        (self._staging / name).write_bytes(gzip.compress(text, compresslevel=2, mtime=0))


class Folder:
    """Earlier traces go only when asked, and only once the new ones are complete."""

    def __init__(self, config: pytest.Config) -> None:
        self._name: str = config.getoption("tracesift_output")
        self._path = config.invocation_params.dir / self._name
        if self._traces() and not config.getoption("tracesift_overwrite"):
            raise pytest.UsageError(
                f"{self._name} already holds traces; add --tracesift-overwrite, "
                "or choose a folder with --tracesift-output"
            )
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            self.staging = Path(tempfile.mkdtemp(prefix=".recording-", dir=self._path))
        except OSError as error:
            raise pytest.UsageError(f"cannot write to {self._name}: {error}") from error
        config.add_cleanup(lambda: shutil.rmtree(self.staging, ignore_errors=True))
        self._counts: Counter[str] = Counter()

    def _traces(self) -> list[Path]:
        """Other files in the folder are the user's, and are never touched."""
        found = self._path.glob(f"*{_SUFFIX}")
        return [path for path in found if path.name.removesuffix(_SUFFIX).isdigit()]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_STAGING] = str(self.staging)

    def pytest_sessionfinish(self) -> None:
        staged = sorted(self.staging.iterdir())
        for earlier in self._traces() if staged else []:
            earlier.unlink()
        for number, path in enumerate(staged, 1):
            self._counts.update(path.suffixes)
            path.rename(self._path / f"{number:05}{_SUFFIX}")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        say, counts = terminalreporter.write_line, self._counts
        terminalreporter.section("tracesift")
        if not counts:
            say("No test ran code of the project: that under the rootdir, other than test files.")
            say("If the project is installed, install it with `pip install -e`.")
            return
        say(f"Recorded in {self._name}: {counts['.pass']:,} passing, {counts['.fail']:,} failing.")
        if counts[".cut"]:
            say(f"Runs cut short: {counts['.cut']:,}; --tracesift-max-events keeps more.")
        say(f"Next: tracesift suspects {shlex.quote(self._name)}")
