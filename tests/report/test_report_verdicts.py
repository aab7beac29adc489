from collections import Counter

import pytest

from linlab.report.section import section
from linlab.report.topics.comparisons import between, mean_ranks, ranking, span
from linlab.report.topics.curves import bayes, curves, peaks
from linlab.report.topics.predictions import calibration, moderation
from linlab.report.topics.protocol import caps, endings

GOOD, POOR = [0.10, 0.08, 0.06], [0.30, 0.20, 0.0601]
PEAKED, SMOOTH = [0.15, 0.35, 0.12, 0.08], [0.10, 0.09, 0.08, 0.07]
OTHERS = {"x": "svm", "y": "svm", "z": "svm"}


@pytest.mark.parametrize(("winner", "loser"), ["xy", "yx"])
def test_swapping_results_swaps_the_verdict(make_study, said, winner, loser):
    results = dict(sorted({winner: GOOD, loser: POOR}.items()))
    topic = curves(make_study({"D": results}, like=OTHERS))
    assert f"{winner} is better than {loser} on D up to n = 200." in said(topic.finding)
    assert f"{loser} is better" not in said(topic.finding, *topic.paragraphs)
    assert [said(row[-1]) for row in topic.tables[0]["grids"][0]["groups"][0]] == [
        winner,
        winner,
        "equivalent",
    ]


@pytest.mark.parametrize(("winner", "loser"), ["xy", "yx"])
def test_swapping_results_swaps_the_ranking(make_study, said, winner, loser):
    results = dict(sorted({winner: [0.1], loser: [0.3]}.items()))
    topic = ranking(make_study({"D": results}, like=OTHERS))
    assert f"{winner} (10.0%) is better than {loser} (30.0%)" in said(*topic.paragraphs)
    assert topic.tables[0]["grids"][0]["groups"][0][1][4] == "20.0"


def test_a_lower_mean_is_not_a_verdict(make_study, said):
    study = make_study({"D": {"x": [0.3, 0.2], "y": [0.31, 0.21]}}, like=OTHERS, rows=500)
    for topic in (curves(study), ranking(study)):
        text = said(topic.finding, *topic.paragraphs)
        assert "no significant difference" in text and " is better" not in text


@pytest.mark.parametrize(
    ("rows", "words"), [(10_000, "they are equivalent within"), (500, "the test is inconclusive")]
)
def test_equal_learners_are_told_from_too_few_rows(make_study, said, rows, words):
    study = make_study({"D": {"x": [0.3, 0.02], "y": [0.302, 0.022]}}, like=OTHERS, rows=rows)
    assert words in said(curves(study).finding)
    assert words in said(*ranking(study).paragraphs)


def test_where_higher_is_better_the_highest_leads_and_the_baseline_is_given(make_study, said):
    study = make_study({"D": {"x": [0.3], "y": [0.1]}}, like=OTHERS, measure="auc", alone=True)
    assert said(ranking(study).finding) == (
        "The highest AUC belongs to y (0.900). The best learner is significantly better than all "
        "the others. The baseline (chance) has a test AUC of 0.500."
    )


def test_a_log_loss_worse_than_a_constants_is_not_praised(make_study, said):
    study = make_study({"D": {"x": [0.45], "y": [0.4]}}, like=OTHERS)
    text = said(*calibration(study).paragraphs)
    assert "every learner have a worse log-loss" in text and "lowest" not in text


def test_identical_results_are_called_so(make_study, said):
    study = make_study({"D": {"x": GOOD, "y": GOOD}}, like=OTHERS)
    assert said(between(study, "x", "y")) == "On D, x and y give identical results."


def test_like_findings_are_merged(make_study, said):
    study = make_study({name: {"x": GOOD, "y": POOR} for name in "ABCDEFGHIJ"}, like=OTHERS)
    assert "x is better than y on all ten data sets up to n = 200" in said(curves(study).finding)


def test_the_only_data_set_goes_without_saying(make_study, said):
    study = make_study({"D": {"x": GOOD, "y": POOR}}, like=OTHERS, alone=True)
    blocks, finding = section(study, Counter(), set())
    assert said(finding).startswith("x is better than y up to n = 200.")
    assert "(y) up to n = 200." in said(blocks[1]["text"])


def test_a_crossing_is_placed_between_its_sizes(make_study, said):
    study = make_study({"D": {"x": [0.2, 0.18, 0.17], "y": [0.4, 0.28, 0.1]}}, like=OTHERS)
    text = said(*curves(study).paragraphs)
    assert "x is better than y on D up to n = 200, whereas y is better on D at n = 300" in text
    assert "cross between n = 200 and 300" in text


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ("1111", "at every size"),
        ("1100", "up to n = 20"),
        ("0111", "from n = 20 on"),
        ("1101", "at n = 10–20 and 40"),
    ],
)
def test_sizes_in_words(said, chosen, words):
    assert said(span([10, 20, 30, 40], [c == "1" for c in chosen])) == words


def test_equal_errors_share_a_rank(make_study):
    study = make_study({"D": {"x": [0.2], "y": [0.1], "z": [0.2]}}, like=OTHERS)
    assert mean_ranks(study) == {"y": 1, "x": 2.5, "z": 2.5}


def test_a_peak_is_explained_only_near_d_and_for_a_gaussian_learner(make_study, said):
    results, like = {"D": {"x": PEAKED, "y": SMOOTH}}, {"x": "lda", "y": "lda-shrunk"}
    text = said(*peaks(make_study(results, d=200, like=like)))
    assert "x climbs to 35.0% at n = 200" in text and "Shrinkage removes the peak" in text
    assert peaks(make_study(results, d=20, like=like)) == ("", "")
    impostor = make_study({"D": {"lda": PEAKED}}, d=200, like={"lda": "svm"})
    assert peaks(impostor) == ("", "")


def test_shrinkage_that_does_not_help_gets_no_credit(make_study, said):
    study = make_study({"D": {"lda": PEAKED, "lda-shrunk": PEAKED}}, d=200)
    assert "does not remove" in said(*peaks(study))


def test_distance_from_the_bayes_error(make_study, said):
    study = make_study({"gaussian-distinct": {"lda": [0.3], "qda": [0.105]}}, bayes=0.1)
    text = said(bayes(study))
    assert "qda ends within sampling error" in text and "lda stays 20.0 points above" in text


@pytest.mark.parametrize(("sure", "verb"), [(2, "lowers"), (0.5, "raises"), (1, "hardly")])
def test_moderation(make_study, said, sure, verb):
    study = make_study({"D": {"blr": [0.1]}}, notes={"blr": {"sure": sure}})
    assert f"of blr {verb}" in said(moderation(study, -1))


def test_odd_endings_and_caps_are_told(make_study, said):
    notes = {"svm": {"status": "one class only"}, "kernel": {"capped": "3 exemplars, not 9"}}
    study = make_study({"D": {"svm": [0.5], "kernel": [0.1]}}, notes=notes)
    assert "svm (one class only in ten fits on D)" in said(endings(study))
    assert "kernel on D (3 exemplars, not 9)" in said(caps(study))


def test_a_section_opens_with_its_answer_in_words_and_ends_with_its_setup(make_study, said):
    blocks, _ = section(make_study({"D": {"lda": GOOD, "blr": POOR}}), Counter(), set())
    texts = [said(block["text"]) for block in blocks if block["kind"] == "text"]
    assert texts[0].startswith(
        "The shared-covariance generative model (lda) is better than Bayesian logistic regression "
        "(blr) on D"
    )
    assert " ".join(texts).count("Bayesian logistic regression") == 1
    assert texts[-1].startswith("#lead[Setup.]")


def test_a_name_in_words_shares_its_brackets_with_the_score(make_study, said):
    blocks, _ = section(make_study({"D": {"svm": [0.1], "mlp": [0.3]}}), Counter(), set())
    assert "machine (svm, 10.0%) is better than the neural network (mlp, 30.0%)" in said(
        blocks[1]["text"]
    )


def test_the_baselines_error_is_called_an_error(make_study, said):
    finding = said(curves(make_study({"D": {"x": GOOD, "y": POOR}}, like=OTHERS)).finding)
    assert "The baseline (the majority class) has a test error of 50.0%." in finding
