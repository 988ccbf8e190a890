"""Whether follow-up times can be right, and whether follow-up is cut short more in some groups than in others."""

from collections.abc import Iterator

from cvaudit.evidence import stated
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.precision import Form
from cvaudit.evidence.stated import listing, worded
from cvaudit.evidence.words import level_in_words, listed
from cvaudit.gate import wording
from cvaudit.gate.checks.cells import against_limit
from cvaudit.gate.findings import Observations, finding
from cvaudit.gate.heuristics.follow_up_plan import follow_up_unit, start_and_end_dates
from cvaudit.gate.heuristics.heaping import are_coarse
from cvaudit.gate.profile.follow_up import FollowUpPlan, UnevenLoss

HEAPS_QUOTED = 4
GROUPS_QUOTED = 3

_LEFT_OUT = "Those rows were left out of the analysis."


def _plan(seen: Observations) -> FollowUpPlan | None:
    """None unless the schema has a follow-up time, and the extract has that column and the outcome's."""
    plan = seen.scan.instructions.follow_up
    if plan is None or not seen.profile.columns.keys() >= set(plan.outcome.columns):
        return None
    return plan


def missing_times(seen: Observations) -> Iterator[Finding]:
    plan = _plan(seen)
    if plan is None or not (rows := seen.profile.failures[FindingCode.FOLLOW_UP_MISSING, plan.column]):
        return
    limit = seen.schema.limits(plan.column).max_missing
    severity, detail = against_limit(rows, seen.profile.rows, limit, "row", "with an outcome and no follow-up time")
    yield finding(
        FindingCode.FOLLOW_UP_MISSING,
        severity,
        f"The follow-up time {plan.column} is missing in rows that have an outcome",
        detail,
        "Fill them in, or those rows are left out of the analysis; the query list gives them. "
        "A row without the event needs the time at which it was last observed.",
        column=plan.column,
        count=rows,
        if_waived=_LEFT_OUT,
    )


def negative_times(seen: Observations) -> Iterator[Finding]:
    plan = _plan(seen)
    if plan is None or not (rows := seen.profile.failures[FindingCode.FOLLOW_UP_NEGATIVE, plan.column]):
        return
    limit = seen.schema.limits(plan.column).max_implausible
    severity, detail = against_limit(rows, seen.profile.rows, limit, "row", "with a negative follow-up time")
    yield finding(
        FindingCode.FOLLOW_UP_NEGATIVE,
        severity,
        f"The follow-up time {plan.column} has negative values",
        detail,
        "Check for swapped dates, or an event before the moment of prediction; the query list gives the rows. "
        "Until then they are left out of the analysis.",
        column=plan.column,
        count=rows,
        if_waived=_LEFT_OUT,
    )


def beyond_dates(seen: Observations) -> Iterator[Finding]:
    plan = _plan(seen)
    if plan is None:
        return
    code = FindingCode.FOLLOW_UP_BEYOND_DATES
    starts, ends = start_and_end_dates(seen.schema, seen.roles)
    if starts and plan.dates is None:
        summary = f"The follow-up time {plan.column} was not compared with the dates, as its unit is not known"
        yield finding(code, "note", summary, remedy="Give it a 'unit', such as days or years.", column=plan.column)
    elif rows := seen.profile.failures[code, plan.column]:
        span = f"from {listed(starts, 'or')} to {listed([*ends, 'the day of this check'], 'or')}"
        yield finding(
            code,
            "warn",
            f"The follow-up time {plan.column} is longer than the time {span}",
            stated.count("rows with more follow-up than their dates allow", rows, "row"),
            "Check its unit, and the dates; the query list gives the rows. The times are used as written.",
            column=plan.column,
            count=rows,
        )


def heaping(seen: Observations) -> Iterator[Finding]:
    plan = _plan(seen)
    if plan is None:
        return
    times = seen.profile.columns[plan.column].valid
    remedy = "Ask whether times were rounded, or are those of visits. If so, choose a horizon on such a time."
    if heaps := seen.scan.doubts.heaps.get(plan.column):
        rows = sum(heaps.values())
        detail = stated.count("rows at heaped times", rows, "row")
        largest = sorted(heaps, key=lambda time: -heaps[time])[:HEAPS_QUOTED]
        quoted = [wording.code("heaped time", time) for time in sorted(largest) if heaps[time] >= FEWEST_ROWS_SHOWN]
        if quoted:
            detail += ", such as those at " + listing(quoted)
        summary = f"The follow-up time {plan.column} piles up at a few values"
        remedy += " The query list gives the rows."
        yield finding(FindingCode.FOLLOW_UP_HEAPED, "warn", summary, detail, remedy, column=plan.column, count=rows)
    elif are_coarse(times):
        summary = f"The follow-up time {plan.column} is coarse"
        detail = worded("it takes only {}", stated.count("distinct follow-up times", len(times), "value"))
        yield finding(FindingCode.FOLLOW_UP_HEAPED, "warn", summary, detail, remedy, column=plan.column)


def uneven_loss(seen: Observations) -> Iterator[Finding]:
    plan = _plan(seen)
    if plan is None:
        return
    for by in plan.groupings:
        losses = [loss for loss in seen.scan.doubts.losses if loss.by == by]
        if not losses:
            continue
        is_site = by == seen.roles.site
        yield finding(
            FindingCode.LOSS_BY_SITE if is_site else FindingCode.LOSS_BY_GROUP,
            "warn",
            f"How often follow-up ends early, with no event, depends on {by}",
            _shares_lost(losses, plan, follow_up_unit(seen.schema, plan.column), seen.schema.columns[by].type),
            "Ask whether those patients were lost, or only entered later; the query list gives the rows. "
            "The analysis assumes that those who left early were like those who stayed.",
            column=plan.column,
            subject=None if is_site else f"{plan.column}:{by}",
            count=sum(loss.rows for loss in losses),
        )


def _shares_lost(losses: list[UnevenLoss], plan: FollowUpPlan, unit: str | None, type_of_groups: str) -> str:
    if plan.horizon:
        time: str = "the horizon"
    else:
        time = stated.number(
            "time before which follow-up ends early", plan.start_of(losses[0].before), Form.SIGNIFICANT, 3
        )
        time += f" {unit}" if unit else ""
    phrases = []
    for loss in losses[:GROUPS_QUOTED]:
        own = stated.share("share censored early", loss.share, group=loss.group)
        rest = stated.share("share censored early in the rest", loss.share_of_rest, group=loss.group)
        group = level_in_words(loss.group, type_of_groups)
        phrases.append(worded("{} in {} against {} in the rest", own, group, rest))
    if others := len(losses[GROUPS_QUOTED:]):
        phrases.append(worded("likewise in {} more", stated.count("further groups that lose more", others)))
    return worded("before {}, {}", time, listing(phrases))
