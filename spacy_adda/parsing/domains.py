"""Domain tags on dependency labels, and the three operations of James Clarke's working note.

A tag says that an arc is general, or belongs to one corpus. The root has no arc, and no tag.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..trees import Tree

GENERAL, SOURCE, TARGET = DOMAINS = ("general", "source", "target")
_MARK = "~"  # not ||, which spaCy gives to arcs that cross


class Counts(NamedTuple):
    #: Wrong arcs that went back to gold.
    parses_fixed: int = 0
    #: Tags drawn for a label that had none.
    domains_added: int = 0
    #: Tags drawn in the place of another corpus's.
    domains_changed: int = 0


def tagged(label: str, domain: str) -> str:
    return f"{label}{_MARK}{domain}"


def split_label(label: str) -> tuple[str, str | None]:
    """The plain label and its domain."""
    plain, mark, domain = label.rpartition(_MARK)
    return (plain, domain) if mark and domain in DOMAINS else (label, None)


def without_domains(trees: Sequence[Tree]) -> list[Tree]:
    return [replace(tree, labels=[split_label(x)[0] for x in tree.labels]) for tree in trees]


def with_domain(trees: Sequence[Tree], domain: str) -> list[Tree]:
    """The same tag on every arc."""
    return _redraw(without_domains(trees), (domain,), random.Random(0))[0]


def add_domains(trees: Sequence[Tree], own: str, rng: random.Random) -> tuple[list[Tree], Counts]:
    """Every arc gets a fresh tag: general or the corpus's own, with equal chances."""
    return fix_domains(without_domains(trees), own, rng)


def fix_domains(trees: Sequence[Tree], own: str, rng: random.Random) -> tuple[list[Tree], Counts]:
    """A missing or foreign tag is drawn again, and a valid one stays."""
    return _redraw(trees, (GENERAL, own), rng)


def filter(
    parsed: Sequence[Tree], gold: Sequence[Tree], own: str, rng: random.Random
) -> tuple[list[Tree], Counts]:
    """An arc with a wrong head or plain label goes back to gold, with a fresh tag."""
    trees, fixed = [], 0
    for tree, right in zip(parsed, gold, strict=True):
        labels = list(tree.labels)
        for word in _wrong_words(tree, right):
            labels[word] = right.labels[word]
            fixed += 1
        trees.append(replace(right, labels=labels))
    trees, counts = fix_domains(trees, own, rng)
    return trees, counts._replace(parses_fixed=fixed)


def count_domains(trees: Sequence[Tree]) -> Counter[str | None]:
    return Counter(split_label(tree.labels[word])[1] for tree in trees for word in tree.arcs())


def share_with(trees: Sequence[Tree], domain: str) -> float:
    counts = count_domains(trees)
    return counts[domain] / counts.total()


def source_loss(parsed: Sequence[Tree], gold: Sequence[Tree]) -> float:
    """Wrong arcs and foreign tags, for each word."""
    wrong = sum(len(_wrong_words(*pair)) for pair in zip(parsed, gold, strict=True))
    return (wrong + count_domains(parsed)[TARGET]) / sum(map(len, gold))


def target_loss(parsed: Sequence[Tree]) -> float:
    """Foreign tags, for each word."""
    return count_domains(parsed)[SOURCE] / sum(map(len, parsed))


def _wrong_words(tree: Tree, gold: Tree) -> list[int]:
    return [
        word
        for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True))
        if (head, split_label(label)[0]) != (gold.heads[word], gold.labels[word])
    ]


def _redraw(
    trees: Sequence[Tree], valid: tuple[str, ...], rng: random.Random
) -> tuple[list[Tree], Counts]:
    redrawn, added, changed = [], 0, 0
    for tree in trees:
        labels = list(tree.labels)
        for word in tree.arcs():
            plain, domain = split_label(labels[word])
            if domain not in valid:
                labels[word] = tagged(plain, rng.choice(valid))
                added += domain is None
                changed += domain is not None
        redrawn.append(replace(tree, labels=labels))
    return redrawn, Counts(0, added, changed)
