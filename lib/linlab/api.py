"""The public functions `fit`, `compare` and `load_model`."""

import os
import shlex
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linlab.classifier import Classifier, estimators_in, typical_row
from linlab.config.definitions import Use, define
from linlab.config.layers import DEFAULTS, over_defaults, own_modules, read_yaml
from linlab.config.studies import STUDY
from linlab.data.dataset import Dataset, Encoding, Feature, facts
from linlab.data.files.discovery import data_file, name_of
from linlab.data.files.limits import library_of
from linlab.data.overrides import Reading
from linlab.errors import LinlabError, say
from linlab.imports import import_module, module_name
from linlab.learners import assembly
from linlab.learners.wrappers import as_matrix
from linlab.options import Whole, convert
from linlab.scoring import MOST_CLASSES, class_count
from linlab.store import estimators
from linlab.store.archive import imported_record, restore
from linlab.store.record import Array, Record

if TYPE_CHECKING:
    from linlab.comparing import Result

PLAIN = {int, float, str, bool}  # a learner with options of these types is assembled only once
READING = ("names", *(field.name for field in fields(Reading)))


def fit(learner: Use, X: Any, t: Any = None, *, seed: int = 0, **options: Any) -> Classifier:
    """Train one learner and return its model.

    Parameters
    ----------
    learner : str, function or estimator
        A default learner's name such as "lda", an import path `module:function`, a learner
        function, or a scikit-learn estimator.
    X : data set, path, DataFrame or array of shape (n, d)
        The training data: what `linlab.load` returns or takes, or the features alone if `t` is
        given. In that case every column of numbers is kept. NaN marks an unknown value.
    t : array-like of shape (n,), optional
        The labels: 0, 1, … for an array, or of any kind for a DataFrame.
    seed : int, default 0
        The seed of every random choice.
    **options
        The learner's options and, for a file or a DataFrame, those of `linlab.load`.

    Returns
    -------
    Classifier
        The trained model.

    Examples
    --------
    >>> import linlab
    >>> model = linlab.fit("lda", "pp3data/samples/penguins.data")
    >>> model.classes
    ('female', 'male')
    >>> model = linlab.fit("lda", [[0.0], [1.0], [4.0], [5.0]], [0, 0, 1, 1])
    >>> model.predict([[0.5], [4.5]]).tolist()
    [0, 1]
    """
    if type(seed) is not int or seed < 0:
        seed = convert(seed, Whole, "seed")
    notes: list[tuple[str, str]] = []
    if t is not None and (type(X) is np.ndarray or not _is_table(X)):
        X, t = _arrays(X, t)
        encoding = _positional_encoding(X.shape[1], class_count(t))
    else:
        reading = {key: options.pop(key) for key in READING if key in options}
        data = as_dataset(X, t, keep_numbers=True, **reading)
        for caution in data.cautions if data is not X else ():  # nothing else would show them
            warnings.warn(f"linlab: {caution}", stacklevel=2)
        X, encoding = data, data.encoding
        notes = [("Data", facts(data)["description"]), *(("Caution", c) for c in data.cautions)]

    plain = PLAIN.issuperset(map(type, options.values()))
    if plain and isinstance(learner, str):
        learn, title = _prepare_cached(learner, **options)
    else:
        learn, title = _prepare(learner, **options)
    if isinstance(X, Dataset):
        from linlab.experiment.training import fit_all_rows  # which arrays do not need

        step = fit_all_rows(learn, X, seed)
    else:
        step = assembly.fit(learn, X, t, seed)
    history = (("Learner", f"{title}, seed {seed}"), *notes)
    # Medians would slow a quick fit of an array, which is explained from its means instead.
    typical = typical_row(X) if isinstance(X, Dataset) else None
    return Classifier(step.model, encoding, history, typical=typical)


def compare(
    data: Any,
    t: Any = None,
    *,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    measure: str | None = None,
    threshold: float | None = None,
    cost: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    **reading: Any,
) -> "Result":
    """Find the best learner for the data, the value of more data, and the important features.

    The learners are cross-validated in memory. No config.yaml is read and no file is written.

    Parameters
    ----------
    data : data set, path, DataFrame or array of shape (n, d)
        What `linlab.load` returns or takes, or the features alone if `t` is given.
    t : array-like of shape (n,), optional
        The labels, of any kind.
    learners : sequence or mapping, optional
        The learners, each in any form that `linlab.fit` takes. A mapping gives them names. The
        default is blr-auto, additive, gp, trees and blend.
    measure : str, optional
        The measure that ranks the learners, such as "auc", "error" or "log_loss". The default is
        "auc" for two classes, and "log_loss" for more.
    threshold : float, optional
        The least probability at which the model predicts the positive class. By default it is ½
        if the measure is "error", and is otherwise chosen from the held-out predictions.
    cost : float, optional
        The cost of a missed positive, in false alarms. It sets the threshold to 1 / (1 + cost).
    folds : int, optional
        The number of cross-validation folds, 5 by default.
    seed : int, default 0
        The seed of every random choice.
    **reading
        The options of `linlab.load`, such as `label` and `drop`.

    Returns
    -------
    Result
        The ranking, the advice, and the best learner refitted on all the rows.

    Examples
    --------
    >>> import linlab
    >>> result = linlab.compare("pp3data/samples/penguins.data", learners=["lda", "blr"], folds=3)
    >>> sorted(row["learner"] for row in result.table)
    ['baseline', 'blr', 'lda']
    """
    from linlab.comparing import run  # This imports every stage, which `fit` does not need.
    from linlab.config.validation import validate

    given = _by_name(learners) if learners is not None else {}
    study = {"measure": measure, "learners": list(given) or None, "split": {"folds": folds}}
    known = over_defaults()["learners"]
    own = {
        name: known[one] if isinstance(one, str) and one in known else {"use": one}
        for name, one in given.items()
        if not (isinstance(one, str) and one == name)
    }
    settings = {"study": {STUDY: study}, "learners": own, "seed": seed}
    settings |= {"threshold": threshold, "cost": cost}
    config = validate(over_defaults(settings), only=STUDY)
    file = data_file(Path(data)) if isinstance(data, str | os.PathLike) else None
    return run(as_dataset(data, t, **reading), name_of(file) if file else "data", config, file)


def load_model(path: str | Path, trust: str | Iterable[str] = ()) -> Classifier:
    """Open a model that `linlab fit`, `linlab compare` or `Classifier.save` wrote.

    Parameters
    ----------
    path : str or Path
        The model's .npz file.
    trust : str or iterable of str, optional
        The modules and types that may be loaded. A model of a user's own class needs that class's
        module. Importing a module runs it, so it is imported only if `trust` names it, or if it
        defines a learner in the working folder's config.yaml. In another library's estimator, a
        type for which skops does not vouch opens only if `trust` names it or its module.

    Returns
    -------
    Classifier
        The model as it was saved.

    Examples
    --------
    >>> import linlab, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     linlab.fit("lda", "pp3data/samples/penguins.data").save(f"{folder}/sex.npz")
    ...     model = linlab.load_model(f"{folder}/sex.npz")
    >>> model.classes
    ('female', 'male')
    """
    named = [module_name(one) for one in ([trust] if isinstance(trust, str) else trust)]

    def find(module: str, name: str) -> type[Record]:
        types = estimators.untrusted(estimators_in(path), Path(path))  # not modules to import
        trusted = [one for one in named if one not in types]
        if module not in trusted:
            trusted += own_modules()
        for one in [module] if module in trusted else trusted:  # another may import it in turn
            import_module(one, str(path))
        if found := imported_record(module, name):
            return found
        if module in trusted:
            raise LinlabError(f"{path}: needs the class {name}, which {module} does not define")
        raise LinlabError(
            f"{path}: its class {name} is in the module {module}, which opening it would run; if "
            f"you trust it, add --trust {shlex.quote(module)} (from Python, trust={module!r})"
        )

    classifier = restore(Path(path), Classifier, find, named)
    if mismatch := estimators.version_mismatch(estimators_in(path)):
        # Another version may open an estimator, and fail only when the estimator is used.
        with estimators.naming_version(mismatch, Path(path)):
            classifier.decision_function(np.full((1, len(classifier.columns)), np.nan))
        say(f"{path}: its predictions may have changed, as {mismatch}")
    return classifier


def _by_name(learners: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    """Return the learners by name. A repeated name gets the learner's position as a suffix."""
    if isinstance(learners, Mapping):
        return dict(learners)
    named: dict[str, Any] = {}
    for one in [learners] if isinstance(learners, str) else learners:
        name = title_of(one)
        named[f"{name}-{len(named) + 1}" if name in named else name] = one
    if not named:
        raise LinlabError("learners: name at least one")
    return named


def as_dataset(data: Any, t: Any = None, keep_numbers: bool = False, **reading: Any) -> Dataset:
    """Return a `Dataset`, given one, or what `linlab.load` takes, or features and labels `t`.

    With `keep_numbers`, a DataFrame of features loses no column of numbers. An array never does.
    """
    if t is not None and _is_table(data) and not library_of(data):
        raise LinlabError("a file or a data set brings its own labels; leave t out")
    if isinstance(data, Dataset):
        for option in reading:
            raise LinlabError(f"{option}: this option is for a table that is yet to be read")
        return data

    # The readers are imported late, because a fit on arrays does not need them.
    from linlab.data.loading import load, load_xy

    if t is None:
        return load(data, **reading)
    if library_of(data):
        return load_xy(data, t, keep_numbers, **reading)
    return load_xy(as_matrix(data), t, keep_numbers=True, **reading)


def _is_table(data: object) -> bool:
    return isinstance(data, Dataset | str | os.PathLike) or bool(library_of(data))


def _arrays(X: Any, t: Any) -> tuple[Array, Array]:
    """Return X as a matrix and t as integers, after checking the shapes and the classes."""
    X, t = as_matrix(X), np.asarray(t)
    if t.shape != (len(X),) or not X.size:
        raise LinlabError(f"X is {X.shape} and t is {t.shape}; they must be (n, d) and (n,)")
    if t.dtype.kind not in "US":
        if np.count_nonzero(positive := t == 1) == np.count_nonzero(t):
            return X, positive.astype(np.int64)
        if set(t.tolist()) == set(range(min(len(set(t.tolist())), MOST_CLASSES))):
            return X, t.astype(np.int64)
    raise LinlabError(
        f"t must hold only 0 and 1, or each of 0, 1, 2, … for up to {MOST_CLASSES} classes; "
        "linlab.load encodes other labels"
    )


@lru_cache(8)
def _positional_encoding(width: int, classes: int) -> Encoding:
    """Return the encoding of a file with no header, `width` features and then the label."""
    names, labels = [f"x{j + 1}" for j in range(width)], tuple(map(str, range(classes)))
    return Encoding(tuple(map(Feature, names)), "class", labels, fields=(*names, "class"))


@cache
def _defaults() -> dict[str, Any]:
    return read_yaml(DEFAULTS)


def _prepare(learner: Use, /, **options: Any) -> tuple[assembly.Assembled, str]:
    """Return the assembled learner, and its name and options for people to read."""
    where = getattr(learner, "__name__", "fit")
    definition = define(learner, _defaults(), where, options, loose=Any)
    settings = (f"{option} {value}" for option, value in options.items())
    return assembly.assemble(definition), ", ".join([title_of(learner), *settings])


def title_of(learner: Use) -> str:
    """Return a learner's name: the string itself, a function's name, or an estimator's class's."""
    if isinstance(learner, str):
        return learner
    return getattr(learner, "__name__", type(learner).__name__)


_prepare_cached = lru_cache(typed=True)(_prepare)
