"""Fine-tunes a pretrained model on labelled texts, and writes a data set of their embeddings."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from ordq_text.command_line import InputError, at_least, exit_status, note, share
from ordq_text.corpus import Document, Labels, parse_labels, read_documents
from ordq_text.files import replacing
from ordq_text.stratify import POOLS, generator, split

DEFAULT_TRAIN = 20_000


@dataclass(frozen=True)
class DataSet:
    """Only the rows in `pools` are written. `holdout` is part of the training pool."""

    documents: list[Document]
    labels: Labels
    pools: dict[str, list[int]]
    holdout: list[int]

    def rows(self) -> list[int]:
        return sorted(row for pool in self.pools.values() for row in pool)

    def texts(self, rows: Sequence[int]) -> list[str]:
        return [self.documents[row].text for row in rows]

    def classes(self, rows: Sequence[int]) -> list[int]:
        return [self.labels.classes[row] for row in rows]

    def train_without_holdout(self) -> list[int]:
        return sorted(set(self.pools["train"]) - set(self.holdout))


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ordq fine-tune", description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="CSV", help="one file, or train, validation, test")
    add("-o", "--output", required=True, type=Path, help="the HDF5 file to write")
    add("--label", default="label", help="the column of labels (default: %(default)s)")
    add("--text", default="text", help="the column of texts (default: %(default)s)")
    add("--rows", type=at_least(1), help="use a stratified part of the file (default: all)")
    add(
        "--train",
        type=at_least(1),
        help=f"rows in the training pool; the rest is halved (default: {DEFAULT_TRAIN})",
    )
    add("--holdout", type=share, help="share of the training pool to keep from fine-tuning")
    add("--seed", type=at_least(0), default=1, help="of all draws (default: %(default)s)")
    add(
        "--model",
        default="FacebookAI/roberta-base",
        help="a name on the Hugging Face hub, or a folder (default: %(default)s)",
    )
    add(
        "--max-length",
        type=at_least(3),
        default=512,
        help="tokens to keep of each text (default: %(default)s)",
    )
    add("--epochs", type=at_least(1), default=5, help="the best is kept (default: %(default)s)")
    add(
        "--early-stopping-rows",
        type=at_least(1),
        default=1000,
        help="training rows set aside to choose the epoch (default: %(default)s)",
    )
    add("--no-fine-tuning", action="store_true", help="use the model as it is")
    options = parser.parse_args(arguments)
    if len(options.files) not in (1, len(POOLS)):
        parser.error("give one file, or three: train, validation and test")
    if len(options.files) > 1 and (options.rows or options.train):
        parser.error("three files are the three pools, so --rows and --train do not apply")
    if options.seed >= 2**63:
        parser.error("argument --seed: must be below 2^63")
    return options


def draw_pools(classes: Sequence[int], options: argparse.Namespace) -> dict[str, list[int]]:
    path = options.files[0]
    row_count = options.rows or len(classes)
    train_count = options.train or DEFAULT_TRAIN
    if row_count > len(classes):
        raise InputError(f"--rows is {row_count:,}, but there are {len(classes):,} rows", path)
    if train_count + 2 > row_count:
        raise InputError(
            f"{row_count:,} rows are too few for {train_count:,} to train and two more pools",
            path,
            fix="lower --train",
        )
    rng = generator(options.seed, "pools")
    rows, _ = split(range(len(classes)), classes, row_count, rng)
    train, rest = split(rows, classes, train_count, rng)
    validation, test = split(rest, classes, len(rest) // 2, rng)
    return dict(zip(POOLS, (train, validation, test), strict=True))


def require_every_class(data: DataSet, rows: Sequence[int], part: str, fix: str) -> None:
    present = set(data.classes(rows))
    for document, class_index in zip(data.documents, data.labels.classes, strict=True):
        if class_index not in present:
            raise InputError(
                f"no row of class `{document.label}` is in {part}",
                document.path,
                document.line,
                fix=fix,
            )


def load(options: argparse.Namespace) -> DataSet:
    documents: list[Document] = []
    rows_by_file = []
    for path in options.files:
        start = len(documents)
        documents += read_documents(path, options.label, options.text)
        rows_by_file.append(list(range(start, len(documents))))
    labels = parse_labels(documents)
    if len(labels.values) < 2:
        raise InputError("all rows have the same label", options.files[0])

    if len(options.files) == 1:
        pools = draw_pools(labels.classes, options)
    else:
        pools = dict(zip(POOLS, rows_by_file, strict=True))
    holdout_count = round((options.holdout or 0) * len(pools["train"]))
    holdout, _ = split(
        pools["train"], labels.classes, holdout_count, generator(options.seed, "holdout")
    )

    data = DataSet(documents, labels, pools, holdout)
    for name, rows in pools.items():
        require_every_class(data, rows, f"the {name} pool", "check the label, or enlarge the pool")
    if options.holdout:
        require_every_class(data, holdout, "the hold-out", "raise --holdout")
        require_every_class(
            data, data.train_without_holdout(), "the rest of the train pool", "lower --holdout"
        )
    return data


def fine_tuning_rows(data: DataSet, options: argparse.Namespace) -> tuple[list[int], list[int]]:
    """Returns the rows that choose the epoch, and those that train."""
    rows = data.train_without_holdout()
    count = options.early_stopping_rows
    if 2 * count > len(rows):
        raise InputError(
            f"early stopping would take {count:,} of only {len(rows):,} rows for fine-tuning",
            fix=f"set --early-stopping-rows to {len(rows) // 2} or less",
        )
    return split(rows, data.labels.classes, count, generator(options.seed, "early stopping"))


def compute_embeddings(
    data: DataSet, options: argparse.Namespace
) -> tuple[NDArray[np.float32], dict[str, object]]:
    """Returns a vector for each of `data.rows()`, and how they were made."""
    stopping, fitting = ([], []) if options.no_fine_tuning else fine_tuning_rows(data, options)

    # PyTorch takes seconds to load, which --help and errors in the input need not wait for.
    from ordq_text.encoder import Encoder, Examples

    encoder = Encoder(options.model, len(data.labels.values), options.max_length, options.seed)
    note(f"Running {options.model} on {encoder.device}")
    provenance: dict[str, object] = {
        "sources": [path.name for path in options.files],
        "model": options.model,
        "max_length": options.max_length,
        "seed": options.seed,
        "holdout": options.holdout or 0.0,
        "fine_tuning_rows": len(fitting),
        "early_stopping_rows": len(stopping),
        "epochs_run": 0,
        "device": str(encoder.device),
        "torch_version": version("torch"),
        "transformers_version": version("transformers"),
    }
    if fitting:
        history = encoder.fine_tune(
            Examples(data.texts(fitting), data.classes(fitting)),
            Examples(data.texts(stopping), data.classes(stopping)),
            options.epochs,
            generator(options.seed, "batches"),
        )
        provenance |= {
            "epochs_run": len(history.validation_losses),
            "best_epoch": history.best_epoch,
            "validation_losses": history.validation_losses,
        }
    return encoder.embed(data.texts(data.rows())), provenance


def write(
    path: Path, data: DataSet, embeddings: NDArray[np.float32], provenance: dict[str, object]
) -> None:
    rows = data.rows()
    labels = [data.labels.values[class_index] for class_index in data.classes(rows)]
    pool_of_row = {row: name for name, pool in data.pools.items() for row in pool}
    utf8 = h5py.string_dtype()
    with h5py.File(path, "w") as file:
        file["embedding"] = embeddings
        file["label"] = np.array(labels, dtype=utf8 if isinstance(labels[0], str) else None)
        file["ordq_pool"] = np.array([pool_of_row[row] for row in rows], dtype=utf8)
        if data.holdout:
            file["ordq_holdout"] = np.isin(rows, data.holdout).astype(np.int8)
        file.attrs.update(provenance)


def run(options: argparse.Namespace) -> None:
    with replacing(options.output, options.files) as temporary:
        data = load(options)
        note("Pools: " + ", ".join(f"{len(rows):,} {name}" for name, rows in data.pools.items()))
        embeddings, provenance = compute_embeddings(data, options)
        write(temporary, data, embeddings, provenance)
    note(f"Wrote {options.output}")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_options(arguments)
    return exit_status(lambda: run(options))
