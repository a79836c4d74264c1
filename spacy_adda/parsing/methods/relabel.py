"""The note's "new direction": every arc carries its corpus's tag, and none is general."""

from collections.abc import Sequence
from functools import partial

from spacy.language import Language

from ...trees import Tree, attachment
from ..domains import SOURCE, TARGET, count_domains, share_with, with_domain
from ..rounds import Outcome, Row, Task
from ..tagged import SURVIVING, parse_both, tagged_parser, train_tagged
from .self_training import first_parses, learn_from

_ON_TARGET = "Agreement on the target"
_UNCHANGED = 0.9


def adapt(task: Task) -> Language:
    return learn_from(task, target_parses(task))


def target_parses(task: Task) -> Sequence[Tree]:
    """While the new parser disagrees with the parses that it learnt from, its own replace them."""
    nlp, target = tagged_parser(task, (SOURCE, TARGET)), first_parses(task)
    for number in range(1, task.settings.max_rounds + 1):
        now = task.round(f"round {number}", nlp, partial(_round, task, nlp, number, target))
        if float(now.rows[0][_ON_TARGET]) >= _UNCHANGED:
            task.notes.append(f"The target's parses hardly changed in round {number}.")
            break
        target = now.target
    else:
        task.notes.append(f"The parses still changed in round {task.settings.max_rounds}, the cap.")
    return target


def _round(task: Task, nlp: Language, number: int, target: Sequence[Tree]) -> Outcome:
    train_tagged(task, nlp, with_domain(task.source, SOURCE), with_domain(target, TARGET))
    on_source, on_target = parse_both(task, nlp, target)
    counts = count_domains(on_source + on_target)
    row: Row = {
        "Round": number,
        "Source": counts[SOURCE],
        "Target": counts[TARGET],
        SURVIVING: share_with(on_target, TARGET),
        "Agreement on the source": attachment(on_source, task.source).uas,
        _ON_TARGET: attachment(on_target, target).uas,
    }
    return Outcome(target=on_target, rows=[row])
