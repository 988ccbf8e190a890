"""What a source stored with a type or a format keeps that meaning."""

import gzip
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from rdata.conversion import convert_python_to_r_data, convert_python_to_r_object
from rdata.conversion.to_r import build_r_list
from rdata.unparser import unparse_file

from cvaudit.errors import CvauditError
from cvaudit.extract.readers.typed_columns import as_typed_before_cutting
from cvaudit.extract.rows import read_rows
from cvaudit.study.column import Column
from cvaudit.study.table_schema import FileSettings

WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}
DAY = datetime(2021, 7, 1)
MOMENT = datetime(2021, 7, 1, 8, 30)
SINCE_1960 = MOMENT - datetime(1960, 1, 1)
SINCE_1582 = MOMENT - datetime(1582, 10, 14)


def values(source, **column):
    return read_rows(source, {"x": Column(**column)}).values["x"].tolist()


def formatted(tmp_path, suffix, display_format, number):
    path = tmp_path / f"extract.{suffix}"
    WRITERS[suffix](pd.DataFrame({"x": [float(number)]}), path, variable_format={"x": display_format})
    return path


@pytest.mark.parametrize(
    ("suffix", "display_format", "number", "expected"),
    [
        ("dta", "%tdDD/NN/CCYY", SINCE_1960.days, DAY),
        ("dta", "%-dD_m_Y", SINCE_1960.days, DAY),
        ("dta", "%tcCCYY.NN.DD_HH:MM", 1000 * SINCE_1960.total_seconds(), MOMENT),
        ("dta", "%tC", 1000 * (SINCE_1960.total_seconds() + 27), MOMENT),
        ("dta", "%tw", 61 * 52 + 1, datetime(2021, 1, 8)),
        ("dta", "%tmMon_CCYY", 61 * 12 + 6, DAY),
        ("dta", "%tq", 61 * 4 + 2, DAY),
        ("dta", "%th", 61 * 2 + 1, DAY),
        ("sav", "MOYR8", SINCE_1582.days * 86400, DAY),
        ("sav", "QYR8", SINCE_1582.days * 86400, DAY),
        ("sav", "EDATE10", SINCE_1582.days * 86400, DAY),
        ("sav", "DATETIME20", SINCE_1582.total_seconds(), MOMENT),
        ("xpt", "DDMMYYP10.", SINCE_1960.days, DAY),
        ("xpt", "MONYY7.", SINCE_1960.days, DAY),
        ("xpt", "E8601DA10.", SINCE_1960.days, DAY),
        ("xpt", "DTDATE9.", SINCE_1960.total_seconds(), MOMENT),
    ],
)
def test_dates_in_any_display_format(tmp_path, suffix, display_format, number, expected):
    assert values(formatted(tmp_path, suffix, display_format, number), type="date") == [expected]


@pytest.mark.parametrize(
    ("suffix", "display_format", "number", "unit", "expected"),
    [
        ("sav", "TIME8", 36 * 3600, "hours", 36),
        ("sav", "DTIME11", 36 * 3600, "days", 1.5),
        ("xpt", "HHMM5.", 5400, "minutes", 90),
        ("xpt", "PERCENT8.1", 0.57, "%", 57),
        ("xpt", "PERCENT8.1", 0.57, None, 0.57),
        ("dta", "%ty", 2021, None, 2021),
    ],
)
def test_other_display_formats(tmp_path, suffix, display_format, number, unit, expected):
    assert values(formatted(tmp_path, suffix, display_format, number), type="number", unit=unit) == [expected]


def test_a_code_among_dates_can_be_declared_missing(tmp_path):
    rows = read_rows(formatted(tmp_path, "dta", "%td", 99999999), {"x": Column(type="date", missing=["99999999"])})
    assert rows.values["x"].isna().all() and not rows.unreadable["x"].any()


def test_single_precision_gives_what_was_typed(tmp_path):
    frame = pd.DataFrame({"x": np.array([1.2, np.nan, 123456792], "float32"), "y": 1})
    frame.to_stata(tmp_path / "x.dta", write_index=False)
    assert values(tmp_path / "x.dta", type="number")[::2] == [1.2, 123456792]


@given(st.integers(-9999, 9999), st.sampled_from([4, 5, 6]))
def test_a_number_that_sas_shortened_gives_what_was_typed(hundredths, width):
    typed = hundredths / 100
    bits = np.array([typed]).view(np.uint64)
    dropped = np.uint64(64 - 8 * width)
    (stored,) = (bits >> dropped << dropped).view(float)
    assert as_typed_before_cutting(8 * width - 12, stored) == typed


@pytest.mark.parametrize("scale", [0, 4])
def test_long_decimals_keep_their_digits(tmp_path, scale):
    ids = ["110000000000000000", "110000000000000001"]
    table = pa.table({"id": pa.array(map(Decimal, ids), pa.decimal128(38, scale)), "x": [1, 2]})
    parquet.write_table(table, tmp_path / "x.parquet")
    assert read_rows(tmp_path / "x.parquet", {"x": Column(type="number")}, id="id").ids.tolist() == ids


@given(st.integers(-(10**6), 10**6), st.sampled_from([object, "timedelta64[s]", "timedelta64[ns]"]))
def test_durations_are_read_in_the_column_s_unit(minutes, dtype):
    frame = pd.DataFrame({"x": pd.Series([timedelta(minutes=minutes)], dtype=dtype)})
    assert values(frame, type="number", unit="min") == [minutes]
    assert values(frame, type="number") == [minutes / 1440]
    assert np.isnan(values(frame, type="number", unit="kg")).all()


def test_a_time_is_a_number_only_in_a_unit_of_time():
    frame = pd.DataFrame({"x": [time(1, 30)]})
    assert values(frame, type="number", unit="h") == [1.5]
    assert np.isnan(values(frame, type="number")).all()


def test_text_that_cannot_be_decoded_is_refused_with_its_place(tmp_path):
    path = tmp_path / "x.sav"
    pyreadstat.write_sav(pd.DataFrame({"x": ["fine", "cafQs"]}), path)
    path.write_bytes(path.read_bytes().replace(b"cafQs", b"caf\xe9s"))
    with pytest.raises(CvauditError, match=r"row 2, column 'x'.*--encoding"):
        values(path, type="text")
    rows = read_rows(path, {"x": Column(type="text")}, file=FileSettings(encoding="cp1252"))
    assert rows.values["x"].tolist() == ["fine", "cafés"]


def r_frame(path, numbers, attributes):
    """A data frame whose one column has these attributes."""
    data = convert_python_to_r_data(pd.DataFrame({"x": numbers}))
    (column,) = data.object.value
    column.info.attributes = True
    column.attributes = r_pairs(attributes)
    unparse_file(path, data)
    return path


def r_pairs(attributes):
    symbol = rdata.conversion.to_r.ConverterFromPythonToR().convert_to_r_sym
    return build_r_list([(symbol(name), r_object(value)) for name, value in attributes.items()])


def r_object(value):
    """A dictionary becomes a named vector."""
    if not isinstance(value, dict):
        return convert_python_to_r_object(value)
    vector = convert_python_to_r_object(np.array(list(value.values())))
    vector.info.attributes = True
    vector.attributes = r_pairs({"names": np.array(list(value))})
    return vector


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_an_r_data_frame(tmp_path, compression):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int32"),
            "sex": pd.Categorical(["M", None], ["F", "M"]),
            "flag": pd.array([True, None], "boolean"),
            "ward": pd.array(["Hôpital", None], "string[python]"),
            "lab": [np.nan, 1.5],
        }
    )
    rdata.write_rds(tmp_path / "x.rds", frame, compression=compression)
    types = {"n": "integer", "sex": "text", "flag": "binary", "ward": "text", "lab": "number"}
    rows = read_rows(tmp_path / "x.rds", {name: Column(type=kind) for name, kind in types.items()})
    assert rows.values.iloc[0].tolist()[:4] == [1, "M", 1, "Hôpital"]
    assert rows.values.iloc[1].isna().tolist() == [True, True, True, True, False]
    assert not rows.unreadable.any(axis=None)


@pytest.mark.parametrize(
    ("number", "attributes", "column", "expected"),
    [
        (18809.0, {"class": "Date"}, {"type": "date"}, DAY),
        (1625124600.0, {"class": "POSIXct", "tzone": "Europe/London"}, {"type": "date"}, MOMENT),
        (36.0, {"class": "difftime", "units": "hours"}, {"type": "number", "unit": "days"}, 1.5),
    ],
)
def test_r_s_dates_and_durations(tmp_path, number, attributes, column, expected):
    assert values(r_frame(tmp_path / "x.rds", [number], attributes), **column) == [expected]


def test_haven_s_labels_are_levels(tmp_path):
    path = r_frame(tmp_path / "x.rds", [2.0, 1.0], {"labels": {"No": 1.0, "Yes": 2.0}})
    assert values(path, type="binary") == [1, 0]


@pytest.mark.parametrize("labels", [{}, {"labels": {"Not known": 999.0}}])
@pytest.mark.parametrize("declared", [{"na_values": 999.0}, {"na_range": np.array([900, np.inf])}])
def test_haven_s_missing_codes_are_missing_with_or_without_labels(tmp_path, labels, declared):
    path = r_frame(tmp_path / "x.rds", [50.0, 999.0], labels | declared)
    np.testing.assert_equal(values(path, type="number"), [50, np.nan])


def test_r_s_long_integers_keep_every_digit(tmp_path):
    bits = np.array([2**53 + 1, -1, np.iinfo(np.int64).min]).view(float)
    path = r_frame(tmp_path / "x.rds", bits, {"class": "integer64"})
    *numbers, absent = values(path, type="text")
    assert numbers == ["9007199254740993", "-1"]
    assert pd.isna(absent)


@pytest.mark.parametrize("r_type", [24, 252], ids=["raw bytes", "an unbound value, as in a fitted model"])
def test_an_r_object_that_cannot_be_read_is_not_called_damage(tmp_path, r_type):
    path = tmp_path / "x.rds"
    rdata.write_rds(path, np.array([7], np.int32), compression=None)
    header = path.read_bytes()[:-12]  # before the vector's type, length and value
    path.write_bytes(header + r_type.to_bytes(4) + (1).to_bytes(4) + b"a")
    with pytest.raises(CvauditError, match="kind of R object"):
        values(path, type="number")


def test_a_workspace_gives_the_frame_with_the_declared_columns(tmp_path):
    path = tmp_path / "x.RData"
    frames = {"key": pd.DataFrame({"y": [1.0]}), "old": pd.DataFrame({"x": [2.0]}), "seed": 1}
    rdata.write_rda(path, frames)
    assert values(path, type="number") == [2]
    rdata.write_rda(path, frames | {"new": pd.DataFrame({"x": [3.0]})})
    with pytest.raises(CvauditError, match="2 sheets"):
        values(path, type="number")
    assert read_rows(path, {"x": Column(type="number")}, file=FileSettings(sheet="new")).values["x"][0] == 3


def test_an_r_file_that_holds_no_table_says_so(tmp_path):
    rdata.write_rds(tmp_path / "x.rds", np.arange(3.0))
    with pytest.raises(CvauditError, match="no data frame"):
        values(tmp_path / "x.rds", type="number")
    (tmp_path / "x.rds").write_bytes(gzip.compress(b"x\n1\n"))
    with pytest.raises(CvauditError, match="cannot be read as R data"):
        values(tmp_path / "x.rds", type="number")


def test_a_date_object_past_2199_is_a_date():
    assert values(pd.DataFrame({"x": [date(2305, 1, 2)]}), type="date") == [datetime(2305, 1, 2)]
