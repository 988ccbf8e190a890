"""How long each cohort was followed, and how that ended."""

from cvaudit.evidence.results import Results
from cvaudit.evidence.words import with_unit
from cvaudit.outcomes.kinds import study_wording
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.report.names import main_cohort_heading, rows_heading
from cvaudit.report.table import Cell, Table, row
from cvaudit.report.tables.cells import ABSENT, note, stacked, why_absent

_NOT_REACHED = "not reached"


def by_cohort(results: Results) -> Table:
    catalogue = catalogue_of(results)
    wording = study_wording(results)
    unit = results.gate.time_unit
    names = list(results.cohort_follow_up)
    cohorts = [catalogue.cohort(name) for name in names]
    followed = [catalogue.under("cohort_follow_up", name) for name in names]

    rows = [row(rows_heading(results), *(at["n"].text for at in cohorts))]
    rows.append(row(f"With the outcome{wording.by_horizon}", *(at["events"].text for at in cohorts), indented=True))
    for key, label in other_fates(results).items():
        rows.append(row(label, *(at[key].text for at in followed), indented=True))
    risks = [at["observed_risk"] for at in followed]
    rows.append(row(f"Observed risk{wording.by_horizon}", *map(stacked, risks)))
    rows.append(row(with_unit("Median follow-up", unit), *(_median(results, at) for at in followed)))
    person_time = [ABSENT if at["person_time"].value is None else at["person_time"].text for at in followed]
    rows.append(row(with_unit("Person-time up to the horizon", unit), *person_time))

    headings = [name if name in results.cohorts else main_cohort_heading(results) for name in names]
    explained = note(
        f"Observed risk is the {wording.risk_estimator} estimate, above its 95% interval.",
        "Median follow-up, above its quartiles, is by the reverse Kaplan-Meier method, and is not cut at the horizon.",
        "A dash stands for a figure that this copy leaves out." if results.disclosure else "",
        why_absent(risks),
    )
    return Table("follow-up", "Follow-up, and how it ended", row("Follow-up", *headings), rows, explained)


def other_fates(results: Results) -> dict[str, str]:
    """What may become of those who are not seen to have the outcome, by its key among a cohort's quantities."""
    fates = {"competing": "With a competing event by then"} if results.gate.has_competing else {}
    return fates | {"censored": "Censored before then", "event_free": "Still followed, with no event"}


def _median(results: Results, at: Branch) -> Cell:
    absent = ABSENT if results.disclosure else _NOT_REACHED
    if at["median"].value is None:
        return Cell(absent)
    lower, upper = at["lower_quartile"], at["upper_quartile"]
    if lower.value is None:
        return Cell(at["median"].text)
    return Cell(at["median"].text, f"{lower} to {absent if upper.value is None else upper}")
