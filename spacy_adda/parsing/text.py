"""Treebanks and plain text, as the sentences that the parser reads."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy import util
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..corpus import InputFile, reading, records_in
from ..docs import split_sentences, to_doc
from ..errors import InputError, notices
from ..formats.conllu import CONLLU, Block, read_blocks
from ..formats.sources import find_sources
from ..records import Record
from ..trees import MAX_WORDS, Tree

_INSIDE_A_WORD = re.compile(r"\.\.+|…|--+|—|(?<=[^\W\d]),(?=[^\W\d])|[<=>]")
_ABBREVIATIONS = "al. approx. ca. cf. Fig. Figs. i.p. i.v. sp. spp. Tab.".split()


def treebank_files(paths: Sequence[Path]) -> list[InputFile]:
    """Whatever else lies in a folder, such as a README, is passed over."""
    files: dict[str, InputFile] = {}
    for path in paths:
        found = []
        for source, is_named in find_sources(path):
            with reading(source):
                if is_named or CONLLU.matches(source):
                    found.append(source)
        if not found:
            raise InputError(f"{path}: holds no CoNLL-U file")
        files |= {str(source): InputFile(source, CONLLU.name) for source in found}
    return list(files.values())


def read_trees(files: Sequence[InputFile]) -> list[Tree]:
    trees: list[Tree] = []
    for file in files:
        with reading(file.source):
            trees += (block.tree() for block in read_blocks(file.source))
    if not trees:
        raise InputError(f"{files[0].source}: holds no sentences")
    return trees


def keep_compounds_whole(nlp: Language) -> None:
    """Biomedical treebanks leave `NF-kappaB` and `T-cell/B-cell` as one word each."""
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.infix_finditer = _INSIDE_A_WORD.finditer
        for word in _ABBREVIATIONS:
            nlp.tokenizer.add_special_case(word, [{ORTH: word}])


def sentences_in(nlp: Language, files: Sequence[InputFile]) -> Iterator[Block]:
    """CoNLL-U keeps its own words, and its trees are not looked at. Other text is tokenized."""
    for file in files:
        if file.format_name == CONLLU.name:
            with reading(file.source):
                yield from read_blocks(file.source)
        else:
            for record in records_in([file]):
                yield from _sentences_of(nlp, record)


def _sentences_of(nlp: Language, record: Record) -> Iterator[Block]:
    plain = Record(record.id, record.text, record.sentences, passages=record.passages)
    sentences = (
        [token for token in sentence if not token.is_space]
        for sentence in split_sentences(to_doc(nlp, plain)).sents
    )
    count = 0
    for sentence in sentences:
        if len(sentence) > MAX_WORDS:
            notices.warning(f"document {record.id}: a sentence is cut at {MAX_WORDS:,} words")
        for tokens in util.minibatch(sentence, MAX_WORDS):
            count += 1
            ends = (token.idx + len(token) for token in tokens)
            spaces = [record.text[end : end + 1].isspace() for end in ends]
            yield Block.of(f"{record.id}-{count}", [token.text for token in tokens], spaces)
