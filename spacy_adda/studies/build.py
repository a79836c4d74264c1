"""Build the weights that ship with the package. DDI is in none: its licence is non-commercial."""

import re
from pathlib import Path

from spacy.language import Language

from ..annotation.tagging import Tagging
from ..knowledge.names import read_genes
from ..records import Record
from ..resources import GENE_LABELS
from ..training.adaptation import adapt
from ..training.methods import METHODS
from ..training.pipelines import load_pipeline, relation_pipe
from ..training.progress import Progress
from ..training.source import train_pipeline
from ..training.tagger import Settings, train_tagger
from ..training.vectors import train_vectors
from .distant import distant_corpus
from .public import PublicData
from .stated import stated_only

_NO_PROTEIN = re.compile(r"pseudogene|RNA")


def build_vectors(data: PublicData, folder: Path, progress: Progress) -> None:
    records = [
        *data.abstracts(),
        *data.records("chemprot", "train"),
        *data.records("biored", "train"),
    ]
    (folder / "vectors.safetensors").write_bytes(train_vectors(record.text for record in records))


def build_tagger(data: PublicData, folder: Path, progress: Progress) -> None:
    corpora = [
        data.records("biored", "train"),
        data.records("chemprot"),
        data.records("bc2gm"),
        data.records("aimed") + data.records("bioinfer"),
    ]
    symbols = {
        symbol
        for gene, (full_name, *aliases), _ in read_genes(data.path("hgnc"))
        if not _NO_PROTEIN.search(full_name)
        for symbol in (gene.symbol, *aliases)
        if len(symbol) > 2
    }
    train_tagger(corpora, sorted(symbols), Settings(), 0, progress).to_disk(folder / "tagger")


def relation_corpora(data: PublicData, part: str | None = None) -> list[list[Record]]:
    corpora = [data.records("aimed", part), data.records("bioinfer", part), distant_corpus(data)]
    return [list(map(stated_only, corpus)) for corpus in corpora]


def adapt_to_abstracts(
    nlp: Language, data: PublicData, seed: int, teacher: Language | None = None
) -> None:
    tag = Tagging(nlp, load_pipeline(None)).records
    adapt(nlp, data.abstracts(), METHODS["default"], teacher=teacher, tag=tag, seed=seed)


def build_relation(data: PublicData, folder: Path, progress: Progress) -> None:
    """The teacher needs the extra `spacy-adda[transformers]`."""
    corpora = relation_corpora(data)
    teacher = train_pipeline(
        corpora[:2], Path("transformer.cfg"), progress=progress, overrides={"vars.bfloat16": True}
    )
    nlp = train_pipeline(corpora, progress=progress)
    adapt_to_abstracts(nlp, data, 0, teacher)
    relation_pipe(nlp).entity_labels = GENE_LABELS
    relation_pipe(nlp).to_disk(folder / "relation")


#: Each uses the installed weights of those before it.
BUILDERS = {"vectors": build_vectors, "tagger": build_tagger, "relation": build_relation}
