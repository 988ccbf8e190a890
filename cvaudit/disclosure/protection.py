"""Makes results fit to leave the institution. It is done once, here, and everything in a pack is rendered from it."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from cvaudit.disclosure.applying import with_rules_applied
from cvaudit.disclosure.context import Context, changed
from cvaudit.disclosure.counts.cells import Cell, CountTable
from cvaudit.disclosure.counts.hiding import Unprotectable, hidden_cells
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.whole_table import count_table
from cvaudit.disclosure.declarations import NoReleaseRule
from cvaudit.disclosure.earlier_packs import Counted, EarlierPack, joint_table, mark_of_withholding, marks
from cvaudit.disclosure.fill_correlations import refuse_small_cells_in_fills, without_rows_that_fills_tell
from cvaudit.disclosure.hints import hints
from cvaudit.disclosure.model_copies import with_released_model
from cvaudit.disclosure.policy import NO_ROUNDING, Policy
from cvaudit.disclosure.refusals import (
    refusal_beside,
    refusal_for,
    refuse_a_fit_to_few,
    refuse_what_cannot_be_protected,
)
from cvaudit.disclosure.reworking import REWORKS
from cvaudit.disclosure.trimming import trimmed
from cvaudit.disclosure.typed_shares import shares_in
from cvaudit.disclosure.typed_text import Screen, with_masked_waivers
from cvaudit.disclosure.withheld_wording import for_the_data_holder, for_the_reader, offering_counts_only
from cvaudit.disclosure.withholding import choices, has_counts_only, without
from cvaudit.errors import CvauditError
from cvaudit.evidence.provenance import Disclosure
from cvaudit.evidence.results import Results
from cvaudit.quantities.catalogue import Catalogue
from cvaudit.quantities.precision import Precision
from cvaudit.quantities.quantity import Path

# What a pack tells its reader.
_TRUE_COUNTS = "Every count that is shown is the true one."
_ROUNDED_COUNTS = (
    "The counts that are shown are rounded to a multiple of {base}, so totals may not add up. Percentages beside "
    "them follow from the rounded counts, and all other figures from the true ones."
)
_OVER_TIME = (
    "Figures over time are given only at times that have more than {threshold} events between them. A number at risk "
    "is hidden where it would count a few who left. Where risk groups were joined, their observed risk is the mean of "
    "their parts', weighted by size."
)
_BESIDE_EARLIER_PACKS = (
    "Counts are also hidden where, set against an earlier pack from the same audit trail, they would give a small "
    "count back."
)
_ROUNDED_MODEL = (
    "The model's coefficients, knots and fills are rounded. Its risks are within 0.001 of those of the model whose "
    "performance is reported."
)
_UPDATES = "The risks of each updated model are within 0.001 of the run's too."
_RULES = (
    "A count of 1 to {threshold} people is hidden, however many rows they have. So are enough larger counts that "
    "adding and subtracting across all the tables cannot narrow a hidden one to fewer than three values.",
    "A rate, test, interval or number of failed replicates is left out where it would give a hidden count back.",
    "Performance is hidden for a group in which 1 to {threshold} people have, or lack, the outcome. A larger group "
    "whose size is hidden keeps its performance, with fewer decimals where need be.",
    "A comparator or sensitivity analysis with only a few different risks keeps its discrimination alone, where its "
    "other measures could tell a hidden count.",
    "A mean over fewer than ten sites is worked out again from the sites that are shown, if one is hidden.",
    "No minimum, maximum or histogram is given. Quartiles need over {twice} people, and dates are given as years.",
    "Curves on which one patient makes a step are drawn again from the counts shown, or left out.",
    _ROUNDED_MODEL,
    "What people wrote themselves was searched for hidden counts and for percentages that would give one back, and is "
    "otherwise printed as written.",
)
_RULES_OF_MONITORING = (
    _RULES[0],
    "Performance is hidden for a month or group in which 1 to {threshold} people have, or lack, the outcome.",
    "The CUSUM charts are left out, since one patient can make a step in them. An alarm's month is given only where "
    "that month's counts are shown.",
    "The tables of case mix, and the numbers behind each shift, are left out.",
)


class Protection(NamedTuple):
    results: Results  # without the appraisal, whose sentences must be worded again from these numbers
    screen: Screen  # finds the hidden counts in what people typed
    hidden: tuple[str, ...]  # the marks of the counts that are not shown, and of what is withheld, for the ledger
    hints: tuple[str, ...]  # for the data holder alone, on how a pack could show more


def protection(
    results: Results,
    threshold: int,
    round_to: int = NO_ROUNDING,
    accepted_text: Collection[str] = (),
    earlier: Sequence[EarlierPack] = (),
    allow_counts_only: bool = False,
) -> Protection:
    """It withholds the least of the model that leaves a safe pack. If nothing does, the last refusal stands.

    A pack with no result of the model is made only on request: it is seldom wanted, and would bind every later pack.
    """
    policy = Policy.asked_for(threshold, round_to)
    people = People.of(results, policy.threshold)
    refuse_what_cannot_be_protected(results, people)
    refusals: list[CvauditError] = []
    for withheld in choices(results):
        try:
            made = _protected(without(results, withheld), policy, people, accepted_text, earlier)
        except NoReleaseRule:
            raise
        except CvauditError as refusal:
            refusals.append(refusal)
            continue
        if has_counts_only(made.results) and not allow_counts_only:
            raise offering_counts_only(refusals[-1])
        return made._replace(hints=(*for_the_data_holder(withheld, refusals), *made.hints))
    raise refusals[-1]


def _protected(
    results: Results, policy: Policy, people: People, accepted_text: Collection[str], earlier: Sequence[EarlierPack]
) -> Protection:
    refuse_a_fit_to_few(results, people)
    refuse_small_cells_in_fills(results, people)
    results = trimmed(results, people)
    printable = count_table(results, people).worth.keys()
    results, table, hidden = _solved(results, people, earlier)
    shown = table.worth.keys() - hidden

    shares = shares_in(table, hidden, policy.threshold)
    screen = Screen(_hidden_numbers(table, hidden, people), accepted_text, shares)
    results = with_released_model(with_masked_waivers(results, screen), people, _hidden_by_group(table, hidden))
    precision_at = partial(_precision_at, Catalogue(results))
    context = Context(results, policy, people, table.places, hidden, precision_at, table.term_groups)
    safe = with_rules_applied(results, context, REWORKS)
    described = _described(policy, results, bool(earlier))
    not_shown = tuple(sorted(marks(printable - shown)))
    if results.withheld:
        not_shown += (mark_of_withholding(results.withheld),)
    return Protection(changed(safe, disclosure=described), screen, not_shown, hints(results, table, hidden, people))


def _solved(results: Results, people: People, earlier: Sequence[EarlierPack]) -> tuple[Results, CountTable, set[Cell]]:
    table = count_table(results, people)
    hidden = _hidden(Counted(results, table), earlier, people)
    shorter = without_rows_that_fills_tell(results, hidden)
    if shorter.group_comparisons == results.group_comparisons:
        return results, table, hidden
    return _solved(shorter, people, earlier)


def _hidden(new: Counted, earlier: Sequence[EarlierPack], people: People) -> set[Cell]:
    if earlier and (hidden := _hidden_beside(new, earlier, people)) is not None:
        return hidden
    try:
        hidden = hidden_cells(new.table, people)
    except Unprotectable as fault:
        raise refusal_for(fault.cell, new.table, new.results) from None
    if not earlier:
        return hidden
    # It would be safe by itself. One of the earlier packs is usually enough to stop it.
    culprits = [pack for pack in earlier if len(earlier) == 1 or _hidden_beside(new, [pack], people) is None]
    raise refusal_beside(culprits or earlier, people)


def _hidden_beside(new: Counted, earlier: Sequence[EarlierPack], people: People) -> set[Cell] | None:
    """None if no choice of cells is safe."""
    try:
        return hidden_cells(joint_table(new, earlier, people), people) & set(new.table.cells)
    except Unprotectable:
        return None


def _hidden_numbers(table: CountTable, hidden: set[Cell], people: People) -> set[int]:
    """The counts of rows in the hidden cells, and of the people who have those rows."""
    counted = people.repeats.people if people.repeats else {}
    cells = hidden - table.harmless
    return {cell.size for cell in cells} | {counted[cell.name] for cell in cells if cell.name in counted}


def _hidden_by_group(table: CountTable, hidden: set[Cell]) -> set[str]:
    columns: set[str] = set()
    for path, cell in table.places.items():
        if path[0] == "group_comparisons" and cell in hidden:
            columns.update(column for column, _ in cell.traits)
    return columns


def _precision_at(catalogue: Catalogue, path: Path) -> Precision | None:
    """An estimate's value and limits are one quantity."""
    quantity = catalogue.get(*path)
    if quantity is None and path[-1] in ("estimate", "low", "high"):
        quantity = catalogue.get(*path[:-1])
    return quantity.precision if quantity else None


def _described(policy: Policy, results: Results, has_earlier_packs: bool) -> Disclosure:
    numbers = {"threshold": policy.threshold, "base": policy.base, "twice": policy.too_few_for_quartiles}
    counts = _TRUE_COUNTS if policy.base == NO_ROUNDING else _ROUNDED_COUNTS
    wordings = [*for_the_reader(results.withheld), counts, *(_RULES_OF_MONITORING if results.monitoring else _RULES)]
    if results.withheld.fit:
        wordings.remove(_ROUNDED_MODEL)
    if results.gate.follow_up and not results.monitoring:
        wordings.append(_OVER_TIME)
    if results.updates and not results.withheld.fit:
        wordings.append(_UPDATES)
    if has_earlier_packs:
        wordings.append(_BESIDE_EARLIER_PACKS)
    rules = tuple(wording.format(**numbers) for wording in wordings)
    return Disclosure(threshold=policy.threshold, rounding=policy.base, rules=rules)
