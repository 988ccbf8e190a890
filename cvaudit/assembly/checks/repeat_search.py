"""Finds the rows of a table that share a key, in memory that grows with the repeats and not with the table.

The rows of a patient who is in one piece alone are searched there. The others' sorted fingerprints are set down in a
file for each piece, and the files are then compared one range of fingerprints at a time.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.assembly.tables.keys import blank_rows, distinct_keys, filled, row_keys
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows, StoredPiece
from cvaudit.extract.cells import Positions
from cvaudit.extract.fingerprints import NO_KEYS, Keys, among
from cvaudit.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_KEYS_AT_ONCE = 2_000_000
_SPARE_SIEVE_BITS = 5  # with these, about one unwanted key in 32 passes the sieve
_MOST_SIEVE_BITS = 24


@dataclass(frozen=True, repr=False)
class RepeatSearch:
    table: LoadedTable
    key: Sequence[str]  # the fields that rows share, among them the patient
    required: Sequence[str]  # a row that lacks one of these is compared with no other
    compared: Sequence[str]  # rows conflict if they fill one of these differently
    jobs: int | None

    def found(self) -> pd.DataFrame:
        """Each row that shares its key: its piece, position and key, and whether it `is_copy` or `conflicts`."""
        pieces = self.table.pieces
        numbers = range(len(pieces))
        is_spread = self._patients_in_several_pieces()
        within = self._map(lambda number: self._search_and_set_down(pieces[number], is_spread[number]), numbers)
        across = _Wanted(self._repeated_across_pieces())

        def fingerprints(number: int) -> pd.DataFrame:
            rows = pieces[number].open()
            rows = filled(rows.where(rows.having("patient", is_spread[number])), *self.required)
            positions = np.union1d(within[number], rows.where(across.among(row_keys(rows, self.key))).positions)
            return self._fingerprints(PieceRows(rows.piece, rows.batch, positions)).assign(piece=np.int32(number))

        rows = pd.concat(self._map(fingerprints, numbers), ignore_index=True)
        conflicts = np.zeros(len(rows), bool)
        for name in self.compared:
            versions = rows.loc[rows[name] != 0, ["key", name]].drop_duplicates()["key"]
            conflicts |= rows["key"].isin(versions[versions.duplicated()]).to_numpy()
        return rows[["piece", "position", "key"]].assign(is_copy=rows["whole"].duplicated(), conflicts=conflicts)

    def _map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return [result for _, result in Workers(self.jobs).stream(work, enumerate(items))]

    def _patients_in_several_pieces(self) -> list[Mask]:
        """For each piece, which of its distinct patients they are."""
        patients = self._map(lambda piece: distinct_keys(piece.open(), "patient"), self.table.pieces)
        spread = pd.Index(_repeated(np.concatenate([pd.unique(keys) for keys in patients])))
        return [spread.get_indexer(pd.Index(keys)) >= 0 for keys in patients]

    def _search_and_set_down(self, piece: StoredPiece, is_spread: Mask) -> Positions:
        """The positions of the rows that share a key, among the patients who are in this piece alone."""
        rows = filled(piece.open(), *self.required)
        keys = row_keys(rows, self.key)
        goes_on = rows.having("patient", is_spread)
        np.sort(keys[goes_on]).tofile(_keys_file(piece))
        return rows.where(_Wanted(_repeated(keys[~goes_on])).among(keys)).positions

    def _repeated_across_pieces(self) -> Keys:
        files = [_keys_file(piece) for piece in self.table.pieces]
        size = NO_KEYS.itemsize
        ranges = 1 + sum(file.stat().st_size for file in files) // size // _KEYS_AT_ONCE
        starts = np.arange(ranges, dtype=np.uint64) * np.uint64((2**64 - 1) // ranges)

        def cuts_in(file: Path) -> list[int]:
            keys = np.fromfile(file, np.uint64)
            return [*keys.searchsorted(starts).tolist(), len(keys)]

        cuts = self._map(cuts_in, files)

        def repeated_in(number: int) -> Keys:
            parts = []
            for file, cut in zip(files, cuts, strict=True):
                parts.append(np.fromfile(file, np.uint64, cut[number + 1] - cut[number], offset=cut[number] * size))
            return _repeated(np.concatenate(parts))

        repeated = self._map(repeated_in, range(ranges))
        for file in files:
            file.unlink()
        return np.concatenate(repeated)

    def _fingerprints(self, rows: PieceRows) -> pd.DataFrame:
        """That of a compared field is 0 where the field is blank."""
        columns = {
            "position": rows.positions.astype(np.int32),
            "key": row_keys(rows, self.key),
            "whole": row_keys(rows, rows.fields),
        }
        for name in self.compared:
            columns[name] = np.where(blank_rows(rows, name), np.uint64(0), row_keys(rows, [name]))
        return pd.DataFrame(columns)


def _repeated(keys: Keys) -> Keys:
    """Sorted, and each once."""
    ordered = np.sort(keys)
    return np.unique(ordered[1:][ordered[1:] == ordered[:-1]])


class _Wanted:
    """Some keys to look for. A sieve of their first bits rules most others out, far quicker than a search would."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys  # sorted
        bits = min(len(keys).bit_length() + _SPARE_SIEVE_BITS, _MOST_SIEVE_BITS)
        self._shift = np.uint64(64 - bits)
        self._sieve = np.zeros(2**bits, bool)
        self._sieve[keys >> self._shift] = True

    def among(self, keys: Keys) -> Mask:
        """Which of these are wanted."""
        found = self._sieve.take((keys >> self._shift).view(np.int64))
        passed = np.flatnonzero(found)
        found[passed] = among(keys.take(passed), self._keys)
        return found


def _keys_file(piece: StoredPiece) -> Path:
    return piece.path.with_suffix(".keys")
