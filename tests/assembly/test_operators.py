"""A sign in a column of its own means what it means in front of the number."""

import pytest

from tests.assembly.building import build_file, built, write_hospital
from tests.assembly.gating import gate_file
from tests.assembly.test_fhir import exported, result

VISITS = "person_id,visit_occurrence_id,visit_concept_id,visit_start_date,visit_end_date\n"
RESULTS = "person_id,measurement_concept_id,measurement_date,value_as_number,range_high,operator_concept_id\n"
OPERATORS = {"lt": "4171756", "le": "4171754.0", "gt": "4172704", "ge": "4171755", "eq": "4172703", "0": "0", "no": ""}


def omop(folder, operators=OPERATORS, table=None, **keys):
    files = {
        "visit_occurrence.csv": VISITS + "".join(f"{name},1,9201,2020-03-02,2020-03-05\n" for name in operators),
        "measurement.csv": RESULTS + "".join(f"{name},1,2020-03-01,0.5,8,{op}\n" for name, op in operators.items()),
    }
    definition = {"format": "omop", "tables": {"measurements": table or {}}, "index": {"from": "visits"}}
    return write_hospital(folder, definition | {"columns": {"x": {"last": "measurements"}}} | keys, files)


@pytest.mark.parametrize(
    ("condition", "patients"),
    [("x < 0.5", ["le", "lt"]), ("x > 0.5", ["ge", "gt"]), ("x == 0.5", ["0", "eq", "no"])],
)
def test_a_value_at_a_limit_lies_beyond_it(tmp_path, condition, patients):
    assert build_file(omop(tmp_path, eligibility=[condition]))["patient"] == patients


@pytest.mark.parametrize(("censored", "below", "above"), [("half", 0.25, 0.5), ("missing", 0, 0)])
def test_the_table_says_what_becomes_of_it(tmp_path, censored, below, above):
    findings, _, cohort = gate_file(omop(tmp_path, table={"censored": censored}))
    values = cohort.set_index("patient")["x"].fillna(0)
    assert values[["lt", "gt", "eq"]].tolist() == pytest.approx([below, above, 0.5])
    assert findings["censored:measurements"].count == 4


def test_an_unknown_operator_is_not_taken_for_equality(tmp_path):
    findings, _, cohort = gate_file(omop(tmp_path, {"a": "", "b": "123"}))
    assert cohort["x"].fillna(0).tolist() == [0.5, 0]
    assert findings["unreadable:measurements"].severity == "warn"


def test_it_does_not_describe_another_column(tmp_path):
    assert set(build_file(omop(tmp_path, table={"value": "range_high", "censored": "half"}))["x"]) == {"8"}


def test_any_table_may_name_a_column_of_signs(tmp_path):
    labs = "id;at;test;sign;result;unit\na;2020-03-01 11:00;urea;<;1,5;g\nb;2020-03-01 11:00;urea;<;-1;g\n"
    tables = {"labs": {"operator": "sign", "censored": "half", "missing": [-1]}}
    found = built(tmp_path, {"labs.csv": labs}, tables=tables, columns={"x": {"last": "labs"}})
    assert [float(cell or 0) for cell in found["x"]] == pytest.approx([0.75, 0, 0, 0])


@pytest.mark.parametrize("keys", [{}, {"value": "valueQuantity.value"}])
def test_a_fhir_quantity_keeps_its_comparator(tmp_path, keys):
    below = result(0, valueQuantity={"value": 0.5, "comparator": "<"})
    _, row = exported(tmp_path, [below], "labs", {"x": {"last": "labs"}}, keys=keys | {"censored": "half"})
    assert row["x"] == pytest.approx(0.25)


def below_limit(folder, column, **keys):
    labs = "id,at,test,sign,result,unit\na,2020-03-01 11:00,trop,<,0.04,g\nb,2020-03-01 11:00,trop,=,0.04,g\n"
    return built(folder, {"labs.csv": labs}, tables={"labs": {"operator": "sign"}}, columns={"x": column}, **keys)


@pytest.mark.parametrize(("verb", "expected"), [("any", "0"), ("count", "0"), ("max", "0.04")])
def test_it_is_a_valid_value_and_does_not_reach_a_threshold(tmp_path, verb, expected):
    assert below_limit(tmp_path, {verb: "labs", "valid": {"min": 0.04}})["x"][0] == expected


@pytest.mark.parametrize("column", [{"mean": "labs"}, {"sum": "labs"}, {"first": "labs", "ties": "mean"}], ids=str)
def test_arithmetic_on_one_value_leaves_it_beyond_its_limit(tmp_path, column):
    assert below_limit(tmp_path, column, eligibility=["x >= 0.04"])["patient"] == ["b"]


def test_as_text_it_keeps_its_sign(tmp_path):
    assert below_limit(tmp_path, {"first": "labs", "type": "text"})["x"] == ["<0.04", "", "0.04", ""]
