"""The recommended learner's models: those of the runs, the final one, and one for the latest rows.

A blend is put together from its members' models. Any other learner is treated as its own only
member.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from linlab.config.definitions import Definition, declared_traits
from linlab.data.dataset import Dataset
from linlab.experiment.blending import held_out_odds, weights_on
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import SplitKind, Splits
from linlab.experiment.training import refitted
from linlab.learners.assembly import assemble, fit
from linlab.learners.base import Model, Step
from linlab.learners.blend import Blend, formula, prior_weights
from linlab.learners.calibration import Averaged
from linlab.parallel import results
from linlab.resampling import subset
from linlab.scoring import constant_score
from linlab.store.record import Array


class Refitter:
    """Makes the models of a study's `leader`.

    `models` holds the runs' models of each learner, if training kept them. Otherwise they are
    fitted again, from `dataset` and `seed`.
    """

    def __init__(
        self,
        leader: str,
        outcome: Outcome,
        data: Dataset,
        splits: Splits,
        learners: Mapping[str, Definition],
        dataset: str,
        seed: int,
        models: Mapping[str, Sequence[Model]] | None,
    ) -> None:
        self.data, self.splits, self.seed = data, splits, seed
        names, self.weights, self.formula = [leader], None, ""
        others = [k for k, own in outcome.learners.items() if not own.is_blend]
        if outcome.learners[leader].is_blend and others:
            held_out = held_out_odds(
                np.array([outcome.learners[k].scores for k in others]), splits, len(data.t)
            )
            prior = prior_weights([declared_traits(learners[k]).complexity for k in others])
            weights = weights_on(np.arange(len(data.t)), held_out, data.t, prior)
            names = [others[k] for k in np.flatnonzero(weights)]
            self.weights, self.formula = weights[weights > 0], formula(others, weights)
        self.members = {name: assemble(learners[name], calibrate=True) for name in names}
        self.run_models = {
            name: models[name] if models else list(refitted(own, data, splits, dataset, seed))
            for name, own in self.members.items()
        }

    def of_runs(self) -> list[Model]:
        """Return the model of each run."""
        return [self._joined(own) for own in zip(*self.run_models.values(), strict=True)]

    def final(self) -> tuple[Model, dict[str, str]]:
        """Return the model for all the rows, and what capped each member that was capped.

        Where folds cover all the rows, a learner that declares it is the mean of their models.
        """
        splits = self.splits
        whole = splits.method == SplitKind.FOLDS and splits.fractions[-1] == 1
        whole = whole and not (splits.sampled or splits.prior_shift)
        tasks: list[Callable[[], Step]] = [
            partial(Step, 0, Averaged(tuple(self.run_models[name])))
            if whole and own.traits.averaged
            else partial(self._fit, name, slice(None))
            for name, own in self.members.items()
        ]
        steps = results(tasks[::-1], "Refitting on all the rows")[::-1]
        notes = zip(self.members, (step.notes for step in steps), strict=True)
        capped = {name: str(own["capped"]) for name, own in notes if "capped" in own}
        return self._joined([step.model for step in steps]), capped

    def on_rows(self, rows: Array, title: str) -> Model:
        """Return a model that is trained on these rows alone, with a blend's weights unchanged."""
        steps = results([partial(self._fit, name, rows) for name in self.members], title)
        return self._joined([step.model for step in steps])

    def _fit(self, name: str, rows: Any) -> Step:
        learner, groups = self.members[name], subset(self.splits.groups, rows)
        return fit(learner, learner.inputs(self.data)[rows], self.data.t[rows], self.seed, groups)

    def _joined(self, models: Sequence[Model]) -> Model:
        if self.weights is None:
            return models[0]
        return Blend(tuple(models), self.weights, constant_score(self.data.t))
