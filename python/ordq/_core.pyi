from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

class Data:
    def add_numbers(self, name: str, values: NDArray[Any], /) -> None: ...
    def add_words(self, name: str, values: list[str], /) -> None: ...
    def set_sparse(
        self, starts: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], /
    ) -> None: ...

class Options:
    method: str
    classifier: str
    params: list[str]
    classes: list[str]
    cuts: list[float]
    ordered: bool | None
    text: str
    encoder: str
    group: str
    weight: str
    categorical: list[str]
    posteriors: bool
    predictions: bool
    standardize: bool
    shift: str
    seed: int
    threads: int

class Notice:
    text: str
    line: str
    is_plain_note: bool

class Part:
    fitting: list[int]
    scored: list[int]

class Folds:
    classes: list[str]
    labels: list[int]
    parts: list[Part]

class Shares:
    estimate: list[float]
    low: list[float]
    high: list[float]
    warnings: list[str]
    drift: float | None
    moved: list[tuple[str, float]]
    uncertainty: list[float]

class Classified:
    width: int
    def __init__(self, width: int, values: NDArray[Any], /) -> None: ...
    def values(self) -> bytearray: ...

class Questions:
    by: list[str]
    date_order: str
    weight: str
    gold: str
    pooling: str
    mean: bool
    combine: list[str]
    against: str
    intervals: bool
    level: float | None
    draws: int
    report: bool

class Answers:
    notices: list[Notice]
    def quantities(self) -> list[str]: ...
    def by(self) -> list[str]: ...
    def keys(self) -> list[list[str]]: ...
    def warnings(self) -> list[Notice]: ...
    def estimates(self) -> Columns: ...
    def draws(self) -> Columns: ...
    def report(self) -> str: ...

class RunRequest:
    def __init__(
        self, job: str, output: str, overrides: list[str], overwrite: bool, text: str, /
    ) -> None: ...

class Model:
    @staticmethod
    def fit(data: Data, labels: list[str], options: Options, /) -> Model: ...
    @staticmethod
    def load(path: str, /) -> Model: ...
    def save(self, path: str, /) -> None: ...
    def estimate(self, sample: Data, intervals: bool, /) -> Shares: ...
    def classify(self, items: Data, /) -> Classified: ...
    def classify_from_members(self, outputs: list[Data], /) -> Classified: ...
    def aggregate(self, sample: Classified, intervals: bool, /) -> Shares: ...
    def classes(self) -> list[str]: ...
    def description(self) -> str: ...
    def notices(self) -> list[Notice]: ...

Arrays = dict[str, tuple[list[int], str, Any]]
Columns = dict[str, tuple[str, bytearray, list[str]]]

def answer(
    model: Model, outputs: list[Data], of_members: bool, about: Data, questions: Questions, /
) -> Answers: ...
def folds_of(labels: list[str], groups: list[str], options: Options, count: int, /) -> Folds: ...
def main(arguments: list[bytes], /) -> int: ...
def read_result(path: str, /) -> tuple[str, bool, list[tuple[Arrays, Columns]]]: ...
def run_study(
    request: RunRequest, threads: int, show: Callable[[str, float | None, float | None], None], /
) -> tuple[list[Notice], list[str], int]: ...
def set_font(path: bytes, /) -> None: ...
def set_interpreter(path: bytes, /) -> None: ...
def takes_sparse(options: Options, /) -> bool: ...
def version() -> str: ...
def unfold(
    task: object, /
) -> tuple[dict[str, list[float]], dict[str, list[float]], float, str, list[Notice]]: ...
