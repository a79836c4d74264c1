"""The default recipe: fix how many pairs to call, align the features, then self-train."""

from dataclasses import dataclass

from torch import Tensor

from ..decision_point import count_to_call, evidence, threshold_calling
from ..loop import Run
from ..opinion import crowding, elsewhere, network_opinion, wording
from . import adda, self_training, threshold


@dataclass(frozen=True)
class Recipe:
    """Each part can be switched off, to measure what it adds."""

    adversarial_steps: int = 120
    adversarial_rate: float = 2e-4
    self_training_steps: int = 400
    self_training_rate: float = 4e-3
    cue_weight: float = 1.2
    crowding_weight: float = 0.15
    elsewhere_weight: float = 0.8
    sharpness: float = 1.5
    move_threshold: bool = True

    def __call__(self, run: Run) -> None:
        if not evidence(run.target):
            run.note(
                "Hardly any sentence of the target plainly states an interaction, so there is "
                "nothing to learn from. The weights stay as they are."
            )
            threshold.adapt(run)
            return
        outputs = run.outputs()
        logits = outputs[:, 0]
        count = int((logits.sigmoid() >= run.threshold).sum())
        if self.move_threshold:
            count = count_to_call(run, logits)
        run.threshold = threshold_calling(count, logits)
        # On text like its source, the network needs no second opinion.
        cues = run.unlikeness() * (
            self.cue_weight * wording(run.target, logits)
            - self.crowding_weight * crowding(run.target)
        )
        if self.adversarial_steps:
            adda.adapt(
                run,
                steps=self.adversarial_steps,
                learning_rate=self.adversarial_rate,
                pseudo_labels=self._pseudo_labels(run, logits, cues, count) > 0.5,
            )
        if self.self_training_steps:
            targets = outputs.sigmoid()  # types and directions stay the source model's
            targets[:, 0] = self._pseudo_labels(run, run.logits(), cues, count)
            self_training.adapt(
                run,
                targets,
                steps=self.self_training_steps,
                learning_rate=self.self_training_rate,
            )
        run.threshold = threshold_calling(count, run.logits())

    def _pseudo_labels(self, run: Run, logits: Tensor, cues: Tensor, count: int) -> Tensor:
        """From 0 to 1, and above a half for the `count` pairs that most speaks for."""
        opinion = network_opinion(logits, run.teacher) + cues
        if run.names:
            opinion += self.elsewhere_weight * elsewhere(opinion, run.target, run.names)
        border = opinion.sort(descending=True).values[min(count, len(opinion) - 1)]
        return ((opinion - border) * self.sharpness).sigmoid()


adapt = Recipe()
