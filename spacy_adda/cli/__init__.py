"""The command line: the only code that prints or exits. It starts without spaCy and torch."""

import argparse
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError, Interrupted
from . import adapt, annotate, corpora, distant, parser, studies, train
from .console import show_notices

_COMMANDS = (annotate, adapt, train, distant, corpora, parser, studies)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spacy-adda",
        description="Find protein and drug interactions in abstracts, and adapt to new text "
        "without labels. An input is a file, a folder, .gz or .zip, in any readable format.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        with show_notices():
            options.run(options)
    except InputError as error:
        return _fail(str(error))
    except Interrupted as error:
        return _fail(f"{error}. The same command goes on from here.")
    except BrokenPipeError:
        return 1
    except OSError as error:
        where = error.filename or getattr(options, "output", "")
        return _fail(f"{where}: {error.strerror or error}")
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    return 0


def _fail(message: str) -> int:
    print(f"spacy-adda: error: {message}", file=sys.stderr)
    return 1
