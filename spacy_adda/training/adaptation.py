"""Adapt a pipeline to a target. No method is ever shown the target's relations."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch
from spacy.language import Language
from torch import Tensor

from ..docs import to_doc
from ..errors import InputError
from ..pipeline.labelled import Labelled, class_ratio
from ..pipeline.network import bounded_batches
from ..pipeline.predictions import to_scores
from ..records import Record
from ..report.adaptation import Change, Report, State
from ..text.candidates import Sentence
from .distance import held_out_accuracy, spread_features
from .loop import Run
from .methods import Method
from .mixture import mix_sources
from .pipelines import relation_pipe
from .progress import Progress, silent
from .target import Tag, TargetSentence, target_sentences

_CHANGES_SHOWN = 12


def adapt(
    nlp: Language,
    target: Iterable[Record],
    method: Method,
    *,
    sources: Sequence[Iterable[Record]] = (),
    teacher: Language | None = None,
    tag: Tag = iter,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Changes the pipeline's relation component in place."""
    pipe, rng = relation_pipe(nlp), random.Random(seed)
    labelled = [_labelled(nlp, source) for source in sources]
    found = target_sentences(nlp, target, tag, rng)
    sentences = [item.sentence for item in found]
    mixed, weights = mix_sources(
        pipe.network, labelled, spread_features(pipe.network, sentences), rng
    )
    run = Run(pipe.network, pipe.threshold, sentences, pipe.source_sample, mixed, rng, progress)
    run.names = [names for item in found for names in item.pair_names()]
    if teacher:
        run.teacher = _ask_teacher(teacher, sentences, progress)
    with run.network.in_any_batches(), torch.random.fork_rng(devices=[]):
        old_scores, before = _state(run)
        torch.manual_seed(seed)
        method(run)
        new_scores, after = _state(run)
    run.network.zero_grad()
    pipe.threshold, pipe.source_sample = run.threshold, run.source_sample
    changed = [
        (new - old, number)
        for number, (old, new) in enumerate(zip(old_scores, new_scores, strict=True))
        if (old >= before.threshold) != (new >= after.threshold)
    ]
    return Report(
        sentences=len(sentences),
        pairs=sum(math.comb(len(sentence.slots), 2) for sentence in sentences),
        before=before,
        after=after,
        answers_changed=len(changed),
        largest_changes=_largest(changed, found, old_scores, new_scores),
        source_weights=weights,
        notes=run.notes,
        curves=run.curves,
    )


def _labelled(nlp: Language, source: Iterable[Record]) -> list[Labelled]:
    pipe = relation_pipe(nlp)
    docs = (to_doc(nlp, record, pipe.spans_key) for record in source)
    labelled = [item for doc in docs for item in pipe.labelled_sentences(doc)]
    class_ratio(labelled)  # refuses a source with one class
    return labelled


def _ask_teacher(teacher: Language, sentences: list[Sentence], progress: Progress) -> Tensor:
    """Its logits for being related at all: (open pairs,)."""
    pipe = relation_pipe(teacher)
    if not pipe.schema.is_typed:
        sentences = [replace(sentence, types=()) for sentence in sentences]
    elif not sentences[0].types:
        raise InputError("the teacher has relation types, and the model that is adapted has none")
    network, batches = pipe.network.eval(), list(bounded_batches(sentences))
    with network.in_any_batches(), torch.no_grad():
        logits = [network(batches[step])[:, 0].cpu() for step in progress("teacher", len(batches))]
    return torch.cat(logits)


def _state(run: Run) -> tuple[list[float], State]:
    scores = to_scores(run.logits())
    source, target = run.source_sample.features.float(), spread_features(run.network, run.target)
    called = sum(score >= run.threshold for score in scores)
    accuracy = held_out_accuracy(source, target)
    return scores, State(run.threshold, called, accuracy, source.numpy(), target.numpy())


def _largest(
    changed: list[tuple[float, int]],
    found: list[TargetSentence],
    old: list[float],
    new: list[float],
) -> list[Change]:
    """One for a sentence at most."""
    places = [
        (index, n) for index, item in enumerate(found) for n in range(len(item.sentence.pairs))
    ]
    changes: dict[int, Change] = {}
    for _, number in sorted(changed, key=lambda change: -abs(change[0])):
        index, pair = places[number]
        if index not in changes and len(changes) < _CHANGES_SHOWN:
            changes[index] = Change(found[index].with_pair(pair), old[number], new[number])
    return list(changes.values())
