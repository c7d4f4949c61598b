"""What the benchmark scripts share: where things are, and timed runs of ordq."""

import csv
import io
import os
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ORDQ_BUILD", ROOT / "build"))
ORDQ = BUILD / "ordq"

Command = list[str | Path]


@dataclass(frozen=True)
class Timing:
    """Seconds on the clock, and CPU seconds of all processes."""

    wall: float
    cpu: float


def mpirun(ranks: int) -> Command:
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def timed(command: Command) -> Timing:
    def children_cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    wall, cpu = time.perf_counter(), children_cpu()
    output_of(command)
    return Timing(time.perf_counter() - wall, children_cpu() - cpu)


def table_of(result: Path) -> list[dict[str, str]]:
    text = output_of([ORDQ, "table", result, "--format", "csv"])
    return list(csv.DictReader(io.StringIO(text)))
