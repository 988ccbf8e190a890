"""What the ledger says about earlier analyses."""

from collections.abc import Iterator, Mapping
from typing import Any

from cvaudit.evidence.provenance import History, PlanChange
from cvaudit.trail import chain
from cvaudit.trail.entry import Entry, Signature

_REPORTING_ONLY = ("validation.bootstrap", "validation.clusters", "subgroups", "incidence", "sample_size")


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


def history_of(entry: Entry, entries: list[Entry]) -> History:
    """A run among all the others, later ones too when its report is written again, so that no look can be left out.

    A cohort counts as looked at again when either its name or its rows were evaluated in another run.
    """
    runs = [run for run in entries if run.plan]
    others = [run for run in runs if run.hash != entry.hash]
    if not entry.plan:
        return History(builds_on=chain.head(entries))
    looks = {
        name: [entry, *(run for run in others if name in run.cohorts or digest in run.cohorts.values())]
        for name, digest in entry.cohorts.items()
    }
    first = runs[0] if runs and runs[0] in others else None
    return History(
        builds_on=chain.head(entries),
        other_runs=len(others),
        first_run=first and (first.folder or f"ledger line {first.line}"),
        plan_changes=plan_changes(first.plan, entry.plan) if first else (),
        looks={name: len(seen) for name, seen in looks.items()},
        plans={name: len({_model_plan(run) for run in seen}) for name, seen in looks.items()},
    )


def _model_plan(run: Entry) -> frozenset[tuple[str, str]]:
    """Without what changes neither the model nor who it is tested on."""
    return frozenset(item for item in run.plan.items() if not item[0].startswith(_REPORTING_ONLY))


def approvals(run: Entry, entries: list[Entry]) -> tuple[Signature, ...]:
    return tuple(entry.signature for entry in entries if entry.signature and entry.signature.digest == run.hash)
