"""The product as a newcomer meets it: the README, the workflow and the built packages."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import QUICK_OPTIONS, ROOT, read

README = (ROOT / "README.md").read_text(encoding="utf-8")


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def copy(tmp_path):
    """The project's own files, in a folder with a space in its name."""
    folder = tmp_path / "my project"
    left_out = shutil.ignore_patterns(".*", "runs", "assets", "*.egg-info", "__pycache__", "build")
    return shutil.copytree(ROOT, folder, ignore=left_out)


def test_the_readmes_examples(copy, cli, monkeypatch, capsys):
    monkeypatch.chdir(copy)
    commands = re.findall(r"(?m)^spacy-adda (.*demo/.*)$", README)
    examples = re.findall(r"(?s)```python\n(.*?)```", README)
    assert commands
    assert examples
    for command in commands:
        cli(*shlex.split(command, comments=True))
    for example in examples:
        capsys.readouterr()
        exec(example, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"(?m)^# (.*)", example)


def test_the_workflow(copy):
    (copy / "demo/target.jsonl").rename(copy / "my target.jsonl")
    variables = ["--vars.target", "my target.jsonl"]
    printed = run(
        sys.executable, "-m", "spacy", "project", "run", "adapt", ".", *variables, cwd=copy
    )
    assert re.search(r"F1 \d+\.\d before.*\nF1 \d+\.\d after", printed)


def test_the_parsers_workflow(copy):
    printed = run(sys.executable, "-m", "spacy", "project", "run", "adapt-parser", cwd=copy)
    assert float(re.search(r"(?m)^runs/parser-adapted +(\S+)", printed)[1]) > 80


def test_the_teachers_workflow(copy):
    """A CNN stands in for the transformer, which has its own tests."""
    variables = ["--vars.teacher", "cnn.cfg"]
    printed = run(
        sys.executable, "-m", "spacy", "project", "run", "teach", ".", *variables, cwd=copy
    )
    assert re.search(r"F1 \d+\.\d before.*\nF1 \d+\.\d after", printed)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(copy, tmp_path, origin):
    if origin == "git":
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            run("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--no-isolation", copy, "-o", tmp_path / "dist")
        [package] = (tmp_path / "dist").glob("*.whl")
    site = tmp_path / "site"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        site,
    ]
    run(*install, package)
    # Without `site`, the editable install of the checkout is out of reach.
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])

    def python(*arguments):
        return run(
            sys.executable, "-S", *arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths}
        )

    demo = copy / "demo"
    python("-m", "spacy_adda", "train", demo / "source.jsonl", "-o", "trained", *QUICK_OPTIONS)
    python(
        "-m", "spacy_adda", "adapt", demo / "target.jsonl", "--method", "threshold", "-o", "model"
    )
    model = "model"
    if origin == "wheel":
        (tmp_path / "packages").mkdir()
        python("-m", "spacy", "package", "model", "packages", "--name", "mine", "--build", "none")
        run(*install, next((tmp_path / "packages").iterdir()))
        model = "en_mine"
    for output in ("out.html", "out.jsonl")[origin == "git" :]:
        python(
            "-m", "spacy_adda", "annotate", demo / "abstracts.tsv", "--model", model, "-o", output
        )
    assert all(record.relations for record in read(tmp_path / "out.jsonl"))
