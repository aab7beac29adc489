import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import linlab
from linlab.learners.base import last
from linlab.learners.logistic import blr
from linlab.learners.logistic.newton import hessian
from linlab.learners.logistic.objective import Iterate, Laplace, Objective
from linlab.learners.logistic.objective import design as signed
from linlab.learners.logistic.tall import SAMPLE
from linlab.learners.racers import gradient, linesearch, newton
from linlab.store.record import now
from problems import blobs, design, logistic_optimum, objective, relative_error

as_given = partial(linlab.fit, scale="none")


@pytest.mark.parametrize(
    "shape", [(40, 3), (600, 50), (5000, 90), (400, 300), (280, 300), (60, 500)]
)
def test_blr_finds_scikit_learns_optimum_by_every_route(shape):
    X, t = blobs(*shape)
    assert relative_error(as_given("blr", X, t).weights, logistic_optimum(X, t)) < 1e-4


def test_wide_data_with_repeated_rows():
    X, t = (np.repeat(part, 2, axis=0) for part in blobs(40, 400))
    assert relative_error(as_given("blr", X, t).weights, logistic_optimum(X, t)) < 1e-4


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([(300, 60), (500, 200), (90, 250), (3000, 110)]))
def test_single_precision_holds_on_badly_scaled_and_collinear_columns(seed, shape):
    X, t = blobs(*shape, seed=seed)
    rng = np.random.default_rng(seed)
    X[:, 1] = X[:, 0] + 10.0 ** rng.integers(-8, 0) * X[:, 1]
    X = (X + rng.choice([0, 20], shape[1])) * 10 ** rng.uniform(-2, rng.integers(1, 4), shape[1])
    assert relative_error(as_given("blr", X, t).weights, logistic_optimum(X, t)) < 1e-4


@pytest.mark.parametrize("shape", [(104, 204), (1829, 128), (1155, 342)])
@pytest.mark.parametrize("seed", range(4))
def test_rough_directions_do_not_stop_early_on_large_uncentred_separable_columns(shape, seed):
    rng = np.random.default_rng(seed)
    X = 90 * rng.random(shape)
    t = ((X - 45) @ rng.standard_normal(shape[1]) > 0).astype(int)
    assert relative_error(as_given("blr", X, t).weights, logistic_optimum(X, t)) < 1e-4


def test_a_slow_approach_is_followed_past_the_stopping_test(shared):
    """A rare category of adult is all one class here, and exact Newton stops 1.5e-4 away."""
    data = linlab.load(shared / "datasets" / "c45" / "adult.data")
    X = np.where(np.isnan(data.X), np.nanmean(data.X, axis=0), data.X)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    rows = np.random.default_rng(0).permutation(len(X))[:4341]
    X, t = X[rows], data.t[rows]
    truth = logistic_optimum(X, t)
    assert relative_error(as_given("newton", X, t).weights, truth) > 1e-4
    assert relative_error(as_given("blr", X, t).weights, truth) < 1e-4


@pytest.mark.parametrize("freedom", [1, 2, 3])
def test_heavy_tails(freedom):
    rng = np.random.default_rng(freedom)
    X = rng.standard_t(freedom, (450, 350))
    t = (X @ rng.standard_normal(350) / 10 + rng.logistic(size=450) > 0).astype(int)
    assert relative_error(as_given("blr", X, t).weights, logistic_optimum(X, t)) < 1e-4


@pytest.mark.parametrize("misleading", [False, True])
def test_very_many_rows_start_from_a_sample_unless_it_misleads(misleading):
    X, t = blobs(40_000, 6)
    t[::SAMPLE] ^= misleading
    step, exact = (last(learner(X, t, None, scale="none")) for learner in (blr, newton))
    assert relative_error(step.model.weights, logistic_optimum(X, t)) < 1e-4
    assert (step.iteration < exact.iteration) != misleading


TALL = {
    "plain": lambda X, t: (X, t),
    "mixed scales": lambda X, t: (X * [1e-3, 1, 50, 1e3] + [0, 300, 5, 1e4], t),
    "constant": lambda X, t: (X * [1, 1, 1, 0] + 0.1, t),
    "duplicate": lambda X, t: (X[:, [0, 1, 2, 2]], t),
    "rare column": lambda X, t: (np.c_[X, np.arange(len(t)) % (SAMPLE * 100) == 1], t),
    "separable": lambda X, t: (X, (X[:, 0] > X[:, 1]).astype(int)),
    "noise": lambda X, t: (X, np.random.default_rng(0).permutation(t)),
    "one class in the sample": lambda X, t: (X, t * (np.arange(len(t)) % SAMPLE > 0)),
}


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("name", TALL)
def test_very_many_rows_give_the_mode_and_its_covariance(name, scale):
    X, t = TALL[name](*blobs(40_000, 4))
    model, Z = last(blr(X, t, None, scale=scale)).model, X
    if scale == "standard":
        model, Z = model.model, (X - X.mean(axis=0)) / np.where(np.ptp(X, 0), X.std(axis=0), np.inf)
    y = expit(design(Z) @ (w := logistic_optimum(Z, t)))
    S = np.linalg.inv(design(Z).T * (y * (1 - y)) @ design(Z) + 0.1 * np.eye(len(w)))
    assert relative_error(model.weights, w) < 1e-4
    assert model.weights_std == pytest.approx(np.sqrt(S.diagonal()), rel=1e-3)


@pytest.mark.parametrize("tolerance", [1e-6, 1e-13])
@pytest.mark.parametrize("offset", [9e5, 1e12])
def test_very_many_rows_far_from_zero(offset, tolerance):
    X, t = blobs(40_000, 4)
    X = X + offset - offset  # so that both fits see the same rounding
    near, far = (linlab.fit("blr", X + shift, t, tolerance=tolerance) for shift in (0, offset))
    assert far.weights[1:] == pytest.approx(near.weights[1:], rel=1e-8)
    assert far.status == "converged"


def test_very_many_rows_are_neither_copied_nor_kept():
    X, t = blobs(100_000, 50)
    new, expected = X[:9].copy(), linlab.fit("blr", X, t).log_odds(X[:9])
    tracemalloc.start()
    model = linlab.fit("blr", X, t)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    X[:] = 0
    assert np.array_equal(model.log_odds(new), expected)


def test_gradient_and_hessian_match_finite_differences():
    X, t = blobs(50, 3)
    problem, w, h = Objective(signed(X, t), 0.1), np.array([0.3, -1, 0.5, 2]), 1e-6 * np.eye(4)
    point = Iterate(problem, w)
    assert point.value() == pytest.approx(objective(X, t, w))
    slopes = [(objective(X, t, w + e) - objective(X, t, w - e)) / 2e-6 for e in h]
    assert point.gradient() == pytest.approx(slopes, rel=1e-6)
    bends = [
        (Iterate(problem, w + e).gradient() - Iterate(problem, w - e).gradient()) / 2e-6 for e in h
    ]
    lower = np.tril(hessian(point).lower)
    assert lower @ lower.T == pytest.approx(np.array(bends), rel=1e-6)


def test_objective_is_exact_far_from_the_optimum():
    X, t = blobs(50, 3)
    w = np.full(4, -1e4)
    assert Iterate(Objective(signed(X, t), 0.1), w).value() == pytest.approx(objective(X, t, w))


@pytest.mark.parametrize("learner", ["blr", "newton"])
def test_an_outlier_does_not_throw_newton(learner):
    counts = [40, 1, 60, 1, 4, 9]
    X = np.repeat([0, 0, 0.002, 80, -1, -1], counts)[:, None]
    t = np.repeat([0, 1, 0, 0, 0, 1], counts)
    w = as_given(learner, X, t).weights
    assert w == pytest.approx([-3.972, -4.622], abs=1e-3)
    assert objective(X, t, w) == pytest.approx(15.76, abs=0.01)


@pytest.mark.parametrize("learner", [blr, newton, gradient, linesearch])
@pytest.mark.parametrize("low, high", [(0, 1), (0.1, 0.7)])
def test_starting_at_the_optimum_stops_at_once(learner, low, high):
    X = np.array([[low, low], [low, high], [high, low], [high, high]], float)
    step = last(learner(X, np.array([0, 1, 1, 0]), None))
    assert (step.iteration, step.status) == (1, "converged")
    assert step.model.weights == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("shape", [(80, 5), (20, 60), (300, 140), (140, 300)])
def test_probabilities_follow_the_laplace_approximation(shape):
    X, t = blobs(*shape)
    model, Phi, new = as_given("blr", X, t), design(X), blobs(30, shape[1], seed=1)[0]
    y = expit(Phi @ model.weights)
    S = np.linalg.inv(0.1 * np.eye(Phi.shape[1]) + Phi.T * (y * (1 - y)) @ Phi)
    kappa = (1 + np.pi * np.diag(design(new) @ S @ design(new).T) / 8) ** -0.5
    p = expit(kappa * (design(new) @ model.weights))
    assert model.predict_proba(new) == pytest.approx(np.column_stack([1 - p, p]))
    assert np.array_equal(model.predict(new), p >= 0.5)
    assert model.weights_std == pytest.approx(np.sqrt(np.diag(S)))


def test_standard_deviations_of_wide_weights_need_no_more_memory_than_the_data():
    X, t = blobs(30, 6000)
    model = as_given("blr", X, t)
    tracemalloc.start()
    deviations = model.weights_std
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes
    y = expit(model.decision_function(X))
    _, s, V = np.linalg.svd(design(X) * np.sqrt(y * (1 - y))[:, None], full_matrices=False)
    assert 10 - deviations**2 == pytest.approx((10 - 1 / (s**2 + 0.1)) @ V**2)


def test_decisions_do_not_pay_for_the_covariance_which_survives_changes_to_x():
    X, t = blobs()
    expected, new = as_given("blr", X, t).predict_proba(X), X.copy()
    model = as_given("blr", X, t)
    model.predict(X)
    assert isinstance(model.model.model, Laplace)
    assert model.model.model.precision.call is not None
    X[:] = 0
    assert np.array_equal(model.predict_proba(new), expected)


def test_racers_yield_the_textbook_iterates():
    X, t = blobs(100, 3)
    Phi = design(X)
    for learner, every in ((newton, 1), (gradient, 10)):
        w, iterates = np.zeros(4), {}
        for update in range(1, 6001):
            y = expit(Phi @ w)
            g = Phi.T @ (y - t) + 0.1 * w
            H = 0.1 * np.eye(4) + Phi.T * (y * (1 - y)) @ Phi
            change = np.linalg.solve(H, g) if learner is newton else 1e-3 * g
            done = np.linalg.norm(change) < 1e-3 * np.linalg.norm(w)
            w = w - change
            if done or update % every == 0:
                iterates[update] = w
            if done:
                break
        steps = list(learner(X, t, None, scale="none"))
        assert [step.iteration for step in steps] == list(iterates)
        for step in steps:
            assert step.model.weights == pytest.approx(iterates[step.iteration], rel=1e-10)


def test_line_search_never_climbs_and_arrives_where_a_fixed_step_fails():
    X, t = blobs(400, 6)
    X = 10 * X + 30
    steps = list(linesearch(X, t, None, scale="none", every=1))
    values = [objective(X, t, step.model.weights) for step in steps]
    assert np.all(np.diff(values) <= 1e-9)
    assert values[-1] == pytest.approx(objective(X, t, logistic_optimum(X, t)), rel=1e-3)
    assert now(steps[-1].notes["optimum"]) == pytest.approx(objective(X, t, logistic_optimum(X, t)))
    assert last(gradient(X, t, None, scale="none")).status == "diverged"


def test_each_ending_is_recorded():
    X, t = blobs()
    assert as_given("blr", X, t, updates=2).status == "hit the cap"
    overflowing = last(gradient(X, t, None, scale="none", eta=1e3))
    assert overflowing.status == "diverged"
    assert np.isfinite(overflowing.model.weights).all()


@pytest.mark.parametrize("shape", [(200, 4), (40, 90)])
def test_inputs_are_standardised_by_default(shape):
    X, t = blobs(*shape)
    X[:, 0] = 37 + 0.4 * X[:, 0]
    step, Z = last(blr(X, t, None)), (X - X.mean(axis=0)) / X.std(axis=0)
    assert step.notes["inputs"] == "standardised"
    expected = design(Z) @ logistic_optimum(Z, t)
    assert design(X) @ step.model.weights == pytest.approx(expected, abs=1e-4)
