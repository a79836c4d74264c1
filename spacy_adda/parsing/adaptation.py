"""Adapt a parser to a target. No method is ever shown a target's tree."""

import hashlib
import random
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spacy.language import Language

from .. import __version__
from ..corpus import InputFile
from ..errors import InputError
from ..training.progress import Progress, silent
from ..training.target import sample
from ..trees import Tree
from .fitting import TRAINED, learning_pipes
from .parser import load_parser
from .rounds import Task
from .settings import Settings
from .text import keep_compounds_whole, sentences_in

MAX_SENTENCES = 100_000
# Longer ones are mostly tables and lists.
_LONGEST_SENTENCE = 100
_MOST_UNKNOWN_LABELS = 0.1


def prepare(
    model: str,
    source: list[Tree],
    target: Sequence[InputFile],
    settings: Settings,
    folder: Path,
    progress: Progress = silent,
) -> Task:
    """Rounds in `folder` are used again only if the model, the data and the settings are alike."""
    load = partial(_load, model)
    nlp, rng = load(), random.Random(settings.seed)
    _check_labels(nlp, source)
    found = (block.words for block in sentences_in(nlp, target))
    usable = (words for words in found if 1 < len(words) <= _LONGEST_SENTENCE)
    sentences = sample(usable, MAX_SENTENCES, "sentences", rng)
    if not sentences:
        raise InputError(f"the target has no sentence of 2 to {_LONGEST_SENTENCE} words")
    rng.shuffle(sentences)
    # The weights alone: other parts hold sets, whose bytes differ from process to process.
    digest = hashlib.sha256(nlp.vocab.vectors.data.tobytes())
    for pipe in learning_pipes(nlp):
        digest.update(pipe.model.to_bytes())
    digest.update(ascii((__version__, settings, source, sentences)).encode())
    kept = folder / digest.hexdigest()[:16]
    if not kept.exists():
        shutil.rmtree(folder, ignore_errors=True)
    return Task(load, source, sentences, kept, settings, progress)


def _load(model: str) -> Language:
    nlp = load_parser(model)
    keep_compounds_whole(nlp)
    if "tok2vec" in nlp.pipe_names:  # components that do not learn keep the encoder as it is
        for name in set(nlp.get_pipe("tok2vec").listening_components) - set(TRAINED):  # type: ignore[attr-defined]
            nlp.replace_listeners("tok2vec", name, ["model.tok2vec"])
    return nlp


def _check_labels(nlp: Language, source: list[Tree]) -> None:
    known = set(nlp.get_pipe("parser").labels)  # type: ignore[attr-defined]
    unknown = [label for tree in source for label in tree.labels if label not in known]
    if len(unknown) > _MOST_UNKNOWN_LABELS * sum(map(len, source)):
        raise InputError(
            f"the parser lacks many labels of --source, such as {sorted(set(unknown))[:5]}. "
            "Name the treebank that it was trained on."
        )
