"""What every network over sentences has, and how thinc wraps it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Self, cast

import torch
from thinc.api import ArgsKwargs, Model, PyTorchShim, PyTorchWrapper_v3, get_torch_default_device
from thinc.types import Floats2d
from torch import Tensor, nn

from ..nn.classifier import Classifier
from ..text.candidates import Sentence
from .tensors import unpack

_WORDS_AND_PAIRS_PER_BATCH = 8_000

# A forked worker hangs in its first parallel operation once its parent has run one.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))

RelationModel = Model[list[Sentence], Floats2d]


class Network(nn.Module):
    """An encoder and an output layer. Empty until it is initialized or loaded."""

    #: Adaptation's learning rates and steps are the CNN's, times these.
    RATE_FACTOR: ClassVar[float] = 1.0
    STEP_FACTOR: ClassVar[float] = 1.0

    encoder: nn.Module
    classifier: Classifier
    ignores_batches = True

    @contextmanager
    def in_any_batches(self) -> Iterator[None]:
        """Quicker, where it does not matter that a score's last digits depend on its batch."""
        self.ignores_batches = False
        try:
            yield
        finally:
            self.ignores_batches = True

    @property
    def device(self) -> torch.device:
        return self.classifier.weight.device

    def encoder_parameters(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.encoder.parameters() if parameter.requires_grad]

    def initialize(self, sentences: Sequence[Sentence], outputs: int = 1) -> None:
        raise NotImplementedError

    def to_bytes(self) -> bytes:
        raise NotImplementedError

    def restore(self, tensors: dict[str, Tensor], settings: dict[str, Any]) -> None:
        """Build the modules that saved tensors fit."""
        raise NotImplementedError

    def from_bytes(self, data: bytes) -> Self:
        tensors, settings = unpack(data)
        with torch.random.fork_rng(devices=[]):  # loading must not disturb a seeded run
            self.restore(tensors, settings)
            outputs, width = tensors["classifier.weight"].shape
            self.classifier = Classifier(width, outputs)
        self.load_state_dict(tensors)
        return self.to(get_torch_default_device())

    def features(self, sentences: Sequence[Sentence]) -> Tensor:
        """(open pairs, width)."""
        raise NotImplementedError

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """Logits, (open pairs, outputs)."""
        logits = [self.classifier(self.features(batch)) for batch in bounded_batches(sentences)]
        return (
            torch.cat(logits)
            if logits
            else torch.empty(0, self.classifier.out_features, device=self.device)
        )


def bounded_batches(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """The sentences that have open pairs, in groups that keep memory small."""
    batch: list[Sentence] = []
    size = 0
    for sentence in sentences:
        if sentence.pairs:
            batch.append(sentence)
            size += len(sentence.words) + len(sentence.pairs)
        if size >= _WORDS_AND_PAIRS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def wrap(network: Network) -> RelationModel:
    """Sentences to logits for each open pair."""
    model = PyTorchWrapper_v3(
        network,
        convert_inputs=_pass_sentences,
        serialize_model=_save_network,
        deserialize_model=_load_network,
    )
    model.init = _initialize
    return model


def network_of(model: RelationModel) -> Network:
    return cast(Network, cast(PyTorchShim, model.shims[0])._model)


def _initialize(
    model: RelationModel, X: list[Sentence] | None = None, Y: Floats2d | None = None
) -> None:
    network_of(model).initialize(X or [], 1 if Y is None else Y.shape[1])
    network_of(model).to(get_torch_default_device())


def _pass_sentences(
    model: RelationModel, sentences: list[Sentence], is_train: bool
) -> tuple[ArgsKwargs, Callable[[Any], list[Any]]]:
    return ArgsKwargs(args=(sentences,), kwargs={}), lambda _: []


def _save_network(network: Network) -> bytes:
    return network.to_bytes()


def _load_network(network: Network, data: bytes, device: torch.device) -> Network:
    return network.from_bytes(data).to(device)
