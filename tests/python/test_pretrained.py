"""`--encoder` and the job key `encoder`, through the real program and its Python worker."""

import os
import shutil
import socket

import h5py
import numpy as np
import pytest
import torch
import transformers
from driver import FILES, ROOT, differences, ordq, refusal, rows_of
from ordq_worker.text_model import TextModel
from reviews import WORDS, make_rows, write_csv
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

ROWS = make_rows()
TEXT = ["--label", "label", "--text", "text"]
MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
JOB = """
repeats = 2
[data]
path = "reviews.csv"
label = "label"
text = "text"
encoder = "encoder"
tfidf = false
[samples]
size = 30
validation = 10
test = 10
[methods.pacc]
[classifiers.lr]
[classifiers.tree]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_model):
    """It holds reviews, an encoder, and the default model of both."""
    folder = tmp_path_factory.mktemp("pretrained")
    write_csv(folder / "reviews.csv", ROWS)
    shutil.copytree(tiny_model, folder / "encoder")
    fitted = ordq("fit", "reviews.csv", *TEXT, "--encoder", "encoder", "-o", "model.h5", cwd=folder)
    assert f"Encoder:  {folder}/encoder@" in fitted.stdout
    return folder


def vectors_of(name, texts):
    """One text at a time, so without any padding."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModel.from_pretrained(name).eval()
    with torch.inference_mode():
        states = [
            network(**tokenizer(text, truncation=True, return_tensors="pt"))[0][0] for text in texts
        ]
    means = np.array([state.mean(dim=0).numpy() for state in states])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def shares(*arguments):
    return [float(row["estimate"]) for row in rows_of("estimate", *arguments, "--format=csv")]


def test_the_model_holds_the_encoders_name_and_the_mean_of_its_vectors(folder):
    with h5py.File(folder / "model.h5") as file:
        embedding = file["encoding/embedding"]
        assert embedding["name"][()].decode() == str(folder / "encoder")
        assert len(embedding["revision"][()]) == 40
        expected = vectors_of(folder / "encoder", [text for _, text in ROWS]).mean(axis=0)
        np.testing.assert_allclose(embedding["mean"][:], expected, atol=1e-6)


def embedding_in(model):
    with h5py.File(model) as file:
        return {name: values[()] for name, values in file["encoding/embedding"].items()}


@pytest.fixture
def declaring(folder, tmp_path):
    """An encoder with a length, a prompt, a pooling and a further layer of its own."""
    modules = [
        Transformer(str(folder / "encoder"), max_seq_length=6),
        Pooling(32, "cls"),
        Dense(32, 8),
    ]
    prompts = {"query": f"{WORDS[0]} ", "own": f"{WORDS[1]} "}
    model = SentenceTransformer(modules=modules, prompts=prompts, default_prompt_name="own")
    model.save(str(tmp_path / "declaring"), create_model_card=False)
    return tmp_path / "declaring"


def test_an_encoder_embeds_as_its_files_declare(declaring, tmp_path):
    rows = [*ROWS, (1, "see cat.png"), (2, "cat.png")]
    labelled, model = write_csv(tmp_path / "rows.csv", rows), tmp_path / "model.h5"
    ordq("fit", labelled, *TEXT, "--encoder", declaring, "--method=cc", "--threads=3", "-o", model)
    texts = [text for _, text in rows]
    expected = SentenceTransformer(str(declaring)).encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(embedding_in(model)["mean"], expected.mean(0, float), atol=1e-6)
    with (declaring / "1_Pooling" / "config.json").open("a") as file:
        file.write("\n")
    assert "are not those of" in refusal("estimate", model, labelled)


def test_the_earlier_rule_ignores_what_the_files_declare(declaring):
    texts = [text for _, text in ROWS[:20]]
    vectors = TextModel(str(declaring), "", as_declared=False).embed(texts, threads=1)
    np.testing.assert_allclose(vectors, vectors_of(declaring, texts), atol=1e-6)


@pytest.mark.parametrize("sign", ["name", "card"])
def test_a_folder_of_e5_gets_its_prompt_also_after_a_move(sign, folder, tmp_path):
    encoder = shutil.copytree(folder / "encoder", tmp_path / ("e5-base" if sign == "name" else "x"))
    if sign == "card":
        (encoder / "README.md").write_text(
            '- Use "query: " prefix if you want to use embeddings as features, such as clustering.'
        )
    revision = TextModel(str(encoder), "", as_declared=True).revision
    moved, text = encoder.rename(tmp_path / "moved"), ROWS[0][1]
    vectors = TextModel(str(moved), revision, as_declared=True).embed([text], threads=1)
    np.testing.assert_allclose(vectors, vectors_of(moved, [f"query: {text}"]), atol=1e-6)


@pytest.mark.skipif("HF_HUB_OFFLINE" in os.environ, reason="downloads a model")
def test_e5_gets_its_prompt_and_an_earlier_model_does_not(tmp_path):
    texts = [["It fits well."], ["Not what I had hoped for."], ["It came on Monday."]]
    found = shares(
        FILES / "model-v3-e5.h5", write_csv(tmp_path / "new.csv", texts, header=["text"])
    )
    assert found == pytest.approx([0.456884, 0.263873, 0.279243], abs=1e-4)  # As in 0.4.0.
    labelled, model = write_csv(tmp_path / "rows.csv", ROWS[::4]), tmp_path / "model.h5"
    ordq("fit", labelled, *TEXT, "--encoder", E5, "--method=cc", "-o", model)
    expected = vectors_of(E5, [f"query: {text}" for _, text in ROWS[::4]]).mean(axis=0)
    np.testing.assert_allclose(embedding_in(model)["mean"], expected, atol=1e-6)


def test_the_embedding_alone_finds_the_shares_with_any_threads_and_after_a_move(folder, tmp_path):
    model, encoder = tmp_path / "model.h5", shutil.copytree(folder / "encoder", tmp_path / "old")
    fitted = ordq(
        *["fit", folder / "reviews.csv", *TEXT, "--encoder", encoder, "-o", model],
        *["--method", "pacc", "--classifier", "forest"],
    )
    assert "without TF-IDF" in fitted.stdout
    rows = [row for row in ROWS if row[0] == 1] * 3 + [row for row in ROWS if row[0] == 3][:60]
    sample = write_csv(tmp_path / "new.csv", [*rows, (1, "")])
    found = shares(model, sample, "--threads=1")
    assert found == pytest.approx([0.75, 0, 0.25], abs=0.06)
    moved = encoder.rename(tmp_path / "new")
    assert "`--encoder`" in refusal("estimate", model, sample)
    assert shares(model, sample, "--threads=3", "--encoder", moved) == found
    with (moved / "config.json").open("a") as file:
        file.write("\n")
    assert "are not those of" in refusal("estimate", model, sample, "--encoder", moved)


def test_a_study_embeds_each_text_once_and_to_the_same_bits_on_any_ranks(folder, tmp_path):
    rows = [(label, f"{text} {copy}") for label, text in ROWS for copy in [1, 2, 2, 3]]
    write_csv(tmp_path / "reviews.csv", rows)
    (tmp_path / "encoder").symlink_to(folder / "encoder")
    job, alone, spread = tmp_path / "job.toml", tmp_path / "alone.h5", tmp_path / "spread.h5"
    job.write_text(JOB)
    log = tmp_path / "embedded"
    (tmp_path / "sitecustomize.py").write_text(
        "import concurrent.futures as futures\n"
        "run = futures.ThreadPoolExecutor.map\n"
        "def counted(pool, work, batches):\n"
        f"    with open({str(log)!r}, 'a') as file: print(sum(map(len, batches)), file=file)\n"
        "    return run(pool, work, batches)\n"
        "futures.ThreadPoolExecutor.map = counted\n"
    )
    counting = {"PYTHONPATH": str(tmp_path)}
    ordq("run", job, "-o", alone, "--threads=1")
    ordq("run", job, "-o", spread, ranks=2, env=counting)
    assert differences(alone, spread) == []
    ordq("run", job, "-o", spread, "--set=classifiers.lr.C=[1, 5]", env=counting)
    assert sum(map(int, log.read_text().split())) == len({text for _, text in rows})
    assert float(rows_of("table", alone, "--format=csv")[0]["mean"]) < 0.05
    assert "pacc" in ordq("status", spread).stdout
    ordq("fit", "--from", alone, "-o", tmp_path / "winner.h5")
    found = shares(tmp_path / "winner.h5", tmp_path / "reviews.csv")
    assert found == pytest.approx([1 / 6, 2 / 6, 3 / 6], abs=0.05)


def test_samples_in_files_are_embedded_too(folder, tmp_path):
    for stage in ["validation", "test"]:
        (tmp_path / stage).mkdir()
        for label in [1, 2, 3]:
            texts = [[text] for own, text in ROWS if own == label][:20]
            write_csv(tmp_path / stage / f"{label - 1}.txt", texts, header=["text"])
        (tmp_path / f"{stage}.csv").write_text("id,1,2,3\n0,1,0,0\n1,0,1,0\n2,0,0,1\n")
    (tmp_path / "job.toml").write_text(
        f"""[data]
        path = "{folder}/reviews.csv"
        label = "label"
        text = "text"
        encoder = "{folder}/encoder"
        tfidf = false
        [samples]
        validation_folder = "validation"
        validation_prevalences = "validation.csv"
        test_folder = "test"
        test_prevalences = "test.csv"
        [methods.cc]
        [classifiers.lr]
        C = 100
        """
    )
    ordq("run", tmp_path / "job.toml", "-o", tmp_path / "out.h5", ranks=2)
    assert float(rows_of("table", tmp_path / "out.h5", "--format=csv")[0]["mean"]) < 0.08


@pytest.fixture
def refused_fit(folder, tmp_path):
    def run(encoder, **env):
        arguments = ["fit", folder / "reviews.csv", *TEXT, "-o", tmp_path / "model.h5"]
        done = ordq(*arguments, "--encoder", encoder, status=2, env=env)
        assert not (tmp_path / "model.h5").exists()
        return done.stderr

    return run


def test_a_repositorys_own_code_is_never_run(folder, refused_fit, tmp_path):
    encoder = shutil.copytree(folder / "encoder", tmp_path / "custom")
    (encoder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    (encoder / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}'
    )
    assert "without the model's own code" in refused_fit(encoder)
    assert not (tmp_path / "ran").exists()


def test_a_declared_module_of_the_repositorys_own_is_never_run(declaring, refused_fit, tmp_path):
    (declaring / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    (declaring / "modules.json").write_text(
        '[{"idx": 0, "name": "0", "path": "", "type": "own.M"}]'
    )
    assert "without the model's own code" in refused_fit(declaring)
    assert not (tmp_path / "ran").exists()


def test_without_a_network_or_a_cached_model_the_error_says_what_to_do(refused_fit, tmp_path):
    with socket.socket() as closed:  # It is bound and does not listen, so it refuses all.
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        message = refused_fit(MINI_LM, HF_HOME=str(tmp_path), HF_ENDPOINT=hub)
    assert "is not in the cache, and cannot be downloaded" in message
    assert "give a folder" in message


def test_without_the_extra_the_error_names_it(refused_fit, tmp_path):
    (tmp_path / "huggingface_hub.py").write_text("raise ImportError('no such module')\n")
    assert "`ordq[text]`" in refused_fit(MINI_LM, PYTHONPATH=str(tmp_path))
    assert "`ordq[text]`" in refused_fit(MINI_LM, ORDQ_PYTHON=str(tmp_path / "none"))


@pytest.mark.skipif("HF_HUB_OFFLINE" in os.environ, reason="downloads a model")
def test_a_model_from_the_hub_is_announced_once_and_knows_unseen_words(tmp_path):
    def sentences(words):
        subjects = ["I saw a {} today.", "Here is a {}.", "That {} is mine.", "What a {}!"]
        return [subject.format(word) for word in words.split() for subject in subjects]

    animals, tools = sentences("dog cat horse cow pig"), sentences("saw drill axe spade knife")
    rows = [("animal", text) for text in animals] + [("tool", text) for text in tools]
    labelled = write_csv(tmp_path / "labelled.csv", rows)
    new = [["", text] for text in sentences("goat sheep rabbit") + sentences("screwdriver")]
    cache = {"HF_HOME": str(tmp_path / "cache")}
    model = tmp_path / "model.h5"
    arguments = ["fit", labelled, *TEXT, "--encoder", MINI_LM, "--method=cc", "--no-tfidf"]
    assert f"note: downloading `{MINI_LM}`" in ordq(*arguments, "-o", model, env=cache).stderr
    sample = write_csv(tmp_path / "new.csv", new)
    done = ordq("estimate", model, sample, "--format=csv", env=cache | {"HF_HUB_OFFLINE": "1"})
    assert "downloading" not in done.stderr
    assert ",animal,0.75" in done.stdout


@pytest.mark.parametrize("command", ["fine-tune", "prepare-amazon"])
def test_the_tools_are_commands(command):
    usage = ordq(command, "--help", env={"PYTHONPATH": str(ROOT / "python")}).stdout
    assert usage.startswith(f"usage: ordq {command}")
    assert "`ordq[text]`" in refusal(command, "--help", env={"PYTHONPATH": ""}, cwd=ROOT / "python")
