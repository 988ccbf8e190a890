"""Rounded counts that must add up can still pin down a hidden one. This does the reader's sums, and hides more."""

from collections import defaultdict
from dataclasses import replace
from math import inf

from cvaudit.disclosure.policy import Policy
from cvaudit.disclosure.sums import Cell, Sum, sums
from cvaudit.evidence.results import Results

Bounds = dict[Cell, tuple[float, float]]


def widened(policy: Policy, results: Results) -> Policy:
    """The policy, also hiding enough larger counts that each small one could be any of three values.

    Were it two, the very fact that a neighbour is hidden would leave only one.
    """
    known = sums(results)
    touching: dict[Cell, list[Sum]] = defaultdict(list)
    for total, parts in known:
        for cell in (total, *parts):
            touching[cell].append((total, parts))
    cohorts = [cohort for cohort in (results.cohort, *results.cohorts.values()) if cohort]
    headline = {rows for cohort in cohorts for rows in (cohort.n, cohort.events, cohort.non_events)}
    fewest = min(3, policy.threshold)
    while True:
        narrowed = bounds(known, policy).items()
        exposed = [cell for cell, (low, high) in narrowed if policy.is_small(cell.rows) and high - low + 1 < fewest]
        more = {rows for cell in exposed if (rows := _nearest_shown(cell, touching, policy, headline))}
        if not more:
            return policy
        policy = replace(policy, also_hidden=policy.also_hidden | more)


def bounds(known: list[Sum], policy: Policy) -> Bounds:
    """The least and most that each cell can be, given what is shown and that the sums hold."""
    found = {cell: policy.span(cell.rows) for total, parts in known for cell in (total, *parts)}
    before = None
    while before != found:
        before = dict(found)
        for total, parts in known:
            spans = [found[part] for part in parts]
            _narrow(found, total, sum(low for low, _ in spans), sum(high for _, high in spans))
            for index, part in enumerate(parts):
                others = spans[:index] + spans[index + 1 :]
                least, most = found[total]
                _narrow(found, part, least - sum(high for _, high in others), most - sum(low for low, _ in others))
    return found


def _narrow(found: Bounds, cell: Cell, least: float, most: float) -> None:
    found[cell] = (max(found[cell][0], least), min(found[cell][1], most))


def _nearest_shown(start: Cell, touching: dict[Cell, list[Sum]], policy: Policy, spared: set[int | None]) -> int | None:
    """The smallest shown count among the closest neighbours; a cohort's own size and events only as a last resort."""
    seen, ring, last_resort = {start}, {start}, inf
    while ring := {cell for near in ring for total, parts in touching[near] for cell in (total, *parts)} - seen:
        seen |= ring
        shown = {cell.rows for cell in ring if cell.rows and not policy.hides(cell.rows)}
        if shown - spared:
            return min(shown - spared)
        last_resort = min(last_resort, *shown, inf)
    return None if last_resort == inf else int(last_resort)
