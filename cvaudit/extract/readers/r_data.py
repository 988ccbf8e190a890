"""A data frame saved by R, alone in an .rds file or among other objects in an .RData file. Nothing in it is run."""

import warnings
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from rdata.conversion import convert_char
from rdata.parser import RObject, RObjectType, parse_data

from cvaudit.errors import CvauditError
from cvaudit.extract.cells import Cells, SourceTable
from cvaudit.extract.choices import Choices
from cvaudit.extract.header import ReadRequest
from cvaudit.extract.limits import refuse_size
from cvaudit.extract.readers.display_formats import clock_or_duration, day_after
from cvaudit.extract.readers.errors import damaged
from cvaudit.extract.readers.frame import series_cells
from cvaudit.extract.readers.sheet_choice import asked_for_sheets, choose_sheet
from cvaudit.extract.readers.text_file import NAME_THE_ENCODING, unpacked
from cvaudit.extract.readers.typed_columns import in_blocks, with_meaning
from cvaudit.study.spelling import code_key

_EPOCH = datetime(1970, 1, 1)
_COMPRESSIONS = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}
_DIFFTIME_UNITS = {"secs": "seconds", "mins": "minutes", "hours": "hours", "days": "days", "weeks": "weeks"}
_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_HAVEN_ATTRIBUTES = ("labels", "na_values", "na_range")
_MISSING_INTEGER64 = np.iinfo(np.int64).min
_NOT_A_VALUE = "(a list or matrix)"


@dataclass(frozen=True, repr=False)
class _Value:
    """An R object, with the encoding of any text in it that does not state its own."""

    raw: RObject
    encoding: str

    def inner(self, raw: RObject) -> "_Value":
        return _Value(raw.referenced_object or raw, self.encoding)

    def pairs(self) -> dict[str, "_Value"]:
        """The entries of a list of named values, which is how attributes and a workspace are stored."""
        entries = {}
        link = self.raw
        while link.info.type is RObjectType.LIST and link.tag is not None:
            symbol = self.inner(link.tag).raw
            first, link = link.value
            entries[str(self._text(symbol.value))] = self.inner(first)
        return entries

    def attribute(self, name: str) -> "_Value | None":
        return None if self.raw.attributes is None else self.inner(self.raw.attributes).pairs().get(name)

    def listed(self, attribute: str) -> list[Any]:
        value = self.attribute(attribute)
        return [] if value is None or value.raw.info.type not in _VECTORS else value.array().to_pylist()

    def array(self) -> pa.Array:
        if self.raw.info.type is RObjectType.STR:
            return pa.array([self._text(char) for char in self.raw.value], pa.string())
        numbers = np.ma.getdata(self.raw.value)
        return pa.array(numbers, mask=np.ma.getmaskarray(self.raw.value) | pd.isna(numbers))

    def _text(self, char: RObject) -> str | None:
        text = convert_char(char, default_encoding=self.encoding)
        return text.decode(self.encoding) if isinstance(text, bytes) else text


def read_r_data(path: Path, request: ReadRequest) -> SourceTable:
    try:
        with warnings.catch_warnings(action="ignore"):  # rdata's warnings quote cells
            return _read(path, request)
    except CvauditError:
        raise
    except UnicodeError:
        cause = "Some of its text is not in the encoding that the file states."
        raise CvauditError(str(path), cause, f"Save it as UTF-8, or {NAME_THE_ENCODING}.") from None
    except Exception as error:  # rdata has no error of its own
        if "RObjectType" not in str(error):
            raise damaged(path, "R data") from None
        cause = "It holds a kind of R object that cannot be read, such as a fitted model or raw bytes."
        raise CvauditError(
            str(path), cause, "In R, save the table alone, without such objects, with saveRDS."
        ) from None


def _read(path: Path, request: ReadRequest) -> SourceTable:
    frames = _data_frames(path, request)
    names = asked_for_sheets(path, list(frames), request) if len(frames) > 1 else list(frames)
    name = choose_sheet(path, {name: [frames[name].listed("names")] for name in names}, request)
    frame = frames[name]
    header = [text or "" for text in frame.listed("names")]
    rows = _row_count(frame)
    refuse_size(str(path), len(header), rows)

    vectors = [frame.inner(raw) for raw in frame.raw.value]
    descriptions = {}
    for column, vector in zip(header, vectors, strict=True):
        if label := vector.listed("label"):
            descriptions[column] = str(label[0])
    return SourceTable.loaded(
        path.name,
        header,
        in_blocks([_column(vector, rows) for vector in vectors]),
        notes=("Read as an R data frame." if len(frames) == 1 else f"Read from the R data frame '{name}'.",),
        choices=Choices(sheet=name if len(frames) > 1 else None),
        descriptions=descriptions,
    )


def _data_frames(path: Path, request: ReadRequest) -> dict[str, _Value]:
    with path.open("rb") as file:
        start = file.read(max(map(len, _COMPRESSIONS)))
    compression = next((suffix for mark, suffix in _COMPRESSIONS.items() if start.startswith(mark)), "")
    parsed = parse_data(unpacked(path, compression))
    top = _Value(parsed.object, request.file.encoding or parsed.extra.encoding or "utf-8")

    objects = top.pairs() or {path.stem: top}
    if top.raw.info.type is RObjectType.VEC and not _is_frame(top):  # a named list of tables
        objects = dict(zip(top.listed("names"), map(top.inner, top.raw.value), strict=False))
    frames = {name: value for name, value in objects.items() if _is_frame(value)}
    if not frames:
        raise CvauditError(str(path), "It holds no data frame.", "In R, save one with saveRDS(as.data.frame(x), …).")
    return frames


def _is_frame(value: _Value) -> bool:
    return "data.frame" in value.listed("class")


def _row_count(frame: _Value) -> int:
    """R stores the row names 1 to n as NA and then n or -n."""
    row_names = frame.listed("row.names")
    if len(row_names) == 2 and row_names[0] is None:
        return abs(row_names[1])
    return len(row_names)


def _column(vector: _Value, rows: int) -> Cells:
    if vector.raw.info.type not in _VECTORS or len(vector.raw.value) != rows:
        return Cells(pa.array([_NOT_A_VALUE]), np.zeros(rows, np.intp))
    classes = vector.listed("class")
    values = vector.array()
    if "factor" in classes:
        levels = pa.array([None, *vector.listed("levels")], pa.string())  # R counts from 1
        return Cells.of(levels.take(values))
    if "integer64" in classes:  # whole numbers, stored in the bits of a float
        integers = np.ma.getdata(vector.raw.value).view(np.int64)
        return Cells.of(pa.array(integers, mask=integers == _MISSING_INTEGER64))
    if "POSIXct" in classes:
        moments = pd.to_datetime(values.to_pandas(), unit="s", utc=True).dt.round("ms")
        zone = next(iter(vector.listed("tzone")), None)
        return series_cells(moments.dt.tz_convert(zone or "UTC"))
    if "Date" in classes:
        return with_meaning(Cells.of(values), partial(day_after, _EPOCH))
    if "hms" in classes:
        return with_meaning(Cells.of(values), clock_or_duration)
    if "difftime" in classes:
        unit = _DIFFTIME_UNITS[vector.listed("units")[0]]
        return with_meaning(Cells.of(values), lambda amount: timedelta(**{unit: amount}))
    if any(map(vector.attribute, _HAVEN_ATTRIBUTES)):
        return _labelled(vector, values.to_pandas())
    return Cells.of(values)


def _labelled(vector: _Value, values: pd.Series) -> Cells:
    """The package haven keeps the value labels and declared missing codes of other packages as attributes."""
    is_missing = values.isin(vector.listed("na_values"))
    if limits := vector.listed("na_range"):
        is_missing |= values.between(*limits)
    codes = vector.attribute("labels")
    names = codes.listed("names") if codes else []
    labels = {code_key(str(code)): name for code, name in zip(vector.listed("labels"), names, strict=False)}
    return replace(series_cells(values.mask(is_missing)), labels=labels)
