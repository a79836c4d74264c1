"""CoNLL-U: as treebanks for the parser, and as plain sentences for everything else."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from conllu import Token, TokenList
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_line

from ..errors import InputError
from ..records import Record
from ..trees import MAX_WORDS, ROOT, Tree, check_heads
from .base import Format
from .sources import Source, open_output, place

# Every column but the id stays text, so that it is written back as it was read.
_PARSERS = {"id": DEFAULT_FIELD_PARSERS["id"]}
_FIRST_WORD = re.compile(r"^1(-\d+)?(\t[^\t\n]+){9}\s*$", re.MULTILINE)
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*[= ]\s*(\S.*)")
_NO_SPACE = "SpaceAfter=No"


@dataclass(frozen=True)
class Block:
    """One sentence's lines. The library would merge comments with one key, so they are apart."""

    comments: list[str]
    #: Words, multiword tokens and empty nodes.
    rows: list[Token]
    place: str = ""

    @classmethod
    def of(cls, id: str, words: list[str], spaces: list[bool]) -> "Block":
        rows = [
            Token(dict.fromkeys(DEFAULT_FIELDS, "_"), id=number, form=word)
            for number, word in enumerate(words, 1)
        ]
        for row, space in zip(rows[:-1], spaces, strict=False):
            row["misc"] = "_" if space else _NO_SPACE
        return cls([f"# sent_id = {'_'.join(id.split())}", f"# text = {_text(rows)}"], rows)

    @property
    def word_rows(self) -> list[Token]:
        return [row for row in self.rows if isinstance(row["id"], int)]

    @property
    def words(self) -> list[str]:
        return [row["form"] for row in self.word_rows]

    def tree(self) -> Tree:
        rows = self.word_rows
        with place(self.place):
            for row in rows:
                _check_arc(row)
            heads = [int(row["head"]) for row in rows]
            check_heads(heads)
        tags = (row["upos"] if row["xpos"] == "_" else row["xpos"] for row in rows)
        return Tree(
            self.words,
            [head - 1 if head else word for word, head in enumerate(heads)],
            [row["deprel"] if head else ROOT for row, head in zip(rows, heads, strict=True)],
            ["" if tag == "_" else tag for tag in tags],
        )

    def with_tree(self, tree: Tree) -> "Block":
        """The words get its heads and labels, and its part of speech where they have none."""
        block = replace(self, rows=list(map(Token, self.rows)))
        for word, row in enumerate(block.word_rows):
            head = tree.heads[word]
            arc = ("0", "root") if head == word else (str(head + 1), tree.labels[word])
            row["head"], row["deprel"] = arc
            if row["upos"] == row["xpos"] == "_":
                row["xpos"] = tree.tags[word] or "_"
        return block


def _check_arc(row: Token) -> None:
    word, head, label = row["id"], row["head"], row["deprel"]
    if not re.fullmatch(r"-?\d{1,9}", head):
        raise InputError(f"word {word} has {head!r} for its head, which is not a word's number")
    if int(head) and (label == "_" or label.upper() == ROOT):
        raise InputError(f"word {word} has a head, so its label cannot be {label!r}")
    if "||" in label:
        raise InputError(f"word {word} has the label {label!r}, but spaCy reserves || in labels")


def read_blocks(source: Source) -> Iterator[Block]:
    for count, lines in enumerate(_groups(source), 1):
        comments = [line for _, line in lines if line.startswith("#")]
        name = _sentence_id(comments) or count
        rows = [_row(number, line) for number, line in lines if not line.startswith("#")]
        block = Block(comments, rows, f"sentence {name} (line {lines[0][0]})")
        ids = [row["id"] for row in block.word_rows]
        if not ids or ids != list(range(1, len(ids) + 1)):
            raise InputError(
                f"{block.place}: its words are not numbered 1, 2, 3 and so on. "
                "Is a blank line missing, or one too many?"
            )
        if len(ids) > MAX_WORDS:
            raise InputError(f"{block.place}: it passes the limit of {MAX_WORDS:,} words")
        yield block


def _sentence_id(comments: list[str]) -> str | None:
    return next((found[1] for found in map(_SENTENCE_ID.match, comments) if found), None)


def _groups(source: Source) -> Iterator[list[tuple[int, str]]]:
    """Comments that stand alone join the next sentence."""
    lines: list[tuple[int, str]] = []
    has_rows = False
    for number, line in source.lines():
        if has_rows and number > lines[-1][0] + 1:
            yield lines
            lines, has_rows = [], False
        lines.append((number, line.strip()))
        has_rows |= not line.lstrip().startswith("#")
    if has_rows:
        yield lines


def _row(number: int, line: str) -> Token:
    columns = line.split("\t")
    if len(columns) != len(DEFAULT_FIELDS) or not all(map(str.strip, columns)):
        raise InputError(f"line {number}: not CoNLL-U, which has ten filled columns between tabs")
    try:
        row = parse_line(line, DEFAULT_FIELDS, _PARSERS)
    except ParseException as error:
        raise InputError(f"line {number}: {error}") from error
    if row["id"] is None:
        raise InputError(f"line {number}: it has no id")
    return row


def write_blocks(blocks: Iterable[Block], path: Path) -> int:
    count = 0
    with open_output(path) as file:
        for block in blocks:
            file.writelines(f"{comment}\n" for comment in block.comments)
            file.write(TokenList(block.rows).serialize())
            count += 1
    return count


def _text(rows: list[Token]) -> str:
    """A multiword token stands for its words. An empty node has no text."""
    parts, covered = [], 0
    for row in rows:
        first, sign, last = row["id"] if isinstance(row["id"], tuple) else (row["id"], "", 0)
        if sign != "." and first > covered:
            covered = last
            parts += [row["form"], "" if _NO_SPACE in row["misc"].split("|") else " "]
    return "".join(parts[:-1])


def read(source: Source) -> Iterator[Record]:
    for count, block in enumerate(read_blocks(source), 1):
        text = _text(block.rows)
        yield Record(
            _sentence_id(block.comments) or f"{source.stem}-{count}", text, [(0, len(text))]
        )


def _matches(source: Source) -> bool:
    is_named = source.suffix == ".conllu" and bool(source.head)
    first_row = next((line for line in source.head.splitlines() if line.strip()[:1] not in "#"), "")
    return is_named or bool(_FIRST_WORD.match(first_row) and "\t_" in first_row)


CONLLU = Format("conllu", suffixes=(".conllu",), matches=_matches, read=read)
