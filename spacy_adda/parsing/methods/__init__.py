"""The parser's adaptation methods. Each takes a task, and returns the adapted pipeline."""

from collections.abc import Callable

from spacy.language import Language

from ..rounds import Task
from . import default, domain_tags, relabel, self_training

METHODS: dict[str, Callable[[Task], Language]] = {
    "default": default.adapt,
    "vectors": default.with_target_vectors,
    "self-training": self_training.adapt,
    "domain-tags": domain_tags.adapt,
    "relabel": relabel.adapt,
}
