"""Rows of cells as text. The first row is the header."""

from collections.abc import Mapping, Sequence


def _padded(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]  # numbers to the right
        for row in rows
    ]


def plain_table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join("  ".join(row).rstrip() for row in _padded(rows))


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))


def table_of(rows: Sequence[Mapping[str, object]]) -> list[list[str]]:
    """Rows that may lack columns, under one header."""
    header = list(dict.fromkeys(column for row in rows for column in row))
    return [header, *([_cell(row.get(column, "")) for column in header] for row in rows)]


def _cell(value: object) -> str:
    return (
        f"{value:.3f}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int)
        else str(value)
    )
