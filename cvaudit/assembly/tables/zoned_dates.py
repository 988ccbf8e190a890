"""Which of a table's columns of zoned timestamps hold dates. Each piece guesses, and the whole column decides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cvaudit.assembly.tables.clocks import Midnight, shared_midnights
from cvaudit.assembly.tables.fields import Field

_WHERE = {Midnight.AS_WRITTEN: "", Midnight.IN_UTC: " in UTC", Midnight.IN_HOSPITAL: " in the hospital's zone"}


@dataclass(frozen=True)
class ZonedDates:
    of_pieces: Sequence[Mapping[Field, frozenset[Midnight]]]

    @cached_property
    def of_columns(self) -> dict[Field, frozenset[Midnight]]:
        fields = sorted({field for piece in self.of_pieces for field in piece})
        return {field: shared_midnights(piece.get(field) for piece in self.of_pieces) for field in fields}

    @property
    def some_piece_erred(self) -> bool:
        """If so, the table must be read again."""
        for piece in self.of_pieces:
            for field, midnights in piece.items():
                if min(midnights, default=None) != min(self.of_columns[field], default=None):
                    return True
        return False

    @property
    def notes(self) -> list[str]:
        notes = []
        for field, midnights in self.of_columns.items():
            if midnights:
                found = f"Every time with a UTC offset in '{field.column}' is a midnight{_WHERE[min(midnights)]}"
                notes.append(f"{found}, so each is read as that date.")
        return notes
