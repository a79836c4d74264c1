"""The transformer network. It needs the extra `spacy-adda[transformers]`."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from spacy import registry
from torch import Tensor

from ..errors import InputError, import_extra
from ..nn.classifier import Classifier
from ..nn.markers import BREAK, CUE, MENTION, PLAIN, MarkerEncoder, Pass
from ..text.candidates import Sentence
from ..text.lexicon import BREAKS, COUPLE, LIST, SLOTS, is_cue
from .network import Network, RelationModel, wrap
from .tensors import pack

_WINDOW = 200
_MARGIN = 20
_QUESTIONS_PER_PASS = 48
_PASSES_AT_ONCE = 8
_STAND_INS = {COUPLE: "{0} and {0}", LIST: "{0}, {0} and {0}"}
_DISTANCES = (1, 2, 4, 7, 13)

Slots = tuple[int, int]


class TransformerNetwork(Network):
    RATE_FACTOR = 0.04
    STEP_FACTOR = 0.25

    encoder: MarkerEncoder

    def __init__(self, name: str, bfloat16: bool) -> None:
        super().__init__()
        self.model_name, self.in_bfloat16 = name, bfloat16

    def initialize(self, sentences: Sequence[Sentence], outputs: int = 1) -> None:
        loading = import_extra("spacy_transformers.layers.transformer_model", "transformers")
        try:
            loaded = loading.huggingface_from_pretrained(self.model_name, {"use_fast": True}, {})
        except (OSError, ValueError) as error:
            raise InputError(f"{self.model_name}: cannot load the transformer: {error}") from error
        self._build(loaded.transformer.float(), loaded.tokenizer.backend_tokenizer.to_str())
        self.classifier = Classifier(self.encoder.output_width, outputs)

    def _build(self, transformer: Any, tokenizer: str) -> None:
        self._tokenizer = import_extra("tokenizers", "transformers").Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.encoder = MarkerEncoder(transformer=transformer)

    def to_bytes(self) -> bytes:
        config = json.loads(self.encoder.transformer.config.to_json_string())
        return pack(self.state_dict(), {"config": config, "tokenizer": self._tokenizer.to_str()})

    def restore(self, tensors: dict[str, Tensor], settings: dict[str, Any]) -> None:
        transformers = import_extra("transformers", "transformers")
        config = transformers.AutoConfig.for_model(**settings["config"])
        self._build(transformers.AutoModel.from_config(config), settings["tokenizer"])

    def features(self, sentences: Sequence[Sentence]) -> Tensor:
        passes: list[Pass] = []
        asked: list[tuple[int, int]] = []  # for each pair, its pass and its question there
        for sentence in sentences:
            ends = [(sentence.slots[head], sentence.slots[tail]) for head, tail in sentence.pairs]
            places = {}
            for slots, one in self._passes(sentence, list(dict.fromkeys(ends))):
                places.update({pair: (len(passes), number) for number, pair in enumerate(slots)})
                passes.append(one)
            asked += [places[pair] for pair in ends]
        order = sorted(range(len(passes)), key=lambda number: passes[number].length)
        # In use, a pass runs alone, so that no result depends on a batch.
        step = 1 if self.ignores_batches and not torch.is_grad_enabled() else _PASSES_AT_ONCE
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            groups = (
                [passes[n] for n in order[at : at + step]] for at in range(0, len(order), step)
            )
            features = torch.cat([self.encoder(group) for group in groups])
        first_row, rows = {}, 0
        for number in order:
            first_row[number], rows = rows, rows + len(passes[number].questions)
        return features[[first_row[number] + question for number, question in asked]]

    def _passes(self, sentence: Sentence, pairs: list[Slots]) -> Iterator[tuple[list[Slots], Pass]]:
        """A sentence longer than the window is read a pair at a time, around its two mentions."""
        types = dict(zip(sentence.slots, sentence.types, strict=False))
        words = [
            " "
            + (
                _STAND_INS.get(word, "{0}").format(types.get(at) or "protein")
                if word in SLOTS
                else word
            )
            for at, word in enumerate(sentence.words)
        ]
        encoding = self._tokenizer.encode(words, is_pretokenized=True)
        pieces, owners = encoding.ids, encoding.word_ids
        roles = [PLAIN if at is None else _role(sentence.words[at]) for at in owners]
        last = {at: piece for piece, at in enumerate(owners)}
        first = {at: piece for piece, at in reversed(list(enumerate(owners)))}
        mentions = sorted(set(sentence.slots))
        questions = [
            (
                min(last[head], first[tail]),
                max(last[head], first[tail]),
                _layout(head, tail, mentions),
            )
            for head, tail in pairs
        ]
        if len(pieces) <= _WINDOW:
            for at in range(0, len(pairs), _QUESTIONS_PER_PASS):
                part = slice(at, at + _QUESTIONS_PER_PASS)
                yield pairs[part], Pass(pieces, roles, questions[part])
            return
        reach = _WINDOW // 2 - _MARGIN
        for pair, (head, tail, layout) in zip(pairs, questions, strict=True):
            near = {*range(head - _MARGIN, head + reach), *range(tail - reach, tail + _MARGIN)}
            kept = sorted({0, len(pieces) - 1, *(at for at in near if 0 <= at < len(pieces))})
            question = (kept.index(head), kept.index(tail), layout)
            yield [pair], Pass([pieces[at] for at in kept], [roles[at] for at in kept], [question])


def _role(word: str) -> int:
    return MENTION if word in SLOTS else BREAK if word in BREAKS else CUE if is_cue(word) else PLAIN


def _layout(head: int, tail: int, mentions: list[int]) -> int:
    between = max(bisect_left(mentions, tail) - bisect_left(mentions, head) - 1, 0)
    return min(between, 3) * (len(_DISTANCES) + 1) + bisect_left(_DISTANCES, tail - head)


@registry.architectures("spacy_adda.Transformer.v1")
def build_transformer(name: str, bfloat16: bool = False) -> RelationModel:
    return wrap(TransformerNetwork(name, bfloat16))
