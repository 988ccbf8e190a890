"""What the ledger says about earlier analyses."""

from collections.abc import Iterator, Mapping
from typing import Any

from cvaudit.evidence.provenance import History, PlanChange
from cvaudit.trail import chain
from cvaudit.trail.entry import Entry


def flattened(tree: Any, prefix: str = "", lists: bool = True) -> Iterator[tuple[str, Any]]:
    """Each leaf of nested dictionaries, under its dotted key. Without `lists`, a list is one leaf."""
    if tree and (isinstance(tree, dict) or (lists and isinstance(tree, list))):
        for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from flattened(branch, f"{prefix}.{key}" if prefix else str(key), lists)
    else:
        yield prefix, tree


def plan_changes(first: Mapping[str, str], now: Mapping[str, str]) -> tuple[PlanChange, ...]:
    keys = dict.fromkeys([*first, *now])
    return tuple(PlanChange(key=k, first=first.get(k), now=now.get(k)) for k in keys if first.get(k) != now.get(k))


def history_before(entries: list[Entry], entry: Entry) -> History:
    """A cohort counts as looked at again when either its name or its rows were evaluated before."""
    runs = [earlier for earlier in entries if earlier.plan]
    if not entry.plan or not runs:
        return History(builds_on=chain.head(entries), looks=dict.fromkeys(entry.cohorts, 1))
    return History(
        builds_on=chain.head(entries),
        earlier_runs=len(runs),
        first_run=runs[0].folder or f"ledger line {runs[0].line}",
        plan_changes=plan_changes(runs[0].plan, entry.plan),
        looks={
            name: 1 + sum(name in run.cohorts or digest in run.cohorts.values() for run in runs)
            for name, digest in entry.cohorts.items()
        },
    )
