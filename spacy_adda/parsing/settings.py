"""The choices of `parser adapt`. This imports neither spaCy nor torch."""

from dataclasses import dataclass

ORDERS = ("source-first", "target-first", "shuffled", "balanced")


@dataclass(frozen=True)
class Settings:
    method: str = "default"
    seed: int = 0
    # The rest are for the methods with domain tags. The defaults are the note's procedure.
    max_rounds: int = 4
    order: str = ORDERS[0]
    domain_feature: bool = False
