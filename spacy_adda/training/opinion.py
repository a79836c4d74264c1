"""What speaks for a target's pair being related, short of its label. Tensors are (open pairs,)."""

from collections.abc import Hashable, Sequence

import torch
from torch import Tensor

from ..text.candidates import Sentence
from ..text.cues import cue_scores

_TEACHER_SHARE = 0.6


def network_opinion(logits: Tensor, teacher: Tensor | None) -> Tensor:
    own = logits / logits.std().clamp(min=1e-6)
    return own if teacher is None else own.lerp(network_opinion(teacher, None), _TEACHER_SHARE)


def wording(sentences: Sequence[Sentence], logits: Tensor) -> Tensor:
    """The cue scores, as far as the network ignores them."""
    cues = torch.tensor([score for sentence in sentences for score in cue_scores(sentence)])
    agreement = torch.stack([logits, cues]).corrcoef()[0, 1].nan_to_num().clamp(min=0)
    return cues * (1 - agreement)


def crowding(sentences: Sequence[Sentence]) -> Tensor:
    """The logarithm of the number of pairs in each pair's sentence."""
    sizes = torch.tensor([len(sentence.pairs) for sentence in sentences])
    return sizes.log().repeat_interleave(sizes)


def elsewhere(opinion: Tensor, sentences: Sequence[Sentence], names: Sequence[Hashable]) -> Tensor:
    """How the same two names fare in other sentences: 0 if they stand in none."""
    numbers = (number for number, sentence in enumerate(sentences) for _ in sentence.pairs)
    votes = torch.stack([opinion - opinion.mean(), torch.ones_like(opinion)], 1)
    in_own_sentence = _sums(votes, list(zip(numbers, names, strict=True)))
    total, count = (_sums(votes, names) - in_own_sentence).unbind(1)
    return total / (count + 1)  # one other sentence counts half


def _sums(values: Tensor, keys: Sequence[Hashable]) -> Tensor:
    """For each row, the sum of the rows that have its key."""
    numbers: dict[Hashable, int] = {}
    groups = torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])
    return torch.zeros_like(values).index_add_(0, groups, values)[groups]
