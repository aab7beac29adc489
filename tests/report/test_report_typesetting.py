import re

from pypdf import PdfReader

from linlab.report.document import body

NAMES = ["a#b$c$", "_u_*v*", "@w<x>`y`", 'é"q"\'\\]']


def test_names_stay_text(make_study, printed):
    results = {name: {k: [0.3 - 0.05 * i, 0.1] for i, k in enumerate(NAMES)} for name in NAMES}
    study = make_study(results, like=dict.fromkeys(NAMES, "svm"))
    study.settings["title"] = " ".join(NAMES)
    text = printed(body([study], samples=False))
    assert study.settings["title"] in text
    assert all(text.count(name) >= 4 for name in NAMES)


def test_methods_state_only_what_ran_with_its_options(make_study, printed):
    study = make_study({"D": {"kernel": [0.2, 0.1]}})
    study.methods["kernel"].options["max_exemplars"] = 77
    text = printed(body([study], samples=False))
    assert "at most 77" in text and "Perceptron" in text
    assert "Newton" not in text and "Holm" not in text


def test_a_learner_worse_than_the_majority_class_is_a_caution(make_study, printed):
    study = make_study({"D": {"qda": [0.7, 0.6], "lda": [0.7, 0.502], "blr": [0.3, 0.2]}})
    text = printed(body([study], samples=False))
    assert "separate-covariance generative model (qda) does worse than the majority class." in text
    assert "Cautions. On D, the separate" in text


def test_a_table_longer_than_a_page_loses_no_row(make_study, printed):
    names = [f"set{i}x" for i in range(45)]
    study = make_study({name: {"svm": [0.3, 0.2], "mlp": [0.2, 0.1]} for name in names}, rows=1000)
    text = printed(body([study], samples=False))
    assert all(f"{name} 100 30.0" in text for name in names)


def test_tables_are_numbered_as_they_are_cited(make_study, printed):
    studies = [make_study({"D": {"svm": [0.3, 0.2], "mlp": [0.2, 0.1]}}) for _ in range(12)]
    text = printed(body(studies, samples=False))
    numbers = [str(number) for number in range(1, 13)]
    assert (
        re.findall(r"See Table (\d+)", text) == re.findall(r"Table (\d+)\. Test", text) == numbers
    )
    assert "Table 13. The data." in text


def test_the_findings_come_first_and_the_contents_give_each_sections_page(
    make_study, printed, tmp_path
):
    curves = {"svm": [0.3, 0.25, 0.2], "mlp": [0.2, 0.15, 0.1]}
    studies = [make_study(dict.fromkeys("ABC", curves), rows=1000) for _ in range(9)]
    for number, study in enumerate(studies):
        study.settings["title"] = f"Trial {number}x"
    text = printed(body(studies, samples=False))
    assert text.startswith("Title Findings")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages]
    entries = re.findall(r"(Trial \dx)[ .]+(\d+)", text.partition("Contents")[2])
    assert len(entries) == 9 and len({page for _, page in entries}) > 2
    for title, page in entries:  # with its first paragraph
        assert re.search(rf"{title}\s+The neural network", pages[int(page) - 1])
