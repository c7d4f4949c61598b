"""Times HDy and EDy in ordq and in quantificationlib, on the same posteriors of letter.

Both sides learn from the labelled posteriors and then take each sample by itself, on one thread.
They take turns for three rounds, and each side's fastest counts.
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
from quantificationlib.optimization import solve_hd
from split import Array
from threadpoolctl import threadpool_limits

PEERS = {"hdy": HDy(n_bins=8), "edy": EDy()}
TOLERANCES = {"hdy": 5e-4, "edy": 1e-5}


def run_ordq() -> dict[str, Array]:
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "dump.h5")
        output_of([BUILD / "bench_per_sample", ROOT / "bench" / "letter-matching.toml", dump])
        with h5py.File(dump) as file:
            names: list[str] = []
            file.visit(names.append)
            return {n: file[n][()] for n in names if isinstance(file[n], h5py.Dataset)}


def run_peer(name: str, work: dict[str, Array], samples: Array) -> tuple[float, Array]:
    labelled = work["labelled/posteriors"]
    start = time.process_time()
    peer = PEERS[name].fit(labelled, work["labelled/labels"], predictions_train=labelled)
    estimates = np.array([peer.predict(None, predictions_test=sample) for sample in samples])
    return time.process_time() - start, estimates


def converged_hdy(samples: Array) -> Array:
    """The peer's solver, ECOS, stops short of the minimum. This gives the peer's own problem to
    Clarabel, without the empty bins, which add nothing to the loss."""
    peer, estimates = PEERS["hdy"], []
    for sample in samples:
        peer.predict(None, predictions_test=sample)
        rows, observed = peer.train_distrib_, peer.test_distrib_
        filled = (observed[:, 0] > 0) & rows.any(axis=1)
        problem = solve_hd(rows[filled], observed[filled], rows.shape[1])[0]
        problem.solve(solver="CLARABEL")
        estimates.append(problem.variables()[0].value)
    return np.array(estimates)


def main() -> None:
    ours, theirs = dict.fromkeys(PEERS, np.inf), dict.fromkeys(PEERS, np.inf)
    estimates = {}
    for _ in range(3):
        work = run_ordq()
        samples = work["posteriors"][work["samples"]]
        for name in PEERS:
            seconds, estimates[name] = run_peer(name, work, samples)
            theirs[name] = min(theirs[name], seconds)
            seconds = float(work[f"{name}/fit_seconds"] + work[f"{name}/sample_seconds"])
            ours[name] = min(ours[name], seconds)
    gaps = {name: np.abs(estimates[name] - work[f"{name}/estimates"]).max() for name in PEERS}
    for name in PEERS:
        print(
            f"{name}: {ours[name]:.3f} CPU s against {theirs[name]:.2f}, "
            f"1/{theirs[name] / ours[name]:.0f}; largest difference {gaps[name]:.1e}"
        )
    gaps["hdy"] = np.abs(converged_hdy(samples) - work["hdy/estimates"]).max()
    print(f"hdy: with the peer's problem solved to convergence, {gaps['hdy']:.1e}")
    if any(gaps[name] > TOLERANCES[name] for name in PEERS):
        raise SystemExit("the estimates differ")


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
