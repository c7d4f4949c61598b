"""What the benchmark scripts share: where things are, and timed runs of ordq."""

import csv
import io
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ORDQ_BUILD", ROOT / "build"))
ORDQ = BUILD / "ordq"

Command = list[str | Path]


@dataclass(frozen=True)
class Timing:
    """Seconds on the clock, CPU seconds of all processes, and the memory of the largest."""

    wall: float
    cpu: float
    megabytes: float


def mpirun(ranks: int) -> Command:
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def timed(command: Command) -> Timing:
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            messages.seek(0)
            raise SystemExit(messages.read())
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def table_of(result: Path) -> list[dict[str, str]]:
    text = output_of([ORDQ, "table", result, "--format", "csv"])
    return list(csv.DictReader(io.StringIO(text)))
