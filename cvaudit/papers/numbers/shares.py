"""A count with its percentage."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

from cvaudit.papers.numbers.printed import COUNT, SLACK, Agreement, Number, captured, number

MOST_FITTING = 100  # counts that give one percentage

PERCENT = r"\d{1,3}(?:[.·]\d+)?"
_NOTE_MARKS = r"[ *†‡§a-z⁰¹²³⁴-⁹]{0,3}"
_PERCENT_FIRST = re.compile(rf"(?P<percent>{PERCENT}) ?\((?P<count>{COUNT})\){_NOTE_MARKS}")
_CELLS = (
    re.compile(
        rf"(?P<count>{COUNT})(?: ?/ ?(?P<base>{COUNT}))? ?[(\[] ?(?P<percent>{PERCENT}(?: ?%)?) ?[)\]]{_NOTE_MARKS}"
    ),
    re.compile(
        rf"(?P<percent>{PERCENT} ?%) ?\((?:n ?= ?)?(?P<count>{COUNT})(?: ?/ ?(?P<base>{COUNT}))?\){_NOTE_MARKS}"
    ),
    re.compile(rf"(?P<percent>\d+[.·]\d+) ?\((?P<count>{COUNT}) ?/ ?(?P<base>{COUNT})\){_NOTE_MARKS}"),
    re.compile(rf"(?P<count>{COUNT}) ?/ ?(?P<base>{COUNT}), (?P<percent>{PERCENT}%?)(?: \([^()]+\))?"),
)


@dataclass(frozen=True)
class Share:
    count: int
    percent: Number
    base: int | None = None  # the denominator, where it is printed

    def __str__(self) -> str:
        return f"{self.count:,} ({self.percent.text.rstrip(' %')}%)"

    def against(self, base: int) -> Agreement:
        if base < max(self.count, 1):
            return Agreement.NONE
        return self.percent.against(100 * self.count / base)

    def fits(self, base: int) -> bool:
        return self.against(base) is Agreement.EXACT

    def fits_padded(self, base: int) -> bool:
        """Some tables round to whole percentages, and then print them as "88.0"."""
        is_whole = self.percent.value.is_integer()
        return self.fits(base) or (is_whole and replace(self, percent=replace(self.percent, decimals=0)).fits(base))

    def fits_cut_off(self, base: int) -> bool:
        """Some tables drop the further digits, and do not round."""
        return -SLACK <= 100 * self.count / base - self.percent.value < self.percent.unit

    @cached_property
    def bases(self) -> range:
        """The denominators that would give this percentage. A percentage of 0 tells none."""
        if self.percent.least <= 0 or not self.count:
            return range(0)
        smallest = math.ceil(100 * self.count / self.percent.most - SLACK)
        largest = math.floor(100 * self.count / self.percent.least + SLACK)
        return range(max(smallest, self.count), largest + 1)

    def is_one_slip_from(self, base: int) -> bool:
        """Whether one wrong digit, in the count or in the percentage, would account for the two."""
        if not base or self.against(base) is not Agreement.NONE:
            return False
        count = number(str(self.count))
        fitting = range(math.ceil(self.percent.least * base / 100), math.floor(self.percent.most * base / 100) + 1)
        if any(count.is_slip_of(number(str(each))) for each in fitting[:MOST_FITTING]):
            return True
        return self.count <= base and self.percent.is_slip_of(number(self.percent.like(100 * self.count / base)))

    def worked(self, base: int) -> str:
        true = self.percent.like(100 * self.count / base)
        return f"{self.count:,} of {base:,} is {true}%, not {self.percent.text.rstrip(' %')}%"


def make_a_hundred(shares: list[Share]) -> bool:
    return sum(share.percent.least for share in shares) <= 100 <= sum(share.percent.most for share in shares)


def share_of(match: re.Match[str]) -> Share:
    base = int(captured(match, "base").value) if match.groupdict().get("base") else None
    return Share(int(captured(match, "count").value), captured(match, "percent"), base)


def share_in_cell(cell: str, percent_first: bool = False) -> Share | None:
    """It may yet be a mean with its SD. Only a label such as "% (n)" tells that "20 (12)" is 12 people."""
    if percent_first and (match := _PERCENT_FIRST.fullmatch(cell)):
        return share_of(match)
    for pattern in _CELLS:
        if match := pattern.fullmatch(cell):
            share = share_of(match)
            if share.base and not share.percent.is_percent and share.percent.value <= 1:
                return None  # a proportion, perhaps
            return share if share.percent.is_percent or share.percent.value <= 100 else None
    return None
