"""How much is missing, and whether that depends on the outcome, the site or the period."""

from collections.abc import Iterator

from cvaudit.evidence import stated
from cvaudit.evidence.base import NOT_RECORDED
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, GroupedMissingness
from cvaudit.evidence.precision import Form
from cvaudit.evidence.stated import worded
from cvaudit.evidence.words import level_in_words
from cvaudit.extract.parsing.values import CellState
from cvaudit.gate.findings import Observations, finding
from cvaudit.gate.grouped_missingness import POOLED_GROUP
from cvaudit.gate.profile.groups import Grouping, groupings
from cvaudit.gate.quality import GapsByEvent

# In a large extract any gap between shares is significant, so it must also be this wide to be worth a warning.
OUTCOME_GAP = 0.10
GROUP_GAP = 0.25  # wider, since it lies between the two extremes of many groups
SIGNIFICANT = 0.05
FEWEST_GROUP_ROWS = 30  # a smaller group's share is too noisy to name

_GAP_DECIMALS = 12  # so that 0.3 − 0.2 counts as 0.1
_IF_PREDICTOR = "Ask why, before using it as a predictor: a model may learn who was measured, not what was found."
_IF_FOLLOW_UP = "Ask for those times: the rows that lack them are left out, which biases every risk."
_GROUPING_CODES = {
    Grouping.SITE: FindingCode.MISSING_BY_SITE,
    Grouping.PERIOD: FindingCode.MISSING_BY_PERIOD,
    Grouping.SOCIODEMOGRAPHIC: FindingCode.MISSING_BY_GROUP,
}


def _judged_columns(seen: Observations) -> list[str]:
    """REDCap's columns for events are blank by design."""
    return [name for name in seen.profile.columns if seen.layout.columns[name] not in seen.layout.events]


def required(seen: Observations) -> Iterator[Finding]:
    for name in _judged_columns(seen):
        rows = seen.profile.failures[FindingCode.REQUIRED_MISSING, name]
        if not rows:
            continue
        if seen.is_outcome(name):
            effect = "Those rows were left out of the analysis."
        else:
            effect = "Those cells stayed missing, and were handled like any other missing value."
        yield finding(
            FindingCode.REQUIRED_MISSING,
            "block",
            f"{name} is required but has missing values",
            stated.count("rows that lack a required value", rows, "row"),
            "Fill them in; the query list gives the rows.",
            column=name,
            count=rows,
            if_waived=effect,
        )


def mostly_missing(seen: Observations) -> Iterator[Finding]:
    """Among the rows that should have a value."""
    table = seen.profile
    for name in _judged_columns(seen):
        missing = table.columns[name].count(CellState.MISSING) - table.exempt_gaps[name]
        rows = table.rows - table.exempt_rows[name]
        limit = seen.schema.limits(name).max_missing
        if not missing or missing / rows <= limit or name == seen.roles.follow_up:  # which has a finding of its own
            continue
        yield finding(
            FindingCode.OFTEN_MISSING,
            "warn",
            f"{name} is always missing" if missing == rows else f"{name} is often missing",
            worded(
                "{} of {} ({}), above the limit of {}",
                stated.count("missing where a value is due", missing),
                stated.count("rows where a value is due", rows, "row"),
                stated.percent("share missing where a value is due", missing, rows),
                stated.share("limit on the share missing", limit),
            ),
            "Ask why, before using it as a predictor.",
            column=name,
            count=missing,
        )


def by_outcome(seen: Observations) -> Iterator[Finding]:
    if seen.outcome is None:
        return
    for name, quality in seen.quality.items():
        gap = quality.missing_difference
        if gap is None or gap.estimate is None or gap.low is None or gap.high is None or quality.missing_p is None:
            continue
        if round(abs(gap.estimate), _GAP_DECIMALS) < OUTCOME_GAP or quality.missing_p >= SIGNIFICANT:
            continue
        counts = GapsByEvent.of(seen.profile.columns[name], seen.outcome)
        in_events = stated.percent("share missing", counts.missing_in_events, counts.events, group="With outcome")
        in_non_events = stated.percent(
            "share missing", counts.missing_in_non_events, counts.non_events, group="Without outcome"
        )
        points = stated.with_interval("difference in the share missing by outcome", gap, Form.POINTS, 1, "points")
        test = _p_values("outcome", quality.missing_p, quality.missing_p_adjusted)
        direction = "more" if gap.estimate > 0 else "less"
        yield finding(
            FindingCode.MISSING_BY_OUTCOME,
            "warn",
            f"{name} is missing {direction} often in patients with the outcome",
            worded("{} against {} ({}; {})", in_events, in_non_events, points, test),
            _IF_FOLLOW_UP if name == seen.roles.follow_up else _IF_PREDICTOR,
            column=name,
            count=quality.missing,
        )


def by_group(seen: Observations) -> Iterator[Finding]:
    kinds = groupings(seen.schema, seen.roles)
    for by, table in seen.groups.items():
        for name, adjusted in table.p_adjusted.items():
            shares = _shares_missing(table, name)
            if adjusted >= SIGNIFICANT or not shares:
                continue
            lowest = min(shares, key=lambda group: shares[group])
            highest = max(shares, key=lambda group: shares[group])
            if shares[highest] - shares[lowest] < GROUP_GAP:
                continue
            least = stated.share(f"missing by {table.by}, least", shares[lowest], group=lowest)
            most = stated.share(f"missing by {table.by}, most", shares[highest], group=highest)
            test = _p_values(table.by, table.p[name], adjusted)
            with_least = level_in_words(lowest, seen.schema.columns[by].type)
            with_most = level_in_words(highest, seen.schema.columns[by].type)
            yield finding(
                _GROUPING_CODES[kinds[by]],
                "warn",
                f"How often {name} is missing depends on {by}",
                worded("from {} in {} to {} in {} ({})", least, with_least, most, with_most, test),
                "Ask whether it was measured or recorded differently.",
                column=name,
                # There is one site and one period, but there may be several sociodemographic columns.
                subject=f"{name}:{by}" if kinds[by] == Grouping.SOCIODEMOGRAPHIC else None,
            )


def _shares_missing(table: GroupedMissingness, name: str) -> dict[str, float]:
    """In the groups that can be named."""
    shares = {}
    for group, rows in table.rows.items():
        if group not in (NOT_RECORDED, POOLED_GROUP) and rows and rows >= FEWEST_GROUP_ROWS:
            shares[group] = (table.missing[name][group] or 0) / rows
    return shares


def _p_values(by: str, plain: float | None, adjusted: float | None) -> str:
    test = f"missing by {by}"
    return worded("p {}, adjusted p {}", _with_sign(f"{test}, p", plain), _with_sign(f"{test}, adjusted p", adjusted))


def _with_sign(label: str, p: float | None) -> str:
    text = stated.number(label, p, Form.P_VALUE, 3)
    return text if text.startswith("<") else "= " + text
