"""Subjects and series are recognised by their values, and columns that only predict are not."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import linlab


def visits(seed=0, subjects=60, each=4, alike=0.8, same_label=True, share=0.5):
    """Noise: a subject's rows have the share `alike` of each feature's variance in common."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(subjects), each))
    own, common = rng.standard_normal((2, len(who), 5))
    frame = pd.DataFrame(alike**0.5 * common[who] + (1 - alike) ** 0.5 * own, columns=[*"abcde"])
    classes = rng.permutation(subjects) < share * subjects
    label = classes[who] if same_label else rng.random(len(who)) < share
    return who, frame.assign(label=label.astype(int))


SPELLINGS = {
    "MRN": lambda who: 100 + 7 * who,
    "donor": lambda who: [f"D-{k}" for k in who],
    "Name": lambda who: [f"Given{k % 7} Family{k}" for k in who],
}


@pytest.mark.parametrize("heading", SPELLINGS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alike": 0},
        {"same_label": False},
        {"each": 2},
        {"subjects": 8, "each": 12},
        {"subjects": 3000, "each": 3},
        {"share": 0.1},
    ],
    ids=str,
)
def test_subjects_are_recognised_under_any_heading(heading, options):
    who, frame = visits(**options)
    data = linlab.load(frame.assign(**{heading: SPELLINGS[heading](who)}))
    assert (data.encoding.group, data.encoding.columns) == (heading, [*"abcde"])
    assert len(set(zip(who, data.groups, strict=True))) == len(set(who)) == len(set(data.groups))
    assert [f"{heading} seems to name subjects" in caution for caution in data.cautions] == [True]


def test_subjects_who_are_numbered_in_order_of_class_are_recognised():
    who, frame = visits()
    assert linlab.load(frame.assign(MRN=who + 1000 * frame["label"])).encoding.group == "MRN"


def test_the_visits_of_real_patients_under_another_heading(shared):
    frame = pd.read_csv(shared / "datasets/tables/pbcseq.csv").rename(columns={"id": "donor"})
    assert linlab.load(frame).encoding.group == "donor"


@pytest.mark.parametrize("seed", range(10))
def test_codes_and_measurements_that_only_predict_stay_features(seed):
    rng = np.random.default_rng(seed)
    code, size = rng.integers(80, size=1500), rng.integers(18, 90, 1500)
    frame = pd.DataFrame({f"by{k}": size + rng.normal(0, k, 1500) for k in (0.1, 1, 3, 5)})
    frame = frame.assign(postcode=[f"N{k}" for k in code], area=rng.permutation(80)[code], age=size)
    by_code = rng.random(1500) < expit(2 * rng.standard_normal(80)[code])
    for label in (by_code, size > 50, (size > 30) & (size < 60)):
        assert linlab.load(frame.assign(label=label)).groups is None


def test_copies_do_not_make_a_measurement_a_subject():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(500, size=(60, 5)), columns=[*"abcde"])
    frame = frame.assign(label=np.arange(60) % 2).sample(400, replace=True, random_state=0)
    assert linlab.load(frame).groups is None


def test_the_user_may_overrule_a_subject_and_dropping_it_is_a_caution():
    who, frame = visits()
    frame = frame.assign(MRN=100 + who)
    assert linlab.load(frame, group="none").groups is None
    assert "MRN=100" in linlab.load(frame, columns={"MRN": "category"}).encoding.columns
    dropped = linlab.load(frame, drop=["MRN"])
    assert dropped.groups is None and 'use `group="MRN"` instead' in dropped.cautions[0]


def patients(subjects=100, each=6, consistent=0.9, fixed=3, seed=0):
    """Noise: `fixed` of 7 features and, but for some flips, the label belong to the patient."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(subjects), each))
    X = rng.standard_normal((len(who), 7))
    X[:, :fixed] = rng.standard_normal((subjects, fixed))[who]
    label = (rng.random(subjects) < 0.5)[who] ^ (rng.random(len(who)) > consistent)
    return who, pd.DataFrame(X, columns=[*"abcdefg"]).assign(label=label.astype(int))


@pytest.mark.parametrize("heading", ["MRN", "donor"])
@pytest.mark.parametrize(
    "options",
    [{}, {"consistent": 0.8}, {"fixed": 1}, {"subjects": 30, "each": 50}, {"subjects": 5000}],
    ids=str,
)
def test_subjects_whose_label_and_features_are_only_partly_fixed(heading, options):
    who, frame = patients(**options)
    assert linlab.load(frame.assign(**{heading: SPELLINGS[heading](who)})).encoding.group == heading


@pytest.mark.parametrize(
    "heading, spell",
    [
        ("MRN", lambda who: (1001 + who) / 10),
        ("MRN", lambda who: 100 + who // 3 + (1 + who % 3) / 10),
        ("MRN", lambda who: 100 + who + (1 + pd.Series(who).groupby(who).cumcount()) / 10),
        ("patient_id", lambda who: (1001 + 37 * who) / 10),
    ],
    ids=["consecutive", "family.member", "subject.visit", "headed"],
)
def test_codes_with_a_decimal_point_name_subjects(heading, spell):
    who, frame = patients()
    data = linlab.load(frame.assign(**{heading: spell(who)}))
    assert data.encoding.group == heading
    assert len(set(zip(who, data.groups, strict=True))) == len(set(data.groups)) == 100


@pytest.mark.parametrize("spread", [0.5, 4, 15])
@pytest.mark.parametrize("seed", range(5))
def test_a_rounded_measurement_is_no_code_even_if_each_subject_has_one(spread, seed):
    _, frame = patients(seed=seed)
    measured = (70 + spread * frame.drop(columns="label")).round(1)
    assert linlab.load(measured.assign(label=frame["label"])).groups is None


@pytest.mark.parametrize("each", [20, 60, 500])
def test_a_city_with_joined_attributes_stays_a_feature(each):
    rng = np.random.default_rng(0)
    city = rng.integers(30, size=30 * each)
    frame = pd.DataFrame(rng.integers(1000, size=(30, 6))[city], columns=[*"abcdef"])
    g, h = rng.standard_normal((2, len(city)))
    label = rng.random(len(city)) < expit(1.5 * rng.standard_normal(30)[city] + g / 2)
    frame = frame.assign(g=g, h=h, city=[f"C{k}" for k in city], label=label)
    assert linlab.load(frame).groups is None


@pytest.mark.parametrize(
    "name",
    [
        *(f"traps/{name}.csv" for name in ("zip", "sku", "stamp", "sorted")),
        *(
            f"datasets/large/{name}.csv.gz"
            for name in ("insteval", "hotel", "stops", "loans", "nasscds", "taxi", "churn")
        ),
    ],
)
def test_real_codes_and_dates_of_independent_rows_are_no_group_or_time(shared, name):
    frame = pd.read_csv(shared / name)
    for share in (1, 0.6, 0.1):
        data = linlab.load(frame.sample(frac=share, random_state=0).sort_index(ignore_index=True))
        assert data.groups is None and data.times is None


def series(seed=0, n=400, memory=0.97, share=0.5):
    """A label that drifts, or with no `memory` one that is drawn afresh each day."""
    rng = np.random.default_rng(seed)
    level = np.zeros(n)
    for i, shock in enumerate(rng.standard_normal(n)):
        level[i] = memory * level[i - 1] + shock
    days = pd.date_range("2021-01-01", periods=n)
    label = level > np.quantile(level, 1 - share)
    return pd.DataFrame({"day": days, "x": rng.standard_normal(n), "label": label.astype(int)})


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_series_gets_its_time(form, step):
    frame = series()[::step]
    data = linlab.load(frame.assign(day=frame["day"].dt.strftime(form)))
    assert (data.encoding.time, data.encoding.features[0].parts) == ("day", ("month", "weekday"))
    assert (np.diff(data.times) == 86_400 * step).all()


def test_gaps_and_doubtful_dates_in_a_series_are_not_refused():
    frame = series(n=120, memory=0.8)
    months = list(pd.date_range("2010-01-01", periods=120, freq="MS").strftime("%d/%m/%Y"))
    months[50] = None
    times = linlab.load(frame.assign(day=months)).times
    assert times[49] == times[50] and (np.diff(np.delete(times, 50)) > 0).all()


@pytest.mark.parametrize("options", [{"time": "none"}, {"drop": ["day"]}])
def test_the_time_can_be_turned_off(options):
    assert linlab.load(series(), **options).times is None


@pytest.mark.parametrize("share", [0.03, 0.5])
@pytest.mark.slow
def test_independent_rows_in_order_of_date_seldom_get_a_time(share):
    frames = (series(seed, 200, memory=0, share=share) for seed in range(100))
    assert sum(linlab.load(frame).times is not None for frame in frames) <= 2


def test_shuffled_rows_and_neighbours_of_one_patient_are_no_series():
    assert linlab.load(series().sample(frac=1, random_state=0)).times is None
    frame = series(memory=0)
    frame["label"] = frame["label"].to_numpy()[np.arange(400) // 4]
    assert linlab.load(frame.assign(patient=np.arange(400) // 4)).times is None


def test_classes_from_different_periods_are_a_caution():
    data = linlab.load(series().assign(label=np.arange(400) >= 300))
    assert data.times is None and "only early or only late" in data.cautions[0]


def drifting(n=600, memory=0.97):
    """Noise: four features and the label drift, each by itself."""
    levels = lfilter([1], [1, -memory], np.random.default_rng(0).standard_normal((5, n)))
    frame = pd.DataFrame(levels[:4].T, columns=[*"abcd"])
    return frame.assign(label=(levels[4] > np.median(levels[4])).astype(int))


STEPS, DAYS = np.arange(600), pd.date_range("2020-03-01", periods=600)
CLOCKS = {
    "Unix": {"timestamp": 1_600_000_000 + 3600 * STEPS},
    "Unix, with repeats": {"timestamp": 1_600_000_000 + 3607 * (STEPS - STEPS // 20)},
    "parts": {"year": DAYS.year, "day": DAYS.day, "month": DAYS.month},
    "two a day": {"day": STEPS // 2},
    "years": {"year": 1400 + STEPS},
    "ISO": {"date": DAYS.strftime("%Y-%m-%d")},
}
IN_ORDER_ONLY = {
    "ten a day": {"day": STEPS // 10},
    "part of a heading": {"obsDay": STEPS},
    "milliseconds": {"Zeit": 1_600_000_000_000 + 60_001 * STEPS},
}


@pytest.mark.parametrize(
    "name, shuffled",
    [*((name, False) for name in CLOCKS | IN_ORDER_ONLY), *((name, True) for name in CLOCKS)],
)
def test_a_drifting_series_gets_its_time_however_that_is_written(name, shuffled):
    clock = (CLOCKS | IN_ORDER_ONLY)[name]
    order = np.random.default_rng(0).permutation(STEPS) if shuffled else STEPS
    data = linlab.load(drifting().assign(**clock).iloc[order].reset_index(drop=True))
    assert (data.encoding.time, data.groups) == (next(iter(clock)), None)
    assert (np.diff(data.times[order.argsort()]) >= 0).all()
    assert ["time of a series" in caution for caution in data.cautions] == [True]


def test_a_long_shuffled_series_gets_its_time():
    frame = drifting(50_000, 0.9).assign(timestamp=1.6e9 + 60 * np.arange(50_000))
    assert linlab.load(frame.sample(frac=1, random_state=0, ignore_index=True)).times is not None


def test_days_whose_rows_are_alike_are_a_time_and_no_group():
    frame = drifting(100, 0.8).assign(day=np.arange(100)).loc[STEPS // 6].reset_index(drop=True)
    frame[[*"abcd"]] += np.random.default_rng(0).normal(0, 0.1, (600, 4))
    encoding = linlab.load(frame).encoding
    assert (encoding.time, encoding.group) == ("day", None)


def test_the_hours_of_real_days_get_their_time(shared):
    assert linlab.load(shared / "datasets/tables/bikes.csv").encoding.time == "day"


@pytest.mark.parametrize(
    "heading, in_order",
    [
        *((heading, True) for heading in ("salary", "lead_time", "monthly_charges")),
        *((heading, False) for heading in ("time", "lead_time", "days_in_waiting_list", "age")),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_measurement_is_no_time_although_everything_follows_it(heading, in_order, seed):
    rng = np.random.default_rng(seed)
    z = np.sort(rng.standard_normal(500)) if in_order else rng.standard_normal(500)
    frame = pd.DataFrame({f"by{k}": z + rng.normal(0, k, 500) for k in (0.1, 0.5, 1)})
    label = rng.random(500) < expit(2 * z)
    data = linlab.load(frame.assign(**{heading: np.exp(5 + z).round(1)}, label=label))
    assert data.times is None and heading in data.encoding.columns


def test_events_with_a_season_are_no_series():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2023") + pd.to_timedelta(rng.integers(365 * 1440, size=1000), "min")
    frame = pd.DataFrame({"booked": when, "x": rng.standard_normal(1000)})
    label = rng.random(1000) < expit(2 * np.sin(when.month / 2))
    parts = {"month": when.month, "day": when.day, "hour": when.hour}
    assert linlab.load(frame.assign(**parts, label=label)).times is None


def test_the_hour_of_the_day_does_not_order_a_file():
    frame = series(n=600, memory=0).drop(columns="day")
    assert linlab.load(frame.assign(time=STEPS % 24, label=STEPS % 24 // 6 % 2)).times is None


def test_visits_in_order_of_the_days_since_entry_keep_that_feature(shared):
    frame = pd.read_csv(shared / "datasets/tables/pbcseq.csv").sort_values("day", ignore_index=True)
    encoding = linlab.load(frame).encoding
    assert (encoding.group, encoding.time) == ("id", None)
