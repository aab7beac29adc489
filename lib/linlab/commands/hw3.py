"""The `HW3` command of CS 760: train a perceptron on one file and test it on another."""

import argparse
import gc
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from linlab.commands.reading import add_options, given
from linlab.data.dataset import Dataset, example_name
from linlab.data.loading import read_dataset, read_examples
from linlab.data.overrides import advising, as_flags, refusal
from linlab.errors import LinlabError, one_line_errors
from linlab.learners.assembly import assemble, fit
from linlab.learners.base import Model, Status, Step, layers
from linlab.learners.kernel import Similarities, kernel
from linlab.learners.perceptron import perceptron
from linlab.learners.wrappers import Shifted
from linlab.options import Whole, convert
from linlab.store.record import Array

SWITCH = {"usegaussiankernel": True, "true": True, "1": True, "false": False, "0": False}
ETA_EVERY = 10  # epochs
LARGE = 0.1  # a weight of greater magnitude is printed
ENDINGS = {
    Status.CONVERGED: "the last had no mistakes",
    Status.STOPPED_EARLY: "tuning error had stopped falling",
    Status.CAP: "the limit",
}


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="HW3",
        description="Train a perceptron, on the features or on Gaussian-kernel similarities, and "
        "print what it learnt, its test-set accuracy and the test examples that it gets wrong.",
    )
    add = parser.add_argument
    add("names", metavar="task.names", type=Path, help="the features, in CS 760 or C4.5 form")
    add("train", metavar="train.data", type=Path, help="the training examples")
    add("test", metavar="test.data", type=Path, help="the test examples")
    add(
        "switch",
        metavar="useGaussianKernel",
        nargs="?",
        default="false",
        help="this word, true or 1 for the kernel; false, 0 or nothing for the plain perceptron",
    )
    add("--seed", default=0, help="the seed of every random choice (default: 0)")
    add_options(parser, ["positive", "negative", "columns", "missing"])
    return parser


def main() -> None:
    """Run the command and print its report."""
    gc.disable()  # importing numba makes many objects and little garbage
    with one_line_errors("HW3"), advising(as_flags):
        print("\n".join(report(parser().parse_intermixed_args())), flush=True)
    gc.freeze()  # so that the collector does not search those objects at exit


def report(arguments: argparse.Namespace) -> Iterator[str]:
    """Read, train and test, and yield the lines to print."""
    use_kernel = SWITCH.get(arguments.switch.lower())
    if use_kernel is None:
        raise LinlabError(
            f"fourth argument: expected useGaussianKernel, true, false, 1 or 0, "
            f"got {arguments.switch!r}"
        )
    seed = convert(arguments.seed, Whole, "--seed")
    data = read_dataset(arguments.train, names=arguments.names, **given(vars(arguments)))
    if (count := len(data.encoding.classes)) > 2:
        problem = f"{arguments.train}: this perceptron needs two classes, and there are {count};"
        raise refusal(problem, arguments.train, positive=data.encoding.classes[0])
    test = read_examples(arguments.test, data.encoding, names=arguments.names)
    if test.t is None or test.t.max() < 0:
        raise LinlabError(f"{arguments.test}: the test examples need their classes, to be scored")
    learner = assemble({"use": kernel if use_kernel else perceptron, "options": {}, "base": None})
    step = fit(learner, data.X, data.t, seed)

    negative, positive = data.encoding.classes
    yield f"Examples: {len(data.t)} to train, {len(test.t)} to test (seed {seed})"
    yield f"Positive class: {positive} (negative: {negative})"
    if use_kernel:
        yield from sigma_lines(step.notes)
    yield from epoch_lines(step)
    yield from weight_lines(step.model, data)
    known = test.t >= 0
    if not known.all():
        yield f"\nTest examples of unknown class, not scored: {np.count_nonzero(~known)}"
    wrong = step.model.predict(test.X[known]) != test.t[known]
    names = test.identifiers or itertools.starmap(example_name, enumerate(test.t.tolist()))
    yield from result_lines(wrong, list(itertools.compress(names, known)))


def sigma_lines(notes: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines on the tuning accuracy of each kernel width σ, and the width chosen."""
    yield f"\nGaussian kernel with {notes.get('capped') or str(notes['exemplars']) + ' exemplars'}:"
    for sigma, accuracy in zip(notes["sigmas"], notes["sigma_accuracy"], strict=True):
        yield f"  sigma = {sigma:<4g}  kernelTune accuracy = {accuracy:.4f}"
    yield f"Chosen sigma: {notes['sigma']:g}, whose perceptron is described below"


def epoch_lines(step: Step) -> Iterator[str]:
    """Yield the lines on the learning rate by epoch, and on the epoch chosen by early stopping."""
    yield "\nLearning rate:"
    for epoch in [*range(ETA_EVERY, step.iteration, ETA_EVERY), step.iteration]:
        yield f"  epoch {epoch:>4}  eta = {step.notes['eta'][epoch - 1]:.4g}"
    chosen = step.notes["epoch"]
    yield f"Epochs run: {step.iteration} ({ENDINGS[Status(step.status)]})"
    accuracy = 1 - step.notes["tune_error"][chosen - 1]
    yield f"Early stopping chose epoch {chosen} (tuning-set accuracy {accuracy:.4f})"


def weight_lines(model: Model, data: Dataset) -> Iterator[str]:
    """Yield the lines on the perceptron's bias and its large weights, the largest first."""
    features = data.encoding.columns
    offset = 0.0
    for layer in layers(model):  # down to the perceptron's own weights
        if isinstance(layer, Similarities):
            features = [f"similarityTo{name}" for name in data.names(layer.rows)]
        offset += layer.offset if isinstance(layer, Shifted) else 0
    bias, *weights = layer.weights  # type: ignore[attr-defined]
    bias += offset
    large = [pair for pair in zip(weights, features, strict=True) if abs(pair[0]) > LARGE]
    yield f"\nBias, and weights of magnitude over {LARGE} ({len(large)} of {len(weights)}),"
    yield "in standardised units (each feature has mean 0 and variance 1 in training):"
    for weight, feature in [(bias, "bias"), *sorted(large, key=lambda pair: -abs(pair[0]))]:
        yield f"  {weight:+9.4f}  {feature}"


def result_lines(wrong: Array, names: Sequence[str]) -> Iterator[str]:
    """Yield the lines on the test accuracy, and the `names` of the examples that are `wrong`."""
    correct = np.count_nonzero(~wrong)
    yield f"\nTest-set accuracy: {correct / len(wrong):.4f} ({correct}/{len(wrong)})"
    yield f"Misclassified test examples ({len(wrong) - correct}):"
    yield from (f"  {name}" for name in itertools.compress(names, wrong))
