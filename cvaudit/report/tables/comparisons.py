"""The primary model beside each comparator, on the same patients."""

from collections.abc import Iterator

from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import how_many, upper_first
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.quantity import Quantity
from cvaudit.quantities.topics.performance import measures_in
from cvaudit.report.names import row_noun, the_model
from cvaudit.report.table import Table, band, row
from cvaudit.report.tables.cells import INTERVALS_BENEATH, note, stacked, text_of, why_absent

Line = tuple[str, Quantity | None, list[Quantity | None]]  # a label, the ideal value, and the three estimates


def paired(results: Results, title: str, number: int) -> Table:
    """`number` tells this comparator's table from the others'."""
    comparison = results.comparisons[title]
    at = catalogue_of(results).under("comparisons", title)
    rows = []
    empty = []
    estimates = []
    for name in comparison.fair_sets:
        shared = at.under("paired", name, "primary")
        size = f"{shared['n'].counted(row_noun(results))}, {shared['events'].counted('event')}"
        rows.append(band(f"{results.set_label(name)}: {size}"))
        for label, ideal, three in _lines(results, at, name, len(comparison.paired[name].net_benefit)):
            estimates += three
            if any(quantity and quantity.value is not None for quantity in three):
                rows.append(row(label, text_of(ideal), *map(stacked, three), indented=True))
            else:
                empty.append(label)
    why_empty = "hidden in this copy" if results.disclosure else "not estimable"
    is_corrected_alone = OwnSet.EVALUATION in comparison.paired and OwnSet.APPARENT in comparison.paired
    explained = note(
        INTERVALS_BENEATH,
        "The difference is the model less the comparator. The better of the two is the one nearer the ideal value, or "
        "with the higher net benefit.",
        "In the evaluation cohort the comparator's figures are corrected for optimism." if is_corrected_alone else "",
        f"Left out, as {why_empty}: {how_many(empty, 'line')}." if empty else "",
        why_absent(estimates),
    )
    header = row("Measure", "Ideal", "Model", "Comparator", "Difference")
    caption = f"{upper_first(the_model(results))} against “{title}”, on the same patients"
    return Table(f"comparison-{number}", caption, header, rows, explained)


def _lines(results: Results, at: Branch, name: str, thresholds: int) -> Iterator[Line]:
    pairing = at.under("paired", name)
    for key, measure in measures_in(results).items():
        three = [pairing.get("primary", key), pairing.get("comparator", key), at.get("differences", name, key)]
        yield measure.label, at.catalogue.get("measures", key, "ideal"), three
    for index in range(thresholds):
        gain = pairing.under("net_benefit", index)
        three = [gain.get("primary"), gain.get("comparator"), gain.get("difference")]
        yield f"Net benefit at {gain['threshold']}", None, three
