import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy
import pytest
import spacy
from support import ROOT

from spacy_adda.corpus import distinct_inputs
from spacy_adda.parsing import rounds
from spacy_adda.parsing.adaptation import prepare
from spacy_adda.parsing.domains import share_with, with_domain
from spacy_adda.parsing.methods import METHODS
from spacy_adda.parsing.parser import META_KEY, evaluate
from spacy_adda.parsing.rounds import Task
from spacy_adda.parsing.settings import Settings
from spacy_adda.parsing.source import train_parser
from spacy_adda.parsing.tagged import parse_both, tagged_parser, train_tagged
from spacy_adda.parsing.text import read_trees, treebank_files
from spacy_adda.parsing.vectors import extend_vectors, set_vectors
from spacy_adda.trees import Tree

SOURCE, TARGET = (ROOT / f"demo/trees-{name}.conllu" for name in ("source", "target"))
TREES = read_trees(treebank_files([SOURCE]))


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parser")
    train_parser(TREES).to_disk(folder)
    return folder


@pytest.fixture
def adapt(cli, parser):
    def run(text, output, *options, model=parser, status=0):
        fixed = ["--model", model, "--source", SOURCE, "-o", output]
        return cli("parser", "adapt", text, *fixed, *options, status=status)

    return run


def weights(folder):
    files = ("tok2vec/model", "parser/model", "vocab/vectors")
    return [(folder / name).read_bytes() for name in files]


def test_a_small_treebank_is_learnt(cli, parser):
    scores = json.loads(cli("parser", "evaluate", SOURCE, "--model", parser, "--json").out)
    assert 0.95 < scores["las"] <= scores["uas"] <= 1


def test_a_saved_parser_finds_the_vectors_of_capitalised_words(parser):
    upper, lower = spacy.load(parser)("Teacher teacher")
    assert upper.vector.any()
    assert (upper.vector == lower.vector).all()


def test_a_treebank_needs_no_parts_of_speech():
    nlp = train_parser([replace(tree, tags=[""] * len(tree)) for tree in TREES[:10]])
    assert evaluate(nlp, TREES[:10]).las > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_a_method_sees_no_target_tree_and_leaves_no_tag(adapt, parser, tmp_path, method):
    cycles = re.sub(r"\t\d+\t[a-z]+\t", "\t1\tdep\t", TARGET.read_text())
    (tmp_path / "wrong.conllu").write_text(cycles)
    options = ["--method", method, *["--max-rounds", 1] * (method in ("domain-tags", "relabel"))]
    adapt(TARGET, tmp_path / "a", *options)
    adapt(tmp_path / "wrong.conllu", tmp_path / "b", *options)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(parser)
    nlp = spacy.load(tmp_path / "a")
    assert nlp.get_pipe("parser").labels == spacy.load(parser).get_pipe("parser").labels
    assert "adda" not in nlp.config.to_str()
    doc = nlp("NF-kappaB binds the promoter. The kinase recruits the ligand.")
    assert [sentence.root.text for sentence in doc.sents] == ["binds", "recruits"]
    assert (doc[0].text, doc[0].dep_) == ("NF-kappaB", "nsubj")


@pytest.mark.parametrize("options", [[], ["--method", "domain-tags", "--domain-feature"]])
def test_a_killed_run_goes_on_to_the_same_result(adapt, tmp_path, monkeypatch, options):
    whole = adapt(TARGET, tmp_path / "whole", *options)
    fit, calls = rounds.fit, iter(range(2))

    def fit_twice(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        fit(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rounds, "fit", fit_twice)
        adapt(TARGET, tmp_path / "out", *options, status=130)
    resumed = adapt(TARGET, tmp_path / "out", *options)
    assert resumed.err.count("kept from an earlier run") == 2
    assert resumed.out == whole.out
    assert weights(tmp_path / "out") == weights(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "whole"]


def test_rounds_of_other_text_or_settings_are_not_used(parser, tmp_path):
    def folder(text, seed=0):
        files = distinct_inputs([text])
        return prepare(str(parser), TREES, files, Settings(seed=seed), tmp_path / "rounds").folder

    assert folder(TARGET) == folder(TARGET)
    assert len({folder(TARGET), folder(SOURCE), folder(TARGET, 1)}) == 3


def test_the_notes_table_adds_up(adapt, tmp_path):
    printed = adapt(TARGET, tmp_path / "out", "--method", "domain-tags", "--max-rounds", 1).out
    rows = json.loads((tmp_path / "out/adaptation.json").read_bytes())["rounds"]
    source, target, initial, noise, fixed = rows
    assert (source["Target"], target["Source"]) == (0, 0)
    arcs = sum(len(tree) - 1 for tree in read_trees(treebank_files([SOURCE, TARGET])))
    for row in (initial, fixed):
        assert row["General"] + row["Source"] + row["Target"] == arcs
    assert {"Source loss", "Target loss"} <= noise.keys()
    assert "Parses fixed  Domains added  Domains changed" in printed


def test_the_domain_feature_tells_corpora_apart_that_nothing_else_does(parser, tmp_path):
    settings = Settings(order="shuffled", domain_feature=True)
    task = prepare(str(parser), TREES[:10], distinct_inputs([SOURCE]), settings, tmp_path / "r")
    nlp = tagged_parser(task, ("source", "target"))
    source, target = (with_domain(task.source, domain) for domain in ("source", "target"))
    for _ in range(60):
        train_tagged(task, nlp, source, target)
    on_source, on_target = parse_both(task, nlp, target)
    assert share_with(on_source, "target") < 0.1 < 0.9 < share_with(on_target, "target")


def test_a_new_word_lands_beside_the_words_that_it_stands_in_for():
    vocab, old = spacy.blank("en").vocab, [tree.words for tree in TREES]
    set_vectors(vocab, old)
    verb, noun = (vocab.get_vector(word).copy() for word in ("visits", "letter"))
    extend_vectors(vocab, old + [tree.words for tree in read_trees(treebank_files([TARGET]))] * 2)
    assert numpy.dot(vocab.get_vector("recruits"), verb - noun) > 0
    assert numpy.dot(vocab.get_vector("kinase"), verb - noun) < 0


def test_other_components_are_kept(adapt, parser, tmp_path):
    nlp = spacy.load(parser)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GENE", "pattern": "the kinase"}])
    nlp.add_pipe("merge_entities")
    del nlp.meta[META_KEY]
    nlp.to_disk(tmp_path / "theirs")
    assert "vectors stay" in adapt(TARGET, tmp_path / "out", model=tmp_path / "theirs").err
    assert spacy.load(tmp_path / "out")("We found the kinase.").ents


def test_text_is_parsed_into_a_treebank(cli, parser, tmp_path):
    (tmp_path / "a.txt").write_text("Paris likes  the garden.\nThe teacher draws the letter.")
    cli("parser", "parse", tmp_path / "a.txt", "--model", parser, "-o", tmp_path / "a.conllu")
    trees = read_trees(treebank_files([tmp_path / "a.conllu"]))
    assert [tree.heads for tree in trees] == [[1, 1, 3, 1, 1], [1, 2, 2, 4, 2, 2]]
    assert "# text = Paris likes the garden.\n" in (tmp_path / "a.conllu").read_text()


def test_bad_calls_name_their_cause(cli, adapt, parser, tmp_path):
    out, text, other = tmp_path / "out", tmp_path / "a.txt", tmp_path / "other.conllu"
    text.write_text("Alone")
    other.write_text(re.sub(r"\t(det|punct)\t", "\tOTHER\t", SOURCE.read_text()))
    assert "has no parser" in adapt(TARGET, out, model="spacy_adda", status=1).err
    assert "no sentence" in adapt(text, out, status=1).err
    assert "lacks many labels" in adapt(TARGET, out, "--source", other, status=1).err
    assert "need a method with tags" in adapt(TARGET, out, "--order", "shuffled", status=2).err
    assert "line 1: not CoNLL-U" in cli("parser", "train", text, "-o", out, status=1).err
    assert "the model is there" in adapt(TARGET, parser, status=1).err
    parsing = ["parser", "parse", text, "--model", parser, "-o"]
    assert "the model is there" in cli(*parsing, parser / "config.cfg", status=1).err
    assert "End it in .conllu" in cli(*parsing, tmp_path / "a.jsonl", status=1).err
    assert sorted(tmp_path.iterdir()) == [text, other]


@pytest.mark.parametrize(
    "setting",
    [
        "nlp.lang=zz",
        "training.max_steps=2.5",
        "training.optimizer.learn_rate=abc",
        "components.tok2vec.model.encode.width=0",
        "components.sentencizer.factory=ner",
    ],
)
def test_a_bad_config_is_named(cli, tmp_path, setting):
    outcome = cli("parser", "train", SOURCE, "-o", tmp_path / "out", "--set", setting, status=1)
    assert "parser.cfg: not a usable" in outcome.err


def test_no_limit_on_epochs_still_trains():
    nlp = train_parser(TREES[:10], overrides={"training.max_epochs": -1, "training.max_steps": 40})
    assert evaluate(nlp, TREES[:10]).las > 0.9


def test_tags_do_not_cost_a_crossing_arc(tmp_path):
    words, labels = "A talk is due on bees today".split(), "det nsubj cop ROOT case nmod advmod"
    crossing = [Tree(words, [1, 3, 3, 3, 5, 1, 3], labels.split(), [""] * 7)] * 5
    nlp = train_parser(crossing)
    task = Task(lambda: nlp, crossing, [words], tmp_path)
    nlp = tagged_parser(task, ["source"])
    for _ in range(10):
        train_tagged(task, nlp, with_domain(crossing, "source"), [])
    assert parse_both(task, nlp, [])[0] == with_domain(crossing, "source")


def test_rounds_are_found_by_another_process(parser, tmp_path):
    """The first call fails once its rounds are done, as a kill would leave them."""
    call = ["parser", "adapt", TARGET, "--model", parser, "--source", SOURCE, "--method", "vectors"]
    start = "import sys; from spacy_adda.cli import main, parser; {} main(sys.argv[1:])"
    errors = [
        subprocess.run(
            [sys.executable, "-c", start.format(fault), *call, "-o", tmp_path / "out"],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
        ).stderr
        for seed, fault in (("1", "parser.json = None;"), ("2", ""))
    ]
    assert ["kept from an earlier run" in text for text in errors] == [False, True]
