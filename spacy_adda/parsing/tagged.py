"""A working copy of a parser whose labels carry domain tags. It is never handed to users."""

import random
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, cast

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import InputError
from ..trees import ROOT, Tree
from .domains import SOURCE, TARGET, split_label, tagged
from .fitting import Batch, Sample, in_order, shuffled
from .parser import DOMAIN, parse_all
from .rounds import Task

#: The column for the share of the target's arcs that the parser gives the target's tag.
SURVIVING = "Tags kept"
_LEARNING_RATE = 0.002
_CROSSING = "||"
_ARC_MOVES = (2, 3)  # spaCy's left and right


def tagged_parser(task: Task, domains: Sequence[str]) -> Language:
    """Each tagged label starts with the weights of its plain one."""
    nlp = task.load()
    parser: Any = nlp.get_pipe("parser")
    if not parser.model.attrs["has_upper"] or "tok2vec" not in nlp.pipe_names:
        raise InputError("domain tags need a parser like the one that `parser train` makes")
    plain, moves = _move_names(parser), dict(parser.label_data)
    for move in _ARC_MOVES:
        moves[move] = {
            name: max(uses, 1)
            for label, uses in moves[move].items()
            for name in _with_tags(label, domains)
        } | {"dep": 0}  # what spaCy calls a label that it lacks
    parser.moves.initialize_actions(moves)
    parts = (name.split(_CROSSING) for name in _move_names(parser))
    rows = [plain.index(_CROSSING.join(split_label(x)[0] for x in name)) for name in parts]
    weights, bias = (parser.model.get_ref("upper").get_param(name)[rows] for name in "Wb")
    parser.set_output(len(rows))
    parser.model.get_ref("upper").set_param("W", weights)
    parser.model.get_ref("upper").set_param("b", bias)
    parser.model.attrs["unseen_classes"].clear()
    if task.settings.domain_feature:
        encoder: Any = nlp.get_pipe("tok2vec")
        encoder.model = _knowing_domain(encoder.model)
    return nlp


def _with_tags(label: str, domains: Sequence[str]) -> list[str]:
    """The label of a crossing arc holds its head's label too, and each has a tag of its own."""
    parts = label.split(_CROSSING)
    choices = ([part] if part == ROOT else [tagged(part, x) for x in domains] for part in parts)
    return list(map(_CROSSING.join, product(*choices)))


def _move_names(parser: Any) -> list[str]:
    return [parser.moves.get_class_name(move) for move in range(parser.moves.n_moves)]


def train_tagged(task: Task, nlp: Language, source: Sequence[Tree], target: Sequence[Tree]) -> None:
    """One pass over both corpora."""
    samples = [Sample(x, SOURCE) for x in source], [Sample(x, TARGET) for x in target]
    task.train(nlp, ordered(*samples, task.settings.order), _LEARNING_RATE)


def parse_both(task: Task, nlp: Language, target: Sequence[Tree]) -> tuple[list[Tree], list[Tree]]:
    return (
        parse_all(nlp, [tree.words for tree in task.source], task.progress, SOURCE),
        parse_all(nlp, [tree.words for tree in target], task.progress, TARGET),
    )


def ordered(source: list[Sample], target: list[Sample], order: str) -> list[Batch]:
    if order == "balanced":
        return shuffled(_balanced(source, target))
    if order == "shuffled":
        return shuffled(source + target)
    first, second = (source, target) if order == "source-first" else (target, source)
    return in_order(first) + in_order(second)


def _balanced(*corpora: list[Sample]) -> list[Sample]:
    """The smaller corpus is repeated until it has as many words as the larger."""
    sizes = [sum(len(sample.tree) for sample in corpus) for corpus in corpora]
    samples = []
    for corpus, size in zip(corpora, sizes, strict=True):
        if corpus:
            copies, rest = divmod(round(len(corpus) * max(sizes) / size), len(corpus))
            samples += corpus * copies + random.sample(corpus, rest)
    return samples


Encoder = Model[list[Doc], list[Floats2d]]


def _knowing_domain(encoder: Encoder) -> Encoder:
    """Adds a learnt vector to every word's: plus for the target, minus for the source."""
    width = encoder.get_dim("nO")
    # Far enough from zero to be noticed within a short round.
    shift = encoder.ops.asarray1f([(-1) ** column * 0.3 for column in range(width)])
    return Model("domain", _add_domain, layers=[encoder], params={"b": shift}, dims={"nO": width})


def _add_domain(
    model: Encoder, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], Any]]:
    vectors, backprop = model.layers[0](docs, is_train)
    signs = [1 if doc.user_data[DOMAIN] == TARGET else -1 for doc in docs]

    def backprop_shift(gradients: list[Floats2d]) -> Any:
        for sign, gradient in zip(signs, gradients, strict=True):
            model.inc_grad("b", sign * gradient.sum(axis=0))
        return backprop(gradients)

    shift = cast(Floats2d, model.get_param("b"))
    return [one + sign * shift for one, sign in zip(vectors, signs, strict=True)], backprop_shift
