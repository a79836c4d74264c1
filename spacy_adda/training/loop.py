"""The one loop that every adaptation method runs its steps in."""

import copy
import math
import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from ..errors import notices
from ..pipeline.labelled import Labelled
from ..pipeline.network import Network
from ..pipeline.source_sample import SourceSample
from ..text.candidates import Sentence
from .distance import held_out_accuracy, spread_features
from .progress import Progress, silent

CHECK_EVERY = 25
_PROBE_SENTENCES = 200
# Accuracies of a domain classifier.
_ALIKE, _UNLIKE = 0.55, 0.75

#: Does one update, and gives its measurements by name.
Step = Callable[[int], dict[str, float]]


@dataclass
class Run:
    """What a method works on. It changes `network` and `threshold`; the target has no labels."""

    network: Network
    threshold: float
    target: list[Sentence]
    source_sample: SourceSample
    source: list[Labelled] = field(default_factory=list)
    rng: random.Random = field(default_factory=random.Random)
    progress: Progress = silent
    #: For each open pair, what its two mentions are called, and a teacher's logit.
    names: Sequence[Hashable] = ()
    teacher: Tensor | None = None
    curves: list[dict[str, float | str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def outputs(self, sentences: list[Sentence] | None = None) -> Tensor:
        """Logits for the open pairs of the sentences, by default the target's: (pairs, outputs)."""
        was_training = self.network.training
        with torch.no_grad():
            logits: Tensor = self.network.eval()(self.target if sentences is None else sentences)
        self.network.train(was_training)
        return logits.cpu()

    def logits(self, sentences: list[Sentence] | None = None) -> Tensor:
        """Of being related at all: (pairs,)."""
        return self.outputs(sentences)[:, 0]

    def unlikeness(self) -> float:
        """From 0 for a target that cannot be told from the source, to 1 for one that can."""
        source = self.source_sample.features.float()
        accuracy = held_out_accuracy(source, spread_features(self.network, self.target))
        return min(max((accuracy - _ALIKE) / (_UNLIKE - _ALIKE), 0.0), 1.0)

    def budget(self, steps: int, learning_rate: float) -> tuple[int, float]:
        """The CNN's steps and learning rate, as they suit this network."""
        return math.ceil(steps * self.network.STEP_FACTOR), learning_rate * self.network.RATE_FACTOR

    def note(self, message: str) -> None:
        self.notes.append(message)
        notices.warning(message)


def run_stage(run: Run, name: str, steps: int, step: Step) -> None:
    """Take a fixed number of steps. On a collapse, go back to the last sound state and stop."""
    probe = run.target[:: math.ceil(len(run.target) / _PROBE_SENTENCES)]
    first = run.logits(probe)
    sound_step, sound_weights = 0, copy.deepcopy(run.network.state_dict())
    measured: list[dict[str, float]] = []
    for index in run.progress(name, steps):
        measured.append(step(index))
        done = index + 1
        if done % CHECK_EVERY and done < steps:
            continue
        logits = run.logits(probe)
        if cause := _collapse(first, logits, run.threshold):
            run.network.load_state_dict(sound_weights)
            run.note(
                f"The {name} stage collapsed by step {done}: {cause}. "
                f"It is back at step {sound_step}."
            )
            return
        pairs = sum(math.comb(len(sentence.slots), 2) for sentence in probe)
        share = int((logits.sigmoid() >= run.threshold).sum()) / pairs
        means = {key: sum(row[key] for row in measured) / len(measured) for key in measured[0]}
        run.curves.append({"stage": name, "step": done, **means, "share_positive": share})
        sound_step, sound_weights, measured = done, copy.deepcopy(run.network.state_dict()), []


def descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def _collapse(first: Tensor, now: Tensor, threshold: float) -> str | None:
    if not now.isfinite().all():
        return "its scores are not numbers"
    if now.std() < first.std() / 10:
        return "every pair gets about the same score"
    before, after = ((logits.sigmoid() >= threshold).float().mean() for logits in (first, now))
    if after < 0.005 and before > 0.05:
        return "next to no pair is called positive"
    if after > 0.98 and before < 0.9:
        return "nearly every pair is called positive"
    return None
