"""The `study`, `benchmark` and `build` commands, which work on the public corpora."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from ..resources import WEIGHTS
from ..studies.public import PublicData
from . import options as shared
from .console import progress, say

#: A module of `studies`, and its function.
_STUDIES = {
    "cross-corpus": ("cross_corpus", "run"),
    "four-pairs": ("cross_corpus", "run_main_rows"),
    "robustness": ("robustness", "run"),
    "sources": ("sources", "run"),
    "teacher": ("teacher", "run"),
    "corrections": ("corrections", "run"),
    "typed": ("typed", "run"),
    "chemprot": ("typed", "run_chemprot"),
    "distant": ("distant", "run"),
    "bundled": ("bundled", "run"),
    "parser": ("parser", "run"),
    "parser-cures": ("parser", "run_cures"),
}


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "study", study)
    parser.add_argument("name", choices=_STUDIES)
    _add_data(parser)
    shared.add_folder(parser, "default: runs/studies", Path("runs/studies"))
    parser.add_argument("--seeds", metavar="N", nargs="+", type=shared.seed, default=[0, 1, 2])
    shared.add_config(parser)
    shared.add_gpu(parser)

    parser = shared.add_command(commands, "benchmark", benchmark)
    _add_data(parser)

    parser = shared.add_command(commands, "build", build)
    parser.add_argument("part", choices=("vectors", "tagger", "relation"))
    _add_data(parser)
    shared.add_folder(parser, "default: the package's own weights", WEIGHTS)


def _add_data(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        metavar="DIR",
        type=Path,
        default=Path("assets"),
        help="where fetch put the corpora; default: assets",
    )


def study(options: Namespace) -> None:
    """Measure accuracy on the public corpora. A stopped study goes on when it is given again."""
    from ..studies.study import Study
    from ..training.pipelines import prepare_device

    prepare_device(options.gpu_id)
    module, function = _STUDIES[options.name]
    run = getattr(import_module(f"spacy_adda.studies.{module}"), function)
    plan = Study(
        PublicData(options.data),
        options.output,
        options.seeds,
        options.config,
        dict(options.overrides),
    )
    print(plan.write(options.name, run(plan)))
    say(f"Wrote {options.output / options.name}.md and .json")


def benchmark(options: Namespace) -> None:
    """Measure speed and memory on this machine."""
    from ..report.tables import markdown_table
    from ..studies.benchmark import measure

    for title, rows in measure(PublicData(options.data)):
        print(f"{title}\n\n{markdown_table(rows)}\n", flush=True)


def build(options: Namespace) -> None:
    """Train a part of the bundled weights again."""
    from ..studies.build import BUILDERS
    from ..training.pipelines import prepare_device

    prepare_device(options.gpu_id)
    options.output.mkdir(parents=True, exist_ok=True)
    BUILDERS[options.part](PublicData(options.data), options.output, progress)
    say(f"Wrote the {options.part} weights in {options.output}")
