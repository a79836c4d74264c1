"""The options that commands share, and the inputs that they stand for."""

import argparse
import json
import os
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from ..annotation.settings import Settings
from ..corpus import READERS, WRITERS, InputFile, distinct_inputs
from ..errors import InputError
from .console import counted, say

Commands: TypeAlias = "argparse._SubParsersAction[ArgumentParser]"


def add_command(commands: Commands, name: str, run: Callable[[Namespace], None]) -> ArgumentParser:
    """The function's docstring is the command's help."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run, wrong_call=parser.error, gpu_id=-1)
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def add_inputs(parser: ArgumentParser, metavar: str = "INPUT", *, pubmed: bool = False) -> None:
    add = parser.add_argument
    add(
        "inputs",
        metavar=metavar,
        nargs="*" if pubmed else "+",
        type=Path,
        help="file, folder, .gz or .zip",
    )
    add(
        "--from",
        dest="input_format",
        metavar="FORMAT",
        choices=READERS,
        type=str.lower,
        help="%(choices)s; default: guessed",
    )
    parser.set_defaults(pmids=None, query=None, skip_bad=False)
    if pubmed:
        add(
            "--pmids",
            nargs="+",
            action="extend",
            metavar="PMID",
            help="fetch these from PubMed: a list or a file",
        )
        add("--query", help="fetch the hits of this PubMed search")
        add("--limit", type=positive, metavar="N", help="take the first N hits of --query")
        add("--skip-bad", action="store_true", help="name the records that are bad, and go on")


def add_output_file(parser: ArgumentParser, help: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=lambda name: Path("/dev/stdout" if name == "-" else name),
        required=True,
        help=help,
    )


def add_output(parser: ArgumentParser) -> None:
    add_output_file(parser, "such as .html, .tsv or .jsonl")
    parser.add_argument(
        "--to",
        dest="output_format",
        metavar="FORMAT",
        choices=WRITERS,
        type=str.lower,
        help="%(choices)s; default: by the name of OUT",
    )


def add_folder(parser: ArgumentParser, help: str, default: Path | None = None) -> None:
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, required=not default, default=default, help=help
    )


def add_model(parser: ArgumentParser, *, ner: bool = True) -> None:
    add = parser.add_argument
    add("--model", metavar="M", help="a folder or an installed pipeline; default: the bundled one")
    add(
        "--entity-labels",
        metavar="A,B",
        type=_labels,
        help="the entities to pair, or 'all'; default: the model's",
    )
    parser.set_defaults(ner=None, threshold=None, names=None, kb=None)
    if ner:
        add(
            "--ner",
            metavar="PIPELINE",
            help="a spaCy pipeline that tags text without entities; spacy_adda is the bundled one",
        )


def add_gpu(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--gpu-id", metavar="N", type=int, default=-1, help="as in spaCy; default: -1, the CPU"
    )


def add_config(
    parser: ArgumentParser,
    help: str = "a spaCy training config, or transformer.cfg; default: a CNN",
) -> None:
    add = parser.add_argument
    add("--config", metavar="FILE", type=Path, help=help)
    add(
        "--set",
        dest="overrides",
        metavar="KEY=VALUE",
        type=_setting,
        action="append",
        default=[],
        help="change a value of the config, such as training.max_steps=1000",
    )


def _setting(text: str) -> tuple[str, object]:
    key, sign, value = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def _labels(text: str) -> tuple[str, ...]:
    return () if text.lower() == "all" else tuple(filter(None, map(str.strip, text.split(","))))


def settings_of(options: Namespace) -> Settings:
    return Settings(**{name: getattr(options, name) for name in Settings.__dataclass_fields__})


@contextmanager
def input_files(options: Namespace) -> Iterator[list[InputFile]]:
    if not (options.inputs or options.pmids or options.query):
        options.wrong_call("name an input, --pmids or --query")
    files = distinct_inputs(options.inputs, options.input_format, options.skip_bad)
    check_apart(files, options)
    with tempfile.TemporaryDirectory() as folder:
        if options.pmids or options.query:
            files += distinct_inputs(_from_pubmed(options, Path(folder)), None, options.skip_bad)
        if not files:
            raise InputError("no input could be read")
        yield files


def check_apart(files: list[InputFile], options: Namespace) -> None:
    """Nothing that a command reads may be, or lie in, what it writes."""
    if not hasattr(options, "output"):
        return
    others = [getattr(options, name, None) for name in ("kb", "names", "config", "teacher")]
    others += [*getattr(options, "source", ()), *filter(os.path.isfile, options.pmids or ())]
    target = options.output.resolve()
    for path in (*(file.source for file in files), *filter(None, others)):
        if Path(str(path)).resolve().is_relative_to(target):
            raise InputError(
                f"{options.output}: it is among the inputs. Write the output elsewhere."
            )


def _from_pubmed(options: Namespace, folder: Path) -> list[Path]:
    from ..remote.eutils import PubMed
    from ..remote.pmids import read_pmids

    pubmed, pmids = PubMed(), read_pmids(options.pmids) if options.pmids else []
    if options.query:
        pmids = list(dict.fromkeys(pmids + pubmed.search(options.query, options.limit)))
    say(f"Fetching {counted(len(pmids), 'record')} from PubMed")
    return list(pubmed.download(pmids, folder))
