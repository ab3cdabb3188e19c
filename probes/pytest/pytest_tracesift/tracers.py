"""Gets calls and lines from the interpreter: by sys.monitoring from Python 3.12, else sys.settrace.

These callbacks run for every line of the project, so they do as little as they can. A generator is
entered on each resumption and left on each yield.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from sys import gettrace, settrace
from types import CodeType, FrameType
from typing import Any

import pytest

from .journal import IDLE, PerThread
from .project import Function, Project

if sys.version_info >= (3, 12):

    class Tracer:
        """Foreign code turns its own events off, and then runs at full speed."""

        def __init__(self, project: Project) -> None:
            self._project, self.threads, self.lost_events = project, IDLE, False
            monitoring, events = sys.monitoring, sys.monitoring.events
            # Ids 0 to 2 are meant for debuggers, coverage and profilers, and Hypothesis takes 3.
            free = [tool for tool in (4, 5) if monitoring.get_tool(tool) is None]
            if not free:
                raise pytest.UsageError("--tracesift: other tools hold every sys.monitoring id")
            self._tool = free[0]
            callbacks: dict[int, Callable[..., object]] = {
                events.PY_START: self._on_call(leaving=False, foreign=monitoring.DISABLE),
                events.PY_RESUME: self._on_call(leaving=False, foreign=monitoring.DISABLE),
                events.PY_RETURN: self._on_call(leaving=True, foreign=monitoring.DISABLE),
                events.PY_YIELD: self._on_call(leaving=True, foreign=monitoring.DISABLE),
                # These two cannot be turned off for one function.
                events.PY_THROW: self._on_call(leaving=False, foreign=None),
                events.PY_UNWIND: self._on_call(leaving=True, foreign=None),
                events.LINE: self._on_line,
            }
            monitoring.use_tool_id(self._tool, "tracesift")
            for event, callback in callbacks.items():
                monitoring.register_callback(self._tool, event, callback)
            monitoring.set_events(self._tool, sum(callbacks))

        def resume(self, threads: PerThread) -> None:
            self.threads = threads

        def pause(self) -> None:
            self.threads = IDLE

        def close(self) -> None:
            sys.monitoring.set_events(self._tool, 0)
            sys.monitoring.free_tool_id(self._tool)

        def _on_call(self, *, leaving: bool, foreign: object) -> Callable[..., object]:
            def callback(code: CodeType, _offset: int, _value: object = None) -> object:
                try:
                    function = self._project.functions[id(code)]
                except KeyError:
                    function = self._project.learn(code)
                if function is None:
                    return foreign
                try:
                    self.threads.write(function.exit if leaving else function.enter)
                except ValueError:
                    self.lost_events = True
                return None

            return callback

        def _on_line(self, code: CodeType, line: int) -> object:
            function: Function | None = self._project.functions.get(id(code))
            if function is None:
                return sys.monitoring.DISABLE
            try:
                self.threads.write(function.lines[line])
            except ValueError:
                self.lost_events = True
            return None

else:
    _Callback = Callable[[FrameType, str, Any], Any]

    class Tracer:
        """Foreign code costs one callback a call, and none a line."""

        def __init__(self, project: Project) -> None:
            if gettrace() is not None:
                raise pytest.UsageError(
                    "--tracesift: a debugger or coverage tool is already tracing; "
                    "turn it off (--no-cov), or use Python 3.12 or later"
                )
            self._project, self.threads, self.lost_events = project, IDLE, False
            self._callbacks: dict[int, _Callback | None] = {}
            threading.settrace(self._on_call)

        def resume(self, threads: PerThread) -> None:
            self.threads = threads
            settrace(self._on_call)

        def pause(self) -> None:
            # Python drops a trace function that overflows the stack, and a debugger replaces it.
            self.lost_events |= gettrace() != self._on_call
            settrace(None)
            self.threads = IDLE

        def close(self) -> None:
            threading.settrace(None)

        def _on_call(self, frame: FrameType, event: str, _value: object) -> _Callback | None:
            try:
                callback = self._callbacks[id(frame.f_code)]
            except KeyError:
                function = self._project.learn(frame.f_code)
                callback = self._callback_for(function) if function else None
                self._callbacks[id(frame.f_code)] = callback
            return callback(frame, event, None) if callback else None

        def _callback_for(self, function: Function) -> _Callback:
            lines = function.lines
            calls = {"call": function.enter, "return": function.exit, "exception": b""}

            def callback(frame: FrameType, event: str, _value: object) -> _Callback:
                try:
                    self.threads.write(lines[frame.f_lineno] if event == "line" else calls[event])
                except ValueError:
                    self.lost_events = True
                return callback

            return callback
