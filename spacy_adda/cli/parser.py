"""The `parser` commands."""

import json
import shutil
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from itertools import tee
from pathlib import Path

from ..corpus import WRITERS, InputFile
from ..errors import InputError
from ..formats.conllu import write_blocks
from ..formats.sources import Source
from ..outputs import whole_file, whole_folder
from ..parsing.settings import ORDERS, Settings
from ..report.tables import plain_table, table_of
from . import options as shared
from .console import counted, progress, say

_WITH_TAGS = ("domain-tags", "relabel")


def register(commands: shared.Commands) -> None:
    about = "Train a dependency parser, and adapt it to your text without trees."
    group = commands.add_parser("parser", help=about, description=about)
    commands = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    parser = shared.add_command(commands, "train", train)
    _add_treebanks(parser)
    shared.add_folder(parser, "where the pipeline goes")
    parser.add_argument("--seed", metavar="N", type=shared.seed, default=0)
    shared.add_config(parser, "a config like parser.cfg, which is the default")

    parser = shared.add_command(commands, "adapt", adapt)
    shared.add_inputs(parser, "TEXT", pubmed=True)
    shared.add_folder(parser, "where the adapted pipeline goes")
    _add_model(parser)
    add = parser.add_argument
    add(
        "--source",
        metavar="TREEBANK",
        type=Path,
        action="append",
        required=True,
        help="what the model was trained on; once for each",
    )
    add(
        "--method",
        metavar="NAME",
        type=str.lower,
        default="default",
        help="default, vectors, self-training, domain-tags or relabel",
    )
    add("--seed", metavar="N", type=shared.seed, default=0)
    add = parser.add_argument_group("for domain-tags and relabel").add_argument
    add("--max-rounds", metavar="N", type=shared.positive, help=f"default: {Settings.max_rounds}")
    add("--order", choices=ORDERS, type=str.lower, help=f"of training; default: {Settings.order}")
    add("--domain-feature", action="store_true", help="tell the parser each sentence's corpus")

    parser = shared.add_command(commands, "evaluate", evaluate)
    _add_treebanks(parser)
    _add_model(parser)
    parser.add_argument("--baseline", metavar="M", help="score this pipeline too")
    parser.add_argument("--json", action="store_true", help="print one JSON object")

    parser = shared.add_command(commands, "parse", parse)
    shared.add_inputs(parser, "TEXT", pubmed=True)
    shared.add_output_file(parser, "a .conllu file")
    _add_model(parser)


def _add_treebanks(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="TREEBANK",
        nargs="+",
        type=Path,
        help="CoNLL-U: file, folder, .gz or .zip",
    )
    parser.set_defaults(pmids=None)


def _add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="M", required=True, help="a pipeline with a parser")


def _treebanks(paths: list[Path], options: Namespace) -> list[InputFile]:
    from ..parsing.text import treebank_files

    files = treebank_files(paths)
    shared.check_apart(files, options)
    return files


def _check_apart_from_model(options: Namespace) -> None:
    model, output = Path(options.model).resolve(), options.output.resolve()
    if model.is_dir() and (output.is_relative_to(model) or model.is_relative_to(output)):
        raise InputError(f"{options.output}: the model is there. Write the output elsewhere.")


def train(options: Namespace) -> None:
    """Train a parser on treebanks."""
    from ..parsing.source import train_parser
    from ..parsing.text import read_trees

    trees = read_trees(_treebanks(options.inputs, options))
    with whole_folder(options.output) as folder:
        say(f"Training on {counted(len(trees), 'sentence')}")
        overrides = dict(options.overrides)
        train_parser(trees, options.config, options.seed, progress, overrides).to_disk(folder)
    say(f"Wrote {options.output}")


def adapt(options: Namespace) -> None:
    """Adapt a parser to your text. A stopped run goes on when it is given again."""
    from ..parsing.adaptation import prepare
    from ..parsing.methods import METHODS
    from ..parsing.text import read_trees

    if options.method not in METHODS:
        options.wrong_call(f"--method must be one of {', '.join(METHODS)}")
    names = ("max_rounds", "order", "domain_feature")
    chosen = {name: getattr(options, name) for name in names if getattr(options, name)}
    if chosen and options.method not in _WITH_TAGS:
        options.wrong_call("--max-rounds, --order and --domain-feature need a method with tags")
    _check_apart_from_model(options)
    settings = Settings(options.method, options.seed, **chosen)
    source, output = read_trees(_treebanks(options.source, options)), options.output.resolve()
    rounds = output.with_name(f".{output.name}.rounds")
    with whole_folder(options.output) as folder, shared.input_files(options) as files:
        task = prepare(options.model, source, files, settings, rounds, progress)
        say(f"Adapting to {counted(len(task.target), 'sentence')}")
        METHODS[options.method](task).to_disk(folder)
        report = asdict(settings) | {"rounds": task.rows, "notes": task.notes}
        (folder / "adaptation.json").write_text(json.dumps(report, indent=2), encoding="utf-8")
    shutil.rmtree(rounds)
    if task.rows:
        print(plain_table(table_of(task.rows)), *task.notes, sep="\n")
    say(f"Wrote {options.output}")


def evaluate(options: Namespace) -> None:
    """Give attachment scores, on the treebank's own sentences and words."""
    from ..parsing import parser
    from ..parsing.text import read_trees

    gold = read_trees(_treebanks(options.inputs, options))
    models = {"baseline": options.baseline, "model": options.model}
    scores = {
        role: parser.evaluate(parser.load_parser(name), gold)
        for role, name in models.items()
        if name is not None
    }
    if options.json:
        others = {role: one._asdict() for role, one in scores.items() if role != "model"}
        print(json.dumps(scores["model"]._asdict() | others))
        return
    rows = [
        [models[role], f"{100 * one.uas:.1f}", f"{100 * one.las:.1f}", f"{one.words:,}"]
        for role, one in scores.items()
    ]
    print(plain_table([["", "UAS", "LAS", "Words"], *rows]))


def parse(options: Namespace) -> None:
    """Parse text into CoNLL-U. CoNLL-U input keeps all that it has but its heads and labels."""
    from ..parsing import parser
    from ..parsing.text import sentences_in

    _check_apart_from_model(options)
    if any(Source(options.output).suffix in format.suffixes for format in WRITERS.values()):
        raise InputError(f"{options.output}: parses are written as CoNLL-U. End it in .conllu.")
    nlp = parser.load_parser(options.model)
    with shared.input_files(options) as files, whole_file(options.output) as scratch:
        blocks, again = tee(sentences_in(nlp, files))
        trees = parser.parse(nlp, (block.words for block in again))
        parsed = (block.with_tree(tree) for block, tree in zip(blocks, trees, strict=True))
        if not (count := write_blocks(parsed, scratch)):
            raise InputError("the input holds no words")
    say(f"Wrote {options.output}: {counted(count, 'sentence')}")
