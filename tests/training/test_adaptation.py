import random
from dataclasses import replace

import pytest
import spacy
import torch
from support import QUICK, corpus, marked

from spacy_adda.errors import InputError
from spacy_adda.records import Link
from spacy_adda.text.candidates import Sentence
from spacy_adda.training import target
from spacy_adda.training.adaptation import adapt
from spacy_adda.training.evaluation import evaluate
from spacy_adda.training.loop import CHECK_EVERY, run_stage
from spacy_adda.training.methods import METHODS, adda
from spacy_adda.training.opinion import elsewhere
from spacy_adda.training.pipelines import relation_pipe
from spacy_adda.training.source import train_pipeline


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr("spacy_adda.pipeline.network.Network.STEP_FACTOR", 0.1)


@pytest.mark.parametrize("method", METHODS)
def test_the_targets_relations_make_no_difference(trained, short, method):
    right = corpus(50, seed=1)
    missing = [replace(record, relations=None) for record in right]
    wrong = [replace(x, relations=[] if x.relations else [Link("T1", "T2")]) for x in right]
    models = set()
    for records in (right, missing, wrong):
        nlp = spacy.load(trained)
        assert adapt(nlp, records, METHODS[method], sources=[corpus(20)]).curves
        models.add(relation_pipe(nlp).to_bytes())
    assert len(models) == 1


def varied(size, seed):
    rng, records = random.Random(seed), []
    words = "now also the human mouse clearly cells often here indeed nuclear small new".split()
    for _ in range(size):
        is_positive = rng.random() < 0.5
        verb = rng.choice(["binds", "activates"] if is_positive else ["exceeds", "follows"])
        fillers = (" ".join(rng.sample(words, rng.randrange(4))) for _ in range(4))
        markup = "{} [A] {} {verb} {} [B] {}".format(*fillers, verb=verb)
        records.append(marked(markup, *[(0, 1)] * is_positive))
    return records


def test_adda_recovers_from_a_planted_shift():
    """Every feature moves the way that makes the classifier say yes, until F1 is under 0.75."""
    settings = QUICK | {"training.max_steps": 100}
    nlp, records = train_pipeline([varied(300, 0)], overrides=settings), varied(200, 1)
    network = relation_pipe(nlp.from_bytes(nlp.to_bytes())).network  # saving fixes the source
    frozen = network.classifier.weight.detach().clone()
    while evaluate(nlp, records).scores.f1 > 0.75:
        network.encoder.bias.data += 0.05 * frozen[0].sign()
    adapt(nlp, records, lambda run: adda.adapt(run, learning_rate=5e-4))
    assert evaluate(nlp, records).scores.f1 > 0.95
    assert torch.equal(network.classifier.weight, frozen)


@pytest.mark.parametrize("method", ["default", "threshold"])
def test_text_without_interactions_gains_none(trained, method):
    report = adapt(spacy.load(trained), corpus(100, share=0), METHODS[method])
    assert report.after.called <= report.before.called


def test_a_teacher_teaches_what_the_source_did_not(trained):
    def with_unseen_verbs(size, seed):
        rng = random.Random(seed)
        verbs = (rng.choice(["follows", "precedes"]) for _ in range(size))
        return corpus(size, seed=seed) + [
            marked(f"[A{n}] {verb} [B{n}].", *[(0, 1)] * (verb == "follows"))
            for n, verb in enumerate(verbs)
        ]

    teacher = train_pipeline([with_unseen_verbs(100, 0)], overrides=QUICK)
    records, ranking = with_unseen_verbs(60, 1), []
    for helper in (None, teacher):
        nlp = spacy.load(trained)
        adapt(nlp, records, METHODS["default"], teacher=helper)
        ranking.append(evaluate(nlp, records[60:]).scores.average_precision)
    assert ranking[0] < 0.8 < 0.99 < ranking[1]


def test_a_pair_of_names_is_judged_by_its_other_sentences_only():
    one, two = (Sentence([], [], [(0, 1)] * pairs) for pairs in (1, 2))
    opinion = torch.tensor([4.0, 2.0, -3.0, -3.0])
    found = elsewhere(opinion, [two, one, one], ["ab", "ab", "ab", "cd"])
    assert found.tolist() == [-1.5, -1.5, 2.0, 0.0]


def test_a_collapse_goes_back_to_the_last_sound_state(trained):
    def ruin_late(run):
        def step(index):
            with torch.no_grad():
                run.network.encoder.bias += float("nan") if index > CHECK_EVERY else 0.0
            return {"loss": 0.0}

        run_stage(run, "test", 100, step)

    report = adapt(spacy.load(trained), corpus(50), ruin_late)
    assert f"back at step {CHECK_EVERY}" in report.notes[0]
    assert report.after.called == report.before.called > 0


@pytest.mark.parametrize(
    ("records", "cause"), [(corpus(5), "only 5 pairs"), ([marked("[A] alone.")], "no pairs")]
)
def test_a_small_target_is_refused(trained, records, cause):
    with pytest.raises(InputError, match=cause):
        adapt(spacy.load(trained), records, METHODS["default"])


def test_revgrad_asks_for_its_source(trained):
    with pytest.raises(InputError, match="--source"):
        adapt(spacy.load(trained), corpus(50), METHODS["revgrad"])


def test_the_source_that_is_like_the_target_weighs_more_whatever_its_size(trained):
    unlike = [marked("Doses of [A] far exceeded [B].", *[(0, 1)] * (n % 2)) for n in range(400)]
    sources = [unlike, corpus(40, seed=2)]
    report = adapt(spacy.load(trained), corpus(60), METHODS["threshold"], sources=sources)
    assert report.source_weights[1] > 0.8


def test_a_huge_target_is_sampled_evenly_in_one_pass():
    kept = target.sample(iter(range(100_000)), 1000, "numbers", random.Random(0))
    assert len(set(kept)) == 1000
    assert 400 < sum(number < 50_000 for number in kept) < 600
