"""Runs the real binary, alone or under the real mpirun."""

import contextlib
import csv
import io
import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
ORDQ = Path(os.environ.get("ORDQ_BUILD", ROOT / "build")) / "ordq"
FILES = ROOT / "tests" / "files"
RESULTS_OF_VERSION_1 = ["result-v1", "result-v1-intervals", "result-v1-training"]
LOGS = {"tasks", "preparation"}
PATIENCE = 300  # Seconds after which a run counts as hung.

# All ranks are on this machine, so MPI need not look for a network, nor complain of having none.
os.environ.setdefault("OMPI_MCA_btl", "^tcp")
# Plug-ins get the packages of the tests.
os.environ["ORDQ_PYTHON"] = sys.executable

# All twelve methods, in about a second.
SMALL = [
    ROOT / "tests" / "end_to_end" / "twelve-methods.toml",
    "--set=data={ rows = 4000, train = 2000, bins.count = 5 }",
    "--set=samples={ size = 100, validation = 60, test = 130 }",
    "--set=select.measure=['nmd', 'rnod']",
]
# Long enough to be interrupted.
LONGER = [*SMALL, "--set=repeats=10"]


def command(arguments, ranks=None):
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks] if ranks else []
    return [str(word) for word in [*launcher, ORDQ, *arguments]]


def ordq(*arguments, ranks=None, status=0, env=None, progress=False, **options):
    """A `status` of None allows any. Lines of progress depend on the machine's load, so they are
    left out unless `progress` asks for them."""
    done = subprocess.run(
        command(arguments, ranks),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        env=os.environ | (env or {}),
        **options,
    )
    assert status in (None, done.returncode), done.stderr
    if not progress:
        done.stderr = re.sub(r"(?m)^[a-z ]+: (.* so far|\d+% done.*)\n", "", done.stderr)
    return done


def refusal(*arguments, **options):
    """The one error message of a command that must exit with 2."""
    done = ordq(*arguments, status=2, **options)
    assert done.stdout == ""
    assert done.stderr.startswith("error: ")
    assert done.stderr.count("error: ") == 1
    assert "\nhelp: " in done.stderr
    return done.stderr


def cap_resources():
    """For `preexec_fn`: a gigabyte, and few enough seconds of CPU that a loop ends soon."""
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def rows_of(*arguments):
    return list(csv.DictReader(io.StringIO(ordq(*arguments).stdout)))


def example(page, language):
    """The first block of that language in a page of the manual."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


def contents(path):
    """The bits of every dataset but the logs of tasks."""
    found = {}

    def visit(name, item):  # h5py's own skips the further names of a dataset.
        if isinstance(item, h5py.Group):
            for member, own in item.items():
                visit(f"{name}/{member}".lstrip("/"), own)
        elif not LOGS & set(name.split("/")):
            text = item.dtype.kind == "O"
            found[name] = repr(item[...].tolist()) if text else item[...].tobytes()

    with h5py.File(path) as file:
        visit("", file)
    return found


def differences(first, second):
    ours, theirs = contents(first), contents(second)
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def pieces(path, run=None):
    """The pieces of work that one run has done, or that all have."""
    with h5py.File(path) as file:
        log = zip(file["tasks/run"][:], file["tasks/pieces"][:], strict=True)
        return sum(count for number, count in log if run in (None, number))


class Running:
    """A run in the background, in a session of its own."""

    def __init__(self, job, output, ranks=None, env=None):
        self.journal = Path(f"{output}.journal")
        self.process = subprocess.Popen(
            command(["run", *job, "-o", output], ranks),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | (env or {}),
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def await_journal(self, size=200_000):
        deadline = time.monotonic() + PATIENCE
        while not (self.journal.exists() and self.journal.stat().st_size >= size):
            assert self.process.poll() is None, self.process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.002)

    def members(self):
        numbers = [int(entry.name) for entry in Path("/proc").glob("[0-9]*")]
        for number in numbers:
            with contextlib.suppress(OSError):
                if os.getsid(number) == self.process.pid:
                    yield number

    def rank(self, rank):
        mark = f"\0OMPI_COMM_WORLD_RANK={rank}\0".encode()
        return next(n for n in self.members() if mark in Path(f"/proc/{n}/environ").read_bytes())

    def kill(self):
        for number in self.members():
            with contextlib.suppress(OSError):
                os.kill(number, signal.SIGKILL)
        self.process.wait()

    def end(self):
        """The exit status and the messages."""
        messages = self.process.communicate(timeout=PATIENCE)[1]
        return self.process.returncode, messages
