"""Which clock a column's times are written by, and how they are moved to the hospital's."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum, IntEnum, auto
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.extract.cells import Positions
from cvaudit.extract.parsing.dates import DAY

_START_OF_1970 = datetime(1970, 1, 1, tzinfo=UTC)


class Clock(Enum):
    """How one time is written."""

    NO_OFFSET = auto()  # so it is taken to be the hospital's
    MIDNIGHT = auto()  # with any offset, beside other times of day
    UTC = auto()
    OTHER_OFFSET = auto()


def clocks_of(seconds: Floats, offsets: Floats | None, codes: Positions) -> frozenset[Clock]:
    """Those that some row has. `codes` gives each row's position among the times."""
    is_filled = ~np.isnan(seconds)
    masks = {Clock.NO_OFFSET: is_filled}
    if offsets is not None:
        has_offset = is_filled & ~np.isnan(offsets)
        masks[Clock.NO_OFFSET] = is_filled & ~has_offset
        if has_offset.any():
            is_timed = has_offset & ~_are_midnights(seconds)
            masks[Clock.MIDNIGHT] = has_offset & ~is_timed
            masks[Clock.UTC] = is_timed & (offsets == 0)
            masks[Clock.OTHER_OFFSET] = is_timed & (offsets != 0)
    return frozenset(clock for clock, mask in masks.items() if mask.any() and mask[codes].any())


def is_in_utc(clocks: Collection[Clock]) -> bool:
    """Beside other offsets, one of zero is a local clock's, as in a British winter."""
    return Clock.UTC in clocks and Clock.OTHER_OFFSET not in clocks


class Midnight(IntEnum):
    """The clock by which a date may have been stored as a timestamp. A database shows it in a zone of its own."""

    AS_WRITTEN = auto()
    IN_UTC = auto()
    IN_HOSPITAL = auto()


ANY_MIDNIGHT = frozenset(Midnight)


class Times(NamedTuple):
    seconds: Floats
    offsets: Floats | None
    clocks: frozenset[Clock]
    midnights: frozenset[Midnight] | None  # by which every time with an offset is one; None if no time has an offset


def shared_midnights(of_pieces: Iterable[frozenset[Midnight] | None]) -> frozenset[Midnight]:
    """Those by which a whole column holds dates."""
    return ANY_MIDNIGHT.intersection(*(midnights for midnights in of_pieces if midnights is not None))


def read_times(
    seconds: Floats, offsets: Floats | None, codes: Positions, zone: str | None, allowed: frozenset[Midnight]
) -> Times:
    """Times with an offset that are all midnights become dates. The others are put on the hospital's clock.

    A date keeps no offset, so that 30 days later is the same day whether or not the clocks have changed.
    """
    clock = HospitalClock(zone) if zone else None
    midnights = None
    if offsets is not None and (is_zoned := _is_zoned(seconds, offsets, codes)).any():
        by_clock = {Midnight.AS_WRITTEN: seconds, Midnight.IN_UTC: seconds - offsets}
        if clock:
            by_clock[Midnight.IN_HOSPITAL], _ = clock.times(seconds, offsets)
        midnights = frozenset(
            each for each in allowed & set(by_clock) if _are_midnights(by_clock[each][is_zoned]).all()
        )
        if midnights:
            seconds = np.where(is_zoned, by_clock[min(midnights)], seconds)
            offsets = None
    clocks = clocks_of(seconds, offsets, codes)
    if clock:
        seconds, offsets = clock.times(seconds, offsets)
    return Times(seconds, offsets, clocks, midnights)


def _is_zoned(seconds: Floats, offsets: Floats, codes: Positions) -> Mask:
    """The distinct times include those of rows that a table's `where` has left out."""
    is_held = np.zeros(len(seconds), bool)
    is_held[codes] = True
    return is_held & ~np.isnan(seconds - offsets)


def _are_midnights(seconds: Floats) -> Mask:
    return np.floor(seconds / DAY) * DAY == seconds


@dataclass(frozen=True)
class HospitalClock:
    zone: str

    def times(self, seconds: Floats, offsets: Floats | None) -> tuple[Floats, Floats | None]:
        """The same instants by this clock, and their new offsets.

        A time with no offset is on this clock already, and gains its offset. A midnight does not, as it may be a date.
        """
        instants = seconds - (np.nan if offsets is None else offsets)
        has_offset = ~np.isnan(instants)
        is_local = ~has_offset & ~np.isnan(seconds) & ~_are_midnights(seconds)
        if not (has_offset | is_local).any():
            return seconds, None
        new_offsets = np.full(len(seconds), np.nan)
        new_offsets[has_offset] = _offsets(instants[has_offset], self._offset_at_instant)
        new_offsets[is_local] = _offsets(seconds[is_local], self._offset_by_clock)
        return np.where(has_offset, instants + new_offsets, seconds), new_offsets

    def _offset_at_instant(self, seconds: float) -> timedelta | None:
        return (_START_OF_1970 + timedelta(seconds=seconds)).astimezone(ZoneInfo(self.zone)).utcoffset()

    def _offset_by_clock(self, seconds: float) -> timedelta | None:
        """In the hour that comes twice in autumn, it is that of the first."""
        return (_START_OF_1970 + timedelta(seconds=seconds)).replace(tzinfo=ZoneInfo(self.zone)).utcoffset()


def _offsets(times: Floats, offset_at: Callable[[float], timedelta | None]) -> Floats:
    """Each is looked up by itself only on a day when the clocks change."""

    def looked_up(some: Floats) -> Floats:
        return np.array([(offset_at(time) or timedelta()).total_seconds() for time in some.tolist()], float)

    day_of_time, days = pd.factorize(np.floor(times / DAY))
    at_start = looked_up(days * DAY)
    at_end = looked_up((days + 1) * DAY)
    offsets = at_start[day_of_time]
    may_differ = (at_start != at_end)[day_of_time]
    offsets[may_differ] = looked_up(times[may_differ])
    return offsets
