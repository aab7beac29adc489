"""The stages of a study in a row, apart from Snakemake."""

from linlab.config.definitions import define, resolve_scale
from linlab.config.layers import DEFAULTS, read_yaml
from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.experiment.evaluation import Trained, evaluate
from linlab.experiment.splitting import split, structure_of
from linlab.experiment.training import train
from linlab.learners.assembly import assemble

CONFIG = read_yaml(DEFAULTS)


def dataset(X, t, **more):
    features = tuple(Feature(f"x{j}") for j in range(X.shape[1]))
    return Dataset(X, t, Encoding(features, "class", ("0", "1"), group="g", time="day"), **more)


def splits_of(data, method="folds", fractions=(1,), name="d", **options):
    return split(structure_of(data), name, 0, method, fractions, options)


def trained(data, splits, learner, name="d", file=None, **options):
    learn = assemble(resolve_scale(define(learner, CONFIG, ""), CONFIG, file))
    return Trained(train(learn, data, splits, dataset=name, seed=0, **options), splits)


def study(data, learners, method="folds", fractions=(1,), measure="auto", name="d", **options):
    splits = splits_of(data, method, fractions, name)
    found = {k: trained(data, splits, k, name, measure=measure, **options) for k in learners}
    return evaluate(found, data, splits, name, measure)
