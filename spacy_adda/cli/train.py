"""The `train` and `evaluate` commands."""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import chain
from statistics import fmean
from typing import Any

from ..corpus import InputFile, distinct_inputs, read_records, records_in
from ..errors import InputError
from ..outputs import whole_folder
from ..records import Record
from ..report.tables import plain_table
from . import options as shared
from .console import progress, say

_MAX_CORPORA = 10
_RATES = ("precision", "recall", "f1", "average_precision")
_COUNTS = ("tp", "fp", "fn")


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "train", train)
    shared.add_inputs(parser, "SOURCE")
    shared.add_folder(parser, "where the pipeline goes")
    add = parser.add_argument
    shared.add_config(parser)
    shared.add_gpu(parser)
    add("--seed", metavar="N", type=shared.seed, help="default: the config's")
    add("--model", metavar="M", help="go on from this pipeline, as with corrections")
    add("--untyped", action="store_true", help="learn only whether a pair is related")

    parser = shared.add_command(commands, "evaluate", evaluate)
    shared.add_inputs(parser, "GOLD")
    shared.add_model(parser, ner=False)
    add = parser.add_argument
    add(
        "--baseline",
        metavar="M",
        help="a model to score beside it, such as the one before adapting",
    )
    add("--threshold", metavar="T", type=shared.share, help="default: the model's")
    add("--if-labelled", action="store_true", help="if GOLD has no relations, say so and succeed")
    add("--json", action="store_true", help="print one JSON object")


def train(options: Namespace) -> None:
    """Train a model on labelled corpora."""
    from ..training.corrections import continue_training
    from ..training.pipelines import load_pipeline, prepare_device, relation_pipe, save_pipeline
    from ..training.source import train_pipeline, untyped

    if options.model and (options.config or options.overrides):
        options.wrong_call("--model keeps its own config")
    prepare_device(options.gpu_id)
    corpora = [_labelled(files) for files in _sources(options)]
    corpora = list(map(untyped, corpora)) if options.untyped else corpora
    with whole_folder(options.output) as folder:
        if options.model:
            nlp = load_pipeline(options.model)
            continue_training(nlp, chain(*corpora), options.seed or 0, progress)
        else:
            nlp = train_pipeline(
                corpora, options.config, options.seed, progress, dict(options.overrides)
            )
        save_pipeline(nlp, folder)
    schema = relation_pipe(nlp).schema
    labels = (label + " (directed)" * (label in schema.directed) for label in schema.labels)
    say(f"Wrote {options.output}. It finds: {', '.join(labels)}")


def _sources(options: Namespace) -> list[list[InputFile]]:
    """Each argument is a corpus. Many are the files of one, as a shell's pattern gives them."""
    files = distinct_inputs(options.inputs, options.input_format)
    shared.check_apart(files, options)
    sources = [
        distinct_inputs([path], options.input_format) for path in options.inputs[: _MAX_CORPORA + 1]
    ]
    are_apart = len(options.inputs) <= _MAX_CORPORA and sum(map(len, sources)) == len(files)
    return list(filter(None, sources)) if are_apart else [files]


def _labelled(files: list[InputFile]) -> Iterator[Record]:
    has_labels = False
    for record in records_in(files):
        has_labels |= record.relations is not None
        yield record
    if not has_labels:
        raise InputError(f"{files[0].source}: has no relation labels between mentions to train on")


def evaluate(options: Namespace) -> None:
    """Score a model on the entities and relations of a labelled corpus."""
    if options.if_labelled and not any(
        x.relations for x in read_records(options.inputs, options.input_format)
    ):
        say("No F1: the text has no labelled relations to score against")
        return
    result = _score(options, options.model)
    baseline = _score(options, options.baseline) if options.baseline else None
    if options.json:
        print(json.dumps(result | ({"baseline": baseline} if baseline else {})))
        return
    rows = [("baseline", baseline)] if baseline else []
    rows += [("micro" if "labels" in result else "model", result)]
    rows += [("macro", result["macro"]), *result["labels"].items()] if "labels" in result else []
    table = [["", "Precision", "Recall", "F1", "AP", "TP", "FP", "FN"]]
    for name, scores in rows:
        counts = (f"{scores[key]:,}" if key in scores else "" for key in _COUNTS)
        table.append([name, *(f"{100 * scores[key]:.1f}" for key in _RATES), *counts])
    print(plain_table(table))
    if baseline:
        print(f"F1 {100 * baseline['f1']:.1f} before ({options.baseline})")
        print(f"F1 {100 * result['f1']:.1f} after ({options.model or 'bundled'})")


def _score(options: Namespace, model: str | None) -> dict[str, Any]:
    from ..annotation.annotator import load_tagging
    from ..training import evaluation

    nlp = load_tagging(replace(shared.settings_of(options), model=model)).nlp
    found = evaluation.evaluate(nlp, read_records(options.inputs, options.input_format))
    result = asdict(found.scores)
    if found.types_ignored:
        say("Scored as detection: only one of the model and the gold data has relation types")
    if found.by_label:
        labels = {label: asdict(scores) for label, scores in found.by_label.items()}
        macro = {key: fmean(scores[key] for scores in labels.values()) for key in _RATES}
        result |= {"macro": macro, "labels": labels}
    return result | {"types_ignored": found.types_ignored}
