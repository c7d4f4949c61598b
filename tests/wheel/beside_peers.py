"""`beside_peers.py ordq|peers`: the wheel's HDF5, XGBoost and OpenMP work in one process with those
of other wheels, whichever is loaded first. scripts/test-wheel runs it."""

import importlib
import sys

for name in {"ordq": ["ordq"], "peers": ["h5py", "xgboost", "sklearn.ensemble"]}[sys.argv[1]]:
    importlib.import_module(name)


def main() -> None:
    import h5py
    import numpy as np
    import ordq
    from sklearn.ensemble import HistGradientBoostingClassifier
    from xgboost import XGBClassifier

    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 900)
    x = 4 * np.eye(3)[y] + rng.normal(size=(900, 3))
    sample = 4 * np.eye(3)[np.repeat([0, 1, 2], [300, 150, 50])] + rng.normal(size=(500, 3))

    peers = [XGBClassifier(n_estimators=20), HistGradientBoostingClassifier(max_iter=20)]
    for classifier in [peers[0], "xgboost", *peers, "svm", "xgboost"]:
        quantifier = ordq.Quantifier(method="pacc", classifier=classifier).fit(x, y)
        np.testing.assert_allclose(quantifier.predict(sample), [0.6, 0.3, 0.1], atol=0.05)

    quantifier.save("peers.h5")
    with h5py.File("peers.h5") as file:
        assert file.attrs["format"].startswith("ordq-")
        loaded = ordq.Quantifier.load("peers.h5")
    np.testing.assert_array_equal(loaded.predict(sample), quantifier.predict(sample))


main()
