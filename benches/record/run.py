"""Measures what each probe costs: `python3 benches/record/run.py`, with tracesift on the path.

Times are medians of processor time, in the child processes. The Python that runs this needs pytest.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
REPEATS = 7
PYTHON_TEST = """\
import pytest, workload
@pytest.mark.parametrize("start", range(0, 20_000, 1000))
def test_steps(start):
    assert sum(map(workload.steps, range(start, start + 1000)))
"""


def run(script: str) -> str:
    return subprocess.run(
        script, shell=True, check=True, capture_output=True, text=True
    ).stdout


def seconds(script: str) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run(script)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return statistics.median(once() for _ in range(REPEATS))


def compare(title: str, plain: str, recorded: str) -> None:
    before, after = seconds(plain), seconds(recorded)
    events = int(run("gzip -dc traces/* | grep -vc '^#'"))
    print(
        f"{title}: {before:.3f} s plain, {after:.3f} s recorded, {after / before:.1f} times; "
        f"{events:,} events, {(after - before) / events * 1e9:.0f} ns each"
    )


def measure_c(compiler: str) -> None:
    record = "tracesift record --overwrite --max-events 99000000"
    run(
        f"{compiler} -O0 workload.c -o plain; tracesift compile {compiler} workload.c -o probed"
    )
    compare(f"{compiler}, tight loop", "./plain 20000", f"{record} ./probed 20000")
    # The shell's `times` gives the test's own share, without the conversion that follows it.
    Path("timed").write_text("./probed 20000; times > times.txt")
    run(f"{record} --tests timed")
    user, system = Path("times.txt").read_text().split()[2:]
    print(f"  the test itself, while recorded: {user} user, {system} system")
    run(
        f"{compiler} -O0 semver.c -o plain; tracesift compile {compiler} semver.c -o probed"
    )
    run(
        "sed -n 's/ =>.*//p' tests.txt | grep -v '^#' | sed 's|^|./plain |' > plain.txt"
    )
    plain = "xargs -d '\\n' -n 1 sh -c < plain.txt || true"
    compare(
        f"{compiler}, semver's 400 tests", plain, f"{record} --tests tests.txt ./probed"
    )


def measure_python() -> None:
    Path("test_workload.py").write_text(PYTHON_TEST)
    plain = (
        f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH={REPOSITORY}/probes/pytest "
        f"{sys.executable} -m pytest -p pytest_tracesift.plugin"
    )
    title = f"Python {sys.version.split()[0]}, tight loop"
    compare(title, plain, f"{plain} --tracesift --tracesift-overwrite")


def measure_mote() -> None:
    run(f"avr-gcc -mmcu=atmega128 -Os -I{REPOSITORY}/probes mote_cost.c -o mote.elf")
    print(
        run(
            "timeout 60 simavr -m atmega128 -f 7372800 mote.elf 2>&1 | grep -o 'cycles[^.]*'"
        )
    )
    print("bytes:")
    print(
        run(
            "avr-nm -S -t d mote.elf | grep -E 'point|next_char|items|tracesift|udivmodqi4$'"
        )
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for folder in (HERE, REPOSITORY / "examples/semver"):
            shutil.copytree(folder, scratch, dirs_exist_ok=True)
        os.chdir(scratch)
        measure_c("gcc")
        measure_c("clang")
        measure_python()
        measure_mote()


if __name__ == "__main__":
    main()
