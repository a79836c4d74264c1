"""Learn word vectors on the target, then self-train on the parses that two parsers agree on."""

from collections.abc import Sequence
from functools import partial

from spacy.language import Language

from ...errors import InputError, notices
from ...trees import Tree, attachment
from ..parser import META_KEY, parse_all
from ..rounds import Outcome, Row, Task
from ..vectors import extend_vectors

_ROUNDS = 2
_SENTENCES = 12_000
_STEPS = 600


def adapt(task: Task) -> Language:
    nlp = task.load()
    if META_KEY in nlp.meta:
        nlp = with_target_vectors(task)
    else:
        notices.warning("The word vectors stay as they are, as `parser train` did not make them.")
    for number in range(1, _ROUNDS + 1):
        task.round(f"round {number}", nlp, partial(_round, task, nlp, number))
    return nlp


def with_target_vectors(task: Task) -> Language:
    nlp = task.load()
    if META_KEY not in nlp.meta:
        raise InputError("new word vectors need a parser that `parser train` made")

    def work() -> Outcome:
        extend_vectors(nlp.vocab, [tree.words for tree in task.source] + task.target)
        task.train_with_source(nlp, [], _STEPS // 2)
        return Outcome()

    task.round("word vectors", nlp, work)
    return nlp


def _round(task: Task, nlp: Language, number: int) -> Outcome:
    sentences = task.target[:_SENTENCES]
    parses = parse_all(nlp, sentences, task.progress)
    others = parse_all(task.load(), sentences, task.progress)
    agreed = _most_agreed(parses, others)
    task.train_with_source(nlp, agreed, _STEPS)
    row: Row = {
        "Round": number,
        "Sentences": len(sentences),
        "Learnt from": len(agreed),
        "Agreement with the source parser": attachment(parses, others).uas,
    }
    return Outcome(rows=[row])


def _most_agreed(parses: Sequence[Tree], others: Sequence[Tree]) -> list[Tree]:
    """The half in which the largest share of the heads is the same."""
    shares = [attachment([one], [other]).uas for one, other in zip(parses, others, strict=True)]
    order = sorted(range(len(parses)), key=lambda index: -shares[index])
    return [parses[index] for index in order[: (len(order) + 1) // 2]]
