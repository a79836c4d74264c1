"""Word vectors that know a word's part in a sentence, from its neighbours and its spelling."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

import numpy
import torch
from spacy.lang.lex_attrs import word_shape
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from torch import Tensor
from torch.nn import functional

_WIDTH = 96
_LENGTH = 5.0
_MIN_COUNT = 2
_MAX_WORDS = 50_000
_CONTEXT_WORDS = 1_500
_ANCHOR_WORDS = 3_000
#: Where a neighbour stands, and its weight.
_NEIGHBOURS = {-2: 0.5, -1: 1.0, 1: 1.0, 2: 0.5}
_SPELLING_WEIGHT = 0.2
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda word: word[-2:],
    lambda word: word[-3:],
    lambda word: word.rpartition("-")[2],
    lambda word: re.sub(r"(.)\1+", r"\1", word_shape(word)),
)
_EDGE = "\n"


def set_vectors(vocab: Vocab, sentences: Sequence[list[str]]) -> None:
    words, vectors = _learn(sentences)
    _store(vocab, dict(zip(words, vectors.numpy(), strict=True)), sentences)


def extend_vectors(vocab: Vocab, sentences: Sequence[list[str]]) -> None:
    """New vectors, turned so that common words lie where the parser has learnt to find them."""
    forms = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    old = {form.lower(): vocab.vectors.data[row] for form, row in forms.items()}
    words, vectors = _learn(sentences)
    new = dict(zip(words, vectors.numpy(), strict=True))
    anchors = [word for word in old if word in new][:_ANCHOR_WORDS]
    before, after = (numpy.stack([table[word] for word in anchors]) for table in (old, new))
    left, _, right = numpy.linalg.svd(after.T @ before)
    turned = dict(zip(words, vectors.numpy() @ left @ right, strict=True))
    _store(vocab, old | turned, [*sentences, list(forms)])


def _store(vocab: Vocab, table: dict[str, numpy.ndarray], sentences: Sequence[list[str]]) -> None:
    """A saved pipeline finds vectors by exact spelling, so each known one points to its row."""
    keys, data = list(map(vocab.strings.add, table)), numpy.stack(list(table.values()))
    vocab.vectors = Vectors(strings=vocab.strings, data=data, keys=keys)
    rows = {word: row for row, word in enumerate(table)}
    for form in dict.fromkeys(chain(map(str.capitalize, table), *sentences)):
        if form.lower() in rows:
            vocab.vectors.add(vocab.strings.add(form), row=rows[form.lower()])


def _learn(sentences: Sequence[list[str]]) -> tuple[list[str], Tensor]:
    """The words by frequency, and their vectors."""
    tokens = [word.lower() for words in sentences for word in (_EDGE, *words)] + [_EDGE]
    counts = Counter(tokens).most_common()
    words = [word for word, count in counts[:_MAX_WORDS] if count >= _MIN_COUNT]
    row_of = {word: row for row, (word, _) in enumerate(counts)}
    rows = torch.tensor([row_of[word] for word in tokens])
    kinds = [word if row < _CONTEXT_WORDS else f" {_ending(word)}" for word, row in row_of.items()]
    contexts = _numbered(kinds)[rows]
    known = rows < len(words)
    with torch.random.fork_rng(devices=[]), torch.sparse.check_sparse_tensor_invariants():
        torch.manual_seed(0)
        parts = [
            weight * _association(rows[known], contexts.roll(-offset)[known])
            for offset, weight in _NEIGHBOURS.items()
        ]
        for spelling in _SPELLINGS:
            places = torch.stack([torch.arange(len(words)), _numbered([*map(spelling, words)])])
            weights = torch.full((len(words),), _SPELLING_WEIGHT)
            parts.append(torch.sparse_coo_tensor(places, weights))
        matrix = torch.cat(parts, 1).coalesce()
        left, strengths, _ = torch.svd_lowrank(matrix, q=min(_WIDTH + 32, *matrix.shape), niter=6)
    vectors = (left * strengths.sqrt())[:, 1 : _WIDTH + 1]  # the first is much alike for all words
    vectors = functional.pad(vectors, (0, _WIDTH - vectors.shape[1]))
    return words, functional.normalize(vectors) * _LENGTH


def _ending(word: str) -> str:
    return (word if word.isalpha() else word_shape(word))[-2:]


def _numbered(names: list[str]) -> Tensor:
    numbers: dict[str, int] = {}
    return torch.tensor([numbers.setdefault(name, len(numbers)) for name in names])


def _association(rows: Tensor, contexts: Tensor) -> Tensor:
    """How much oftener than by chance a word has a context: sparse, with rows of length 1."""
    seen = torch.sparse_coo_tensor(torch.stack([rows, contexts]), torch.ones(len(rows))).coalesce()
    word, context = seen.indices()
    chance = contexts.bincount() ** 0.75
    share = seen.values() / rows.bincount()[word]
    values = (share / (chance / chance.sum())[context]).log1p() * share**0.25
    lengths = word.bincount(values.square()).sqrt()
    return torch.sparse_coo_tensor(seen.indices(), values / lengths[word])
