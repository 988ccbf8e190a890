"""The counts of a table of characteristics, with the denominators and the sums that most of its rows keep to."""

from collections.abc import Container, Iterator
from functools import cached_property

from cvaudit.papers.numbers.divisions import FEWEST_ROWS, MOST_ROWS, Division, divisions_in
from cvaudit.papers.numbers.grid import SIZE, Grid, Row
from cvaudit.papers.numbers.printed import Agreement, Number, number, numbers_in
from cvaudit.papers.numbers.shares import Share, share_in_cell
from cvaudit.papers.numbers.words import cue, measure_named, says

TELLING_DIGITS = 3  # two percentages with so many seldom fit a printed size by chance
ROWS_AROUND = 2  # on each side, which show what a row without a unit holds
LOCAL_ROWS = 4
LOCAL_DOUBT = 0.01  # they must fix the denominator to within this share
MOST_LEVELS = 15  # of one variable


class CountTable:
    def __init__(self, grid: Grid, sizes_in_paper: set[int]) -> None:
        self.grid = grid
        self._sizes_in_paper = sizes_in_paper
        self.shares = [self._shares_in(row) for row in grid.rows]  # for each row, by column
        self.counts = [_counts_in(row, shares) for row, shares in zip(grid.rows, self.shares, strict=True)]
        self.mentions_missing = says("missing", " ".join((grid.caption, grid.notes, *grid.headings)))

    def _shares_in(self, row: Row) -> dict[int, Share]:
        is_summary = says("summary", row.label) and not says("counted", row.label)
        shares = {}
        for column, cell in enumerate(row.cells):
            labels = f"{row.label} {row.group} {self.grid.headings[column]}"
            share = share_in_cell(cell, percent_first=says("percent_first", labels) and not says("counted", row.label))
            if share is None or (row is self.grid.size_row and not share.base):
                continue
            if share.base and "/" in row.name and share.against(share.count + share.base) is not Agreement.NONE:
                continue  # two levels, as in "Female/male 39/65 (37%)"
            if share.base and not share.percent.is_percent and share.percent.value == share.count + share.base:
                continue  # two counts with their sum, as in "26/18 (44)"
            if share.percent.is_percent or share.base or not (is_summary or measure_named(self.grid.headings[column])):
                shares[column] = share
        return shares

    def column(self, column: int) -> list[Share]:
        return [shares[column] for shares in self.shares if column in shares and not shares[column].base]

    @cached_property
    def bases(self) -> dict[int, int]:
        """The denominator that each column's percentages use, which its heading may misstate."""
        bases = {}
        for column in self.grid.columns:
            if base := self._base(column):
                bases[column] = base
        return bases

    def _base(self, column: int) -> int | None:
        shares = [share for share in self.column(column) if share.bases]
        stated = self.grid.sizes.get(column)

        def support(base: int) -> int:
            return sum(share.fits(base) for share in shares)

        # Wherever most ranges of denominators overlap, one of them starts. A size that is printed is preferred.
        candidates = self.sizes_in(column) + sorted(self._sizes_in_paper) + sorted({each.bases[0] for each in shares})
        commonest = max(candidates, key=support, default=0)
        is_clear = support(commonest) >= max(FEWEST_ROWS, MOST_ROWS * len(shares))
        if stated is None:
            # A short column has too few rows to agree, so its own count of people must give all of them but one.
            is_short = commonest in self.sizes_in(column) and support(commonest) >= max(len(shares) - 1, 1)
            is_printed = commonest in self._sizes_in_paper and support(commonest) >= max(len(shares) - 1, 2)
            is_telling = all(share.percent.digits >= TELLING_DIGITS for share in shares)
            return commonest if is_clear or is_short or (is_printed and is_telling) else None
        if shares and all(share.fits(stated) or share.fits_cut_off(stated) for share in shares):
            return stated
        if (
            is_clear
            and support(commonest) >= support(stated) + FEWEST_ROWS
            and support(stated) < MOST_ROWS * len(shares)
        ):
            return commonest
        return stated if support(stated) else None

    def sizes_in(self, column: int) -> list[int]:
        """Counts with no percentage, such as those of patients and of their admissions, and later rows of sizes."""
        rows = zip(self.counts, self.shares, strict=True)
        bare = [counts[column] for counts, shares in rows if column in counts and column not in shares]
        return bare + self._sizes_above(len(self.counts), column)

    def _sizes_above(self, position: int, column: int) -> list[int]:
        """A table of several studies or visits starts each with a row of its sizes."""
        rows = zip(self.grid.rows[:position], self.counts, strict=False)
        return [counts[column] for row, counts in rows if column in counts and cue("size_row").fullmatch(row.name)]

    def base_at(self, position: int, column: int) -> int:
        """0 where none is known."""
        return self.bases.get(column) or self._local_base(position, column) or self._base_above(position, column)

    def _rows_of_same_variable(self, position: int, above: int, below: int) -> list[int]:
        """The other rows near this one that stand under the same heading."""
        rows = self.grid.rows
        near = range(max(position - above, 0), min(position + below + 1, len(rows)))
        return [at for at in near if at != position and rows[at].group == rows[position].group]

    def _base_above(self, position: int, column: int) -> int:
        """A count in a row above, which gives most of the other percentages of the same variable."""
        alike = self._rows_of_same_variable(position, above=MOST_LEVELS, below=MOST_LEVELS - 1)
        shares = [self.shares[at][column] for at in alike if column in self.shares[at]]
        for above in reversed(self.counts[max(position - MOST_LEVELS, 0) : position]):
            fitting = sum(share.fits(above.get(column, 0)) for share in shares if share.bases)
            if fitting >= max(LOCAL_ROWS, MOST_ROWS * len(shares)):
                return above[column]
        return 0

    def _local_base(self, position: int, column: int) -> int | None:
        """Where a column has several denominators, the one on which the nearest rows of the same variable agree."""
        alike = self._rows_of_same_variable(position, above=MOST_LEVELS, below=MOST_LEVELS - 1)
        nearest = sorted((at for at in alike if column in self.shares[at]), key=lambda at: abs(at - position))
        ranges = [self.shares[at][column].bases for at in nearest[:LOCAL_ROWS]]
        if len(ranges) < LOCAL_ROWS:
            return None
        common = range(max(each.start for each in ranges), min(each.stop for each in ranges))
        if not 0 < len(common) <= LOCAL_DOUBT * common.start + 1:
            return None
        own = self.shares[position][column]
        return max(common, key=lambda base: (own.fits(base), base in self._sizes_in_paper))

    def mean_and_sd(self, position: int, column: int) -> tuple[Number, Number] | None:
        row = self.grid.rows[position]
        numbers = numbers_in(row.cells[column])
        is_mean = "±" in row.cells[column] or says("mean", row.label)
        if len(numbers) != 2 or not is_mean or says("quartiles", row.label) or self.holds_counts(position):
            return None
        return numbers[0], numbers[1]

    def holds_counts(self, position: int) -> bool:
        """Tells n (%) from mean (SD), where the label does not."""
        return self._shows_counts(position) or self._stands_among_counts(position)

    def _stands_among_counts(self, position: int) -> bool:
        """A row that names no unit, and is written as the counts around it are."""
        rows = self.grid.rows
        shares = self.shares[position]
        if not shares or says("measured", rows[position].label) or says("summary", rows[position].group):
            return False
        near = self._rows_of_same_variable(position, above=ROWS_AROUND, below=ROWS_AROUND)
        others = [at for at in near if not rows[at].is_heading]
        alike = [at for at in others if _decimals(self.shares[at]) == _decimals(shares) and self._shows_counts(at)]
        return len(alike) == len(others) > 1 and all(share.percent.decimals for share in shares.values())

    def _shows_counts(self, position: int) -> bool:
        shares = self.shares[position]
        if any(share.percent.is_percent or share.base for share in shares.values()):
            return True
        if shares and says("counted", self.grid.rows[position].span.text):
            return True
        if len(shares) == 1 and not says("measured", self.grid.rows[position].label):
            heading = self.grid.headings[min(shares)]
            # Under a bare "(%)", the other rows must show that the cells are counts.
            is_of_percentages = says("percentages", heading) and min(shares) in self.bases
            if (says("counted", heading) or is_of_percentages) and not says("summary", heading):
                return True
        if self.row_base(position):
            return True
        fitting = [share.fits(self.base_at(position, column)) for column, share in shares.items()]
        return any(fitting) and 2 * sum(fitting) >= len(fitting) - 1

    @cached_property
    def divisions(self) -> list[Division]:
        rows = [counts for counts, shares in zip(self.counts, self.shares, strict=True) if shares] or self.counts
        return divisions_in(self.grid, rows)

    def in_no_group(self, division: Division) -> int:
        """How many people the total has beyond its groups, if the header says so and several rows bear it out."""
        sizes = self.grid.sizes
        columns = {division.total, *division.parts}
        if not columns <= sizes.keys():
            return 0
        left_out = sizes[division.total] - sum(sizes[part] for part in division.parts)
        rows = [counts for counts, shares in zip(self.counts, self.shares, strict=True) if columns <= shares.keys()]
        gaps = [row[division.total] - sum(row[part] for part in division.parts) for row in rows]
        return left_out if sum(0 < gap <= left_out for gap in gaps) >= FEWEST_ROWS else 0

    def row_base(self, position: int) -> dict[int, int]:
        """For each column, the denominator within the row, where the rows around it have theirs in the same place."""
        return self._row_bases[position]

    @cached_property
    def _row_bases(self) -> list[dict[int, int]]:
        # The percentages of a column of totals go down it, even where those of the groups go across.
        totals = {division.total for division in self.divisions}
        found = []
        for position, shares in enumerate(self.shares):
            is_by_column = self.fits_columns(position, but=totals)
            is_by_row = not is_by_column and not says("measured", self.grid.rows[position].label)
            bases = {column: self._base_in_row(position, column) for column in shares if is_by_row}
            found.append({column: base for column, base in bases.items() if base})
        return found

    def _base_in_row(self, position: int, column: int) -> int:
        near = range(max(position - MOST_LEVELS, 0), min(position + MOST_LEVELS, len(self.shares)))
        alike = [at for at in near if at != position and column in self.shares[at] and self.shares[at][column].bases]
        nearest = sorted(alike, key=lambda at: abs(at - position))[:FEWEST_ROWS]
        for summed in self._sums_in_row(position, column) if len(nearest) > 1 else ():
            totals = {at: sum(self.counts[at].get(each, 0) for each in summed) for at in (position, *nearest)}
            if all(self.shares[at][column].fits(totals[at]) for at in nearest):
                return totals[position]
        return 0

    def _sums_in_row(self, position: int, column: int) -> list[set[int]]:
        """The columns whose counts may add up to a cell's denominator: another, that and its own, or all."""
        others = sorted(self.counts[position].keys() - {column})
        sums = [{other} for other in others] + [{other, column} for other in others]
        return [*sums, {column, *others}] if others else []

    def fits_columns(self, position: int, but: Container[int] = ()) -> bool:
        """Whether some percentage of the row is of its column's size."""
        shares = {column: share for column, share in self.shares[position].items() if column not in but}
        return any(share.bases and share.fits(self.bases.get(column, 0)) for column, share in shares.items())

    def other_bases(self, position: int, column: int) -> Iterator[int]:
        """What else a percentage may rightly be of: those with a value, its row, the whole table, or a row above."""
        row = self.grid.rows[position]
        for stated in SIZE.finditer(f"{row.label} {row.group}"):
            yield int(number(stated["size"]).value)
        for other in range(max(position - MOST_LEVELS, 0), min(position + MOST_LEVELS, len(self.shares))):
            if says("missing", self.grid.rows[other].label):
                yield self.bases.get(column, 0) - self.counts[other].get(column, 0)
        yield from self._sizes_above(position, column)[-1:]
        for total, parts in self.divisions:
            if column == total:  # a row may apply to only some of the groups
                yield sum(self.bases.get(part, 0) for part in parts if part in self.counts[position])
        for summed in self._sums_in_row(position, column):
            yield sum(self.counts[position][each] for each in summed)
        # Among so many rows one would fit by chance, and the cells of one row are all of the same people.
        if self.fits_columns(position):
            return
        for division in self.divisions:
            if column in division.parts and division.total in self.bases:
                yield self.bases[division.total]
        for above in self.counts[max(position - MOST_LEVELS, 0) : position]:
            yield above.get(column, 0)

    def levels_around(self, position: int, column: int) -> range | None:
        """Neighbouring rows whose percentages are all of their own sum, as a variable's levels are."""
        for first in range(position, max(position - MOST_LEVELS, -1), -1):
            levels = []
            for last in range(first, min(first + MOST_LEVELS, len(self.shares))):
                if column in self.shares[last]:
                    levels.append(self.shares[last][column])
                elif self.counts[last].get(column) != 0:
                    break
                total = sum(level.count for level in levels)
                if last >= position and levels and all(level.fits_padded(total) for level in levels):
                    return range(first, last + 1)
        return None


def _decimals(shares: dict[int, Share]) -> int:
    return max((share.percent.decimals for share in shares.values()), default=0)


def _counts_in(row: Row, shares: dict[int, Share]) -> dict[int, int]:
    """With or without percentages."""
    counts = {column: share.count for column, share in shares.items()}
    for column, cell in enumerate(row.cells):
        numbers = numbers_in(cell)
        if len(numbers) == 1 and numbers[0].is_count and numbers[0].text == cell:
            counts[column] = int(numbers[0].value)
    return counts
