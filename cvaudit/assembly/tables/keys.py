"""Fingerprints and counts of the fields of stored rows, by which pieces are compared without holding their values."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.arrays import Floats, Indices, Mask
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.extract.fingerprints import Keys, mixed, text_keys

STAY_KEY = ("patient", "stay")  # some sources number each patient's stays from 1


def distinct_keys(rows: PieceRows, name: str) -> Keys:
    """One for each distinct value of a field. A number's key does not depend on how it is written."""
    keys = np.zeros(1, np.uint64)
    if rows.has(name, "text"):
        keys = text_keys(rows.distinct(name))
    if rows.has(name, "number"):
        numbers = rows.distinct(name, "number").to_numpy() + 0.0  # the sum turns -0 into 0
        if rows.has(name, "utc_offset"):
            numbers -= np.nan_to_num(rows.distinct(name, "utc_offset").to_numpy())
        keys = np.where(np.isnan(numbers), keys, mixed(~numbers.view(np.uint64)))
    return _in_field(keys, name)


def _in_field(keys: Keys, name: str) -> Keys:
    """The same value has another key in another field."""
    return mixed(keys + text_keys(pa.array([name])))


def row_keys(rows: PieceRows, names: Iterable[str]) -> Keys:
    keys = np.zeros(len(rows), np.uint64)
    for name in names if len(rows) else ():
        keys += distinct_keys(rows, name).take(rows.codes(name))
    return keys


def frame_keys(frame: pd.DataFrame, names: Iterable[str]) -> Keys:
    """Those that `row_keys` gives to stored rows with the same ids."""
    keys = np.zeros(len(frame), np.uint64)
    for name in names if len(frame) else ():
        keys += _in_field(text_keys(pa.array(frame[name].to_numpy(object), pa.string(), from_pandas=True)), name)
    return keys


def is_blank(rows: PieceRows, name: str) -> Mask:
    """For each distinct value of an id, a code or a time."""
    if rows.has(name, "is_missing"):
        return rows.distinct(name, "is_missing").to_numpy(zero_copy_only=False)
    if rows.has(name, "number"):
        return np.isnan(rows.distinct(name, "number").to_numpy())
    return rows.distinct(name).is_null().to_numpy(zero_copy_only=False)


def blank_rows(rows: PieceRows, *names: str) -> Mask:
    """Those that lack any of these."""
    found = np.zeros(len(rows), bool)
    for name in names:
        found |= rows.having(name, is_blank(rows, name))
    return found


def filled(rows: PieceRows, *names: str) -> PieceRows:
    lacking = blank_rows(rows, *names)
    return rows.where(~lacking) if lacking.any() else rows


def utc_offsets(rows: PieceRows, role: str) -> Floats | float:
    return rows.values(role, "utc_offset") if rows.has(role, "utc_offset") else np.nan


class Combinations(NamedTuple):
    codes: tuple[Indices, ...]  # of each field
    rows: Indices


def combinations(codes: Sequence[np.ndarray], sizes: Sequence[int]) -> Combinations:
    """The combinations of codes that occur, with the number of rows that hold each."""
    shape = [max(size, 1) for size in sizes]
    joined = codes[0].astype(np.int64)
    for own_codes, size in zip(codes[1:], shape[1:], strict=True):
        joined *= size
        joined += own_codes
    if np.prod(shape, dtype=float) <= len(joined):  # counting is then quicker than sorting
        counts = np.bincount(joined)
        found = np.flatnonzero(counts)
        return Combinations(np.unravel_index(found, shape), counts[found])
    found, counts = np.unique(joined, return_counts=True)
    return Combinations(np.unravel_index(found, shape), counts)


def field_combinations(rows: PieceRows, *names: str) -> Combinations:
    return combinations([rows.codes(name) for name in names], [len(rows.distinct(name)) for name in names])
