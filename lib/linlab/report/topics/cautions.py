"""What a reader should know before the findings."""

from collections.abc import Mapping, Sequence

from linlab.experiment.records import NORMAL, ending
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.words import when


def missing(failures: Mapping[str, str]) -> str:
    """Each result that could not be made, and why."""
    return " ".join(
        words.plain(f"{words.joined(titles)}: {cause.rstrip('.')}.")
        for cause, titles in words.alike(failures, failures.__getitem__).items()
    )


def cautions(studies: Sequence[Study]) -> str:
    data = {name: outcome.data for study in studies for name, outcome in study.outcomes.items()}
    read = (
        when(len(data) > 1, f"{words.dataset(name)}: ") + words.plain(caution)
        for name in data
        for caution in data[name].cautions
    )
    parts = [part for study in studies for part in study.parts()]
    return words.sentences(*read, _guessing(parts), _misleading(parts), _shortfalls(studies))


def _guessing(studies: Sequence[Study]) -> str:
    """Data sets on which no learner, with all the rows, is shown to beat the baseline."""
    leads = [
        (k, s.point(k, learner).lead) for s in studies for k in s.datasets for learner in s.learners
    ]
    baselines = {name: study.measure.baseline for study in studies for name in study.datasets}
    groups = words.alike(baselines, lambda name: when((name, 1) not in leads, baselines[name]))
    return words.sentences(
        *(
            f"On {words.datasets(names)} no learner is detectably better than {baseline}."
            for baseline, names in groups.items()
        )
    )


def _misleading(studies: Sequence[Study]) -> str:
    """Learners that are shown to be worse than the baseline. An optimiser's section tells that."""
    worse: dict[tuple[str, str], dict[str, None]] = {}
    for study in studies:
        for name in study.datasets:
            for learner in study.learners:
                if study.point(name, learner).lead < 0 and not study.methods[learner].traits.step:
                    worse.setdefault((name, study.measure.baseline), {})[learner] = None
    return words.sentences(
        *(
            f"On {words.dataset(name)}, {words.learners(who)} "
            f"{words.agreeing(list(who), 'does', 'do')} worse than {baseline}."
            for (name, baseline), who in worse.items()
        )
    )


def _shortfalls(studies: Sequence[Study]) -> str:
    """An optimiser's failures are findings in themselves; those of other learners are cautions."""
    fits = [
        (k, fit) for study in studies for _, k, fit in study.fits() if "optimum" not in fit.notes
    ]
    odd = sum(ending(fit) not in NORMAL for _, fit in fits)
    capped = dict.fromkeys(learner for learner, fit in fits if "capped" in fit.notes)
    return words.sentences(
        when(odd, f"{words.counted(odd, 'fit')} did not end normally; the results say which."),
        f"Size caps limited {words.learners(capped)}." if capped else "",
    )
