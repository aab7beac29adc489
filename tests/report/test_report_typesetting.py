import re

import pytest

from linlab.errors import LinlabError
from linlab.report.document import body
from linlab.report.typeset.typesetter import Typesetter

NAMES = ["a#b$c$", "_u_*v*", "@w<x>`y`", 'é"q"\'\\]']
MARKDOWN = """# Title

Costs $5, #1 is *so* **good**: `a_b`, snake_case_name, [text](docs/x.md), \\*kept\\* @me <b>.

3. third
   and more
   - inner
4. fourth

| left | right |
|---|--:|
| x \\| y | 2 |

```sh
# make *all*
```
"""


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
    assert "On D, qda does worse than the majority class." in text


def test_a_table_longer_than_a_page_loses_no_row(make_study, printed):
    names = [f"set{i}x" for i in range(45)]
    study = make_study({name: {"svm": [0.3, 0.2], "mlp": [0.2, 0.1]} for name in names}, rows=1000)
    text = printed(body([study], samples=False))
    assert all(f"{name} 100 30.0" in text for name in names)


def test_tables_are_numbered_as_they_are_cited(make_study, printed):
    studies = [make_study({"D": {"svm": [0.3, 0.2], "mlp": [0.2, 0.1]}}) for _ in range(12)]
    text = printed(body(studies, samples=False))
    numbers = [str(number) for number in range(2, 14)]
    assert (
        re.findall(r"See Table (\d+)", text) == re.findall(r"Table (\d+)\. Test", text) == numbers
    )


def included(printed, path, text):
    path.write_text(text, encoding="utf-16")
    typesetter = Typesetter()
    return printed([typesetter.include(path, "discussion")], typesetter)


def test_markdown(printed, tmp_path):
    text = included(printed, tmp_path / "mine.md", MARKDOWN)
    assert "Costs $5, #1 is so good: a_b, snake_case_name, text, *kept* @me <b>." in text
    assert "3. third and more • inner 4. fourth left right x | y 2 # make *all*" in text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine.typ", "Fine.\n\nIt costs $5.\n", r"mine\.typ, line 3: unclosed delimiter$"),
        ("mine.md", "![plot](gone.png)", r"mine\.md: file not found \(gone\.png\)$"),
    ],
)
def test_a_mistake_in_the_discussion_is_one_line(printed, tmp_path, name, text, message):
    with pytest.raises(LinlabError, match=message):
        included(printed, tmp_path / name, text)
