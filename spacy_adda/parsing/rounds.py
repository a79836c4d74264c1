"""What a method works on, and rounds that are kept on disk so that a killed run goes on."""

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from thinc.api import Adam, fix_random_seed

from ..errors import notices
from ..training.progress import Progress, silent
from ..trees import Tree
from .fitting import Batch, Sample, epochs, fit
from .settings import Settings

_DROPOUT = 0.2
_MAX_EPOCHS = 3

#: One line of a method's table, by column.
Row = dict[str, str | int | float]


class Outcome(NamedTuple):
    """What a round hands on besides its parser."""

    source: Sequence[Tree] = ()
    target: Sequence[Tree] = ()
    rows: Sequence[Row] = ()


@dataclass
class Task:
    #: Gives a fresh copy of the parser that is to be adapted.
    load: Callable[[], Language]
    source: list[Tree]
    #: Words alone, in random order.
    target: list[list[str]]
    #: Where finished rounds are kept.
    folder: Path
    settings: Settings = field(default_factory=Settings)
    progress: Progress = silent
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def round(self, name: str, nlp: Language, work: Callable[[], Outcome]) -> Outcome:
        """`work` may train `nlp`. For a round that was kept, its weights are loaded instead."""
        kept, partial = self.folder / name, self.folder / f"{name}.partial"
        if kept.exists():
            notices.info(f"{name.capitalize()}: kept from an earlier run")
        else:
            notices.info(name.capitalize())
            fix_random_seed(zlib.crc32(f"{self.settings.seed} {name}".encode()))
            outcome = work()
            partial.mkdir(parents=True, exist_ok=True)
            nlp.to_disk(partial)
            (partial / "outcome.json").write_text(json.dumps(outcome, default=asdict))
            partial.rename(kept)
        # Both ways go on from the disk, so that a resumed run gives the same weights.
        nlp.from_disk(kept)
        source, target, rows = json.loads((kept / "outcome.json").read_bytes())
        self.rows += rows
        return Outcome([Tree(**x) for x in source], [Tree(**x) for x in target], rows)

    def train(self, nlp: Language, batches: Sequence[Batch], learning_rate: float) -> None:
        fit(nlp, batches, Adam(learning_rate, L2=0.01), _DROPOUT, self.progress)

    def train_with_source(self, nlp: Language, parses: Sequence[Tree], steps: int) -> None:
        """On the gold source, which keeps the parser from forgetting it, and on target parses."""
        samples = list(map(Sample, [*self.source, *parses]))
        self.train(nlp, epochs(samples, _MAX_EPOCHS, steps), 0.0015)
