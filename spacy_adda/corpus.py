"""Read and write records in any format. A new format needs one line in `FORMATS`."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .docbin import DOCBIN
from .errors import InputError, notices
from .formats.abstract_table import ABSTRACT_TABLE
from .formats.base import Format
from .formats.bioc_json import BIOC_JSON
from .formats.bioc_xml import BIOC_XML
from .formats.brat import BRAT
from .formats.chemprot import CHEMPROT
from .formats.conllu import CONLLU
from .formats.interaction_xml import DDI_XML, PPI_XML
from .formats.iob import IOB
from .formats.jsonl import JSONL
from .formats.medline import MEDLINE
from .formats.network import NETWORK
from .formats.parquet import PARQUET
from .formats.plain_text import LINES, TEXT
from .formats.prodigy import PRODIGY
from .formats.pubmed_xml import PUBMED_XML
from .formats.pubtator import PUBTATOR
from .formats.relation_table import CSV, TSV
from .formats.sources import Source, find_sources, place
from .outputs import whole_file, whole_folder
from .records import Record
from .report.interactions import HTML

# The first that matches a file reads it.
FORMATS = (
    DOCBIN,
    PARQUET,
    BRAT,
    CHEMPROT,
    CONLLU,
    PPI_XML,
    DDI_XML,
    PUBMED_XML,
    BIOC_XML,
    BIOC_JSON,
    PRODIGY,
    JSONL,
    PUBTATOR,
    MEDLINE,
    IOB,
    ABSTRACT_TABLE,
    TEXT,
    LINES,
    CSV,
    TSV,
    NETWORK,
    HTML,
)
READERS = {format.name: format for format in FORMATS if format.read}
WRITERS = {format.name: format for format in FORMATS if format.write}
_SUFFIXES = {suffix for format in READERS.values() for suffix in format.suffixes}


class InputFile(NamedTuple):
    source: Source
    format_name: str

    def records(self) -> Iterator[Record]:
        """Deletions included."""
        read = READERS[self.format_name].read
        assert read
        with reading(self.source):
            yield from read(self.source)


def find_inputs(
    path: Path | str, format_name: str | None = None, skip_bad: bool = False
) -> list[InputFile]:
    """The readable files that a file, folder or archive stands for."""
    inputs: dict[str, InputFile] = {}
    for found, named in find_sources(Path(path)):
        source = replace(found, skip_bad=skip_bad)
        with reading(source):
            if format := _choose_reader(source, format_name, named):
                main = format.main_file(source) if format.main_file else source
                inputs[str(main)] = InputFile(replace(main), format.name)  # without its cached head
    if not inputs and not skip_bad:
        raise InputError(f"{path}: holds no documents")
    return list(inputs.values())


def distinct_inputs(
    paths: Iterable[Path | str], format_name: str | None = None, skip_bad: bool = False
) -> list[InputFile]:
    """Each file once, as a pattern such as `brat/*` names both files of a document."""
    paths = [path for path in paths if Path(path).name != "annotation.conf"]  # brat's settings
    found = (file for path in paths for file in find_inputs(path, format_name, skip_bad))
    return list({str(file.source): file for file in found}.values())


def read_records(paths: Sequence[Path | str], format_name: str | None = None) -> Iterator[Record]:
    """Stream the documents of files, folders and archives."""
    yield from records_in(distinct_inputs(paths, format_name))


def records_in(files: Sequence[InputFile], *, deletions: bool = False) -> Iterator[Record]:
    """There must be at least one."""
    is_empty = True
    for file in files:
        for record in file.records():
            is_empty = False
            if deletions or not record.deleted:
                yield record
    if is_empty and files:
        raise InputError(f"{files[0].source}: holds no documents")


def _choose_reader(source: Source, format_name: str | None, named: bool) -> Format | None:
    guess = next((format for format in READERS.values() if format.matches(source)), None)
    if format_name and (named or guess or source.suffix in _SUFFIXES):
        return READERS[format_name]
    if guess:
        return guess
    if named or source.suffix in _SUFFIXES:
        cause = "cannot tell its format" if source.head else "it is empty"
        raise InputError(f"{cause}. Name one with --from: {', '.join(READERS)}")
    notices.info(f"{source}: skipped, as its format is unknown")
    return None


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Whatever goes wrong with a file becomes an input error that names it."""
    try:
        with place(source), _read_errors():
            yield
    except InputError as error:
        if not source.skip_bad:
            raise
        notices.warning(f"Skipped the rest of the file: {error}")


@contextmanager
def _read_errors() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.start + 10]
        raise InputError(f"not UTF-8 text, at {near!r}. Save it as UTF-8.") from error
    except (EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"the archive is cut off or damaged: {error}") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from error


def choose_writer(path: Path, format_name: str | None = None) -> Format:
    if format_name:
        return WRITERS[format_name]
    suffix = Source(path).suffix
    for format in WRITERS.values():
        if suffix in format.suffixes and not format.writes_folder:
            return format
    raise InputError(
        f"{path}: cannot tell the format from the name. End it in .jsonl, .tsv or .html, "
        f"or name one with --to: {', '.join(WRITERS)}"
    )


def write_records(records: Iterable[Record], path: Path, format_name: str | None = None) -> int:
    """Write a whole output or none, say what its format left out, and count the records."""
    format = choose_writer(path, format_name)
    assert format.write
    lost: Counter[str] = Counter()
    count = 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in records:
            if not record.deleted:
                count += 1
                lost.update(part for part, has in format.leaves_out.items() if has(record))
            if format.sums or not record.deleted:
                yield record

    with (whole_folder if format.writes_folder else whole_file)(path) as scratch:
        format.write(counted(), scratch)
    if lost:
        parts = "; ".join(f"{part} in {number:,} documents" for part, number in lost.items())
        notices.info(f"Left out, as {format.name} cannot hold them: {parts}")
    return count
