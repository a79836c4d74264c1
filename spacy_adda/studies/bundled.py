"""Score the bundled tagger, and the recipe of the bundled relation weights."""

from functools import partial

from spacy.language import Language

from ..pipeline.tagger import GeneTagger
from ..training.tagger import score_tagger
from .build import adapt_to_abstracts, relation_corpora
from .study import Scores, Study, Table, scores_of, spread

_CORPORA = ("aimed", "bioinfer")


def twin_without_aimed(study: Study, seed: int) -> Language:
    """On AIMed, it is in the place of the shipped weights on a user's text."""
    return study.model("without aimed", seed, lambda: relation_corpora(study.data)[1:])


def _run(study: Study, adapted: bool, seed: int) -> list[Scores]:
    """The shipped weights saw both corpora whole, so a twin is trained on their training halves."""
    nlp = study.model("halves", seed, lambda: relation_corpora(study.data, "train"))
    if adapted:
        adapt_to_abstracts(nlp, study.data, seed)
    return [scores_of(nlp, study.data.records(name, "test")) for name in _CORPORA]


def _run_unseen(study: Study, adapted: bool, seed: int) -> list[Scores]:
    nlp = twin_without_aimed(study, seed)
    if adapted:
        adapt_to_abstracts(nlp, study.data, seed)
    return [scores_of(nlp, study.data.records("aimed"))]


def run(study: Study) -> list[Table]:
    genes = score_tagger(GeneTagger(), study.data.records("biored", "test"))
    rates = [spread([rate]) for rate in (genes.precision, genes.recall, genes.f1)]
    rows = [["", "AIMed unseen F1", "AP", "AIMed test F1", "AP", "BioInfer test F1", "AP"]]
    for name, adapted in (("as trained", False), ("adapted to BC6PM", True)):
        runs = [
            study.result(f"unseen {name} {seed}", partial(_run_unseen, study, adapted, seed))
            + study.result(f"halves {name} {seed}", partial(_run, study, adapted, seed))
            for seed in study.seeds
        ]
        keys = [(corpus, measure) for corpus in range(3) for measure in ("f1", "average_precision")]
        rows.append([name, *(spread(one[n][measure] for one in runs) for n, measure in keys)])
    return [
        Table("Gene tagger", [["", "Precision", "Recall", "F1"], ["BioRED Dev", *rates]]),
        Table("Twins of the relation weights", rows),
    ]
