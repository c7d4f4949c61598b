"""A frozen Hugging Face model that turns each text into a vector of unit length."""

from __future__ import annotations

import hashlib
import logging
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import torch
import transformers
from huggingface_hub.errors import (
    CachedRepoTreeNotFoundError,
    HFValidationError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from numpy.typing import NDArray

from ordq_worker.encoders import EncoderError

MOST_TOKENS = 512
BATCH_SIZE = 16
GPU_BATCH_SIZE = 128
MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin"}
# What sentence-transformers reads, with the folders of its modules, such as 1_Pooling.
MODULE_FOLDERS = "[0-9]*_*/*"
DECLARATIONS = ["modules.json", "config*.json", "sentence_*.json", MODULE_FOLDERS]

# The e5 models declare their prompt only in the prose of their cards. A folder may be renamed, so
# its revision records whether it was taken for one of them.
E5_NAME = re.compile(r"(?i)\be5-(small|base|large)\b(?!-instruct)")
E5_CARD = b'Use "query: " prefix if you want to use embeddings as features'
E5_PROMPT = "query: "
E5_MARK = "-e5"


class Embedder:
    """The mean of the last layer over at most 512 tokens, for a model that declares no pooling."""

    def __init__(self, name: str, prompt: str, **source: Any) -> None:
        config = transformers.AutoConfig.from_pretrained(name, **source)
        loader = transformers.AutoModel
        if (
            config.is_encoder_decoder
            and type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        ):
            loader = transformers.AutoModelForTextEncoding  # type: ignore[assignment]
        network, report = loader.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **source
        )
        if missing := sorted(k for k in report["missing_keys"] if not k.startswith("pooler.")):
            raise ValueError(f"its weights lack `{missing[0]}`")
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise OSError("it has no tokenizer's files")
        self.network = network.get_encoder() if network.config.is_encoder_decoder else network
        positions = getattr(self.network.config, "max_position_embeddings", MOST_TOKENS)
        self.limit = min(MOST_TOKENS, self.tokenizer.model_max_length, positions)
        self.prompt = prompt

    def tokens_of(self, texts: Sequence[str]) -> list[list[int]]:
        prompted = [self.prompt + text for text in texts]
        return list(self.tokenizer(prompted, truncation=True, max_length=self.limit)["input_ids"])

    def pool(self, texts: list[str], tokens: list[list[int]]) -> torch.Tensor:
        lengths = torch.tensor([len(own) for own in tokens])
        mask = (torch.arange(int(lengths.max())) < lengths[:, None]).to(self.network.device)
        ids = torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(own) for own in tokens],
            batch_first=True,
            padding_value=self.tokenizer.pad_token_id or 0,
        )
        output = self.network(input_ids=ids.to(mask.device), attention_mask=mask.long())
        return torch.sum(output.last_hidden_state * mask[..., None], dim=1)


class DeclaredEmbedder(Embedder):
    """The length, the prompt, the pooling and any further layers that the model's files declare."""

    def __init__(self, name: str, prompt: str, **source: Any) -> None:
        from sentence_transformers import SentenceTransformer

        # That refuses incomplete weights, and its tokens serve to sort the texts by length.
        super().__init__(name, prompt, **source)
        del self.network
        self.network = SentenceTransformer(
            name, device="cpu", model_kwargs={"dtype": torch.float32}, **source
        )
        if {"image", "audio", "video"} & set(self.network.modalities):
            raise ValueError("it would take a text that names an image or a sound for that file")
        prompts = self.network.prompts
        names = ["classification", "Classification", self.network.default_prompt_name]
        self.prompt = next((prompts[name] for name in names if name and prompts.get(name)), prompt)

    def pool(self, texts: list[str], tokens: list[list[int]]) -> torch.Tensor:
        vectors: torch.Tensor = self.network.encode(
            texts, prompt=self.prompt, batch_size=len(texts), convert_to_tensor=True
        )
        return vectors


def load(name: str, has_modules: bool, is_e5: bool, **source: Any) -> Embedder:
    """It never runs a repository's own code."""
    kind = DeclaredEmbedder if has_modules else Embedder
    return kind(name, E5_PROMPT if is_e5 else "", trust_remote_code=False, **source)


def load_from_hub(
    name: str, revision: str, as_declared: bool, *, cached: bool
) -> tuple[str, Embedder]:
    where: dict[str, Any] = {"revision": revision or None, "local_files_only": cached}
    snapshot = Path(huggingface_hub.hf_hub_download(name, "config.json", **where)).parent
    where["revision"] = snapshot.name
    if as_declared:
        huggingface_hub.snapshot_download(name, allow_patterns=DECLARATIONS, **where)
    has_modules = as_declared and (snapshot / "modules.json").exists()
    if as_declared and cached and not has_modules:
        # Without the list of the model's files this raises, as the cache may merely lack that one.
        huggingface_hub.get_cached_repo_tree(name, revision=snapshot.name)
    is_e5 = as_declared and E5_NAME.search(name) is not None
    return snapshot.name, load(str(snapshot) if cached else name, has_modules, is_e5, **where)


def from_hub(name: str, revision: str, as_declared: bool) -> tuple[str, Embedder]:
    """A model in the cache is used as it is, without asking the hub for a newer one."""
    try:
        return load_from_hub(name, revision, as_declared, cached=True)
    except HFValidationError as error:
        raise EncoderError(
            f"there is no folder `{name}`, and that is no name of a model",
            "give a folder, or a name on the Hugging Face hub such as `intfloat/e5-small-v2`",
        ) from error
    except (OSError, ValueError, CachedRepoTreeNotFoundError):
        pass  # The cache lacks it, or some of its files.
    if not huggingface_hub.constants.HF_HUB_OFFLINE:
        cache = huggingface_hub.constants.HF_HUB_CACHE
        print(f"note: downloading `{name}` from the Hugging Face hub into {cache}", file=sys.stderr)
    try:
        return load_from_hub(name, revision, as_declared, cached=False)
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


def digest_of(paths: list[Path]) -> str:
    """It stands for the revision of a model that has no history."""
    digest = hashlib.sha256()
    for path in sorted(paths):
        if path.suffix in MODEL_FILES and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def from_folder(folder: Path, revision: str, as_declared: bool) -> tuple[str, Embedder]:
    if not folder.is_dir():
        raise EncoderError(
            f"the encoder's folder {folder} is not there",
            "put it back, or tell `estimate` its new place with `--encoder`",
        )
    has_modules = as_declared and (folder / "modules.json").exists()
    digest = digest_of([*folder.iterdir(), *(folder.glob(MODULE_FOLDERS) if has_modules else [])])
    if revision.removesuffix(E5_MARK) not in ("", digest):
        if revision != digest_of([*folder.iterdir()]):
            raise EncoderError(
                f"the files in {folder} are not those of the encoder's revision {revision}",
                "restore them, or fit again",
            )
        revision = ""  # A study of an earlier release pinned the folder without its modules.
    if not revision:
        card = folder / "README.md"
        is_e5 = E5_NAME.search(folder.name) or (card.exists() and E5_CARD in card.read_bytes())
        revision = digest + E5_MARK if is_e5 else digest
    return revision, load(
        str(folder), has_modules, revision.endswith(E5_MARK), local_files_only=True
    )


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
    """`name` is an absolute path, or a name on the hub. An empty `revision` takes any.

    Unless it is `as_declared`, any model gives the mean of its tokens, without a prompt.
    """

    def __init__(self, name: str, revision: str, *, as_declared: bool) -> None:
        transformers.logging.set_verbosity(logging.ERROR)  # It reports unused heads.
        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        torch.set_num_threads(1)
        self.device = best_device()
        try:
            self.revision, self.embedder = (
                from_folder(Path(name), revision, as_declared)
                if os.path.isabs(name)
                else from_hub(name, revision, as_declared)
            )
            self.embedder.network.eval().to(self.device)
            self.width = self.vectors_of(["a"], self.embedder.tokens_of(["a"])).shape[1]
        except (EncoderError, ModuleNotFoundError):
            raise
        except Exception as error:  # The libraries have dozens of types for an unsuitable model.
            raise EncoderError(
                f"cannot use `{name}` as an encoder: {reason(error)}",
                "give a text model that transformers can load without the model's own code",
            ) from error

    def embed(self, texts: Sequence[str], threads: int) -> NDArray[np.float32]:
        """Each batch runs on one thread, so their number changes no bit of the result."""
        tokens = self.embedder.tokens_of(texts)
        # A text without tokens keeps its zeros. Similar lengths need little padding.
        order = sorted((i for i, own in enumerate(tokens) if own), key=lambda i: -len(tokens[i]))
        on_cpu = self.device.type == "cpu"
        size = BATCH_SIZE if on_cpu else GPU_BATCH_SIZE
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        vectors = np.zeros((len(texts), self.width), np.float32)

        def fill(batch: list[int]) -> None:
            vectors[batch] = self.vectors_of([texts[i] for i in batch], [tokens[i] for i in batch])

        with ThreadPoolExecutor(threads if on_cpu else 1, "", torch.set_num_threads, (1,)) as pool:
            list(pool.map(fill, batches))
        return vectors

    def vectors_of(self, texts: list[str], tokens: list[list[int]]) -> NDArray[np.float32]:
        with torch.inference_mode():
            return np.asarray(
                torch.nn.functional.normalize(self.embedder.pool(texts, tokens)).cpu()
            )
