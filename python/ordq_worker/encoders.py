"""What src/features/pretrained.cpp asks of a pretrained text model: to be found, and to embed."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ordq_worker.text_model import TextModel

Tree = dict[str, Any]
INSTALL = (
    "install the extra `ordq[text]`, or run `pip install sentence-transformers`; "
    "ORDQ_PYTHON can name the interpreter that has them"
)


class EncoderError(Exception):
    def __init__(self, cause: str, fix: str) -> None:
        self.cause = cause
        self.fix = fix


LOADED: dict[tuple[bytes, bytes, bytes], TextModel] = {}


def model_of(name: bytes, revision: bytes, rule: bytes) -> TextModel:
    """Keeps one model, under the revision that it turned out to have."""
    if (name, revision, rule) in LOADED:
        return LOADED[name, revision, rule]
    LOADED.clear()
    # Otherwise transformers asks the hub to convert the weights of an old model.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    try:
        from ordq_worker.text_model import TextModel

        model = TextModel(os.fsdecode(name), revision.decode(), as_declared=rule == b"declared")
    except ImportError as error:
        raise EncoderError(
            f"a pretrained encoder needs a package that Python lacks: {error}",
            INSTALL,
        ) from error
    return LOADED.setdefault((name, model.revision.encode(), rule), model)


def with_faults_as_answers(question: Callable[..., Tree]) -> Callable[..., Tree]:
    def ask(**arguments: Any) -> Tree:
        try:
            return question(**arguments)
        except EncoderError as error:
            return {"cause": error.cause, "fix": error.fix}

    return ask


@with_faults_as_answers
def find(name: bytes, revision: bytes, rule: bytes) -> Tree:
    model = model_of(name, revision, rule)
    return {"revision": model.revision, "width": model.width}


@with_faults_as_answers
def embed(name: bytes, revision: bytes, rule: bytes, texts: list[bytes], threads: int) -> Tree:
    decoded = [text.decode(errors="replace") for text in texts]
    return {"vectors": model_of(name, revision, rule).embed(decoded, threads)}
