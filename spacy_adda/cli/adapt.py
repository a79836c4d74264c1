"""The `adapt` command."""

import json
from argparse import Namespace
from pathlib import Path

from ..corpus import read_records, records_in
from ..outputs import whole_folder
from ..report.tables import plain_table
from . import options as shared
from .console import progress, say


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "adapt", adapt)
    shared.add_inputs(parser, "TARGET", pubmed=True)
    shared.add_folder(parser, "where the adapted pipeline goes")
    shared.add_model(parser)
    shared.add_gpu(parser)
    add = parser.add_argument
    add(
        "--method",
        metavar="NAME",
        type=str.lower,
        default="default",
        help="default, adda, revgrad or threshold",
    )
    add(
        "--source",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a labelled corpus; once for each",
    )
    add("--teacher", metavar="M", help="a stronger model, such as a transformer, to learn from")
    add("--seed", metavar="N", type=shared.seed, default=0)


def adapt(options: Namespace) -> None:
    """Adapt a model to your text. It needs no labels, and reads none."""
    from ..annotation.annotator import load_tagging
    from ..report.adaptation import adaptation_page
    from ..training import adaptation
    from ..training.methods import METHODS
    from ..training.pipelines import load_pipeline, prepare_device, save_pipeline

    if options.method not in METHODS:
        options.wrong_call(f"--method must be one of {', '.join(METHODS)}")
    if options.teacher is not None and options.method != "default":
        options.wrong_call("--teacher needs the default method")
    prepare_device(options.gpu_id)
    with whole_folder(options.output) as folder, shared.input_files(options) as files:
        tagging = load_tagging(shared.settings_of(options))
        report = adaptation.adapt(
            tagging.nlp,
            records_in(files),
            METHODS[options.method],
            sources=[read_records([source]) for source in options.source],
            teacher=None if options.teacher is None else load_pipeline(options.teacher),
            tag=tagging.records,
            seed=options.seed,
            progress=progress,
        )
        save_pipeline(tagging.one_pipeline(), folder)
        numbers = {"method": options.method, "seed": options.seed} | report.to_json()
        (folder / "adaptation.json").write_text(json.dumps(numbers, indent=2), encoding="utf-8")
        (folder / "adaptation.html").write_text(adaptation_page(report), encoding="utf-8")
    print(report.summary(), plain_table(report.comparison()), sep="\n")
    if len(options.source) > 1:
        for source, weight in zip(options.source, report.source_weights, strict=True):
            print(f"Weight of {source}: {weight:.2f}")
    say(f"Wrote {options.output}. Its adaptation.html draws the run and quotes the target.")
