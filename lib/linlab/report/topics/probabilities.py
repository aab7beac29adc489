"""Log-loss and Brier score, and what moderating a prediction does to them."""

from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, bands, grid, table

UNCHANGED = 0.01  # of the plug-in log-loss


def calibration(study: Study) -> Topic:
    scored = [k for k in study.learners if _everywhere(study, k, "log_loss_mean")]
    if not scored:
        return Topic()

    def least(name: str) -> str:
        return min(scored, key=lambda learner: study.curve(name, learner)[-1]["log_loss_mean"])

    groups = words.alike(study.datasets, least).items()
    best = words.joined(
        f"{words.code(k)} on {words.datasets(v, study.datasets)}" for k, v in groups
    )
    effect = moderation(study, -1)
    aside = " (plug-in predictions aside)" * bool(effect)
    text = words.sentences(
        "#lead[Probabilities.] Error rates cannot show whether a learner's confidence is deserved.",
        f"Log-loss can: its mean is lowest for {best}{aside}." * (len(scored) > 1),
        effect,
        "Moderation pulls every probability towards ½, which pays only where the plug-in "
        "prediction is too sure." * ("raises" in effect),
        "These differences between means are not tested." * bool(effect or len(scored) > 1),
    )
    return Topic([text], [_table(study, scored)], effect)


def _everywhere(study: Study, learner: str, column: str) -> bool:
    return all(study.curve(name, learner)[-1].get(column) is not None for name in study.datasets)


def moderation(study: Study, at: int) -> str:
    """For the study's first Bayesian logistic regression, on the user's data at one size."""
    for learner in study.having(bayesian=True)[:1]:
        real = [name for name, data in study.data.items() if data.bayes_error is None]
        rows = {name: study.curve(name, learner)[at] for name in real}
        losses = {
            name: (row["plug_in_log_loss_mean"], row["log_loss_mean"])
            for name, row in rows.items()
            if row.get("plug_in_log_loss_mean") is not None
        }
        if losses:
            return f"moderating the predictions of {words.code(learner)} {_changes(losses)}."
    return ""


def _changes(losses: dict[str, tuple[float, float]]) -> str:
    def change(name: str) -> str:
        before, after = losses[name]
        if abs(after - before) <= UNCHANGED * before:
            return "hardly changes"
        return "lowers" if after < before else "raises"

    def where(names: list[str]) -> str:
        if len(losses) > words.MOST_LISTED:
            return words.datasets(names, list(losses))
        return words.joined(
            "{} ({:.3f} to {:.3f})".format(words.dataset(name), *losses[name]) for name in names
        )

    groups = sorted(words.alike(losses, change).items(), key=lambda item: item[0] != "lowers")
    return words.joined(
        f"{verb} {'it' if i else 'its mean log-loss'} on {where(names)}"
        for i, (verb, names) in enumerate(groups)
    )


def _table(study: Study, scored: list[str]) -> Block:
    lines = [
        (learner, prefix)
        for learner in scored
        for prefix in ("", "plug_in_")
        if _everywhere(study, learner, f"{prefix}log_loss_mean")
    ]

    def row(learner: str, prefix: str, names: list[str]) -> list[str]:
        finals = (study.curve(name, learner)[-1] for name in names)
        cells = (f"{r[f'{prefix}{s}_mean']:.3f}" for r in finals for s in ("log_loss", "brier"))
        return [words.code(learner) + ", plug-in" * bool(prefix), *cells]

    grids = [
        grid(
            "l" + "rr" * len(names),
            ["", *["Log-loss", "Brier"] * len(names)],
            [[row(*line, list(names)) for line in lines]],
            [*map(words.dataset, names)],
        )
        for names in bands(study.datasets, 4)
    ]
    caption = "Mean log-loss (in nats) and Brier score on held-out rows. Lower is better."
    return table(caption, *grids)
