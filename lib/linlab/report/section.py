"""A study's section. Its kinds of figure, not its name, decide what is said."""

from collections import Counter
from collections.abc import Callable

from linlab.report.figures import figures
from linlab.report.study import Study
from linlab.report.topics import probabilities, training
from linlab.report.topics.curves import curves
from linlab.report.topics.race import race
from linlab.report.topics.ranking import ranking
from linlab.report.topics.steps import steps
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, heading, prose

Teller = Callable[[Study], Topic]
RESULTS: dict[str, Teller] = {"curve": curves, "race": race, "steps": steps, "folds": ranking}
DETAILS: dict[str, Teller] = {
    "epochs": training.epochs,
    "sigma": training.sigma,
    "calibration": probabilities.calibration,
}


def section(study: Study, counts: Counter[str], said: set[str]) -> tuple[list[Block], str]:
    """The blocks and the findings. Numbers go on from `counts`; nothing `said` is repeated."""
    kinds = sorted(study.figures, key=lambda kind: kind not in RESULTS)
    tellers = {kind: (RESULTS | DETAILS).get(kind, lambda _: Topic()) for kind in kinds}
    if kinds[0] not in RESULTS:
        tellers = {"": curves} | tellers
    blocks, findings = [heading(words.plain(study.settings["title"]), 2)], []
    for i, (kind, teller) in enumerate(tellers.items()):
        topic = teller(study)
        pictures = figures(study, kind) if kind else []
        exhibits = [*pictures, *topic.tables]
        for exhibit in exhibits:
            counts[exhibit["kind"]] += 1
            exhibit["number"] = counts[exhibit["kind"]]
        here = [block.get("text") for block in blocks]
        paragraphs = [text for text in topic.paragraphs if text and text not in here]
        paragraphs += [text for text in topic.asides if text and text not in said]
        said.update(topic.asides)
        if i == 0:
            paragraphs.insert(0, words.sentences(_protocol(study), _notes(study)))
        if paragraphs and exhibits:
            paragraphs[0] += f" See {_references(pictures, topic.tables)}."
        blocks += [*prose(paragraphs[:1]), *exhibits, *prose(paragraphs[1:])]
        findings.append(topic.finding)
    for block in blocks:
        if block["kind"] == "text":
            block["text"] = words.understood(block["text"], study.datasets)
    return blocks, words.understood(words.sentences(*dict.fromkeys(findings)), study.datasets)


def _references(pictures: list[Block], tables: list[Block]) -> str:
    parts = []
    for noun, blocks in (("Figure", pictures), ("Table", tables)):
        if ends := list(dict.fromkeys(str(b["number"]) for b in blocks[:1] + blocks[-1:])):
            parts.append(f"{noun}{'s' * (len(ends) > 1)}~{'–'.join(ends)}")
    return " and ".join(parts)


def _notes(study: Study) -> str:
    """The race and the steps tell their own endings, if each optimiser has but one fit."""
    single = len(study.runs) == len(study.learners) * len(study.datasets)
    racing = study.figures.keys() & {"race", "steps"} and all(r.get("optimum") for r in study.runs)
    endings = "" if single and racing else training.endings(study)
    return words.sentences(endings, training.caps(study), training.ridge(study))


def _share(share: float) -> str:
    return f"{100 * share:.3g}%"


def _protocol(study: Study) -> str:
    split, timings = study.settings["split"], study.settings["timings"]
    options, fractions = split["options"], split["fractions"]
    if split["method"] == "folds":
        text = (
            f"The rows are dealt into {words.number(options['folds'])} folds with the classes in "
            "proportion, and each fold is held out once."
        )
    else:
        share = "third" if abs(options["test"] - 1 / 3) < 1e-3 else _share(options["test"])
        text = f"The last {share} of each file is held out, and the rows before it train."
        if split["method"] == "holdout":
            times = f"In each of {words.number(options['repeats'])} runs, " * (
                options["repeats"] > 1
            )
            text = f"{times}a random {share} of the rows is held out."
    shuffled = [k for k in study.data if study.final(k, study.learners[0])["split"] == "shuffled"]
    if shuffled:
        text += (
            f" The classes are spread unevenly through {words.datasets(shuffled)}, so those rows "
            "were shuffled first."
        )
    if len(fractions) > 1:
        text += (
            f" Training uses {words.number(len(fractions))} nested subsets of the rest, from "
            f"{_share(fractions[0])} to {_share(fractions[-1])}."
        )
    elif fractions[0] < 1:
        text += f" Training uses {_share(fractions[0])} of the rest."
    if timings:
        mean = f"the mean of {words.number(timings)} runs" if timings > 1 else "from one run"
        text += f" Times are {mean} on one thread, with no other job running."
        text += " Evaluation is off the clock."
    return words.sentences(text)
