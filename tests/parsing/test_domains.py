from random import Random

from hypothesis import given
from hypothesis import strategies as st

from spacy_adda.parsing import domains
from spacy_adda.parsing.domains import GENERAL, SOURCE, TARGET, add_domains, fix_domains
from spacy_adda.parsing.fitting import Sample
from spacy_adda.parsing.methods.domain_tags import has_converged
from spacy_adda.parsing.tagged import ordered
from spacy_adda.trees import Tree


def tree(heads, labels):
    return Tree(["w"] * len(heads), heads, labels.split(), [""] * len(heads))


GOLD = tree([1, 1, 1, 2, 1], "nsubj ROOT dobj nmod:poss punct")


@st.composite
def trees(draw):
    heads = [draw(st.integers(0, max(word - 1, 0))) for word in range(draw(st.integers(1, 8)))]
    labels = [draw(st.sampled_from(["det", "nmod:poss", "a~b"])) for _ in heads[1:]]
    return tree(heads, " ".join(["ROOT", *labels]))


@given(st.lists(trees(), max_size=5), st.integers())
def test_tags_come_off_whole_and_valid_ones_stay(plain, seed):
    tagged, counts = add_domains(plain, SOURCE, Random(seed))
    assert counts == (0, sum(len(one) - 1 for one in plain), 0)
    assert domains.without_domains(tagged) == plain
    assert add_domains(plain, SOURCE, Random(seed))[0] == tagged
    assert fix_domains(tagged, SOURCE, Random(0)) == (tagged, (0, 0, 0))
    assert domains.filter(tagged, plain, SOURCE, Random(0)) == (tagged, (0, 0, 0))


def test_half_of_the_tags_are_general():
    counts = domains.count_domains(add_domains([GOLD] * 500, TARGET, Random(0))[0])
    assert counts.keys() == {GENERAL, TARGET}
    assert 900 < counts[GENERAL] < 1100


def test_missing_and_foreign_tags_are_drawn_again():
    noisy = tree(GOLD.heads, "nsubj~source ROOT dobj nmod:poss~target punct~general")
    [fixed], counts = fix_domains([noisy], TARGET, Random(0))
    assert counts == (0, 1, 1)
    assert domains.count_domains([fixed]).keys() == {GENERAL, TARGET}
    assert fixed.labels[3:] == noisy.labels[3:]
    assert domains.target_loss([noisy]) == 1 / 5


def test_wrong_arcs_go_back_to_gold():
    noisy = tree([1, 1, 1, 1, 1], "nsubj~source ROOT iobj~general nmod:poss~source punct~target")
    [fixed], counts = domains.filter([noisy], [GOLD], SOURCE, Random(0))
    assert domains.without_domains([fixed]) == [GOLD]
    assert fixed.labels[:2] == ["nsubj~source", "ROOT"]
    assert counts == (2, 2, 1)
    assert domains.source_loss([noisy], [GOLD]) == 3 / 5


def test_both_losses_decide_convergence():
    assert not has_converged([[0.2, 0.1]])
    assert not has_converged([[0.2, 0.1], [0.1, 0.1]])
    assert not has_converged([[0.2, 0.1], [0.2, 0.05]])
    assert not has_converged([[0.2, 0.1], [0.5, 0.6]])
    assert has_converged([[0.9, 0.9], [0.2, 0.1], [0.199, 0.1]])


def test_the_orders_of_training():
    def corpora(order):
        batches = ordered([Sample(GOLD, "s")] * 500, [Sample(GOLD, "t")] * 100, order)
        return "".join(sample.domain for batch in batches for sample in batch)

    assert corpora("source-first") == "s" * 500 + "t" * 100
    assert corpora("target-first") == "t" * 100 + "s" * 500
    assert corpora("shuffled").count("st") > 50
    assert sorted(corpora("balanced")) == ["s"] * 500 + ["t"] * 500
