"""Times every feature through the command, Python and a study, on a small and a tenfold input.

    bench/run features [--only PATTERN] [--against OTHER/ordq]

Times are CPU seconds on one thread. Those of Python cover the call alone, and its memory the whole
interpreter. The baseline is the time that pandas takes merely to read the same CSV files.
"""

import argparse
import contextlib
import functools
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from feature_inputs import write_inputs
from harness import ORDQ, Command

NUMBERS = "--features x0,x1,x2,x3,x4,x5,x6,x7,shop"
SCORES = "--posteriors p1,p2,p3,p4,p5"
EVENTS = "--events events.csv --data seen.csv"
LINE = f"{EVENTS} --true t0 --measured m0 --edges 0:1:20"

# Later commands read what earlier ones write.
COMMANDS = {
    "fit": f"fit old.csv --label stars {NUMBERS} -o numbers.h5",
    "fit, text": "fit old.csv --label stars --text text -o text.h5",
    "fit, groups": f"fit old.csv --label stars {NUMBERS} --group site -o other.h5",
    "fit, cuts": f"fit old.csv --label price --cuts 2,3,5,8,12,20 {NUMBERS} -o other.h5",
    "fit, several labels": f"fit old.csv --label codes --multi-label ; {NUMBERS} -o codes.h5",
    "fit, posteriors": f"fit old.csv --label stars {SCORES} -o scores.h5",
    "fit, predictions": "fit old.csv --label stars --predictions guess -o other.h5",
    "fit, sld": f"fit old.csv --label stars {NUMBERS} --method sld -o sld.h5",
    "fit, smooth": f"fit old.csv --label stars {NUMBERS} --method smooth -o smooth.h5",
    "estimate": "estimate numbers.h5 new.csv",
    "estimate, text": "estimate text.h5 texts.csv",
    "estimate, several labels": "estimate codes.h5 new.csv --by site",
    "estimate, smooth": "estimate smooth.h5 new.csv --by site",
    "estimate, bootstrap": "estimate sld.h5 new.csv --by site --interval",
    "estimate, by": "estimate scores.h5 new.csv --by site",
    "estimate, JSON Lines": "estimate scores.h5 new.jsonl --by site",
    "estimate, Parquet": "estimate scores.h5 new.parquet --by site",
    "estimate, report": "estimate scores.h5 new.csv --by day --mean --report page.html",
    "estimate, ranks": "estimate scores.h5 new.csv --by site --mean --ranks",
    "estimate, draws": "estimate scores.h5 new.csv --by site --draws 1000",
    "estimate, items": "estimate scores.h5 new.csv --by site --items items.csv",
    "estimate, gold in groups": "estimate scores.h5 new.csv --by site --gold gold",
    "estimate, gold in time": "estimate scores.h5 new.csv --by day --gold gold",
    "estimate, survey": "estimate scores.h5 new.csv --by site --gold gold --weight weight "
    "--strata shop --cluster home",
    "estimate, no model": "estimate new.csv --by site --gold gold --predictions guess",
    "pick": "pick scores.h5 new.csv --by site --rows 2000 -o picked.csv",
    "unfold": f"unfold {LINE} --counts",
    "unfold, theory and toys": f"unfold {LINE} --theory theory.txt --toys 20 --plot spectrum.svg",
    "unfold, ibu": f"unfold {LINE} --method ibu",
    "unfold, two axes": f"unfold {EVENTS} --true t0,t1 --measured m0,m1 --edges 0:1:8 "
    "--edges 0:1:4 --format hepdata",
    "run": "run classic.toml -o classic.h5",
    "run, again": "run classic.toml -o classic.h5",
    "run, intervals": "run intervals.toml -o intervals.h5",
    "run, `fit` with gold": "run natural.toml -o natural.h5",
    "table": "table classic.h5",
    "report": "report classic.h5 -o page.html",
    "export": "export classic.h5",
}
CALLS = {
    "fit": 'ordq.Quantifier().fit(read("old.csv")[numbers], read("old.csv")["stars"])',
    "estimate": 'load("numbers.h5").estimate(read("new.csv"))',
    "estimate, text": 'load("text.h5").estimate(read("texts.csv"))',
    "estimate, by": 'load("scores.h5").estimate(read("new.csv"), by="site")',
    "estimate, items": 'load("scores.h5").item_probabilities(read("new.csv"), by="site")',
    "estimate, no model": 'ordq.estimate(read("new.csv"), by="site", gold="gold", '
    'predictions="guess")',
    "pick": 'load("scores.h5").pick(read("new.csv"), by="site", rows=2000)',
    "unfold": 'ordq.unfold(events=read("events.csv"), data=read("seen.csv"), true="t0", '
    'measured="m0", edges="0:1:20")',
    "load": 'ordq.load("classic.h5").errors',
}
PROGRAM = """
import functools, time, ordq, pandas
numbers = [*(f"x{{k}}" for k in range(8)), "shop"]
read, load = functools.cache(pandas.read_csv), ordq.Quantifier.load
for name in {files}: read(name)
start = time.process_time()
{call}
print(time.process_time() - start)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def tables_in(text: str) -> list[str]:
    return sorted(set(re.findall(r"(?:old|new|texts|events|seen)\.csv", text)))


@functools.cache
def reading_seconds(path: Path) -> float:
    start = time.process_time()
    pd.read_csv(path)
    return time.process_time() - start


def cost_of(command: Command, prints_seconds: bool = False) -> Cost:
    """Through `time`, as a child of this process would start with its memory."""
    timer: Command = ["/usr/bin/time", "--format=%U %S %M"]
    done = subprocess.run([*timer, *command], capture_output=True, text=True, check=True)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Cost(float(done.stdout) if prints_seconds else user + system, kilobytes * 1024 / 1e6)


def command_cost(program: Path, line: str) -> Cost:
    words = shlex.split(line)
    is_threaded = words[0] not in {"table", "report", "export"}
    return cost_of([program, *words, *["--threads=1"] * is_threaded])


def call_cost(call: str) -> Cost:
    program = PROGRAM.format(files=tables_in(call), call=call)
    return cost_of([sys.executable, "-c", program], prints_seconds=True)


def rows(work: Path, only: str, against: Path | None) -> Iterator[list[str]]:
    small, large, other = (work / name for name in ["small", "large", "other"])
    for folder, scale in {small: 1, large: 10, other: 10}.items():
        if against or folder != other:
            write_inputs(folder, scale)
    texts = {**COMMANDS, **{f"Python's {name}": call for name, call in CALLS.items()}}
    for name, text in texts.items():
        if not re.search(only, name):
            continue
        costs = []
        for folder in small, large:
            with contextlib.chdir(folder):
                costs.append(command_cost(ORDQ, text) if name in COMMANDS else call_cost(text))
        reading = sum(reading_seconds(large / table) for table in tables_in(text))
        theirs = ""
        if against and name in COMMANDS:  # An earlier version refuses some.
            with contextlib.chdir(other), contextlib.suppress(subprocess.CalledProcessError):
                theirs = f"{command_cost(against, text).seconds:.2f}"
        yield [
            name,
            *(f"{cost.seconds:.2f}" for cost in costs),
            f"{costs[1].seconds / max(costs[0].seconds, 0.01):.1f}",
            *(f"{cost.megabytes:.0f}" for cost in costs),
            f"{reading:.2f}" if reading else "",
            theirs,
        ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", default="", help="the features whose names match this")
    parser.add_argument("--against", type=Path, help="another build of ordq, by its full path")
    arguments = parser.parse_args()
    os.environ["ORDQ_PYTHON"] = sys.executable  # It reads Parquet.
    print("| Feature | Seconds | Tenfold | Growth | MB | Tenfold | Baseline | The other build |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        try:
            for row in rows(Path(folder), arguments.only, arguments.against):
                print("|", " | ".join(row), "|", flush=True)
        except subprocess.CalledProcessError as failure:
            raise SystemExit(failure.stderr) from failure


if __name__ == "__main__":
    main()
