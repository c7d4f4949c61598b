"""A frozen Hugging Face model that turns each text into a vector of unit length."""

from __future__ import annotations

import hashlib
import logging
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import torch
import transformers
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError, RevisionNotFoundError
from numpy.typing import NDArray

from ordq_worker.encoders import EncoderError

MOST_TOKENS = 512
BATCH_SIZE = 16
GPU_BATCH_SIZE = 128
MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin"}

Parts = tuple[Any, Any]  # The tokenizer and the network.


def digest_of(folder: Path) -> str:
    """It stands for the revision of a model that has no history."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in MODEL_FILES and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def load(name: str, **source: Any) -> Parts:
    """It never runs a repository's own code."""
    options = {**source, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(name, **options)
    loader = transformers.AutoModel
    if config.is_encoder_decoder and type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
        loader = transformers.AutoModelForTextEncoding  # type: ignore[assignment]
    network, report = loader.from_pretrained(
        name, dtype=torch.float32, output_loading_info=True, **options
    )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise ValueError(f"its weights lack `{missing[0]}`")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise OSError("it has no tokenizer's files")
    return tokenizer, network.get_encoder() if network.config.is_encoder_decoder else network


def load_from_hub(name: str, revision: str, *, local_files_only: bool) -> tuple[str, Parts]:
    config = huggingface_hub.hf_hub_download(
        name, "config.json", revision=revision or None, local_files_only=local_files_only
    )
    snapshot = Path(config).parent
    if local_files_only:
        return snapshot.name, load(str(snapshot), local_files_only=True)
    return snapshot.name, load(name, revision=snapshot.name)


def from_hub(name: str, revision: str) -> tuple[str, Parts]:
    """A model in the cache is used as it is, without asking the hub for a newer one."""
    try:
        return load_from_hub(name, revision, local_files_only=True)
    except HFValidationError as error:
        raise EncoderError(
            f"there is no folder `{name}`, and that is no name of a model",
            "give a folder, or a name on the Hugging Face hub such as `intfloat/e5-small-v2`",
        ) from error
    except (OSError, ValueError):
        pass  # The cache lacks it, or some of its files.
    if not huggingface_hub.constants.HF_HUB_OFFLINE:
        cache = huggingface_hub.constants.HF_HUB_CACHE
        print(f"note: downloading `{name}` from the Hugging Face hub into {cache}", file=sys.stderr)
    try:
        return load_from_hub(name, revision, local_files_only=False)
    except (RepositoryNotFoundError, RevisionNotFoundError) as error:
        raise EncoderError(
            f"there is no folder `{name}`, and the hub has no such model or revision for you",
            "check the spelling; a private or gated model needs a token in HF_TOKEN",
        ) from error
    except OSError as error:
        raise EncoderError(
            f"the encoder `{name}` is not in the cache, and cannot be downloaded: {reason(error)}",
            "run this once where there is a network, with the same HF_HOME, or give a folder that "
            "holds the model",
        ) from error


def from_folder(folder: Path, revision: str) -> tuple[str, Parts]:
    if not folder.is_dir():
        raise EncoderError(
            f"the encoder's folder {folder} is not there",
            "put it back, or tell `estimate` its new place with `--encoder`",
        )
    digest = digest_of(folder)
    if revision not in ("", digest):
        raise EncoderError(
            f"the files in {folder} are not those of the encoder's revision {revision}",
            "restore them, or fit again",
        )
    return digest, load(str(folder), local_files_only=True)


def reason(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].split(". ")[0]


def best_device() -> torch.device:
    """The ranks of a host take its GPUs in turn."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if accelerator is None:
        return torch.device("cpu")
    rank = int(os.environ.get("ORDQ_LOCAL_RANK", "0"))
    return torch.device(accelerator.type, rank % torch.accelerator.device_count())


class TextModel:
    """`name` is an absolute path, or a name on the hub. An empty `revision` takes any."""

    def __init__(self, name: str, revision: str) -> None:
        transformers.logging.set_verbosity(logging.ERROR)  # It reports unused heads.
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        torch.set_num_threads(1)
        self.device = best_device()
        try:
            self.revision, (self.tokenizer, network) = (
                from_folder(Path(name), revision)
                if os.path.isabs(name)
                else from_hub(name, revision)
            )
            self.network = network.eval().to(self.device)
            self.width = self.pooled(self.tokens_of(["a"])).shape[1]
        except EncoderError:
            raise
        except Exception as error:  # The libraries have dozens of types for an unsuitable model.
            raise EncoderError(
                f"cannot use `{name}` as an encoder: {reason(error)}",
                "give a text model that transformers can load without the model's own code",
            ) from error

    def embed(self, texts: Sequence[str], threads: int) -> NDArray[np.float32]:
        """Each batch runs on one thread, so their number changes no bit of the result."""
        tokens = self.tokens_of(texts)
        # A text without tokens keeps its zeros. Similar lengths need little padding.
        order = sorted((i for i, own in enumerate(tokens) if own), key=lambda i: -len(tokens[i]))
        on_cpu = self.device.type == "cpu"
        size = BATCH_SIZE if on_cpu else GPU_BATCH_SIZE
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        vectors = np.zeros((len(texts), self.width), np.float32)

        def fill(batch: list[int]) -> None:
            vectors[batch] = self.pooled([tokens[i] for i in batch])

        with ThreadPoolExecutor(threads if on_cpu else 1, "", torch.set_num_threads, (1,)) as pool:
            list(pool.map(fill, batches))
        return vectors

    def tokens_of(self, texts: Sequence[str]) -> list[list[int]]:
        positions = getattr(self.network.config, "max_position_embeddings", MOST_TOKENS)
        limit = min(MOST_TOKENS, self.tokenizer.model_max_length, positions)
        return list(self.tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"])

    def pooled(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        """The mean of the last layer over each text's tokens, scaled to unit length."""
        lengths = torch.tensor([len(own) for own in tokens])
        mask = (torch.arange(int(lengths.max())) < lengths[:, None]).to(self.device)
        ids = torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(own) for own in tokens],
            batch_first=True,
            padding_value=self.tokenizer.pad_token_id or 0,
        )
        with torch.inference_mode():
            output = self.network(input_ids=ids.to(self.device), attention_mask=mask.long())
            sums = (output.last_hidden_state * mask[..., None]).sum(dim=1)
            return np.asarray(torch.nn.functional.normalize(sums).cpu())
