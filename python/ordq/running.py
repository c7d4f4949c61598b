"""Running a study from Python."""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs

from ordq._core import RunRequest, run_study
from ordq._job import job_text
from ordq.study import Study, load


class StudyWarning(UserWarning):
    """A doubt about a study's data, or a trial that failed."""


class StatusLine:
    """One line on standard error that rewrites itself, in a terminal and in a notebook."""

    def __init__(self, visible: bool) -> None:
        self.visible = visible
        self.width = 0
        self.next_update = 0.0

    def show(self, phase: str, share_done: float | None, seconds_left: float | None) -> None:
        if time.monotonic() < self.next_update:
            return
        self.next_update = time.monotonic() + 0.2
        left = "" if seconds_left is None else f", about {seconds_left:,.0f} s left"
        self.write(f"{phase}: {share_done or 0:.0%} done{left}")

    def write(self, text: str, end: str = "") -> None:
        if self.visible:
            print(f"\r{text:{self.width or 1}}", end=end, file=sys.stderr, flush=True)
            self.width = len(text)


def run(
    job: str | os.PathLike[str] | Mapping[str, Any],
    output: str | os.PathLike[str],
    *,
    n_jobs: int | None = -1,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Study:
    """Runs or resumes a study on this machine's threads, as `ordq run` does, and loads its result.

    Parameters
    ----------
    job
        The path of a job, or a dictionary with its tables. In a dictionary, `data` and each entry
        of `datasets` may have `items` in place of `path`, or may be just those items: a data frame,
        a pair `(X, y)`, or a `LabelledCollection` or `Dataset` of QuaPy. `python` may be a class.
    output
        The result file. Its journal is kept beside it.
    n_jobs
        The number of threads, counted as scikit-learn does.
    overwrite
        Whether to replace an output that holds a different study.
    progress
        Whether to show a status line; by default in a terminal or a notebook.
    """
    is_watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    line = StatusLine(is_watched if progress is None else progress)
    with tempfile.TemporaryDirectory(prefix="ordq-") as folder:
        if isinstance(job, Mapping):
            path, text = "job", job_text({"name": Path(output).stem, **job}, Path(folder))
        else:
            path, text = os.fspath(job), ""
        request = RunRequest(path, os.fspath(output), [], overwrite, text)
        notices, failures, trials = run_study(request, effective_n_jobs(n_jobs), line.show)
    line.write(f"{trials - len(failures):,} of {trials:,} trials succeeded", end="\n")
    if len(failures) == trials:
        raise RuntimeError(f"every trial failed; the first is {failures[0]}")
    for notice in notices:
        if notice.is_plain_note:
            line.write(notice.line, end="\n")
        else:
            warnings.warn(notice.text, StudyWarning, stacklevel=2)
    if failures:
        message = f"{len(failures):,} of {trials:,} trials failed; the first is {failures[0]}"
        warnings.warn(message, StudyWarning, stacklevel=2)
    return load(output)
