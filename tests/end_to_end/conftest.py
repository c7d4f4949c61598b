import analyst
import numpy as np
import pytest
from driver import LONGER, SMALL, ordq


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=4, help="runs to kill at random moments")
    parser.addoption("--damages", type=int, default=30, help="damaged copies of each file")
    parser.addoption("--huge", action="store_true", help="send over 2 GiB; needs 16 GB")


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """The result of the small job on one thread."""
    path = tmp_path_factory.mktemp("small") / "small.h5"
    ordq("run", *SMALL, "-o", path, "--threads", 1)
    return path


@pytest.fixture(scope="session")
def longer(tmp_path_factory):
    """The result of the longer job, uninterrupted."""
    path = tmp_path_factory.mktemp("longer") / "longer.h5"
    ordq("run", *LONGER, "-o", path)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.h5"


@pytest.fixture(scope="session")
def stars(tmp_path_factory):
    """A model of `analyst.ratings` under prior shift."""
    labelled = analyst.ratings([500, 500, 500], np.random.default_rng(0))
    return analyst.fit(
        tmp_path_factory.mktemp("stars"), labelled, "--shift=prior", "--classifier=lr"
    )


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new.csv"
