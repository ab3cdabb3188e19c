"""Which code is traced, what its events are called, and where a test's events collect."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType
from typing import NamedTuple

GAP = "! gap\n"

# To explain a failed assertion, pytest calls the project's __repr__ and __eq__. That happens in
# failing runs only, and would look like the fault, so all between these two marks is left out.
_MUTE, _UNMUTE = "mute", "unmute"
_EXPLAINERS = ("_saferepr", "_call_reprcompare", "_format_assertmsg")
_EXPLAINERS_FILE = "_pytest/assertion/rewrite.py"


class Lines(dict[int, str]):
    """The event for each line of a file, made on first use."""

    def __init__(self, file: str) -> None:
        self._file = file

    def __missing__(self, line: int) -> str:
        event = self[line] = f". {self._file}:{line}\n" if self._file and line else ""
        return event


class Function(NamedTuple):
    """A function's events, as lines of a text trace."""

    enter: str
    exit: str
    lines: Lines


class Project:
    """Tells the project's own code from tests, libraries and generated code."""

    def __init__(self, root: Path, test_patterns: Sequence[str]) -> None:
        self._root = root.resolve()
        self._test_patterns = [*test_patterns, "conftest.py"]
        libraries = (Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib"), Path(__file__).parent)
        self._libraries = [folder.resolve() for folder in libraries]
        self._files: dict[str, Path | None] = {}
        # By identity, since code objects from different files can be equal, and are slow to hash.
        self.functions: dict[int, Function | None] = {}
        self._kept_alive: list[CodeType] = []

    def learn(self, code: CodeType) -> Function | None:
        """Adds `code` to `functions`."""
        if code.co_filename not in self._files:
            self._files[code.co_filename] = self._own_path(code.co_filename)
        path, function = self._files[code.co_filename], None
        if path:
            module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
            name = f"{module.removeprefix('src.')}.{getattr(code, 'co_qualname', code.co_name)}"
            function = Function(f"> {name}\n", f"< {name}\n", Lines(path.as_posix()))
        elif code.co_name in _EXPLAINERS and Path(code.co_filename).match(_EXPLAINERS_FILE):
            function = Function(_MUTE, _UNMUTE, Lines(""))
        self._kept_alive.append(code)
        self.functions[id(code)] = function
        return function

    def _own_path(self, filename: str) -> Path | None:
        path = Path(filename).resolve()
        foreign = (
            filename.startswith("<")
            or not path.is_relative_to(self._root)
            or "site-packages" in path.parts
            or any(path.is_relative_to(folder) for folder in self._libraries)
            or any(path.match(pattern) for pattern in self._test_patterns)
        )
        return None if foreign else path.relative_to(self._root)


class PerThread(threading.local):
    """Gives each thread its own list of events, and notes that list in `threads`."""

    def __init__(self, threads: list[list[str]]) -> None:
        self.events: list[str] = []
        threads.append(self.events)


class Run:
    """The events of one test."""

    def __init__(self, most_events: int) -> None:
        self.most_events = most_events
        self.lost_events = False
        self._threads: list[list[str]] = []
        self.thread = PerThread(self._threads)

    def __bool__(self) -> bool:
        return any(self._threads)

    def text(self) -> Iterator[str]:
        """The run as a text trace, without its header."""
        threads = [events for events in self._threads if events]
        self.lost_events |= sum(map(len, threads)) >= self.most_events
        room = self.most_events
        for number, events in enumerate(threads, 1):
            if len(threads) > 1:
                yield f"# thread {number}\n"
            kept = events[:room]
            room -= len(kept)
            yield "".join(_unmuted(kept) if _MUTE in kept else kept)
        if self.lost_events:
            yield GAP


def _unmuted(events: list[str]) -> Iterator[str]:
    depth = 0
    for event in events:
        if event in (_MUTE, _UNMUTE):
            depth += 1 if event == _MUTE else -1
        elif not depth:
            yield event
