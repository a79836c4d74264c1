"""Update a pipeline's parser on trees, with spaCy's own updates and optimizer."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Optimizer

from ..training.progress import Progress
from ..trees import Tree
from .parser import DOMAIN

#: The components that learn. Any other stays as it is.
TRAINED = ("tok2vec", "tagger", "parser")
WORDS_PER_STEP = 600
_WARM_UP_STEPS = 30
_SORTED_AT_ONCE = 200
_SHARE_JOINED, _SHARE_WITH_WHITESPACE = 0.15, 0.05
_WHITESPACE = ("\n", "\n", "\n\n", " ", "\t")


class Sample(NamedTuple):
    tree: Tree
    domain: str = ""


Batch = list[Sample]


def in_order(samples: Sequence[Sample]) -> list[Batch]:
    """Near neighbours of like length share a batch, which the parser runs faster."""
    batches: list[Batch] = []
    for group in util.minibatch(samples, _SORTED_AT_ONCE):
        words = WORDS_PER_STEP
        for sample in sorted(group, key=lambda sample: len(sample.tree)):
            if words >= WORDS_PER_STEP:
                batches.append([])
                words = 0
            batches[-1].append(sample)
            words += len(sample.tree)
    return batches


def shuffled(samples: Sequence[Sample]) -> list[Batch]:
    batches = in_order(random.sample(samples, len(samples)))
    return random.sample(batches, len(batches))


def epochs(samples: Sequence[Sample], max_epochs: int, max_steps: int | None) -> list[Batch]:
    return list(islice(chain.from_iterable(map(shuffled, repeat(samples, max_epochs))), max_steps))


def learning_pipes(nlp: Language) -> list[Any]:
    return [pipe for name, pipe in nlp.pipeline if name in TRAINED]


def fit(
    nlp: Language,
    batches: Sequence[Batch],
    optimizer: Optimizer,
    dropout: float,
    progress: Progress,
) -> None:
    """The optimizer's learning rate is the peak: the rate rises to it, then falls to zero."""
    peak, warm_up = optimizer.learn_rate, min(_WARM_UP_STEPS, math.ceil(len(batches) / 10))
    frozen = [name for name in nlp.pipe_names if name not in TRAINED]
    for step in progress("train", len(batches)):
        optimizer.learn_rate = peak * min((step + 1) / warm_up, 1) * (1 - step / len(batches))
        examples = list(_examples(nlp, batches[step]))
        # Given the optimizer, `update` would step the encoder before its gradient has come.
        nlp.update(examples, drop=dropout, sgd=False, exclude=frozen)  # type: ignore[arg-type]
        for pipe in learning_pipes(nlp):
            pipe.finish_update(optimizer)


def _examples(nlp: Language, batch: Batch) -> Iterator[Example]:
    """Real Docs have several sentences, and whitespace tokens, so some of these do too."""
    known = set(nlp.get_pipe("tagger").labels) if "tagger" in nlp.pipe_names else set()  # type: ignore[attr-defined]
    groups: list[list[Sample]] = []
    for sample in batch:
        if groups and groups[-1][0].domain == sample.domain and random.random() < _SHARE_JOINED:
            groups[-1].append(sample)
        else:
            groups.append([sample])
    for group in groups:
        trees = (
            _with_whitespace(tree) if random.random() < _SHARE_WITH_WHITESPACE else tree
            for tree, _ in group
        )
        yield example_of(nlp, trees, group[0].domain, known)


def example_of(
    nlp: Language, trees: Iterable[Tree], domain: str = "", known_tags: set[str] | None = None
) -> Example:
    joined = Tree([], [], [], [])
    starts: list[bool | int | None] = []
    for tree in trees:
        joined.heads.extend(len(starts) + head for head in tree.heads)
        joined.words.extend(tree.words)
        joined.labels.extend(tree.labels)
        joined.tags.extend(x if known_tags is None or x in known_tags else "" for x in tree.tags)
        starts += (word == 0 for word in range(len(tree)))
    return Example(
        Doc(nlp.vocab, joined.words, sent_starts=starts, user_data={DOMAIN: domain}),
        Doc(nlp.vocab, joined.words, heads=joined.heads, deps=joined.labels, tags=joined.tags),
    )


def _with_whitespace(tree: Tree) -> Tree:
    """It hangs from the word before it, or from the first."""
    at = random.choice((0, random.randint(1, len(tree))))
    heads = [head + (head >= at) for head in tree.heads]
    return Tree(
        [*tree.words[:at], random.choice(_WHITESPACE), *tree.words[at:]],
        [*heads[:at], at - 1 if at else 1, *heads[at:]],
        [*tree.labels[:at], "dep", *tree.labels[at:]],
        [*tree.tags[:at], "", *tree.tags[at:]],
    )
