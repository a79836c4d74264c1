"""Train on a labelled source with spaCy's own loop."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from catalogue import RegistryError
from spacy import registry, util
from spacy.language import DEFAULT_CONFIG_PATH, Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config, ConfigValidationError

from ..corpus import write_records
from ..errors import InputError
from ..records import INTERACTS, Link, Record
from ..resources import config_path
from .progress import Progress, silent

#: Weak labels take longer to learn from.
DISTANT_SETTINGS = {"training.max_steps": 1500}


def train_pipeline(
    corpora: Sequence[Iterable[Record]],
    config_file: Path | None = None,
    seed: int | None = None,
    progress: Progress = silent,
    overrides: dict[str, Any] | None = None,
) -> Language:
    """The whole of every corpus is trained on, for the config's fixed number of steps."""
    labels: set[str] = set()
    is_distant = False

    def noting_labels(records: Iterable[Record]) -> Iterator[Record]:
        nonlocal is_distant
        for record in records:
            is_distant |= record.distant
            labels.update(link.label for link in record.relations or ())
            yield record

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{number}.jsonl" for number in range(len(corpora))]
        for records, file in zip(corpora, files, strict=True):
            write_records(noting_labels(records), file)
        config_file = _choose_config(config_file, labels)
        settings = dict(overrides or {}) | ({} if seed is None else {"system.seed": seed})
        if is_distant and config_file == config_path("cnn.cfg"):
            settings = DISTANT_SETTINGS | settings
        config = load_config(config_file, settings)
        paths, logger = dict(config["paths"]), config["training"].get("logger")
        # spaCy's loop must have something to score. No choice depends on it.
        write_records([Record("dev", "-", None, [], [])], Path(folder) / "dev.jsonl")
        config["paths"].update(train=list(map(str, files)), dev=str(Path(folder) / "dev.jsonl"))
        config["training"]["logger"] = {"@loggers": _register_logger(progress)}
        try:
            nlp = init_nlp(config)
        except (ConfigValidationError, RegistryError, ImportError) as error:
            raise InputError(f"{config_file}: not a usable training config: {error}") from error
        train(nlp, stdout=io.StringIO(), stderr=io.StringIO())
    nlp.config["paths"] = paths
    nlp.config["training"]["logger"] = logger or {"@loggers": "spacy.ConsoleLogger.v1"}
    nlp.meta.pop("performance", None)
    return nlp


def load_config(file: Path, overrides: dict[str, Any]) -> Config:
    try:
        defaults = util.load_config(DEFAULT_CONFIG_PATH)
        whole = util.dict_to_dot(defaults.merge(util.load_config(file)))
        for key in overrides.keys() - whole.keys():
            if not key.startswith("components."):  # those are checked when they are built
                raise ValueError(f"it has no setting {key}")
        config = util.load_config(file, overrides=overrides)
        training = defaults.merge(config).interpolate()["training"]
        config.setdefault("paths", {})
        config.setdefault("training", {})["dropout"] = float(training["dropout"])
        ends = training["max_steps"] > 0 or training["max_epochs"] > 0
        if not ends or training["eval_frequency"] < 1:
            raise ValueError("max_steps and eval_frequency must be above 0")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file}: not a usable training config: {error}") from error
    return config


def _choose_config(named: Path | None, labels: set[str]) -> Path:
    if named is None:
        return config_path("typed.cfg" if labels - {INTERACTS} else "cnn.cfg")
    return named_config(named)


def named_config(named: Path) -> Path:
    """A shipped config may be named without its folder."""
    shipped = config_path(str(named))
    return shipped if shipped.exists() and not named.exists() else named


def untyped(records: Iterable[Record]) -> Iterator[Record]:
    """Every relation as plain `interacts`."""
    for record in records:
        links = dict.fromkeys(Link(link.head, link.tail) for link in record.relations or ())
        yield record if record.relations is None else replace(record, relations=list(links))


def _register_logger(progress: Progress) -> str:
    def start(nlp: Language, stdout: IO[str], stderr: IO[str]) -> tuple[Callable[..., Any], ...]:
        steps = iter(progress("train", nlp.config.interpolate()["training"]["max_steps"]))
        return lambda info: next(steps, None), lambda: list(steps)

    name = "spacy_adda.progress.v1"
    registry.loggers.register(name, func=lambda: start)
    return name
