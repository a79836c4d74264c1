"""A long measurement made of small results, each kept on disk so that a stopped one goes on."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from spacy.language import Language

from ..errors import notices
from ..outputs import whole_file, whole_folder
from ..records import Record
from ..report.tables import markdown_table
from ..resources import WEIGHTS, WORD_VECTORS, config_path
from ..training.evaluation import evaluate
from ..training.pipelines import load_pipeline
from ..training.source import train_pipeline
from .public import PublicData

Scores = dict[str, float]


class Table(NamedTuple):
    title: str
    rows: list[list[str]]


@dataclass(frozen=True)
class Study:
    data: PublicData
    folder: Path
    seeds: Sequence[int] = (0, 1, 2)
    config: Path | None = None
    overrides: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _kept(self) -> Path:
        """Named by the code and the config, so that no result outlives what made it."""
        package = Path(__file__).parents[1]
        files = [*sorted(package.rglob("*.py")), WORD_VECTORS, *WEIGHTS.glob("*/*")]
        files += [self.config] if self.config and self.config.exists() else []
        files += sorted(config_path("cnn.cfg").parent.glob("*.cfg"))
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
        digest.update(f"{self.config} {self.overrides}".encode())
        return self.folder / f"kept-{digest.hexdigest()[:12]}"

    def result(self, name: str, compute: Callable[[], Any]) -> Any:
        file = self._kept / f"{_file_name(name)}.json"
        if not file.exists():
            notices.info(f"Measuring {name}")
            with whole_file(file) as scratch:
                scratch.write_text(json.dumps(compute()), encoding="utf-8")
        return json.loads(file.read_bytes())

    def model(
        self, name: str, seed: int, corpora: Callable[[], Sequence[Iterable[Record]]]
    ) -> Language:
        """A fresh copy of the model that is trained on the corpora."""

        def train() -> Language:
            return train_pipeline(corpora(), self.config, seed, overrides=self.overrides)

        return load_pipeline(str(self.pipeline_folder(f"{name} {seed}", train)))

    def pipeline_folder(self, name: str, train: Callable[[], Language]) -> Path:
        folder = self._kept / _file_name(f"model {name}")
        if not folder.exists():
            notices.info(f"Training {name}")
            with whole_folder(folder) as scratch:
                train().to_disk(scratch)
        return folder

    def write(self, name: str, tables: list[Table]) -> str:
        """Writes Markdown, and JSON with each run's scores. Returns the Markdown."""
        markdown = "\n".join(f"{title}\n\n{markdown_table(rows)}\n" for title, rows in tables)
        runs = {
            file.stem: json.loads(file.read_bytes()) for file in sorted(self._kept.glob("*.json"))
        }
        numbers = {"seeds": list(self.seeds), "tables": dict(tables), "runs": runs}
        for suffix, text in (("md", markdown), ("json", json.dumps(numbers, indent=1))):
            with whole_file(self.folder / f"{name}.{suffix}") as scratch:
                scratch.write_text(text, encoding="utf-8")
        return markdown


def _file_name(name: str) -> str:
    return re.sub(r"[^\w+-]+", "_", name)


def scores_of(nlp: Language, records: Iterable[Record], threshold: float | None = None) -> Scores:
    return asdict(evaluate(nlp, records, threshold).scores)


def spread(shares: Iterable[float]) -> str:
    """The mean over seeds in percent, and their standard deviation."""
    values = [100 * share for share in shares]
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(set(values)) > 1 else "")
