"""JSON Lines, which need no Python."""

import json

import pytest
from driver import ordq, refusal, rows_of

LINES = [json.dumps({"llm": answer, "y": answer}) for answer in ["yes", "no"] * 10]


def written(path, lines, encoding="utf-8"):
    path.write_text("\n".join(lines), encoding)
    return path


@pytest.fixture
def model(tmp_path):
    flags = ["--label=y", "--predictions=llm", "--method=cc", "-o", tmp_path / "m.h5"]
    ordq("fit", written(tmp_path / "a.jsonl", LINES), *flags, env={"ORDQ_PYTHON": "absent"})
    return tmp_path / "m.h5"


def test_values_are_spelt_as_in_csv(model, tmp_path):
    spellings = {
        "123456789012345678901234567890": "123456789012345678901234567890",
        "5.0": "5",
        '" K\\u00f6ln "': "Köln",
        '"cut \\ud83d"': "cut \\ud83d",
        "true": "True",
        '["a","b"]': '["a", "b"]',
        "NaN": "",
        "null": "",
    }
    for value, spelling in spellings.items():
        lines = [
            f'\ufeff{{"k\\u0065y" : {value} , "llm": "no"}}\r',
            "",
            '{"llm": "no", "key": "z"}',
        ]
        path = written(tmp_path / "b.jsonl", lines, "utf-16")
        rows = rows_of("estimate", model, path, "--by=key", "--format=csv")
        assert {row["sample"] for row in rows} == {spelling, "z"}


@pytest.mark.parametrize(
    "line", ['{"llm": yes}', '{"llm": "no"} {"llm": "no"}', '{"llm": "no"', "[1]", '{"llm": }']
)
def test_a_line_that_is_no_object_is_named(line, model, tmp_path):
    message = refusal("estimate", model, written(tmp_path / "b.jsonl", [*LINES, line, *LINES]))
    assert "b.jsonl:21" in message
    assert "not a JSON object" in message


def test_endless_nesting_is_refused(tmp_path):
    path = written(tmp_path / "a.jsonl", ['{"a":' * 100_000 + "1" + "}" * 100_000])
    assert "100 levels" in refusal("fit", path, "--label=y", "-o", tmp_path / "m.h5")


def test_a_map_with_a_key_for_each_line_is_left_out(tmp_path):
    lines = [json.dumps({"x": i % 7, "y": i % 2, "m": {f"k{i}": 1}}) for i in range(120_000)]
    path = written(tmp_path / "a.jsonl", lines)
    done = ordq("fit", path, "--label=y", "--method=cc", "-o", tmp_path / "m.h5")
    assert "left out: 120,000 keys, such as `m.k119999`" in done.stderr


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp949", "똠"), ("cp950", "恒"), ("CP874", "ก…"), ("utf-8-sig", "ö")]
)
def test_character_sets_have_pythons_names(encoding, word, model, tmp_path):
    path = written(tmp_path / "b.jsonl", [f'{{"llm": "no", "key": "{word}"}}'], encoding)
    rows = rows_of("estimate", model, path, "--by=key", "--encoding", encoding, "--format=csv")
    assert rows[0]["sample"] == word
