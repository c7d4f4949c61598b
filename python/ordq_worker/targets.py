"""From `file.py:Class` or `module:Class` to the class, and to an instance of it."""

from __future__ import annotations

import importlib
import json
import os
import random
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np


class PluginError(Exception):
    """A fault whose message needs no name of a type before it."""


def module_of(target: str) -> str:
    """A file gets a name that no installed module has."""
    source = target.rpartition(":")[0]
    return "_plugin_" + re.sub(r"\W", "_", Path(source).stem) if source.endswith(".py") else source


def load(target: bytes) -> Any:
    found = importlib.import_module(module_of(os.fsdecode(target)))
    for name in target.decode().rpartition(":")[2].split("."):
        found = getattr(found, name)
    return found


def built(value: Any) -> Any:
    """A job's value as an argument. TOML has no None, and a table with `python` is an object."""
    if isinstance(value, list):
        return [built(entry) for entry in value]
    if not isinstance(value, dict):
        return None if value == "None" else value
    entries = {key: built(entry) for key, entry in value.items()}
    return load(entries.pop("python").encode())(**entries) if "python" in entries else entries


def keywords_of(setting: bytes) -> dict[str, Any]:
    return {key: built(value) for key, value in json.loads(setting).items()}


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def matrix_of(dense: Any, sparse: dict[str, Any] | None = None) -> Any:
    """An array, or if there are sparse columns, a CSR matrix with the dense ones first."""
    if sparse is None:
        return dense
    from scipy.sparse import csr_matrix, hstack

    parts = (sparse["values"], sparse["columns"], sparse["starts"])
    right = csr_matrix(parts, shape=(len(dense), sparse["width"]))
    return hstack([csr_matrix(dense), right], format="csr") if dense.shape[1] > 0 else right
