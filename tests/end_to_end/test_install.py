import csv
import os
import re
import subprocess

import analyst
import numpy as np
import pytest
from driver import FILES, ORDQ, example, ordq, rows_of


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", ORDQ.parent, "--prefix", folder)
    return folder


def commands():
    listing = re.split("subcommands:", ordq("--help").stdout, flags=re.IGNORECASE)[1]
    return re.findall(r"^  ([a-z-]+) ", listing, re.MULTILINE)


def test_the_installed_program_runs_an_installed_job(prefix, tmp_path):
    job = prefix / "share/ordq/jobs/demo.toml"
    small = [
        "--set=data={ rows = 2000, train = 1000, bins.count = 3 }",
        "--set=samples={ validation = 9, test = 9 }",
    ]
    assert "o-PACC" in output_of(
        prefix / "bin/ordq", "run", job, *small, "-o", "a.h5", cwd=tmp_path
    )


def build(source, prefix, folder, version="0.5"):
    """Builds the manual's project as `build/example`, asking for this version of ordq."""
    project = example("docs/libraries.md", "cmake")
    assert "find_package(ordq 0.5 " in project
    (folder / "CMakeLists.txt").write_text(project.replace("ordq 0.5", f"ordq {version}"))
    (folder / "main.cpp").write_text(source)
    output_of("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=folder)
    output_of("cmake", "--build", "build", cwd=folder)


def test_the_example_in_cpp_finds_the_library_even_as_an_earlier_version(prefix, tmp_path):
    build(example("docs/libraries.md", "cpp"), prefix, tmp_path, version="0.4")
    assert float(output_of(tmp_path / "build/example")) == pytest.approx(0.75, abs=0.03)
    assert "libmpi" not in output_of("ldd", tmp_path / "build/example")


def test_the_cpp_interface_answers_all_questions_as_the_command_does(prefix, tmp_path):
    build((FILES / "answers.cc").read_text(), prefix, tmp_path)
    rng = np.random.default_rng(1)
    model = analyst.fit(tmp_path, analyst.ratings([300] * 3, rng), "--classifier=lr")
    rows = analyst.ratings([300, 400, 500], rng, shop=["n", "e"], week=[3, 1, 2], w=[1, 2, 3, 4, 5])
    new = analyst.write(tmp_path / "new.csv", analyst.with_gold(rows, 60))
    flags = "--by=shop --time=week --weight=w --gold=gold --pooling=time --target=rows --mean"
    flags += " --combine=low=1,2 --level=0.9"
    for against in ["", "previous"]:
        command = ["estimate", model, new, *flags.split(), *["--against=previous"] * bool(against)]
        expected = rows_of(*command, "--format=csv")
        draws = [row for row in rows_of(*command, "--draws=2") if row["draw"] == "1"]
        program = [tmp_path / "build/example", model, new, against]
        done = subprocess.run(program, capture_output=True, text=True, check=True)
        assert done.stderr.startswith("error: `Questions::level` cannot be 90")
        assert "end within a row" in done.stderr
        found = list(csv.DictReader(done.stdout.splitlines()))
        assert len(found) == 5 * (4 if against else 6)
        for ours, theirs, draw in zip(found, expected, draws, strict=True):
            for key in ["sample", "against", "class", "target"]:
                assert ours[key] == theirs.get(key, "")
            for key in ["estimate", "low", "high"]:
                assert float(ours[key]) == float(theirs[key])
            assert float(ours["draw"]) == float(draw["share"])


def test_the_cpp_interface_takes_members_outputs_and_the_options_for_text(prefix, tmp_path):
    build((FILES / "interface.cc").read_text(), prefix, tmp_path)
    found = dict(line.split(": ", 1) for line in output_of(tmp_path / "build/example").splitlines())
    numbers = {key: np.array(found[key].split(), float) for key in found if key != "tfidf"}
    # In the north, the members count 3 and 1 of 4 items as high. Their majority would count 1.
    assert numbers["members by shop"] == pytest.approx([0.5, 0.25])
    assert numbers["members of all"] == pytest.approx([0.375, 0.375])
    assert numbers["columns from both"] == pytest.approx([0.5, 0.25])
    assert numbers["unicode"] == pytest.approx([0.25])
    assert numbers["plain"][0] in (0, 1)  # It sees no emoji, so all texts are alike.
    assert "`Options::tfidf` has no effect without `Options::encoder`" in found["tfidf"]


def test_the_manual_page_has_every_command(prefix):
    page = (prefix / "share/man/man1/ordq.1").read_text()
    assert len(commands()) >= 11
    described = re.findall(r'^\.B[IR] "([a-z-]+) ', page.replace("\\-", "-"), re.MULTILINE)
    assert list(dict.fromkeys(described)) == commands()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("re", "report"),
        ("run --dr", "--dry-run"),
        ("fit --method ba", "bayes"),
        ("fit --classifier ob", "oboost"),
    ],
)
def test_bash_completes(prefix, words, expected):
    script = """source "$0"; COMP_WORDS=(ordq $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _ordq ordq "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    path = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    completion = prefix / "share/bash-completion/completions/ordq"
    assert output_of("bash", "-c", script, completion, words, env=path).split() == [expected]


def test_the_debian_package_names_its_libraries(tmp_path):
    output_of("cpack", "--config", ORDQ.parent / "CPackConfig.cmake", cwd=tmp_path)
    (package,) = tmp_path.glob("ordq_*.deb")
    assert "libhdf5" in output_of("dpkg-deb", "--field", package, "Depends")
    assert "./usr/bin/ordq\n" in output_of("dpkg-deb", "--contents", package)
