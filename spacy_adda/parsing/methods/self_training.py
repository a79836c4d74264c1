"""Plain self-training: the parser learns from its own parses of the target."""

from collections.abc import Sequence

from spacy.language import Language

from ...trees import Tree
from ..domains import without_domains
from ..parser import parse_all
from ..rounds import Outcome, Task

#: So many of the target's sentences are parsed.
SENTENCES = 8_000
STEPS = 600


def adapt(task: Task) -> Language:
    return learn_from(task, first_parses(task))


def first_parses(task: Task) -> Sequence[Tree]:
    nlp, sentences = task.load(), task.target[:SENTENCES]
    return task.round(
        "first parses", nlp, lambda: Outcome(target=parse_all(nlp, sentences, task.progress))
    ).target


def learn_from(task: Task, parses: Sequence[Tree]) -> Language:
    """The source parser, trained on with the parses. No domain tag reaches it."""
    nlp = task.load()

    def work() -> Outcome:
        task.train_with_source(nlp, without_domains(parses), STEPS)
        return Outcome()

    task.round("plain parser", nlp, work)
    return nlp
