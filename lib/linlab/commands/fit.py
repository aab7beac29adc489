"""`linlab fit`: train one learner on a whole file, as the workflow would, and save it."""

import numbers
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from linlab.classifier import Classifier, trust_flags, typical_row
from linlab.commands.reading import given
from linlab.commands.show import classifier_lines
from linlab.config.definitions import Definition, define, is_foreign, resolve_scale
from linlab.config.layers import gather
from linlab.config.schema import parse, reading_of
from linlab.data.dataset import facts
from linlab.data.files.discovery import data_file, files_read, name_of
from linlab.data.loading import read_dataset
from linlab.errors import LinlabError
from linlab.experiment.training import fit_all_rows
from linlab.formula import formula_of
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.learners.base import Step
from linlab.store.files import protect_inputs
from linlab.store.record import now
from linlab.wording import counted


def main(
    learner: str,
    data: Path,
    output: Path,
    set: list[str],
    seed: str | None,
    configfile: Path | None,
    **reading: Any,
) -> None:
    """Train `learner` on the file `data`, save the model to `output`, and print a summary."""
    if output.suffix != ".npz" or not output.parent.is_dir():
        raise LinlabError(f"-o {output}: expected a name ending in .npz, in a folder that exists")
    protect_inputs([*files_read(data_file(data)), configfile], [output], "choose another -o")
    config = parse(gather([configfile] if configfile else [], {"seed": seed} if seed else {}))
    if malformed := [option for option in set if "=" not in option]:
        raise LinlabError(f"--set {malformed[0]}: expected OPTION=VALUE, as in --set alpha=1")
    definition = define(learner, config, "LEARNER", dict(map(_parse_option, set)))
    definition = resolve_scale(definition, config, data_file(data))
    dataset = read_dataset(data, **reading_of(config, name_of(data_file(data)), given(reading)))
    with blaming_users_code(is_foreign(definition)):
        assembled = assemble(definition)
        step, X = fit_all_rows(assembled, dataset, config["seed"]), assembled.inputs(dataset)
        correct = int(np.count_nonzero(step.model.predict(X) == dataset.t))
    history = (
        ("Learner", ", ".join([learner, *_describe_options(definition), f"seed {config['seed']}"])),
        ("Data", f"{data.name}: {facts(dataset)['description']}"),
        *(("Caution", caution) for caution in dataset.cautions),
        ("Fit", "; ".join(_describe_fit(step))),
        ("Training accuracy", f"{correct / len(dataset.t):.4f} ({correct}/{len(dataset.t)})"),
    )
    classifier = Classifier(step.model, dataset.encoding, history, typical=typical_row(dataset))
    classifier.save(output)
    print(*classifier_lines(classifier), f"\nSaved to {output}", sep="\n")
    if formula_of(classifier):
        print(f"For the model's formula, run linlab show {shlex.quote(str(output))}")
    if flags := trust_flags(output):
        print(f"To open it, linlab predict needs {flags}")


def _parse_option(text: str) -> tuple[str, str | list[str]]:
    """Parse OPTION=VALUE. A value with commas or in square brackets becomes a list."""
    name, _, value = text.partition("=")
    items = [item.strip() for item in value.strip("[]").split(",")]
    return name, items if "," in value or value.startswith("[") else value


def _describe_options(definition: Definition) -> Iterator[str]:
    """Yield a phrase for each of a learner's options, and then for its base and its options."""
    yield from (f"{option} {value}" for option, value in definition["options"].items())
    if base := definition["base"]:
        yield f"over {str(base['use']).rpartition(':')[2]}"
        yield from _describe_options(base)


def _describe_fit(step: Step) -> Iterator[str]:
    """Yield phrases on how a fit ended, and on each of its notes that is a number or text."""
    yield f"{step.status} after {counted(step.iteration, 'iteration')}"
    for name, deferred in step.notes.items():
        if name != "status" and isinstance(note := now(deferred), str | numbers.Real):
            yield f"{name} {note}" if isinstance(note, str) else f"{name} {float(note):.6g}"
