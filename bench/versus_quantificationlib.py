"""Times HDy and EDy in ordq and in quantificationlib, on the same posteriors of letter.

Both sides learn from the labelled posteriors and then take each sample by itself, on one thread.
"""

import tempfile
import time
import warnings
from pathlib import Path

import h5py
import numpy as np
from harness import BUILD, ROOT, output_of
from quantificationlib.multiclass.df import HDy
from quantificationlib.multiclass.energy import EDy
from split import Array
from threadpoolctl import threadpool_limits

PEERS = {"hdy": (HDy(n_bins=8), 5e-4), "edy": (EDy(), 1e-5)}


def converged(peer: HDy, samples: Array) -> Array:
    """The peer lets ECOS stop at a feasibility of 1e6. This solves its problems again without."""
    estimates = []
    for sample in samples:
        peer.predict(None, predictions_test=sample)
        peer.problem_.solve(solver="ECOS")
        estimates.append(peer.problem_.variables()[0].value)
    return np.array(estimates)


def compare(name: str, ours: h5py.File) -> bool:
    """Prints a row, and says whether the estimates agree."""
    peer, tolerance = PEERS[name]
    labelled, labels = ours["labelled/posteriors"][:], ours["labelled/labels"][:]
    samples = ours["posteriors"][:][ours["samples"][:]]
    start = time.process_time()
    peer.fit(labelled, labels, predictions_train=labelled)
    fitted = time.process_time()
    estimates = np.array([peer.predict(None, predictions_test=sample) for sample in samples])
    theirs = np.array([fitted - start, time.process_time() - fitted])
    mine = np.array([ours[name]["fit_seconds"][()], ours[name]["sample_seconds"][()]])
    gap = float(np.abs(estimates - ours[name]["estimates"][:]).max())
    each = 1000 / len(samples)
    print(
        f"{name}: {mine.sum():.3f} s against {theirs.sum():.1f} s, "
        f"1/{theirs.sum() / mine.sum():.0f}; per sample {mine[1] * each:.3f} ms against "
        f"{theirs[1] * each:.1f} ms; largest difference {gap:.1e}"
    )
    if name == "hdy":
        gap = float(np.abs(converged(peer, samples) - ours[name]["estimates"][:]).max())
        print(f"     with the peer's solver run to convergence, {gap:.1e}")
    return gap <= tolerance


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "dump.h5")
        output_of([BUILD / "bench_per_sample", ROOT / "bench" / "letter-matching.toml", dump])
        with (
            h5py.File(dump) as ours,
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore"),
        ):
            differing = [name for name in PEERS if not compare(name, ours)]
    if differing:
        raise SystemExit(f"the estimates differ: {differing}")


if __name__ == "__main__":
    main()
