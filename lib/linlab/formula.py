"""The complete formula of a linear or additive model, as text that reproduces its predictions.

Every column that such a model sees depends on one feature alone. The wrappers and coders are
therefore folded into one term for each *input*: a number, a category, a part of a date, or the
score of a text. An input's `cases` are run through the model's own wrappers, so the rules for
clipping and filling in are not stated twice.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import spans_of
from linlab.classifier import Classifier
from linlab.data.columns.calendar import DAY, YEAR
from linlab.data.dataset import Encoding, Feature
from linlab.learners.auto.additive import Curves
from linlab.learners.base import Linear
from linlab.learners.coders import DECIMALS, Coded, DateParts, LevelEffects, WordScores
from linlab.learners.gaussian import Discriminants
from linlab.learners.linalg import Gram
from linlab.learners.logistic.objective import Laplace
from linlab.learners.multiclass import AllClasses, Members, OneAgainstRest
from linlab.learners.wrappers import Imputed, Preparation, Scaled, Screened, Shifted
from linlab.store.record import Array, now
from linlab.wording import joined

MOST_WORDS = 20_000  # for one text
MOST_COVARIANCES = 500_000  # over all the classes
DIGITS = 10  # significant ones, unless a column lies far from 0 for its spread
UNKNOWN, UNSEEN, OTHER = "(unknown)", "(unseen)", "(other)"
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

NO_FORMULA = (
    "This model has no formula, because it is not a single linear or additive model. To get one, "
    "run `linlab fit additive DATA -o MODEL.npz` and show that model. `linlab explain` gives each "
    "feature's contribution for any model."
)


# --------------------------------------------------------------------------------------------------
# Taking a model apart
# --------------------------------------------------------------------------------------------------


class Input(NamedTuple):
    """A number or a category that has a term in the formula."""

    name: str
    columns: range  # of the matrix that the coders make
    levels: tuple[str, ...] = ()  # of a category, as printed
    cases: Array = np.array([[np.nan]])  # the columns for each level, or for an unknown number
    unit: float = 1.0  # the column's value when the input is 1


class Predictor(NamedTuple):
    """One linear or additive score, on (x − `centre`) / `scale` for the prepared columns `kept`."""

    kept: Array
    centre: Array
    scale: Array
    model: Any = None  # a `Linear`, a `Laplace` or a two-class `Curves`
    offset: float = 0.0  # which is added after any moderation


class Formula(NamedTuple):
    """A model as its coders, its preparation, and a predictor for each class that needs one."""

    coders: Sequence[Any]
    preparation: Preparation
    predictors: list[Predictor]
    power: float | None  # of each class's probability against the rest, if it has one
    widened: AllClasses | None  # if training lacked some classes


def formula_of(classifier: Classifier) -> Formula | None:
    """Return the parts of a linear or additive model, or None for any other model.

    Types must match exactly, since a user's subclass may score otherwise.
    """
    model: Any = classifier.model
    coders: Sequence[Any] = (None,) * len(classifier.features)
    if type(model) is Coded:
        coders, model = model.coders, model.model
    if type(model) is not Imputed:
        return None
    preparation, model = Preparation(model.fill, model.limits, model.flagged), model.model
    widened = model if type(model) is AllClasses else None
    model = widened.model if widened else model
    width = len(preparation.fill) + (0 if preparation.flagged is None else len(preparation.flagged))
    found = list(_predictors(model, Predictor(np.arange(width), np.zeros(width), np.ones(width))))
    if np.isnan(preparation.fill).any() or any(one.model is None for one in found):
        return None
    while type(model) in (Scaled, Screened):
        model = model.model
    power = model.power if type(model) is OneAgainstRest else None
    return Formula(coders, preparation, found, power, widened)


def _predictors(model: Any, outer: Predictor) -> Iterator[Predictor]:
    """Yield a predictor for each of a model's scores. One that has no formula has no `model`."""
    kind, (kept, centre, scale, _, offset) = type(model), outer
    if kind is Scaled:
        centre = centre + np.where(np.isinf(scale), 0, scale) * model.centre
        yield from _predictors(
            model.model, outer._replace(centre=centre, scale=scale * model.scale)
        )
    elif kind is Screened:
        kept, centre, scale = (array[model.kept] for array in (kept, centre, scale))
        yield from _predictors(model.model, Predictor(kept, centre, scale, None, offset))
    elif kind is Shifted:
        yield from _predictors(model.model, outer._replace(offset=offset + model.offset))
    elif kind is OneAgainstRest:
        yield from _predictors(model.model, outer)
    elif kind is Members:
        for member in model.members:
            yield from _predictors(member, outer)
    elif kind is Discriminants:
        yield from (outer._replace(model=Linear(row)) for row in model.rows)
    elif kind is Curves and model.heights.ndim > 2:
        for k, bias in enumerate(model.bias):
            yield outer._replace(
                model=Curves(model.knots, model.heights[..., k], bias, np.empty(0))
            )
    else:
        yield outer._replace(model=model if kind in (Linear, Laplace, Curves) else None)


def _inputs(encoding: Encoding, coders: Sequence[Any]) -> list[Input]:
    """Return the inputs of all the features, in the order of their columns."""
    pairs = zip(encoding.features, coders, strict=True)
    found = [one for pair in pairs for one in _inputs_of(*pair, encoding.unseen_as_unknown)]
    spans = spans_of(one.cases.shape[1] for one in found)
    return [
        one._replace(columns=range(s.start, s.stop)) for one, s in zip(found, spans, strict=True)
    ]


def _inputs_of(feature: Feature, coder: Any, unseen_as_unknown: bool) -> Iterator[Input]:
    name, later = _quoted(feature.name), range(0)
    levels = (*map(_quoted, feature.levels), UNKNOWN, UNSEEN)
    if isinstance(coder, LevelEffects):
        yield Input(name, later, levels, np.vstack([coder.effects, coder.effects[-1]]))
    elif isinstance(coder, WordScores):
        yield from (Input(f"{score}({name})", later) for score in _score_names(coder))
    elif isinstance(coder, DateParts):
        if not coder.parts:
            yield Input(name, later, (OTHER, UNKNOWN), np.array([[0], [np.nan]]))
        for part in coder.parts:
            if part == "trend":
                yield Input(f"days({name})", later, unit=DAY)
            elif part == "weekday":
                cases = np.vstack([np.eye(7), np.full(7, np.nan)])
                yield Input(f"weekday({name})", later, (*map(_quoted, WEEKDAYS), UNKNOWN), cases)
            else:
                cycle = "year" if part == "month" else "day"
                yield from (Input(f"{wave}_{cycle}({name})", later) for wave in ("sin", "cos"))
    elif feature.levels:
        cases = np.eye(len(levels))[:, feature.indicated]
        cases[-2] = np.nan
        cases[-1] = np.nan if unseen_as_unknown or len(feature.levels) == 2 else 0
        yield Input(name, later, levels, cases)
    else:
        yield Input(name, later)


def _score_names(coder: WordScores) -> list[str]:
    count = coder.coefficients.shape[1]
    return [f"score{k + 1}" for k in range(count)] if count > 1 else ["score"]


# --------------------------------------------------------------------------------------------------
# The text
# --------------------------------------------------------------------------------------------------


def formula_lines(classifier: Classifier) -> Iterator[str]:
    """Yield the lines of a model's formula, or a sentence that says that it has none."""
    if (formula := formula_of(classifier)) is None:
        yield NO_FORMULA
        return
    encoding, predictors = classifier.encoding, formula.predictors
    present = formula.widened.present if formula.widened else range(len(encoding.classes))
    names = [_quoted(encoding.classes[k]) for k in present]
    moderated = [one for one in predictors if type(one.model) is Laplace]
    covariances = sum(math.comb(len(one.kept) + 2, 2) for one in moderated)
    texts = [
        (_quoted(feature.name), coder)
        for feature, coder in zip(encoding.features, formula.coders, strict=True)
        if isinstance(coder, WordScores)
    ]

    yield "Formula"
    if covariances > MOST_COVARIANCES:
        yield (
            f"This formula is incomplete: it omits v, which needs {covariances:,} covariances. "
            "With v = 0, probabilities are more extreme than those of `linlab predict`."
        )
    for name, coder in texts:
        if len(coder.terms) > MOST_WORDS:
            yield (
                f"This formula is incomplete: it omits the {len(coder.terms):,} words and word "
                f"pairs that score the text {name}. It is exact only where that text is unknown."
            )
    yield from _steps(classifier, formula, names, bool(moderated))
    yield from _reading_rules(encoding, bool(texts))
    inputs = _inputs(encoding, formula.coders)
    for name, predictor in zip(names[-len(predictors) :], predictors, strict=True):
        terms = _Terms(predictor, formula.preparation, inputs)
        yield f"\nTerms for class {name}"
        yield from terms.lines()
        if type(predictor.model) is Laplace and covariances <= MOST_COVARIANCES:
            yield f"\nModeration for class {name}"
            yield from terms.moderation_lines()
    for name, coder in texts:
        if len(coder.terms) <= MOST_WORDS:
            yield f"\nWords of {name}"
            rows = zip(coder.terms.tolist(), coder.idf, coder.coefficients, strict=True)
            cells = ([_quoted(word), *(f"{x:.9g}" for x in (idf, *w))] for word, idf, w in rows)
            yield from _table(["word", "idf", *_score_names(coder)], cells)


def _steps(
    classifier: Classifier, formula: Formula, names: list[str], moderated: bool
) -> Iterator[str]:
    """Yield the equations that lead from the terms to the prediction."""
    many = len(formula.predictors) > 1
    yield "For each class:" if many else f"For class {names[-1]}:"
    yield "  a = intercept + the sum of one term for each input"
    odds = "a"
    if moderated:
        odds = "b"
        yield "  b = a / sqrt(1 + pi * v / 8) + offset, where v is given under Moderation"
    if not classifier.probabilistic:
        yield "This model gives no probabilities. It predicts that class when a is at least 0."
    elif not many:
        yield f"  probability = 1 / (1 + exp(-{odds}))"
    else:
        power = formula.power
        yield f"  q = (1 + exp(-{odds})) ^ -{power:.{DIGITS}g}" if power else f"  q = exp({odds})"
        yield "  probability = q / the sum of q over the classes"
    if formula.widened:
        absent = [name for name in map(_quoted, classifier.classes) if name not in names]
        yield (
            f"Training had no rows of {joined(absent)}. Give each such class the probability "
            f"{math.exp(formula.widened.absent):.{DIGITS}g}, then divide all by their sum."
        )
    if len(classifier.classes) > 2:
        yield "The class with the highest probability is predicted."
    elif classifier.probabilistic:
        yield f"That class is predicted at a probability of {classifier.threshold:.10g} or more."


def _reading_rules(encoding: Encoding, has_text: bool) -> Iterator[str]:
    """Yield the rules that turn a row's cells into the inputs."""
    for feature in encoding.features:
        if feature.sentinels:
            values = joined(map(_exact, feature.sentinels), "or")
            yield f"{_quoted(feature.name)} counts as unknown when it is {values}."
        if feature.levels and not feature.levels[0]:
            yield f'{_quoted(feature.name)} has the level "" when it is blank.'
    if any(feature.levels for feature in encoding.features):
        yield "Levels are matched regardless of letter case and spacing, and 1.0 matches 1."
    if any(feature.kind == "date" for feature in encoding.features):
        yield "For a date, let s be its seconds since 1970-01-01 00:00, by the clock as written:"
        yield f"  days = s / {DAY}"
        yield f"  sin_year, cos_year = the sine and cosine of 2 * pi * (s mod {YEAR}) / {YEAR}"
        yield f"  sin_day, cos_day = the sine and cosine of 2 * pi * (s mod {DAY}) / {DAY}"
        yield f"Round the sines and cosines to {DECIMALS} decimal places."
        yield "A date more than 950 years from 1970 counts as unknown."
    if has_text:
        yield "For a text, in lower case and without punctuation, over the words and pairs of"
        yield "adjacent words that occur in it and are listed under Words:"
        yield "  u = (1 + ln(its count in the text)) * idf"
        yield "  score = sum(u * its score) / sqrt(sum(u * u)), or 0 if none occurs"
        yield "`linlab predict` computes scores to about seven digits, which large slopes magnify."


class _Terms:
    """The tables of one predictor."""

    def __init__(self, predictor: Predictor, preparation: Preparation, inputs: list[Input]) -> None:
        self.predictor, self.inputs, self.fill = predictor, inputs, preparation.fill
        unlimited = np.outer([-np.inf, np.inf], np.ones(len(self.fill)))
        self.limits = unlimited if preparation.limits is None else preparation.limits
        flagged = () if preparation.flagged is None else preparation.flagged.tolist()
        self.flags = {column: len(self.fill) + i for i, column in enumerate(flagged)}
        self.places = {column: i for i, column in enumerate(predictor.kept.tolist())}
        self.curved = type(predictor.model) is Curves
        if not self.curved:
            self.slopes = predictor.model.weights[1:] / predictor.scale
        # Large terms cancel against the intercept, and lose digits as they do.
        reach = 1 if self.curved else np.abs(self.slopes * predictor.centre).max(initial=1)
        self.digits = min(DIGITS + int(math.log10(reach)), 17)

    def text(self, number: float) -> str:
        return f"{number + 0.0:.{self.digits}g}"

    def prepared(self, one: Input) -> dict[int, Array]:
        """Return each of the predictor's columns that depend on an input, in each of its cases."""
        found = {}
        for column, x in zip(one.columns, one.cases.T, strict=True):
            unknown = np.isnan(x)
            found[column] = np.where(unknown, self.fill[column], x.clip(*self.limits[:, column]))
            if column in self.flags:
                found[self.flags[column]] = unknown.astype(float)
        return {self.places[column]: x for column, x in found.items() if column in self.places}

    def term(self, i: int, x: Any) -> Array:
        """Return what the predictor's column i adds to the score, at the prepared values x."""
        _, centre, scale, model, _ = self.predictor
        if self.curved:
            return np.interp((x - centre[i]) / scale[i], model.knots[i], model.heights[i])
        return self.slopes[i] * x

    def lines(self) -> Iterator[str]:
        """Yield the intercept, and the tables of the numbers' and the categories' terms."""
        _, centre, scale, model, offset = self.predictor
        intercept = model.bias if self.curved else model.weights[0] - self.slopes @ centre
        numbers, knots, levels = [], [], []
        for one in self.inputs:
            if not (prepared := self.prepared(one)):
                continue
            terms = np.sum([self.term(i, x) for i, x in prepared.items()], axis=0)
            if one.levels:
                pairs = zip(one.levels, terms, strict=True)
                levels += [[one.name, level, self.text(term)] for level, term in pairs]
                continue
            column = one.columns[0]
            i, flag = self.places.get(column), self.places.get(self.flags.get(column, -1))
            known = 0.0 if flag is None else float(self.term(flag, 0.0))
            if self.curved:
                x = np.zeros(1) if i is None else model.knots[i] * scale[i] + centre[i]
                x = np.unique(x.clip(*self.limits[:, column]))
                heights = known + (0 * x if i is None else self.term(i, x))
                points = zip(map(_exact, x / one.unit), map(self.text, heights), strict=True)
                knots += [[one.name, *point] for point in points]
                knots.append([one.name, UNKNOWN, self.text(terms[0])])
            else:
                slope = 0.0 if i is None else self.slopes[i] * one.unit
                values = (slope, *self.limits[:, column] / one.unit, self.fill[column] / one.unit)
                numbers.append([one.name, *map(self.text, (*values, terms[0]))])
        if type(model) is Laplace:
            yield from (f"intercept = {self.text(intercept)}", f"offset = {self.text(offset)}")
        else:
            yield f"intercept = {self.text(intercept + offset)}"
        if numbers:
            yield "\nA number's term is slope * x, with x its value clipped to [lowest, highest]."
            yield "An unknown number has x = fill-in, and the term in the last column."
            yield from _table(["input", "slope", "lowest", "highest", "fill-in", UNKNOWN], numbers)
        if knots:
            yield "\nA number's term is linear between its knots, and constant beyond the end ones."
            yield from _table(["input", "knot", "term"], knots)
        if levels:
            yield "\nA category's term is that of its level. An unseen level is one not listed."
            yield from _table(["input", "level", "term"], levels)

    def moderation_lines(self) -> Iterator[str]:
        """Yield the definition of v = zᵀSz (4.150), with z centred and in the file's units."""
        _, centre, scale, model, _ = self.predictor
        rows, units = [], np.ones(len(centre))
        for one in self.inputs:
            for i, x in self.prepared(one).items():
                z, name = x - centre[i], f"z{i + 1}"
                if one.levels:
                    z[np.abs(z) < 1e-13] = 0  # where a fill-in value is the centre
                    values, counts = np.unique(z, return_counts=True)
                    usual = values[counts.argmax()]
                    cases = [pair for pair in zip(one.levels, z, strict=True) if pair[1] != usual]
                    if OTHER not in dict(cases):
                        cases.append((OTHER, usual))
                    elif UNKNOWN not in dict(cases):
                        cases.append((UNKNOWN, usual))
                elif self.predictor.kept[i] == one.columns[0]:
                    units[i] = one.unit
                    sign, shift = "+" if centre[i] < 0 else "-", abs(centre[i]) / one.unit
                    rows.append([name, one.name, "(any)", f"x {sign} {self.text(shift)}"])
                    continue
                else:
                    cases = [(UNKNOWN, z[0]), (OTHER, z[0] - 1)]
                rows += [[name, one.name, level, self.text(value)] for level, value in cases]
        yield "v is the posterior variance of a. It moves the probability towards one half."
        yield "  v = the sum of S[i, j] * zi * zj over all i and j, where z0 = 1"
        yield f"Each other z is listed below. {OTHER} stands for any case not listed for it."
        yield from _table(["z", "input", "level", "value"], rows)
        yield "\nThe posterior covariance S is symmetric. Each row ends at the diagonal:"
        factors = np.append(1, units / scale)
        for i, row in enumerate(_covariance(now(model.precision)) * factors * factors[:, None]):
            yield f"S[{i}]  " + "  ".join(f"{x + 0.0:.12g}" for x in row[: i + 1].tolist())


def _covariance(precision: Gram) -> Array:
    size = len(precision.lower) if precision.rows is None else precision.rows.shape[1]
    return next(precision.inverse_blocks(np.array([0, size])))


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _exact(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    """Yield every line of a table, with at least two spaces between cells."""
    lines = [header, *rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(map(str.ljust, line, widths)).rstrip()
