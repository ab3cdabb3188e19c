"""How a test failed: its message, its traceback and its output."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from traceback import walk_tb
from typing import Any

import pytest

# Of a longer text, this many first lines and as many last are kept.
_KEPT_LINES = 30
_LONGEST_LINE = 300
_MOST_PLACES = 64


@dataclass
class Failure:
    message: str
    # Innermost first.
    places: list[str] = field(default_factory=list)
    output: str = ""

    @classmethod
    def of(
        cls,
        report: pytest.TestReport,
        call: pytest.CallInfo[Any],
        name_of: Callable[[str], str | None],
    ) -> Failure:
        crash = getattr(report.longrepr, "reprcrash", None)
        frames = list(walk_tb(call.excinfo.tb)) if call.excinfo else []
        names = {file: name_of(file) for file in {frame.f_code.co_filename for frame, _ in frames}}
        named = ((names[frame.f_code.co_filename], line) for frame, line in reversed(frames))
        places = [f"{name}:{line}" for name, line in named if name and line]
        return cls(crash.message if crash else report.longreprtext, places[:_MOST_PLACES])

    def lines(self) -> Iterator[str]:
        """As a text trace has it."""
        yield from (f"# failure {line}\n" for line in _capped(self.message))
        yield from (f"# failure-at {place}\n" for place in self.places)
        yield from (f"# output {line}\n" for line in _capped(self.output))

    def summary(self) -> str:
        return next(iter(_capped(self.message)), "")


def _capped(text: str) -> list[str]:
    lines = text.rstrip().splitlines()
    left_out = len(lines) - 2 * _KEPT_LINES
    if left_out > 1:
        lines[_KEPT_LINES:-_KEPT_LINES] = [f"… {left_out:,} lines left out …"]
    return [line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE) for line in lines]
