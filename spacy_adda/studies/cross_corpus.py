"""Train on one corpus, adapt to another without its labels, and score there."""

from dataclasses import replace
from functools import partial
from itertools import product
from statistics import fmean

from spacy.language import Language

from ..training.adaptation import adapt
from ..training.methods import METHODS, Method
from ..training.methods.default import Recipe
from ..training.pipelines import relation_pipe
from ..training.source import untyped
from .study import Scores, Study, Table, scores_of, spread

PAIRS = (("bioinfer", "aimed"), ("aimed", "bioinfer"), ("ddi", "aimed"), ("ddi", "bioinfer"))
_EVERY_PAIR, _NO_MASK, _REVGRAD = "every pair interacts", "default, no mask", "`revgrad`"
_ROWS: dict[str, Method | None] = {
    _EVERY_PAIR: None,
    "source model": None,
    "`threshold`": METHODS["threshold"],
    _REVGRAD: METHODS["revgrad"],
    "`adda`": METHODS["adda"],
    "default": Recipe(),
    _NO_MASK: Recipe(),
    "default, decision point unmoved": replace(Recipe(), move_threshold=False),
    "default, no adversarial stage": replace(Recipe(), adversarial_steps=0),
    "default, no self-training": replace(Recipe(), self_training_steps=0),
    "default, no wording cues": replace(Recipe(), cue_weight=0.0, crowding_weight=0.0),
    "default, other sentences ignored": replace(Recipe(), elsewhere_weight=0.0),
}
_MAIN_ROWS = ("source model", "`threshold`", "default")
_MEASURES = {
    "F1 on the whole target": ("whole", "f1"),
    "Average precision on the whole target": ("whole", "average_precision"),
    "F1 on the target's test half": ("test", "f1"),
    "Average precision on the target's test half": ("test", "average_precision"),
}


def pair_name(source: str, target: str) -> str:
    return f"{source[0]}→{target[0]}".upper()


def source_model(study: Study, names: tuple[str, ...], seed: int) -> Language:
    return study.model(
        "+".join(names), seed, lambda: [untyped(study.data.records(n)) for n in names]
    )


def _run(study: Study, row: str, source: str, target: str, seed: int) -> dict[str, Scores]:
    nlp, records = source_model(study, (source,), seed), study.data.records(target)
    relation_pipe(nlp).mask = row != _NO_MASK
    if method := _ROWS[row]:
        sources = [untyped(study.data.records(source))] if row == _REVGRAD else []
        adapt(nlp, records, method, sources=sources, seed=seed)
    threshold = 0.0 if row == _EVERY_PAIR else None
    parts = {"whole": records, "test": study.data.records(target, "test")}
    scores = {name: scores_of(nlp, part, threshold) for name, part in parts.items()}
    if row == _EVERY_PAIR:  # all are tied
        for part in scores.values():
            part["average_precision"] = part["precision"] * part["recall"]
    return scores


def run(study: Study, rows: tuple[str, ...] = tuple(_ROWS)) -> list[Table]:
    results = {
        (row, pair, seed): study.result(
            f"{row} {pair[0]} to {pair[1]} {seed}", partial(_run, study, row, *pair, seed)
        )
        for seed, pair, row in product(study.seeds, PAIRS, rows)
    }
    header = ["", *(pair_name(*pair) for pair in PAIRS), "Mean"]
    tables = []
    for title, (part, measure) in _MEASURES.items():
        tables.append(Table(title, [header]))
        for row in rows:
            by_pair = [
                [results[row, pair, s][part][measure] for s in study.seeds] for pair in PAIRS
            ]
            means = map(fmean, zip(*by_pair, strict=True))
            tables[-1].rows.append([row, *map(spread, by_pair), spread(means)])
    return tables


def run_main_rows(study: Study) -> list[Table]:
    return run(study, _MAIN_ROWS)
