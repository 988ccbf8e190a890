"""The ethics approval that an analysis stands under: the latest word on it in any of its folders.

An approval covers an analysis, and not one report of it. It is often stated only when a run is rebuilt or run again.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cvaudit.study.answers import Answers, Approval
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.entry import Entry
from cvaudit.trail.files import GIVEN_ROLE, kept_input
from cvaudit.trail.integrity import check_entry

# These files may be reworded and leave the analysis as it was. The ledger holds the plan that the first three state.
_ROLES_OF_WORDS = ("study", "schema", "cohort", "answers", GIVEN_ROLE, "references")


class StatedApproval(NamedTuple):
    approval: Approval
    folder: str | None  # where it was last changed; None if it was never stated


def standing_approval(root: Path, run: Entry, entries: list[Entry]) -> StatedApproval:
    standing = StatedApproval(Approval(), None)
    for entry in _folders_of_analysis(run, entries):
        if not _was_given_answers(entry, entries):
            continue
        amended = laid_over(_stated_in(root, entry), standing.approval)
        if amended != standing.approval:
            standing = StatedApproval(amended, entry.folder)
    return standing


def laid_over(upper: Approval, lower: Approval) -> Approval:
    """What `upper` leaves out is kept from `lower`, so that a limit cannot be lifted by not mentioning it."""
    stated = {name: value for name, value in upper if value}
    return lower.model_copy(update=stated)


def _folders_of_analysis(run: Entry, entries: list[Entry]) -> Iterator[Entry]:
    """Oldest first: every run of the same plan on the same data, and whatever was rebuilt from those."""
    folders: set[str] = set()
    for entry in entries:
        is_rebuilt = entry.attempted == "rebuild" and entry.subject in folders
        is_same_run = entry.attempted == "run" and entry.plan == run.plan and _data_of(entry) == _data_of(run)
        if entry.folder and (is_rebuilt or is_same_run):
            folders.add(entry.folder)
            yield entry


def _data_of(run: Entry) -> set[tuple[str, str]]:
    return {(file.role, file.sha256) for file in run.inputs if file.role not in _ROLES_OF_WORDS}


def _was_given_answers(entry: Entry, entries: list[Entry]) -> bool:
    """A rebuild that only carries over an older folder's answers says nothing new, and so undoes no amendment."""
    digest = entry.outputs.get(kept_input("answers"))
    if digest is None:
        return False
    if entry.attempted == "run" or GIVEN_ROLE in entry.locations:
        return True
    source = next(other for other in entries if other.folder == entry.subject)
    return digest != source.outputs.get(kept_input("answers"))


def _stated_in(root: Path, entry: Entry) -> Approval:
    """Refuses answers that were edited or removed, since the approval could otherwise be lost in silence."""
    name = kept_input("answers")
    check_entry(root, entry, only=(name,))
    path = root / str(entry.folder) / name
    return YamlFile(path, path.read_bytes()).parse(Answers).approval
