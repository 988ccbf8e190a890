"""The build gives what a plain reading of the cohort file gives, one row at a time."""

import math
import operator
from datetime import datetime, timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cvaudit.extract import limits
from cvaudit.workers import Workers
from tests.assembly.building import build_file, write_hospital

START = datetime(2020, 1, 10)
PATIENTS = ["9007199254740993", "9007199254740992", "007", "7"]
NUMBERS = {"0.1": 0.1, "0.2": 0.2, "3": 3, "-4.5": -4.5, "1e3": 1000, "<0.5": 0.5, "2,5": 2.5, " 8 ": 8}
NO_NUMBERS = ["", "NA", "-1", "-1.0"]
VERBS = ["first", "last", "min", "max", "mean", "sum", "count", "distinct", "any"]
SUMMARIES = {"max": max, "min": min, "sum": sum, "mean": lambda values: sum(values) / len(values)}


def at(hours):
    return None if hours is None else START + timedelta(hours=hours)


@st.composite
def hospitals(draw):
    """Hypothesis chooses the seed, since lists that it makes itself are mostly too short to meet in a window."""
    rng = draw(st.randoms(use_true_random=True))
    stays = []
    for number in range(rng.randint(1, 8)):
        start = rng.choice([-24, 0, 0, 24])
        end = rng.choice([start + 12, start + 48, None])
        stays.append({"id": rng.choice(PATIENTS), "stay": f"s{number}", "in": at(start), "out": at(end)})
    events = []
    for _ in range(rng.choice([0, 10, 150, 300])):
        stay = rng.choice(stays)
        hours = rng.randrange(-48, 84, 12)  # few, so that ties and the ends of windows are hit
        events.append(
            {
                "id": rng.choice([stay["id"], stay["id"], rng.choice(PATIENTS)]),
                "stay": rng.choice([stay["stay"], stay["stay"], ""]),
                "at": at(rng.choice([hours] * 9 + [None])),
                "seen": at(rng.choice([hours, hours, hours + 12, None])),
                "system": rng.choice("AB"),
                "code": rng.choice(["x1", " x2 ", "y", "X1", "x."]),
                "result": rng.choice([*NUMBERS, *NUMBERS, *NO_NUMBERS]),
                "unit": rng.choice(["g", "g", "kg"]),
                "ward": rng.choice("NS"),
            }
        )
    return stays, events


@st.composite
def columns(draw):
    verb = draw(st.sampled_from(VERBS))
    hindsight = draw(st.booleans())
    low = draw(st.none() | st.tuples(st.sampled_from(["index", "start"]), st.sampled_from([-48, -12, 0])))
    ends = [("predict", 0), ("index", 12), ("predict", -12)]
    high = draw(st.sampled_from([*ends, None, ("end", 0), ("predict", 24)] if hindsight else ends))
    return {
        "verb": verb,
        "hindsight": hindsight,
        "window": (draw(st.sampled_from("[(")), low, high, draw(st.sampled_from("])"))),
        "codes": draw(st.sampled_from([None, ["x*"], ["x2", "y"], ["x."], {"A": ["x1"], "B": ["*"]}])),
        "except": draw(st.sampled_from([None, None, ["x2"]])),
        "ward": draw(st.sampled_from([None, None, "N"])),
        "same_stay": draw(st.booleans()),
        "valid": draw(st.sampled_from([None, [0.2, 1000], [-4.5, 3]])),
        "ties": draw(st.sampled_from(["max", "min", "mean"])),
    }


def as_written(column):
    opening, low, high, closing = column["window"]
    low, high = ("" if end is None else f"{end[0]}{end[1]:+}h" for end in (low, high))
    written = {column["verb"]: "events", "window": f"{opening}{low}, {high}{closing}"}
    written |= {key: column[key] for key in ("codes", "except", "same_stay", "valid", "hindsight") if column[key]}
    if column["ward"]:
        written["where"] = {"ward": [column["ward"]]}
    if needs_number(column):
        written |= {"unit": "g", "convert": {"kg": {"times": 1000}}}
    if column["verb"] in ("first", "last"):
        written["ties"] = column["ties"]
    return written


def needs_number(column):
    return column["valid"] or column["verb"] not in ("count", "distinct", "any")


def plain(code):
    return code.strip().lower().rstrip(".")


def has_code(event, codes):
    if isinstance(codes, dict):
        return has_code(event, codes[event["system"]])
    code = plain(event["code"])
    return any(code.startswith(each[:-1]) if each.endswith("*") else code == plain(each) for each in codes)


def naive_column(column, stay, events, corrections):
    anchors = {"index": stay["in"], "start": stay["in"], "end": stay["out"], "predict": stay["in"] + timedelta(days=1)}
    opening, low, high, closing = column["window"]
    if high and anchors[high[0]] is None:
        return None
    tests = []
    if low:
        tests.append((operator.ge if opening == "[" else operator.gt, anchors[low[0]] + timedelta(hours=low[1])))
    if high:
        tests.append((operator.le if closing == "]" else operator.lt, anchors[high[0]] + timedelta(hours=high[1])))

    visible = []
    for event in events:
        if event["id"] != stay["id"] or (column["same_stay"] and event["stay"] != stay["stay"]):
            continue
        if column["codes"] and not has_code(event, column["codes"]):
            continue
        if column["except"] and has_code(event, column["except"]):
            continue
        if event["at"] is None or not all(test(event["at"], moment) for test, moment in tests):
            continue
        if corrections and not column["hindsight"] and (event["seen"] is None or event["seen"] > anchors["predict"]):
            continue
        visible.append(event)
    chosen = [each for each in visible if column["ward"] in (None, each["ward"])]
    results = [each for each in chosen if each["result"] not in ("-1", "-1.0")]
    if needs_number(column):
        results = [each for each in results if each["result"] in NUMBERS]
    replacing = {"rows": visible, "values": results}.get(corrections, [])
    if rest_of_day(each["at"] for each in events):
        replacing = []

    used = []
    for event in results:
        number = None
        if needs_number(column):
            number = Fraction(str(NUMBERS[event["result"]])) * (1000 if event["unit"] == "kg" else 1)
            if column["valid"] and not column["valid"][0] <= float(number) <= column["valid"][1]:
                continue
        if not any(replaces(other, event) for other in replacing):
            used.append((event["at"], number, full_code(event)))
    return naive_summary(column, used)


def full_code(event):
    return event["system"], plain(event["code"])


def replaces(other, event):
    is_same_sample = other["at"] == event["at"] and full_code(other) == full_code(event)
    return is_same_sample and other["seen"] and event["seen"] and other["seen"] > event["seen"]


def naive_summary(column, used):
    verb = column["verb"]
    if verb == "count":
        return len(used)
    if verb == "any":
        return int(bool(used))
    if verb == "distinct":
        return len({code for _, _, code in used})
    if not used:
        return None
    if verb in SUMMARIES:
        return SUMMARIES[verb]([number for _, number, _ in used])
    moment = (min if verb == "first" else max)(time for time, _, _ in used)
    return SUMMARIES[column["ties"]]([number for time, number, _ in used if time == moment])


def awaits_stays(stay, cohort, last_time):
    """Its stay is open, or it came as recently as the longest stay lasted while another such stay is open."""
    longest = max((each["out"] - each["in"] for each in cohort if each["out"]), default=timedelta(days=999))
    recent = [each for each in cohort if each["in"] + longest > last_time]
    return stay["out"] is None or (stay in recent and any(each["out"] is None for each in recent))


def rest_of_day(times):
    """Times that are all at midnight are dates alone."""
    return timedelta(0) if any(time and time.hour for time in times) else timedelta(hours=23)


def naive_outcome(stay, stays, events, corrections):
    """A time to y within two days, with x2 competing and follow-up ending with the stay."""
    predict = stay["in"] + timedelta(days=1)
    stop = min(stay["out"], predict + timedelta(days=2))
    last = min(stay["out"] + rest_of_day(each["out"] for each in stays), predict + timedelta(days=2))
    happened = []
    own = [event for event in events if event["id"] == stay["id"]]
    for event in own:
        if corrections == "rows" and any(replaces(other, event) for other in own):
            continue
        code = {"y": 1, "x2": 2}.get(event["code"].strip())
        is_void = event["result"] in ("-1", "-1.0")
        if code and event["at"] and predict < event["at"] <= last and not is_void:
            happened.append((event["at"], code))
    time, code = min(happened, default=(stop, 0))
    return (code, (time - predict) / timedelta(days=1)) if time > predict else None


def frame_of(rows, names):
    return pd.DataFrame(rows, columns=names, dtype=object).map(lambda cell: "" if cell is None else str(cell))


@settings(max_examples=settings().max_examples // 3, phases=[Phase.generate])  # shrinking takes minutes
@given(
    hospitals(),
    st.lists(columns(), min_size=5, max_size=5),
    st.sampled_from([None, "none", "values", "rows"]),
    st.sampled_from(["first", "all"]),
)
def test_every_cell_is_as_a_naive_reading_gives(tmp_path_factory, hospital, chosen, corrections, pick):
    stays, events = hospital
    roles = {"stay": "stay", "time": "at", "system": "system", "code": "code", "value": "result", "unit": "unit"}
    written = {f"c{number}": as_written(column) for number, column in enumerate(chosen)}
    definition = {
        "tables": {
            "stays": {"patient": "id", "stay": "stay", "time": "in", "end": "out"},
            "events": {
                "patient": "id",
                "missing": [-1],
                "known": "seen" if corrections else None,
                "corrections": corrections,
            }
            | roles,
        },
        "index": {"from": "stays", "pick": pick},
        "predict_at": "index+1d",
        "columns": written,
        "eligibility": ["c0 < 2000 or c0 is missing"] if chosen[0]["verb"] != "any" else [],
        "outcome": {
            "y": {
                "time_to": "events",
                "codes": ["y"],
                "window": "(predict, predict+2d]",
                "followed_until": "end",
                "competing": {"other": {"from": "events", "codes": ["x2"], "earlier": "keep", "undated": "ignore"}},
                "undated": "ignore",
                "earlier": "keep",
            }
        },
    }
    frames = {
        "stays": frame_of(stays, ["id", "stay", "in", "out"]),
        "events": frame_of(events, ["id", "stay", "at", "seen", "system", "code", "result", "unit", "ward"]),
    }
    found = build_file(write_hospital(tmp_path_factory.mktemp("naive"), definition), frames).cohort

    expected = {}
    for stay in sorted(stays, key=lambda stay: (stay["id"], stay["in"], stay["stay"])):
        values = [naive_column(column, stay, events, corrections) for column in chosen]
        is_eligible = values[0] is None or values[0] < 2000
        if is_eligible and (pick == "all" or stay["id"] not in {patient for patient, _ in expected}):
            expected[stay["id"], stay["stay"]] = values
    cohort = [stay for stay in stays if (stay["id"], stay["stay"]) in expected]
    last_time = max([stay["in"] for stay in stays] + [event["at"] for event in events if event["at"]])
    for stay in cohort:
        outcome = None if awaits_stays(stay, cohort, last_time) else naive_outcome(stay, stays, events, corrections)
        values = [*expected[stay["id"], stay["stay"]], *(outcome or (None, None))]
        expected[stay["id"], stay["stay"]] = [math.nan if value is None else float(value) for value in values]
    assert list(zip(found.patient, found.stay, strict=True)) == list(expected)
    for cells, values in zip(found.iloc[:, 2:].to_numpy(), expected.values(), strict=True):
        assert [float(cell or "nan") for cell in cells] == pytest.approx(values, rel=1e-12, abs=1e-12, nan_ok=True)


def test_neither_order_nor_threads_nor_pieces_change_a_digit(tmp_path, monkeypatch):
    rng = np.random.default_rng(1)
    rows = 20_000
    events = pd.DataFrame(
        {
            "id": rng.integers(5, size=rows),
            "at": [f"{hour}:00" for hour in rng.integers(3, size=rows)],
            "result": rng.normal(size=rows) * 10.0 ** rng.integers(-3, 9, size=rows),
        }
    )
    definition = {
        "tables": {"events": {"patient": "id", "elapsed": "at", "value": "result"}},
        "index": {"from": "events"},
        "predict_at": "index+1d",
        "ties": "mean",
        "columns": {verb: {verb: "events"} for verb in ("sum", "mean", "first")},
    }
    path = write_hospital(tmp_path, definition)
    plain = build_file(path, {"events": events})
    monkeypatch.setattr(limits, "PIECE_CELLS", 9_000)
    shuffled = build_file(path, {"events": events.sample(frac=1, random_state=2)}, Workers(3))
    assert shuffled.evidence.sha256 == plain.evidence.sha256
    exact = events.groupby("id").result.apply(math.fsum).tolist()
    assert list(map(float, plain["sum"])) == pytest.approx(exact, rel=1e-14)
