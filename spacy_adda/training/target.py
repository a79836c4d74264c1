"""The unlabelled sentences that a pipeline adapts to."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from spacy.language import Language

from ..docs import entity_spans, to_doc
from ..errors import InputError, notices
from ..records import Entity, Link, Record
from ..text.candidates import Sentence
from .pipelines import relation_pipe

MIN_PAIRS = 30
MAX_DOCUMENTS = 20_000
MAX_SENTENCES = 20_000

Item = TypeVar("Item")
#: Gives entities to the records that have none.
Tag = Callable[[Iterable[Record]], Iterable[Record]]


class TargetSentence(NamedTuple):
    sentence: Sentence
    #: For showing it to a person: its document, and the offsets of its mentions there.
    record: Record
    mentions: list[tuple[int, int]]

    def pair_names(self) -> list[frozenset[str]]:
        """For each open pair, without letter case, spaces and signs."""
        texts = (self.record.text[start:end].lower() for start, end in self.mentions)
        names = ["".join(filter(str.isalnum, text)) for text in texts]
        return [frozenset((names[head], names[tail])) for head, tail in self.sentence.pairs]

    def with_pair(self, number: int) -> Record:
        """Its document, with one of its open pairs as the only relation."""
        ends = [Entity(str(end), *self.mentions[end]) for end in self.sentence.pairs[number]]
        return replace(self.record, entities=ends, relations=[Link(ends[0].id, ends[1].id)])


def sample(items: Iterable[Item], limit: int, noun: str, rng: random.Random) -> list[Item]:
    """All of them, or a uniform sample taken in one pass."""
    kept: list[Item] = []
    seen = 0
    for seen, item in enumerate(items, 1):
        if len(kept) < limit:
            kept.append(item)
        elif (place := rng.randrange(seen)) < limit:
            kept[place] = item
    if seen > limit:
        notices.info(f"Adapting to a sample of {limit:,} of {seen:,} {noun}")
    return kept


def target_sentences(
    nlp: Language, records: Iterable[Record], tag: Tag, rng: random.Random
) -> list[TargetSentence]:
    """The sentences with open pairs. Whatever relations the records have are dropped first."""
    pipe = relation_pipe(nlp)
    labels: Counter[str] = Counter()
    unlabelled = (Record(x.id, x.text, x.sentences, x.entities, None, x.passages) for x in records)

    def found() -> Iterator[TargetSentence]:
        for record in tag(sample(unlabelled, MAX_DOCUMENTS, "documents", rng)):
            doc = to_doc(nlp, record, pipe.spans_key)
            labels.update(span.label_ for span in entity_spans(doc, pipe.spans_key))
            candidates, shown = pipe.candidates(doc), replace(record, entities=None)
            for first, sentence in zip(candidates.firsts, candidates.sentences, strict=True):
                spans = candidates.spans[first : first + len(sentence.slots)]
                if sentence.pairs:
                    yield TargetSentence(
                        sentence, shown, [(x.start_char, x.end_char) for x in spans]
                    )

    kept = sample(found(), MAX_SENTENCES, "sentences with pairs", rng)
    _check_size(sum(len(item.sentence.pairs) for item in kept), labels, pipe.entity_labels)
    return kept


def _check_size(pairs: int, labels: Counter[str], wanted: list[str]) -> None:
    if not pairs:
        if labels and wanted and {*map(str.lower, wanted)}.isdisjoint(map(str.lower, labels)):
            cause = f"the model pairs none of its labels, {sorted(labels)}. See --entity-labels"
        else:
            cause = f"no sentence holds two different entities ({labels.total():,} entities in all)"
        raise InputError(f"the target has no pairs: {cause}")
    if pairs < MIN_PAIRS:
        raise InputError(
            f"the target has only {pairs} pairs, and adapting needs at least {MIN_PAIRS}: fewer "
            "say nothing about how the text differs. Add abstracts, or use the model as it is."
        )
