"""Of two results for one time, the one known later is a correction."""

import pytest

from tests.assembly.building import built, refusal, unused_settings

TAKEN = "2020-03-01 11:00"
COLUMNS = {verb: {verb: "labs"} for verb in ("max", "first", "last")}


def values(folder, known, test="urea", taken=TAKEN, columns=COLUMNS):
    """A result of 9, known at noon, and then one of 5. The prediction is at 10:00 on the next day."""
    labs = f"id,at,seen,test,result,unit\na,{taken},2020-03-01 12:00,urea,9,g\na,{taken},{known},{test},5,g\n"
    labs += f"b,{TAKEN},{TAKEN},urea,1,g\n"
    keys = {"tables": {"labs": {"known": "seen"}}, "window": "(, predict]", "columns": columns}
    found = built(folder, {"labs.csv": labs}, **keys)
    return [found[name][0] for name in columns]


def test_it_wins_over_ties(tmp_path):
    assert values(tmp_path, "2020-03-01 15:00") == ["5", "5", "5"]


@pytest.mark.parametrize(
    "second",
    [
        pytest.param({"known": "2020-03-02 11:00"}, id="after the prediction"),
        pytest.param({"known": "2020-03-01 12:00"}, id="known together"),
        pytest.param({"known": "2020-03-01 15:00", "test": "urea-bedside"}, id="another test"),
        pytest.param({"known": "2020-03-01 15:00", "taken": "2020-03-01"}, id="only the same day"),
    ],
)
def test_what_is_no_correction(tmp_path, second):
    assert values(tmp_path, **second) == ["9", "9", "9"]


@pytest.mark.parametrize(("known", "expected"), [("2020-03-02 11:00", "5"), ("", "7"), ("2020-03-01", "7")])
def test_hindsight_takes_any_that_is_surely_later(tmp_path, known, expected):
    assert values(tmp_path, known, columns={"x": {"last": "labs", "hindsight": True, "ties": "mean"}}) == [expected]


def hospital(column, later="5", flag="high", sample="s1", taken=TAKEN, **table):
    """A result of 9 and a later row for its time, and then a result of 3 for another."""
    labs = f"""id,at,seen,sample,test,result,unit,flag
a,{taken},2020-03-01 12:00,s1,urea,9,g,high
a,{taken},2020-03-01 15:00,{sample},urea,{later},g,{flag}
a,2020-02-28 13:00,2020-02-28 14:00,s3,urea,3,g,
"""
    tables = {"labs": {"known": "seen"} | table}
    return {"files": {"labs.csv": labs}, "tables": tables, "window": "(, predict]", "columns": {"x": column}}


def cell(folder, column, **keys):
    return built(folder, **hospital(column, **keys))["x"][0]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ({"max": "labs"}, "5"),
        ({"mean": "labs"}, "4"),
        ({"max": "labs", "by": "known"}, "5"),
        ({"max": "labs", "valid": [6, 10]}, ""),
        ({"any": "labs", "valid": {"min": 6}}, "0"),
        ({"value": "labs", "window": "[index, predict]"}, "5"),
    ],
    ids=str,
)
def test_no_verb_takes_a_result_that_was_corrected(tmp_path, column, expected):
    assert cell(tmp_path, column) == expected


def test_the_replaced_rows_are_counted(tmp_path):
    rows = built(tmp_path, **hospital({"max": "labs"})).evidence.columns["x"].rows
    assert (rows.used, rows.corrected) == (4, 2)  # in the windows of two stays


@pytest.mark.parametrize(
    ("column", "replaced", "added"),
    [({"sum": "labs"}, "8", "17"), ({"count": "labs"}, "2", "3"), ({"distinct": "labs.result"}, "2", "3")],
    ids=str,
)
def test_a_total_must_be_told_whether_the_later_row_adds(tmp_path, column, replaced, added):
    assert "'corrections: values'" in refusal(tmp_path, **hospital(column))
    assert cell(tmp_path, column, corrections="values") == replaced
    assert cell(tmp_path, column, corrections="none") == added


@pytest.mark.parametrize("taken", [TAKEN, "2020-03-01"])
@pytest.mark.parametrize(("own_id", "expected"), [("s1", "8"), ("s2", "17")])
def test_an_id_tells_a_correction_from_another_sample(tmp_path, taken, own_id, expected):
    keys = hospital({"sum": "labs"}, sample=own_id, taken=taken)
    keys["tables"]["labs"]["sample"] = "sample"
    assert built(tmp_path, **keys)["x"][0] == expected


@pytest.mark.parametrize(
    ("column", "later", "withdrawn", "kept"),
    [
        ({"max": "labs"}, {"later": ""}, "3", "9"),
        ({"last": "labs"}, {"later": "haemolysed"}, "3", "9"),
        ({"any": "labs", "where": {"flag": ["high"]}}, {"flag": "normal"}, "0", "1"),
    ],
    ids=str,
)
def test_the_table_must_say_whether_a_row_with_no_value_withdraws(tmp_path, column, later, withdrawn, kept):
    assert "'corrections: rows'" in refusal(tmp_path, **hospital(column, **later))
    assert cell(tmp_path, column, **later, corrections="rows") == withdrawn
    assert cell(tmp_path, column, **later, corrections="values") == kept


def test_a_correction_need_not_give_the_column_a_value(tmp_path):
    assert cell(tmp_path, {"max": "labs"}, later="<1", censored="missing") == "3"
    assert cell(tmp_path, {"any": "labs.flag"}, flag="") == "0"


def test_a_blank_in_a_wide_table_withdraws_nothing(tmp_path):
    assert cell(tmp_path, {"max": "labs.result"}, later="", value=None, code=None, unit=None) == "9"


def test_the_settings_need_a_known_time(tmp_path):
    assert "'known'" in refusal(tmp_path, tables={"labs": {"corrections": "rows"}})


def test_a_table_of_dates_with_no_ids_cannot_use_the_setting(tmp_path):
    keys = hospital({"max": "labs"}, corrections="values")
    files = {"labs.csv": "id,at,seen,test,result,unit\na,2020-03-01,2020-03-01 12:00,urea,9,g\n"}
    assert "tables.labs.corrections" in unused_settings(tmp_path, **keys | {"files": files})
