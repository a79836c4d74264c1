"""The procedure of James Clarke's note: every label is marked general, or as one corpus's own."""

import random
from collections.abc import Sequence
from functools import partial

from spacy.language import Language

from ...trees import Tree
from .. import domains
from ..domains import DOMAINS, SOURCE, TARGET, add_domains, fix_domains
from ..parser import parse_all
from ..rounds import Outcome, Row, Task
from ..tagged import SURVIVING, parse_both, tagged_parser, train_tagged
from .self_training import SENTENCES, learn_from

_LOSSES = ("Source loss", "Target loss")
_SETTLED = 0.01


def adapt(task: Task) -> Language:
    return learn_from(task, target_parses(task))


def target_parses(task: Task) -> Sequence[Tree]:
    nlp = tagged_parser(task, DOMAINS)
    now = task.round("initial procedure", nlp, partial(_initial_procedure, task, nlp))
    losses: list[list[float]] = []
    for number in range(1, task.settings.max_rounds + 1):
        now = task.round(f"round {number}", nlp, partial(_iteration, task, nlp, number, now))
        losses.append([float(now.rows[0][name]) for name in _LOSSES])
        if has_converged(losses):
            task.notes.append(f"Converged in round {number}.")
            break
    else:
        task.notes.append(f"Not converged by round {len(losses)}, the cap.")
    return now.target


def has_converged(losses: Sequence[Sequence[float]]) -> bool:
    """Neither loss moved by more than a little in the last round."""
    if len(losses) < 2:
        return False
    return all(abs(before - now) < _SETTLED for before, now in zip(*losses[-2:], strict=True))


def _initial_procedure(task: Task, nlp: Language) -> Outcome:
    rng = random.Random(random.random())
    source, _ = add_domains(task.source, SOURCE, rng)
    train_tagged(task, nlp, source, [])
    noisy = parse_all(nlp, task.target[:SENTENCES], task.progress, TARGET)
    target, counts = fix_domains(noisy, TARGET, rng)
    rows = [
        _row("Source", source),
        _row("Target", target) | _counts(counts),
        _row("Initial", source + target),
    ]
    return Outcome(source, target, rows)


def _iteration(task: Task, nlp: Language, number: int, before: Outcome) -> Outcome:
    rng = random.Random(random.random())
    train_tagged(task, nlp, before.source, before.target)
    noisy_source, noisy_target = parse_both(task, nlp, before.target)
    source, on_source = fix_domains(noisy_source, SOURCE, rng)
    source, filtered = domains.filter(source, task.source, SOURCE, rng)
    target, on_target = fix_domains(noisy_target, TARGET, rng)
    losses = domains.source_loss(noisy_source, task.source), domains.target_loss(noisy_target)
    rows = [
        _row(f"Round {number} noise", noisy_source + noisy_target)
        | dict(zip(_LOSSES, losses, strict=True))
        | {SURVIVING: domains.share_with(noisy_target, TARGET)},
        _row(f"Round {number} fixed", source + target) | _counts(on_source, filtered, on_target),
    ]
    return Outcome(source, target, rows)


def _row(name: str, trees: Sequence[Tree]) -> Row:
    counts = domains.count_domains(trees)
    row: Row = {"Tags": name}
    return row | {domain.capitalize(): counts[domain] for domain in DOMAINS}


def _counts(*parts: domains.Counts) -> Row:
    names = (name.replace("_", " ").capitalize() for name in domains.Counts._fields)
    return dict(zip(names, map(sum, zip(*parts, strict=True)), strict=True))
