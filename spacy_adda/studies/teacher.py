"""A CNN that adapts with a teacher's help. The study's config is the teacher's."""

from dataclasses import replace
from functools import partial
from statistics import fmean

from ..errors import InputError
from ..training.adaptation import adapt
from ..training.methods import METHODS
from .build import adapt_to_abstracts
from .bundled import twin_without_aimed
from .cross_corpus import PAIRS, pair_name, source_model
from .study import Scores, Study, Table, scores_of, spread

_MEASURES = {"F1": "f1", "Average precision": "average_precision"}


def _students(study: Study) -> Study:
    return replace(study, config=None, overrides={})


def _run(study: Study, source: str, target: str, seed: int) -> dict[str, Scores]:
    nlp, teacher = (source_model(one, (source,), seed) for one in (_students(study), study))
    records = study.data.records(target)
    adapt(nlp, records, METHODS["default"], teacher=teacher, seed=seed)
    parts = {"whole target": records, "test half": study.data.records(target, "test")}
    return {name: scores_of(nlp, part) for name, part in parts.items()}


def _run_twin(study: Study, seed: int) -> Scores:
    nlp = twin_without_aimed(_students(study), seed)
    adapt_to_abstracts(nlp, study.data, seed, source_model(study, ("bioinfer",), seed))
    return scores_of(nlp, study.data.records("aimed"))


def run(study: Study) -> list[Table]:
    if study.config is None:
        raise InputError("name the teacher's config, as in --config transformer.cfg")
    runs = [
        [study.result(f"taught {pair} {s}", partial(_run, study, *pair, s)) for s in study.seeds]
        for pair in PAIRS
    ]
    rows = [["", *(pair_name(*pair) for pair in PAIRS), "Mean"]]
    for part in runs[0][0]:
        for title, measure in _MEASURES.items():
            by_pair = [[one[part][measure] for one in seeds] for seeds in runs]
            means = map(fmean, zip(*by_pair, strict=True))
            rows.append([f"{title}, {part}", *map(spread, by_pair), spread(means)])
    twins = [study.result(f"taught twin {s}", partial(_run_twin, study, s)) for s in study.seeds]
    twin = ["AIMed unseen", *(spread(one[key] for one in twins) for key in _MEASURES.values())]
    return [
        Table("The CNN, adapted with a teacher", rows),
        Table("A twin of the bundled weights, taught on BC6PM", [["", *_MEASURES], twin]),
    ]
