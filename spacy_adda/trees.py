"""A sentence's dependency tree as plain data, and attachment scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .errors import InputError

#: spaCy's parser knows the root by this label.
ROOT = "ROOT"
MAX_WORDS = 1_000


@dataclass(frozen=True, slots=True)
class Tree:
    words: list[str]
    #: Indexes into the words. The root is its own head.
    heads: list[int]
    labels: list[str]
    #: Parts of speech, with an empty one where it is not known.
    tags: list[str]

    def __len__(self) -> int:
        return len(self.words)

    def arcs(self) -> list[int]:
        """Every word but the root."""
        return [word for word, head in enumerate(self.heads) if head != word]


def check_heads(heads: Sequence[int]) -> None:
    """`heads` count from 1, with 0 for the root, as in CoNLL-U."""
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(heads):
            raise InputError(f"word {word} has the head {head}, but there are {len(heads)} words")
    rooted = {0}
    for word in range(1, len(heads) + 1):
        path: dict[int, None] = {}
        while word not in rooted:
            if word in path:
                cycle = [*path][[*path].index(word) :]
                raise InputError(f"the heads form a cycle: {' → '.join(map(str, [*cycle, word]))}")
            path[word] = None
            word = heads[word - 1]
        rooted.update(path)
    if (roots := list(heads).count(0)) != 1:
        raise InputError(f"it has {roots} roots, and a tree has one")


class Attachment(NamedTuple):
    """The shares of words with the right head, and with the right label too."""

    uas: float
    las: float
    words: int
    sentences: int


def attachment(parsed: Sequence[Tree], gold: Sequence[Tree]) -> Attachment:
    """Punctuation counts, as in the CoNLL shared tasks. Labels are compared whole."""
    labels_right = [
        one.labels[word] == right.labels[word]
        for one, right in zip(parsed, gold, strict=True)
        for word in range(len(right))
        if one.heads[word] == right.heads[word]
    ]
    words = sum(map(len, gold))
    return Attachment(len(labels_right) / words, sum(labels_right) / words, words, len(gold))
