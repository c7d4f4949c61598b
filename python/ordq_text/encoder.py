"""Fine-tuning a transformer, and reading document vectors from it."""

import logging
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tqdm import tqdm

from ordq_text.command_line import InputError, note

LEARNING_RATE = 2e-5
WEIGHT_DECAY = 0.01
BATCH_SIZE = 16
# The paper leaves the rest at the defaults of transformers' Trainer: this clipping, a linear
# decay of the learning rate, and no weight decay on biases and layer norms.
MAX_GRADIENT_NORM = 1.0
# Training sorts by length only within this many batches, so that batches differ between epochs.
BATCHES_PER_SORT = 50


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    classes: Sequence[int]


@dataclass(frozen=True)
class History:
    validation_losses: list[float]
    best_epoch: int  # From 1.


class Encoder:
    """A pretrained model with a new classification head, on a GPU if there is one."""

    def __init__(self, name: str, class_count: int, max_length: int, seed: int) -> None:
        # Its report of a newly initialised head would alarm for no reason.
        transformers.logging.set_verbosity(logging.ERROR)
        torch.manual_seed(seed)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, num_labels=class_count, ignore_mismatched_sizes=True, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot load the model `{name}`: {error}",
                fix="--model takes a name on the Hugging Face hub, or a folder",
            ) from error
        if max_length > self._tokenizer.model_max_length:
            raise InputError(
                f"`{name}` takes at most {self._tokenizer.model_max_length} tokens",
                fix="lower --max-length",
            )
        self._max_length = max_length
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._model.to(self.device)

    def fine_tune(
        self, fitting: Examples, stopping: Examples, epochs: int, rng: random.Random
    ) -> History:
        """Trains on `fitting`, and keeps the epoch with the least loss on `stopping`."""
        parameters = list(self._model.parameters())
        optimizer = torch.optim.AdamW(
            [
                {"params": [p for p in parameters if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
                {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
            ],
            lr=LEARNING_RATE,
            fused=True,
        )
        steps = epochs * math.ceil(len(fitting.texts) / BATCH_SIZE)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
        lengths = self._lengths(fitting.texts)

        losses: list[float] = []
        best_weights = {}
        for epoch in range(1, epochs + 1):
            self._model.train()
            for batch in _progress(shuffled_batches(lengths, rng), f"Epoch {epoch} of {epochs}"):
                torch.autograd.backward(self._batch_loss(fitting, batch))
                torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
            loss = self.loss(stopping)
            note(f"Epoch {epoch}: validation loss {loss:.4f}")
            if not losses or loss < min(losses):
                best_weights = {
                    name: weight.to("cpu", copy=True)
                    for name, weight in self._model.state_dict().items()
                }
            losses.append(loss)
        self._model.load_state_dict(best_weights)
        return History(losses, best_epoch=losses.index(min(losses)) + 1)

    def loss(self, examples: Examples) -> float:
        """Returns the mean cross-entropy."""
        self._model.eval()
        batches = batches_by_length(range(len(examples.texts)), self._lengths(examples.texts))
        with torch.inference_mode():
            total = sum(
                self._batch_loss(examples, batch).item() * len(batch)
                for batch in _progress(batches, "Validating")
            )
        return total / len(examples.texts)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Returns, in the order of `texts`, the mean over all layers of the [CLS] vector."""
        self._model.eval()
        vectors = np.empty((len(texts), self._model.config.hidden_size), dtype=np.float32)
        batches = batches_by_length(range(len(texts)), self._lengths(texts))
        with torch.inference_mode():
            for batch in _progress(batches, "Embedding"):
                output = self._model.base_model(
                    **self._inputs(texts, batch), output_hidden_states=True
                )
                layers = output.hidden_states[1:]  # The first entry is the input to layer 1.
                mean = torch.stack([layer[:, 0] for layer in layers]).mean(dim=0)
                vectors[batch] = mean.cpu().numpy()
        return vectors

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        return [
            len(self._tokenizer.encode(text, truncation=True, max_length=self._max_length))
            for text in tqdm(texts, desc="Counting tokens", unit="text", delay=2)
        ]

    def _inputs(self, texts: Sequence[str], batch: Sequence[int]) -> dict[str, torch.Tensor]:
        encoded = self._tokenizer(
            [texts[row] for row in batch],
            truncation=True,
            max_length=self._max_length,
            padding=True,
            padding_side="right",
            return_tensors="pt",
        )
        return {name: tensor.to(self.device) for name, tensor in encoded.items()}

    def _batch_loss(self, examples: Examples, batch: Sequence[int]) -> torch.Tensor:
        logits = self._model(**self._inputs(examples.texts, batch)).logits
        classes = torch.tensor([examples.classes[row] for row in batch], device=self.device)
        return torch.nn.functional.cross_entropy(logits, classes)


def batches_by_length(rows: Sequence[int], lengths: Sequence[int]) -> list[list[int]]:
    """Similar lengths need little padding. The longest come first, to run out of memory early."""
    ordered = sorted(rows, key=lambda row: -lengths[row])
    return [ordered[start : start + BATCH_SIZE] for start in range(0, len(ordered), BATCH_SIZE)]


def shuffled_batches(lengths: Sequence[int], rng: random.Random) -> list[list[int]]:
    rows = rng.sample(range(len(lengths)), len(lengths))
    span = BATCH_SIZE * BATCHES_PER_SORT
    batches = []
    for start in range(0, len(rows), span):
        batches += batches_by_length(rows[start : start + span], lengths)
    rng.shuffle(batches)
    return batches


def _progress(batches: Sequence[list[int]], title: str) -> Iterator[list[int]]:
    with tqdm(total=sum(map(len, batches)), desc=title, unit="text", mininterval=1) as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))
