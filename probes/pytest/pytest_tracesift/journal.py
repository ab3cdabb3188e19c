"""Where a test's events collect.

Those of the test's own thread go into a mapped file, so they outlive a crash of the interpreter, and
another process can make a run of them. An event is a number of four bytes.
"""

from __future__ import annotations

import os
import threading
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from io import FileIO
from itertools import count
from json import dumps, loads
from mmap import mmap
from pathlib import Path
from sys import byteorder
from typing import NamedTuple

GAP = "! gap\n"
_WIDTH = 4
# What lies between these two is left out. Zero is no event.
_MUTE, _UNMUTE, _FIRST = 1, 2, 3
MUTE, UNMUTE = (number.to_bytes(_WIDTH, byteorder) for number in (_MUTE, _UNMUTE))


class PerThread(threading.local):
    """Gives each thread its own `write`, which raises ValueError once there is no room."""

    def __init__(self, writer: Callable[[], Callable[[bytes], int]]) -> None:
        self.write = writer()


# Takes no events: it stands in while no test is running.
IDLE = PerThread(lambda: len)


class Test(NamedTuple):
    """One attempt at a test."""

    number: int
    name: str
    attempt: int


class Events(NamedTuple):
    """A run as a text trace, without its header."""

    text: str
    # The distinct lines of the text.
    distinct: list[str]
    is_cut: bool


class Journal:
    """The events of this process's tests, one test at a time."""

    def __init__(self, folder: Path, most_events: int) -> None:
        self._size = most_events * _WIDTH
        self._numbers = count(_FIRST)
        self._lines: dict[int, str] = {}
        stem = folder / str(os.getpid())
        self._test, self._names = FileIO(f"{stem}.test", "w"), FileIO(f"{stem}.names", "w")
        with FileIO(f"{stem}.events", "w+") as file:
            file.truncate(self._size)
            self._own = mmap(file.fileno(), self._size)
        self._threads: list[mmap] = []
        self.is_forked = False

    def event(self, line: str) -> bytes:
        """The event that stands for a line of a text trace."""
        number = next(self._numbers)
        self._lines[number] = line = " ".join(line.splitlines()) + "\n"
        if not self.is_forked and not self._names.closed:
            self._names.write(f"{number} {line}".encode(errors="backslashreplace"))
        return number.to_bytes(_WIDTH, byteorder)

    def begin(self, test: Test) -> PerThread:
        self._test.write(dumps(test).encode())
        threads = self._threads = []

        def writer() -> Callable[[bytes], int]:
            buffer = mmap(-1, self._size) if threads else self._own
            threads.append(buffer)
            return buffer.write

        return PerThread(writer)

    def end(self, *, lost_events: bool) -> Events:
        threads = [array("I", buffer[: buffer.tell()]) for buffer in self._threads]
        used = self._own.tell()
        self._own[:used] = bytes(used)
        self._own.seek(0)
        self._test.seek(0)
        self._test.truncate()
        return _as_text(threads, self._lines, self._size // _WIDTH, lost_events)

    def close(self) -> None:
        self._test.close()
        self._names.close()


def unfinished(folder: Path, name: str | None) -> Iterator[tuple[Test, Events]]:
    """What dead processes left of the test with this name, or of any test."""
    for path in sorted(folder.glob("*.test")):
        said = path.read_bytes()
        test = Test(*loads(said)) if said else None
        if not test or name not in (None, test.name):
            continue
        with path.with_suffix(".names").open(encoding="utf-8") as names:
            pairs = (line.partition(" ") for line in names)
            lines = {int(number): line for number, _, line in pairs}
        events = array("I", path.with_suffix(".events").read_bytes())
        used = events[: events.index(0)] if 0 in events else events
        path.unlink()
        yield test, _as_text([used], lines, len(events), lost_events=False)


def _as_text(
    threads: Sequence[Sequence[int]], lines: Mapping[int, str], most: int, lost_events: bool
) -> Events:
    is_cut = lost_events or sum(map(len, threads)) >= most
    kept: list[Sequence[int]] = []
    distinct: set[int] = set()
    for events in threads:
        events, most = events[:most], max(0, most - len(events))
        own = set(events)
        if not own.isdisjoint((_MUTE, _UNMUTE)):
            events = list(_unmuted(events))
            own = set(events)
        distinct |= own
        kept += [events] if events else []
    parts = []
    for number, events in enumerate(kept, 1):
        parts.append(f"# thread {number}\n" if len(kept) > 1 else "")
        parts.append("".join(map(lines.__getitem__, events)))
    text = "".join(parts) + (GAP if is_cut and kept else "")
    return Events(text, [lines[number] for number in distinct], is_cut)


def _unmuted(events: Sequence[int]) -> Iterator[int]:
    depth = 0
    for event in events:
        if event < _FIRST:
            depth = max(0, depth + (1 if event == _MUTE else -1))
        elif not depth:
            yield event
