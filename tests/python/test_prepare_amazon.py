import csv
import gzip
import json
import random
import tracemalloc
from collections import Counter

import pytest
from ordq_text.corpus import read_documents
from ordq_text.prepare_amazon import Reservoir, main
from ordq_text.stratify import POOLS

LONG = "x" * 200


def useful_reviews(scale=10):
    """Sorted by stars, so that taking the first lines would show."""
    return [
        {"overall": float(stars), "reviewText": f"{stars} {index} {LONG}", "vote": "1,234"}
        for stars in range(1, 6)
        for index in range(stars * scale)
    ]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture
def source(tmp_path):
    return tmp_path / "Books.json"


@pytest.fixture
def build(source, tmp_path):
    """Runs the tool, and returns the rows of each pool."""

    def run(content, *options):
        source.write_bytes(content)
        assert main([str(word) for word in [source, "-o", tmp_path / "pools", *options]]) == 0
        pools = []
        for pool in POOLS:
            with (tmp_path / "pools" / f"{pool}.csv").open(encoding="utf-8", newline="") as file:
                header, *rows = csv.reader(file)
            assert header == ["label", "text"]
            pools.append(rows)
        return pools

    return run


def test_the_filters_of_both_layouts(build, capsys):
    kept = [
        {"overall": 5.0, "reviewText": "a" * 200, "vote": "1"},
        {"overall": 5, "reviewText": "b" * 200, "helpful": [1, 9]},
    ]
    dropped = [
        {"overall": 0.0, "reviewText": LONG, "vote": "2"},
        {"overall": 5.0, "reviewText": "é" * 199, "vote": "2"},
        {"overall": 5.0, "vote": "2"},
        {"overall": 5.0, "reviewText": LONG},
        {"overall": 5.0, "reviewText": LONG, "vote": "0"},
        {"overall": 5.0, "reviewText": LONG, "helpful": [0, 9]},
    ]
    pools = build(json_lines(dropped + useful_reviews() + kept) + b"\n", "--train", 60)
    assert sorted(row for pool in pools for row in pool) == sorted(
        [str(int(record["overall"]) - 1), record["reviewText"]]
        for record in useful_reviews() + kept
    )
    assert capsys.readouterr().out.splitlines()[:5] == [
        "read: 158",
        "dropped, without stars: 1",
        "dropped, shorter than 200 characters: 2",
        "dropped, without a useful vote: 3",
        "kept: 152 (1 to 5 stars: 10 / 20 / 30 / 40 / 52)",
    ]


def test_the_pools_are_stratified_capped_disjoint_and_seeded(build):
    content = json_lines(useful_reviews(scale=100))
    options = ["--train", 60, "--max-pool", 30]
    pools = build(content, *options)
    for pool, scale in zip(pools, (4, 2, 2), strict=True):
        assert Counter(int(label) for label, _ in pool) == {c: (c + 1) * scale for c in range(5)}
    assert len({text for pool in pools for _, text in pool}) == 120
    assert build(gzip.compress(content), *options) == pools
    assert build(content, *options, "--seed", 2) != pools


def test_each_line_is_as_likely_to_be_taken():
    rng = random.Random(0)
    taken = Counter()
    for _ in range(5000):
        reservoir = Reservoir(4, rng)
        for line in range(10):
            reservoir.offer(line)
        taken.update(reservoir.take(2))
    assert all(900 < taken[line] < 1100 for line in range(10))


def test_awkward_texts_reach_the_embedding_tool(build, tmp_path):
    record = {"overall": 5.0, "reviewText": f'"é",\r\n\r\ud83d\0{LONG}', "vote": "2"}
    build(json_lines([*useful_reviews(), record]), "--train", 60)
    files = (tmp_path / "pools").iterdir()
    texts = [row.text for file in files for row in read_documents(file, "label", "text")]
    assert len(texts) == 151
    assert f'"é",\r\n\r? {LONG}' in texts


def test_memory_does_not_grow_with_the_file(source, tmp_path):
    def peak(scale):
        source.write_bytes(json_lines(useful_reviews(scale)))
        tracemalloc.start()
        try:
            assert main([str(source), "-o", str(tmp_path), "--train=60", "--max-pool=30"]) == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2000) < peak(100) + 100_000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"overall": 5.0, "reviewText": "cut sh', "not JSON"),
        (b"[5.0]", "not a JSON object"),
        pytest.param(b"[" * 100_000, "not a review", id="brackets"),
        (b'{"reviewText": "caf\xe9"}', "not UTF-8"),
        (b'{"reviewText": "a"}', "`overall` must be"),
        (b'{"overall": "5"}', "`overall` must be"),
        (b'{"overall": 4.5}', "`overall` must be"),
        (b'{"overall": 6}', "`overall` must be"),
        (b'{"overall": true}', "`overall` must be"),
        (b'{"overall": NaN}', "`overall` must be"),
        (b'{"overall": 5, "reviewText": 7}', "`reviewText` must be"),
        (b'{"overall": 5, "vote": "1,2"}', "`vote` must be"),
        (b'{"overall": 5, "vote": [2]}', "`vote` must be"),
        (b'{"overall": 5, "helpful": [1]}', "`helpful` must be"),
        (b'{"overall": 5, "helpful": ["1", 2]}', "`helpful` must be"),
    ],
)
def test_a_bad_line_is_refused_by_number(refusal, source, tmp_path, line, cause):
    source.write_bytes(json_lines(useful_reviews()) + line)
    message = refusal(main, source, "-o", tmp_path, "--train", 60)
    assert cause in message
    assert f"--> {source}:151\n" in message


def test_a_truncated_gzip_file_is_refused(refusal, source, tmp_path):
    source.write_bytes(gzip.compress(json_lines(useful_reviews()))[:-100])
    message = refusal(main, source, "-o", tmp_path, "--train", 60)
    assert "cut short" in message
    assert f"--> {source}:" in message


def test_wrong_paths_and_sizes_are_refused(refusal, source, tmp_path):
    assert "cannot read" in refusal(main, source, "-o", tmp_path)
    source.write_bytes(json_lines(useful_reviews()))
    assert "must be in a file" in refusal(main, tmp_path, "-o", tmp_path)
    assert "cannot make the folder" in refusal(main, source, "-o", source)
    assert "150 reviews pass" in refusal(main, source, "-o", tmp_path)
    assert "no 1-star review" in refusal(main, source, "-o", tmp_path, "--train", 4)
