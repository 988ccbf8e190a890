"""A reader who subtracts the counts of a monitoring pack. It shares no code with the protection."""

import csv

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import cvaudit
from cvaudit.disclosure.earlier_packs import EarlierPack
from cvaudit.disclosure.protection import protection
from cvaudit.evidence.monitoring import Completeness, LeftOut
from cvaudit.monitoring import cusum
from tests.monitoring.later import COLUMNS, HORIZON, followed, patients, run_on, watch

THRESHOLD = 10
FEWEST_VALUES = 3
PLENTY = 10**5

# Each count of a line, as so many of its events, non-events and pending.
PRINTED = {"n": (1, 1, 1), "events": (1, 0, 0), "pending": (0, 0, 1)}
IMPLIED = {"rows less pending": (1, 1, 0), "rows less events": (0, 1, 1), "non-events": (0, 1, 0)}


@pytest.fixture(scope="module", autouse=True)
def quick():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cusum, "SIMULATED_YEARS", 200)
        yield


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    """In the last three months, only a few deaths and a few survivors are known."""
    run = run_on(tmp_path_factory.mktemp("binary"), patients(600, seed=1))
    frame = patients(1800, seed=2, first_id=10_000, days=270)
    is_among_first = frame.groupby([frame.admitted.dt.month, "died"]).cumcount() < 3
    frame["died"] = frame.died.where((frame.admitted < "2025-07") | is_among_first)
    return watch(run, frame)


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """In the last three months, only those who died or had a transplant are known."""

    def with_transplants(frame):
        return frame.assign(died=frame.died.mask((frame.died == 1) & (frame.index % 2 == 0), 2))

    died = {"type": "binary", "present": [1], "absent": [0], "competing": [2]}
    schema = {"follow_up": "days", "columns": COLUMNS | {"died": died, "days": {"type": "number", "unit": "days"}}}
    earlier = with_transplants(followed(patients(900, seed=1), 1, until="2027-01-01"))
    run = run_on(tmp_path_factory.mktemp("timed"), earlier, schema, horizon=HORIZON, model={"kind": "cox"})
    later = followed(patients(600, seed=2, first_id=10_000), 2, until="2026-01-01")
    return watch(run, with_transplants(later))


def with_months(results, counts, left_out=()):
    """The same report, had each month these events, non-events and pending."""
    monitoring = results.monitoring
    months = []
    measured = np.zeros(2, int)
    for month, (events, non_events, pending) in zip(monitoring.periods, counts, strict=False):
        rows = events + non_events + pending
        completeness = Completeness.PROVISIONAL if pending else Completeness.COMPLETE
        if pending > 0.02 * rows:
            completeness = Completeness.OPEN
        else:
            measured += (events, non_events)
        fields = {"n": rows, "events": events, "pending": pending, "completeness": completeness}
        months.append(month.model_copy(update=fields))
    fields = {name: sum(getattr(month, name) for month in months) for name in PRINTED}
    fields["periods"] = tuple(months)
    fields["overall"] = monitoring.overall.model_copy(update={"n": int(measured.sum()), "events": int(measured[0])})
    fields["left_out"] = tuple(LeftOut(reason=f"Reason {rows}", rows=rows) for rows in left_out)
    gate = results.gate.model_copy(update={"rows": fields["n"] + sum(left_out)})
    return results.model_copy(update={"monitoring": monitoring.model_copy(update=fields), "gate": gate})


def narrowed(true, shown):
    """The small counts, printed or implied, that the pack leaves too few values. The reader knows the open months."""
    truth = np.array([(month.events, month.non_events, month.pending) for month in true.periods])
    everyone = np.ones_like(truth)
    measured = np.outer([month.completeness is not Completeness.OPEN for month in true.periods], (1, 1, 0))
    lines = {"all": (everyone, shown), "measured": (measured, shown.overall), "the rest": (everyone - measured, None)}
    for month, is_this_month in zip(shown.periods, np.eye(len(truth)), strict=True):
        lines[month.period] = (np.outer(is_this_month, (1, 1, 1)), month)

    told = []
    small = {}
    for label, (members, printed) in lines.items():
        for name, parts in (PRINTED | IMPLIED).items():
            weights = (members * parts).ravel()
            size = weights @ truth.ravel()
            if 0 < size <= THRESHOLD:
                small[label, name] = weights
            if printed is None or name in IMPLIED:
                continue
            if getattr(printed, name) is not None:
                told.append(LinearConstraint(weights, size, size))
            elif size > THRESHOLD:
                told.append(LinearConstraint(weights, THRESHOLD + 1, PLENTY))
            else:
                told.append(LinearConstraint(weights, min(size, 1), THRESHOLD))

    found = []
    for key, weights in small.items():
        least = milp(weights, constraints=told, integrality=1).fun
        most = -milp(-weights, constraints=told, integrality=1).fun
        if round(most - least) + 1 < FEWEST_VALUES:
            found.append(key)
    return found


def table_of_months(audit, to):
    pack = cvaudit.release(audit.folder, to, formats="html").folder
    (path,) = pack.glob("tables/*months.csv")
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("kind", ["binary", "timed"])
def test_rows_less_pending_does_not_count_the_few_whose_outcome_is_known(kind, request, tmp_path):
    audit = request.getfixturevalue(kind)
    true = audit.results.monitoring
    assert any(0 < month.n - month.pending <= THRESHOLD for month in true.periods)
    for line in table_of_months(audit, tmp_path / "pack"):
        if line["Rows"].isdigit() and line["Pending"].isdigit():
            assert int(line["Rows"]) - int(line["Pending"]) > THRESHOLD
    assert not narrowed(true, protection(audit.results, THRESHOLD).results.monitoring)


@pytest.mark.parametrize(
    "counts",
    [
        pytest.param([(40, 90, 0), (30, 4, 4), (30, 3, 5), (30, 60, 40)], id="rows less events"),
        pytest.param([(40, 90, 0), (30, 80, 0), (2, 2, 50), (2, 2, 60)], id="the whole less the measured"),
        pytest.param([(2, 2, 50), (2, 2, 60)], id="the whole less the pending"),
        pytest.param([(40, 90, 0), (3, 3, 0), (30, 60, 40)], id="the measured less the other months"),
    ],
)
def test_other_differences_are_protected(binary, counts):
    results = with_months(binary.results, counts)
    assert not narrowed(results.monitoring, protection(results, THRESHOLD).results.monitoring)


@pytest.mark.parametrize("seed", range(25))
def test_no_small_difference_can_be_narrowed_whatever_the_months(binary, seed):
    rng = np.random.default_rng(seed)
    counts = rng.choice([0, 1, 2, 3, 5, 9, 12, 40, 150], size=(rng.integers(2, 7), 3))
    counts[0] = (30, 120, 0)
    results = with_months(binary.results, counts.tolist())
    assert not narrowed(results.monitoring, protection(results, THRESHOLD).results.monitoring)


def test_the_extract_less_the_monitored_does_not_count_the_few_left_out(binary):
    shown = protection(with_months(binary.results, [(40, 90, 0), (30, 80, 0)], left_out=(3, 4)), THRESHOLD).results
    assert None in (shown.gate.rows, shown.monitoring.n)


def test_two_packs_do_not_count_the_few_outcomes_that_came_in_between(binary):
    first = with_months(binary.results, [(40, 90, 0), (20, 30, 50)])
    second = with_months(binary.results, [(40, 90, 0), (23, 33, 90), (20, 30, 50)])
    earlier = EarlierPack(3, "0002-monitor", first, THRESHOLD, set(protection(first, THRESHOLD).hidden))
    month = protection(second, THRESHOLD, earlier=[earlier]).results.monitoring.periods[1]
    assert None in (month.n, month.pending)


TWO_SMALL_MONTHS = [(9, 180, 0), (7, 250, 0), (14, 210, 0), (27, 230, 0)]


def test_two_small_months_that_cover_each_other_cost_no_other_month(binary):
    made = protection(with_months(binary.results, TWO_SMALL_MONTHS), THRESHOLD)
    assert [month.events for month in made.results.monitoring.periods] == [None, None, 14, 27]
    assert not made.hints


def test_a_hint_says_why_repeated_patients_hide_larger_counts(tmp_path):
    earlier = patients(600, seed=1)
    run = run_on(tmp_path, earlier.assign(person="P" + earlier.stay), {"patient": "person"})
    later = patients(900, seed=2, first_id=10_000, days=120)
    three_rows_each = [f"Q{row // 3}" for row in later.index]
    results = watch(run, later.assign(person=three_rows_each)).results
    made = protection(with_months(results, TWO_SMALL_MONTHS), THRESHOLD)
    assert [month.events for month in made.results.monitoring.periods] == [None] * 4
    (hint,) = made.hints
    assert "up to 30 rows" in hint and "one row for each patient" in hint
    assert b"up to 30" not in made.results.to_json()


def test_a_month_that_is_mostly_pending_still_reads_not_yet_measured(binary, tmp_path):
    *_, last_month, _ = table_of_months(binary, tmp_path / "pack")
    assert "not yet measured" in last_month["Month"]
    assert (last_month["Events"], last_month["Pending"], last_month["AUC"]) == ("hidden", "hidden", "–")
    shown = protection(binary.results, THRESHOLD).results.monitoring
    assert shown.open_months == binary.results.monitoring.open_months
    assert shown.periods[-1].auc.reason == "too many outcomes are pending"


@pytest.mark.parametrize(
    ("counts", "is_said"),
    [
        pytest.param((4, 80, 30), True, id="rows and pending are shown"),
        pytest.param((20, 80, 6), False, id="few are pending"),
        pytest.param((1, 1, 7), False, id="the month is small"),
    ],
)
def test_a_month_is_called_open_only_where_that_bounds_no_hidden_count(binary, counts, is_said):
    results = with_months(binary.results, [(40, 90, 0), (5, 70, 0), (30, 60, 40), counts])
    month = protection(results, THRESHOLD).results.monitoring.periods[-1]
    assert month.completeness is (Completeness.OPEN if is_said else None)
