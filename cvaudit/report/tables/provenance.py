"""Inputs and history."""

from cvaudit.evidence.results import Results
from cvaudit.report.table import Cell, Table, row

MAX_CHANGES = 40  # about a page

# A monitoring records its run's extract as "development", even where that run only evaluated a given model.
_ROLE_NAMES = {"development": "Data of the model's run"}


def inputs(results: Results) -> Table:
    rows = [row(_role(file.role), Cell(file.name, file.sha256)) for file in results.provenance.inputs]
    note = "Beneath each name is the SHA-256 of the bytes that were read."
    return Table("inputs", "Inputs", row("Role", "File"), rows, note)


def _role(role: str) -> str:
    """A cohort's extract has the role "data:NAME", and the name keeps its capitals."""
    kind, _, name = role.partition(":")
    label = _ROLE_NAMES.get(kind, kind.capitalize())
    return f"{label} ({name})" if name else label


def plan_changes(results: Results) -> Table:
    changes = results.provenance.history.plan_changes
    rows = [row(change.key, change.first or "not set", change.now or "not set") for change in changes[:MAX_CHANGES]]
    left_out = changes[MAX_CHANGES:]
    note = f"The other {len(left_out)} are in results.json." if left_out else ""
    header = row("Setting", "First plan", "This plan")
    return Table("plan-changes", "How this plan differs from the first in the trail", header, rows, note)
