import gzip

import pytest
from support import read_text

from spacy_adda.errors import InputError
from spacy_adda.formats.conllu import read_blocks, write_blocks
from spacy_adda.formats.sources import Source
from spacy_adda.parsing.text import read_trees, treebank_files
from spacy_adda.trees import Tree, attachment

SAMPLE = """\
# newdoc
# sent_id = one
# note = first
# note = second
# a remark without a value
1-2|Don't|_|_|_|_|_|_|_|_
1|Do|do|AUX|_|Mood=Imp|3|aux|3:aux|_
2|n't|not|PART|RB|_|3|neg|3:neg|_
3|go|go|VERB|VB|_|0|root|0:root|SpaceAfter=No
3.1|going|go|VERB|_|_|_|_|3:conj|CopyOf=3
4|#|_|_|_|_|3|punct|_|_

1|New York|_|_|_|_|0|ROOT|_|_

""".replace("|", "\t")
TREES = [
    Tree(
        ["Do", "n't", "go", "#"], [2] * 4, ["aux", "neg", "ROOT", "punct"], ["AUX", "RB", "VB", ""]
    ),
    Tree(["New York"], [0], ["ROOT"], [""]),
]


def trees_of(path, content):
    path.write_bytes(gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode())
    return read_trees(treebank_files([path]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", SAMPLE),
        ("A.CONLLU.gz", SAMPLE),
        ("a.txt", "\ufeff" + SAMPLE.replace("\n", "\r\n").rstrip()),
        ("a.conll", "# A title\n\n" + SAMPLE.replace("\n\n", "\n\t\t\n\n")),
    ],
)
def test_words_are_read_however_the_file_was_saved(tmp_path, name, content):
    assert trees_of(tmp_path / name, content) == TREES


def test_other_files_in_a_treebanks_folder_are_passed_over(tmp_path):
    for name, content in {"a.conllu": SAMPLE, "a.txt": "Go!", "stats.xml": "<treebank/>"}.items():
        (tmp_path / name).write_text(content)
    assert read_trees(treebank_files([tmp_path])) == TREES


def test_comments_multiword_tokens_and_empty_nodes_are_written_back(tmp_path):
    (tmp_path / "a").write_text(SAMPLE)
    blocks = read_blocks(Source(tmp_path / "a"))
    write_blocks((block.with_tree(block.tree()) for block in blocks), tmp_path / "b")
    assert (tmp_path / "b").read_text() == SAMPLE.replace("ROOT", "root")


def test_other_commands_see_sentences(tmp_path):
    records = read_text(tmp_path / "a.conllu", SAMPLE)
    assert [(x.id, x.text) for x in records] == [("one", "Don't go#"), ("a-2", "New York")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0\troot", "1\tccomp", r"sentence one \(line 1\): the heads form a cycle: 1 → 3 → 1"),
        ("3\tneg", "2\tneg", "sentence one .* cycle: 2 → 2"),
        ("3\tneg", "5\tneg", "sentence one .* word 2 has the head 5, but there are 4 words"),
        ("3\tneg", "-1\tneg", "sentence one .* the head -1"),
        ("0\tROOT", "2\tdep", r"sentence 2 \(line 13\): word 1 has the head 2"),
        ("3\tneg", "_\tneg", "word 2 has '_' for its head"),
        ("3\tneg", "0\troot", "2 roots"),
        ("3\tneg", "3\ta||b", "spaCy reserves"),
        ("\n\n1", "\n1", "Is a blank line missing"),
        ("\tPART", "", "line 8: not CoNLL-U"),
        ("2\tn't", "x\tn't", "line 8: .* not a valid ID"),
    ],
)
def test_a_bad_tree_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"a.conllu: .*{message}"):
        trees_of(tmp_path / "a.conllu", SAMPLE.replace(old, new))


def test_attachment_counts_every_word():
    parsed = Tree(TREES[0].words, [2, 0, 2, 2], ["dep", "neg", "ROOT", "punct"], [])
    assert attachment([parsed, TREES[1]], TREES) == (0.8, 0.6, 5, 2)
