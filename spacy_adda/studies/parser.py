"""A parser from the English Web Treebank, adapted to GENIA's abstracts."""

import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ..corpus import distinct_inputs
from ..parsing.adaptation import prepare
from ..parsing.methods import METHODS, domain_tags, relabel
from ..parsing.parser import evaluate
from ..parsing.rounds import Task
from ..parsing.settings import ORDERS, Settings
from ..parsing.source import train_parser
from ..parsing.tagged import SURVIVING
from ..parsing.text import read_trees, treebank_files
from ..report.tables import table_of
from ..trees import Tree
from .study import Study, Table, spread

_SOURCE = "source parser"
_GOLD = {"GENIA": "genia-future_use", "GENIA dev": "genia-dev", "EWT dev": "ewt-dev"}
# For the cures: about five source words to one of the target, as in the note.
_SOURCE_SENTENCES, _TARGET_SENTENCES, _ROUNDS = 2_500, 350, 2


def _trees(study: Study, name: str) -> list[Tree]:
    return read_trees(treebank_files([study.data.folder / f"treebanks/{name}.conllu"]))


def _source_parser(study: Study, seed: int) -> str:
    def train() -> Any:
        trees = _trees(study, "ewt-train")
        return train_parser(trees, study.config, seed, overrides=study.overrides)

    return str(study.pipeline_folder(f"parser {seed}", train))


def _on_task(study: Study, settings: Settings, work: Callable[[Task], Any]) -> Any:
    text = distinct_inputs([study.data.folder / "treebanks/genia-train-text.jsonl"])
    model, source = _source_parser(study, settings.seed), _trees(study, "ewt-train")
    with tempfile.TemporaryDirectory() as folder:
        return work(prepare(model, source, text, settings, Path(folder) / "rounds"))


def _run(study: Study, method: str, seed: int) -> dict[str, Any]:
    def work(task: Task) -> dict[str, Any]:
        start = time.perf_counter()
        nlp = task.load() if method == _SOURCE else METHODS[method](task)
        result: dict[str, Any] = {"seconds": time.perf_counter() - start, "rows": task.rows}
        return result | {x: evaluate(nlp, _trees(study, _GOLD[x]))._asdict() for x in _GOLD}

    return dict(_on_task(study, Settings(method, seed), work))


def run(study: Study) -> list[Table]:
    """The default runs with every seed, and the other methods with the first."""
    columns = list(product(_GOLD, ("uas", "las")))
    rows = [["", *(f"{name} {score.upper()}" for name, score in columns), "Minutes"]]
    rounds = []
    for method in (_SOURCE, *METHODS):
        seeds = study.seeds if method in (_SOURCE, "default") else study.seeds[:1]
        runs = [
            study.result(f"parser {method} {s}", partial(_run, study, method, s)) for s in seeds
        ]
        scores = (spread(one[name][score] for one in runs) for name, score in columns)
        rows.append([method, *scores, f"{runs[0]['seconds'] / 60:.1f}" * (method != _SOURCE)])
        if runs[0]["rows"]:
            rounds.append(Table(f"The rounds of {method}", table_of(runs[0]["rows"])))
    return [Table("Attachment scores", rows), *rounds]


def _surviving(task: Task) -> float:
    """The share of the target's arcs that the last round's parser gives the target's tag."""
    source = random.Random(task.settings.seed).sample(task.source, _SOURCE_SENTENCES)
    task = replace(task, source=source, target=task.target[:_TARGET_SENTENCES])
    method = relabel if task.settings.method == "relabel" else domain_tags
    method.target_parses(task)
    last = task.rows[-1 if method is relabel else -2]
    return float(last[SURVIVING])


def run_cures(study: Study) -> list[Table]:
    columns = list(product(("domain-tags", "relabel"), (False, True)))
    rows = [["Order", *(method + ", domain feature" * known for method, known in columns)]]
    for order in ORDERS:
        rows.append([order])
        for method, known in columns:
            settings = Settings(method, study.seeds[0], _ROUNDS, order, known)
            share = study.result(
                f"cure {method} {order} {known} {settings.seed}",
                partial(_on_task, study, settings, _surviving),
            )
            rows[-1].append(spread([share]))
    return [Table("The target's arcs that keep the target's tag", rows)]
