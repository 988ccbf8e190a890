import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvaudit import CvauditError
from cvaudit.evidence.priorities import to_do
from cvaudit.evidence.provenance import Provenance
from cvaudit.evidence.results import Results

COLUMNS = {"crea": {"type": "number", "min": 0}, "ward": {"type": "category", "levels": ["A", "B", "C"]}}


def cohort(seed, size=600):
    rng = np.random.default_rng(seed)
    crea, ward = rng.lognormal(4.4, 0.4, size).round(), rng.choice(["A", "B"], size)
    return pd.DataFrame({"id": range(size), "crea": crea, "ward": ward, "y": rng.integers(0, 2, size)})


def stored(first):
    results = Results(
        title="Check", provenance=Provenance(created="2024-01-01", versions={}, inputs=()), gate=first.evidence
    )
    (first.folder / "results.json").write_bytes(results.to_json())
    return first.folder


@pytest.fixture
def baseline(gate):
    return stored(gate(cohort(1), COLUMNS, schema={"id": "id"}))


@pytest.fixture
def later(gate, baseline):
    return lambda frame: gate(frame, COLUMNS, schema={"id": "id"}, baseline=baseline)


def with_batch(size, **columns):
    return pd.concat([cohort(1), cohort(2, size).eval("id = id + 600").assign(**columns)])


def test_the_same_feed_raises_nothing(later):
    assert later(cohort(1)[::-1]).findings == {}
    assert set(later(pd.concat([cohort(1), cohort(2).eval("id = id + 600")])).findings) == {"rows-added"}


def test_rows_are_matched_by_id(later):
    frame = pd.concat([cohort(1)[3:], cohort(2, 5).eval("id = id + 600")], ignore_index=True)
    frame.loc[:1, "y"] = 1 - frame["y"][:2]
    comparison = later(frame).evidence.baseline
    assert (comparison.rows_added, comparison.rows_removed, comparison.outcomes_changed) == (5, 3, 2)


def test_without_restricted_files_the_rest_is_still_compared(later, baseline):
    shutil.rmtree(baseline / "restricted")
    checked = later(cohort(1)[10:])
    assert checked.evidence.baseline.rows_removed is None
    assert checked.findings["rows-removed"].count == 10


@pytest.mark.parametrize("factor", [1 / 88.4, 2.2, 1000])
def test_a_change_of_unit_blocks(later, factor):
    assert later(cohort(1).eval(f"crea = crea * {factor}")).findings["unit-change:crea"].severity == "block"


def test_other_changes_warn(later):
    frame = cohort(1).eval("crea = crea * 1.3").replace({"ward": {"B": "C"}}).assign(extra=1)
    frame.loc[:90, "crea"] = np.nan
    checked = later(frame)
    expected = {
        "distribution-shift:crea",
        "missing-shift:crea",
        "level-gained:ward",
        "level-lost:ward",
        "column-gained:extra",
    }
    assert expected <= set(checked.findings)
    assert checked.evidence.verdict == "warn"
    shift = checked.evidence.baseline.columns["crea"]
    assert shift.flagged and shift.before.histogram.edges == shift.now.histogram.edges


@pytest.mark.parametrize(
    ("factor", "size", "blocks"), [(1 / 88.4, 150, True), (24, 40, True), (1, 40, False), (1.3, 150, False)]
)
def test_an_appended_batch_in_a_new_unit_blocks(later, factor, blocks, size):
    batch = cohort(2, size).eval("id = id + 600").eval(f"crea = crea * {factor}")
    assert ("unit-change:crea" in later(pd.concat([cohort(1), batch])).findings) == blocks


WITHOUT_OUTCOME = {"id": "id", "outcome": None}


@pytest.mark.parametrize("first", [WITHOUT_OUTCOME, {"id": "id"}], ids=["in neither", "only in the baseline"])
def test_a_table_without_an_outcome_is_compared_on_everything_else(gate, first):
    baseline = stored(gate(cohort(1), COLUMNS, schema=first))
    frame = cohort(1)[3:].eval("crea = crea * 1000")
    checked = gate(frame, COLUMNS, schema=WITHOUT_OUTCOME, baseline=baseline)
    comparison = checked.evidence.baseline
    assert set(checked.findings) == {"rows-removed", "unit-change:crea"}
    assert (comparison.rows_added, comparison.rows_removed, comparison.outcomes_changed) == (0, 3, None)


def test_an_outcome_that_the_baseline_did_not_name_has_not_changed(gate):
    baseline = stored(gate(cohort(1), COLUMNS, schema=WITHOUT_OUTCOME))
    assert gate(cohort(1), COLUMNS, schema={"id": "id"}, baseline=baseline).findings == {}


@pytest.fixture(params=[{"id": "id"}, {}], ids=["by id", "without ids"])
def grown(request, gate):
    baseline = stored(gate(cohort(1), COLUMNS, schema=request.param))
    return lambda frame: gate(frame, COLUMNS, schema=request.param, baseline=baseline)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"crea": np.nan}, "missing-shift:crea:added"),
        ({"y": 0}, "distribution-shift:y:added"),
        ({"ward": "A"}, "distribution-shift:ward:added"),
        ({"crea": 80}, "distribution-shift:crea:added"),
    ],
)
def test_added_rows_are_judged_by_themselves(grown, columns, expected):
    found = grown(with_batch(50, **columns)).findings
    assert found[expected].severity == "warn" and found[expected].column == next(iter(columns))


def test_clean_batches_raise_no_alarm(grown):
    batches = (cohort(seed, 30 + 7 * seed).eval("id = id + 600") for seed in range(2, 32))
    assert {grown(pd.concat([cohort(1), batch])).evidence.verdict for batch in batches} == {"pass"}


def test_a_rare_outcome_that_stops_is_seen(gate):
    first = cohort(1, 4000).assign(y=np.arange(4000) % 80 == 0)
    batch = cohort(2, 900).eval("id = id + 4000").assign(y=False)
    baseline = stored(gate(first, COLUMNS, schema={"id": "id"}))
    assert (
        "level-lost:y:added"
        in gate(pd.concat([first, batch]), COLUMNS, schema={"id": "id"}, baseline=baseline).findings
    )


def test_a_limit_that_only_the_added_rows_pass_blocks(later):
    frame = with_batch(40).reset_index(drop=True)
    frame.loc[630:, "crea"] = -np.arange(1, 11)
    found = later(frame).findings
    assert (found["implausible:crea"].severity, found["implausible:crea:added"].severity) == ("warn", "block")


@given(st.integers(0, 10_000), st.integers(0, 40))
@settings(max_examples=8)
def test_changed_cells_are_those_that_a_merge_finds(gate, monkeypatch, seed, changes):
    monkeypatch.setattr("cvaudit.extract.limits.PIECE_CELLS", 700)
    rng = np.random.default_rng(seed)
    first = cohort(seed)
    first.loc[rng.integers(600, size=30), "crea"] = np.nan
    second = first.sample(550, random_state=seed, ignore_index=True)
    second.loc[rng.integers(550, size=changes), "crea"] = rng.choice([np.nan, 55.5, 120], changes)
    checked = gate(second, COLUMNS, schema={"id": "id"}, baseline=stored(gate(first, COLUMNS, schema={"id": "id"})))

    both = first.merge(second, on="id")
    changed = both[both.crea_x.notna() & (both.crea_x != both.crea_y)]
    shift = checked.evidence.baseline.columns["crea"]
    assert (shift.cells_changed, shift.cells_mended) == (len(changed), (both.crea_x.isna() & both.crea_y.notna()).sum())
    lines = {(q["id"], q["value"], q["problem"]) for q in checked.queries if q["problem"].startswith("changed")}
    assert lines == {
        (str(id), "" if np.isnan(new) else f"{new:g}", f"changed since the baseline, which had: {old:g}")
        for id, old, new in changed[["id", "crea_x", "crea_y"]].itertuples(index=False)
    }
    assert checked.evidence.queries == len(checked.queries)


def test_other_spellings_and_another_order_of_levels_are_no_change(gate, baseline):
    columns = COLUMNS | {"ward": {"type": "category", "levels": {"C": [], "B": ["second"], "A": []}}}
    text = (
        cohort(1).replace({"ward": {"B": "second"}, "y": {0: "no", 1: "yes"}}).to_csv(sep=";", decimal=",", index=False)
    )
    checked = gate(text, columns, schema={"id": "id"}, baseline=baseline)
    assert (checked.findings, checked.evidence.baseline.cells_changed) == ({}, 0)


def test_dates_and_text_are_compared_and_no_text_is_kept(gate):
    columns = {"seen": {"type": "date"}, "remark": {"type": "text"}}
    first = gate("id,seen,remark,y\n1,2021-03-04,private words,0\n2,2021-03-05,,1\n", columns, schema={"id": "id"})
    text = "id,seen,remark,y\n1,2021-04-03,other words,0\n2,2021-03-05,,1\n"
    checked = gate(text, columns, schema={"id": "id"}, baseline=stored(first))
    assert [line["problem"].rpartition(": ")[2] for line in checked.queries] == ["2021-03-04", "other text"]
    assert b"private" not in (first.folder / "restricted/cells.bin").read_bytes()


@pytest.mark.parametrize("first_id", ["0", ""])
def test_a_column_whose_values_all_differ_is_compared_by_id(gate, first_id):
    size = 9_000
    first = cohort(1, size).assign(id=[first_id, *range(1, size)], crea=np.arange(size) / 100 + 40)
    earlier = stored(gate(first, COLUMNS, schema={"id": "id"}))
    changed = first.assign(crea=first["crea"].mask(first["id"] == 700, 55.555))[::-1]
    checked = gate(changed, COLUMNS, schema={"id": "id"}, baseline=earlier)
    assert checked.evidence.baseline.cells_changed == 1
    assert [line["problem"].rpartition(": ")[2] for line in checked.queries if line["id"] == "700"] == ["47"]


def test_swapped_levels_block_although_their_shares_are_alike(later):
    found = later(cohort(1).replace({"ward": {"A": "B", "B": "A"}})).findings
    assert set(found) == {"levels-swapped:ward"}
    assert "'A' is now 'B' and 'B' is now 'A'" in found["levels-swapped:ward"].message


def test_without_ids_a_swap_shows_in_the_shares(gate):
    first = cohort(1).assign(ward=np.where(np.arange(600) < 340, "A", "B"))
    swapped = first.replace({"ward": {"A": "B", "B": "A"}})
    assert "levels-swapped:ward" in gate(swapped, COLUMNS, baseline=stored(gate(first, COLUMNS))).findings


@pytest.mark.parametrize("schema", [{"id": "id"}, {}], ids=["by id", "without ids"])
@pytest.mark.parametrize("limit", [30, 100])
def test_a_new_unit_is_named_with_its_true_factor(gate, schema, limit):
    columns = {"creatinine": {"type": "number", "unit": "mg/dL", "min": 0.1, "max": limit}}
    first = cohort(1).eval("creatinine = crea / 88.4").round(2).drop(columns=["crea", "ward"])
    converted = first.assign(creatinine=(first.creatinine * 88.4).round())
    checked = gate(converted, columns, schema=schema, baseline=stored(gate(first, columns, schema=schema)))
    assert "about 88 times larger, as from mg/dL to µmol/L" in checked.findings["unit-change:creatinine"].message


def test_a_baseline_that_kept_no_cells_says_so_and_still_serves(later, baseline):
    (baseline / "restricted/cells.bin").unlink()
    found = later(with_batch(50, crea=np.nan)).findings
    assert {"rows-not-matched", "missing-shift:crea:added"} <= set(found)


def test_damaged_cells_are_refused(later, baseline):
    path = baseline / "restricted/cells.bin"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(CvauditError, match="damaged"):
        later(cohort(1))


def test_a_lost_or_gained_column_is_one_thing_to_do(later):
    checked = later(cohort(1).drop(columns="crea").assign(email="someone@example.org"))
    assert [[found.id for found in item.findings] for item in to_do(checked.evidence)] == [
        ["absent-column:crea", "column-lost:crea"],
        ["direct-identifier:email", "column-gained:email"],
    ]


def test_an_outcome_that_is_no_longer_recorded_comes_first(later):
    first, second, *_ = to_do(later(with_batch(100, y=0, crea=np.nan)).evidence)
    assert first.lead.column == "y"
    assert "still being recorded" in first.lead.action
    assert "to 14.3% (100.0% in the added rows)" in second.lead.message


def test_ids_that_are_written_anew_are_not_taken_for_removed_rows(later):
    renamed = cohort(1).assign(id=[f"P{row}" for row in range(600)])
    assert "written in another way" in later(renamed).findings["rows-removed"].action
    assert "written in another way" not in later(cohort(1)[5:]).findings["rows-removed"].action


def test_rows_that_went_to_another_patient_are_changed(gate):
    roles = {"id": "id", "patient": "mrn"}
    before = cohort(1).assign(mrn=lambda frame: "P" + (frame["id"] // 2).astype(str))
    baseline = stored(gate(before, COLUMNS, schema=roles))
    after = before.assign(mrn=before["mrn"].mask(before["id"] < 40, "Q" + before["mrn"]))
    checked = gate(after, COLUMNS, schema=roles, baseline=baseline)
    assert checked.evidence.baseline.cells_changed == 40
    assert checked.findings["cells-changed:mrn"].count == 40
    assert gate(before[::-1], COLUMNS, schema=roles, baseline=baseline).evidence.baseline.cells_changed == 0


def test_a_value_out_of_range_that_was_taken_out_is_mended(gate):
    before = cohort(1)
    baseline = stored(gate(before.assign(crea=before["crea"].mask(before["id"] < 2, -5)), COLUMNS, schema={"id": "id"}))
    after = before.assign(crea=before["crea"].mask(before["id"] < 2))
    assert gate(after, COLUMNS, schema={"id": "id"}, baseline=baseline).findings["cells-mended:crea"].count == 2
