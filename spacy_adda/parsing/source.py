"""Train the source parser on a treebank."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from catalogue import RegistryError
from spacy import registry, util
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from thinc.api import ConfigValidationError, fix_random_seed

from ..errors import InputError
from ..training.progress import Progress, silent
from ..training.source import load_config, named_config
from ..trees import Tree
from .fitting import TRAINED, Sample, epochs, example_of, fit
from .parser import FORMAT_VERSION, META_KEY, use_numpy_products
from .vectors import set_vectors

# spaCy calls a label `dep` if it is rarer than `min_action_freq`: in a small treebank, all of them.
_WORDS_PER_NEEDED_USE = 5_000


def train_parser(
    trees: Sequence[Tree],
    config_file: Path | None = None,
    seed: int = 0,
    progress: Progress = silent,
    overrides: dict[str, Any] | None = None,
) -> Language:
    if not any(tree.arcs() for tree in trees):
        raise InputError("the treebank has no sentence of two or more words")
    config_file = named_config(config_file or Path("parser.cfg"))
    fix_random_seed(seed)
    try:
        nlp = util.load_model_from_config(load_config(config_file, overrides or {}), auto_fill=True)
        settings = registry.resolve(
            nlp.config.interpolate()["training"], schema=ConfigSchemaTraining
        )
        _initialize(nlp, trees)
    except InputError:
        raise
    except (ConfigValidationError, RegistryError, ImportError, LookupError, ValueError) as error:
        raise InputError(f"{config_file}: not a usable parser config: {error}") from error
    use_numpy_products(nlp)
    # As in spaCy, a limit that is not above 0 is none.
    steps, passes = (max(settings[name], 0) or None for name in ("max_steps", "max_epochs"))
    batches = epochs(list(map(Sample, trees)), passes or settings["max_steps"], steps)
    fit(nlp, batches, settings["optimizer"], settings["dropout"], progress)
    nlp.meta[META_KEY] = FORMAT_VERSION
    return nlp


def _initialize(nlp: Language, trees: Sequence[Tree]) -> None:
    for name, pipe in nlp.pipeline:
        if getattr(pipe, "is_trainable", False) and name not in TRAINED:
            raise ValueError(f"it has {name}, and only {', '.join(TRAINED)} are trained")
    if "tagger" in nlp.pipe_names and not any(any(tree.tags) for tree in trees):
        nlp.remove_pipe("tagger")
    parser: Any = nlp.get_pipe("parser")
    needed = sum(map(len, trees)) // _WORDS_PER_NEEDED_USE
    parser.cfg["min_action_freq"] = min(parser.cfg["min_action_freq"], needed)
    set_vectors(nlp.vocab, [tree.words for tree in trees])
    examples = [example_of(nlp, [tree]) for tree in trees]
    nlp.initialize(lambda: examples)
