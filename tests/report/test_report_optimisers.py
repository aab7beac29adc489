import pytest

from linlab.report.topics.optimisers import race, steps

ARRIVED = {"objective": 10.0, "optimum": 10.0, "stable_eta": 0.005}
SWINGING = ARRIVED | {"objective": 12.0, "status": "hit the cap", "turn": -1.0}


def racing(make_study, notes):
    return make_study({"D": {learner: [0.1] for learner in notes}}, notes=notes)


@pytest.mark.parametrize(("fast", "slow"), [("newton", "linesearch"), ("linesearch", "newton")])
def test_swapping_times_swaps_the_winner(make_study, said, fast, slow):
    notes = {fast: ARRIVED | {"seconds": 0.1}, slow: ARRIVED | {"seconds": 1.0}}
    finding = race(racing(make_study, dict(sorted(notes.items())))).finding
    assert said(finding).startswith(f"{fast} is first") and slow not in finding


def test_close_times_are_a_dead_heat(make_study, said):
    notes = {"newton": ARRIVED | {"seconds": 1.0}, "linesearch": ARRIVED | {"seconds": 1.1}}
    assert "linesearch and newton tie" in said(race(racing(make_study, notes)).finding)


@pytest.mark.parametrize("eta", [0.001, 0.01])
def test_the_step_is_blamed_only_if_it_is_too_large(make_study, said, eta):
    study = racing(make_study, {"newton": ARRIVED, "gradient": SWINGING | {"eta": eta}})
    text = said(*race(study).paragraphs)
    assert "gradient oscillates" in text
    assert (f"the step size {eta} exceeds" in text) == (eta > ARRIVED["stable_eta"])


def test_each_fixed_step_is_accounted_for(make_study, said):
    notes = {
        "eta-1e-5": ARRIVED | {"eta": 1e-5, "objective": 15.0},
        "gradient": ARRIVED | {"eta": 1e-3},
        "eta-1": ARRIVED | {"eta": 1.0, "status": "diverged"},
        "linesearch": ARRIVED,
    }
    text = said(*steps(racing(make_study, notes)).paragraphs)
    assert "only eta = 0.001 converges" in text
    assert "The one run above it diverged" in text and "50% above its minimum" in text


@pytest.mark.parametrize(("objective", "words"), [(10.01, "comes within 1%"), (12.0, "does not")])
def test_running_out_of_updates_at_the_optimum_is_no_failure(make_study, said, objective, words):
    capped = ARRIVED | {"status": "hit the cap", "objective": objective}
    study = racing(make_study, {"gradient": ARRIVED | {"eta": 1e-3}, "linesearch": capped})
    assert f"Line search {words}" in said(steps(study).finding)
