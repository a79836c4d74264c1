"""Load a spaCy pipeline that has a parser, and parse sentences whose words are given."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import NumpyOps

from ..errors import InputError
from ..training.pipelines import load_pipeline
from ..training.progress import Progress, silent
from ..trees import Attachment, Tree, attachment

#: In the meta of the parsers that were trained here.
META_KEY, FORMAT_VERSION = "spacy_adda_parser_format", 1
#: The key of a Doc's user data that names its corpus.
DOMAIN = "spacy_adda.domain"
_SENTENCES_AT_ONCE = 256


def load_parser(name: str) -> Language:
    nlp = load_pipeline(name)
    if "parser" not in nlp.pipe_names:
        raise InputError(f"{name}: the pipeline has no parser. `parser train` makes one.")
    if nlp.meta.get(META_KEY, FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(f"{name}: a later release of spacy-adda wrote it. Upgrade.")
    use_numpy_products(nlp)
    return nlp


def use_numpy_products(nlp: Language) -> None:
    """thinc's own matrix products take two to three times as long on a CPU."""
    ops = NumpyOps(use_blis=False)
    for _, pipe in nlp.pipeline:
        for layer in pipe.model.walk() if getattr(pipe, "is_trainable", False) else ():  # type: ignore[attr-defined]
            layer.ops = ops


def parse(nlp: Language, sentences: Iterable[list[str]], domain: str = "") -> Iterator[Tree]:
    docs = (
        Doc(
            nlp.vocab,
            words,
            sent_starts=[word == 0 for word in range(len(words))],
            user_data={DOMAIN: domain},
        )
        for words in sentences
    )
    later = nlp.pipe_names[nlp.pipe_names.index("parser") + 1 :]  # they may merge words
    return map(_tree_of, nlp.pipe(docs, batch_size=_SENTENCES_AT_ONCE, disable=later))


def parse_all(
    nlp: Language, sentences: Sequence[list[str]], progress: Progress = silent, domain: str = ""
) -> list[Tree]:
    trees = parse(nlp, sentences, domain)
    return [next(trees) for _ in progress("parse", len(sentences))]


def evaluate(nlp: Language, gold: Sequence[Tree]) -> Attachment:
    """On the gold sentences and words."""
    return attachment(parse_all(nlp, [tree.words for tree in gold]), gold)


def _tree_of(doc: Doc) -> Tree:
    """spaCy can leave a sentence in pieces. They then hang from the largest."""
    heads, labels = [token.head.i for token in doc], [token.dep_ for token in doc]
    roots = [token for token in doc if token.head.i == token.i]
    main, *others = sorted(roots, key=lambda root: root.left_edge.i - root.right_edge.i)
    for other in others:
        heads[other.i], labels[other.i] = main.i, "dep"
    return Tree([token.text for token in doc], heads, labels, [token.tag_ for token in doc])
