"""Opens a numbered folder for a command that builds on it.

The study's modules are loaded only when they are needed, so that `status` and `sign` start quickly.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Self

from cvaudit.errors import CvauditError
from cvaudit.evidence.appraisal import UnapprovedUse
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.pipeline.standing_approval import StatedApproval, laid_over, standing_approval
from cvaudit.study.answers import Answers, Approval
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.entry import Entry
from cvaudit.trail.files import INPUTS, RESULTS, kept_input
from cvaudit.trail.history import history_of, waivers_in
from cvaudit.trail.integrity import check_entry
from cvaudit.trail.store import Trail

if TYPE_CHECKING:
    from cvaudit.study.study import Study


@dataclass(frozen=True)
class Recorded:
    """A numbered folder, with its trail, its ledger entry and its results."""

    trail: Trail
    entry: Entry
    results: Results

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        """Refuses results or inputs that differ from the ledger: nothing may be built on edited numbers."""
        trail, entry = Trail.holding(folder)
        if entry.event == "manuscript":
            raise CvauditError(str(folder), "This folder holds the check of a manuscript.", "Name a run's folder.")
        check_entry(trail.root, entry, only=(RESULTS, f"{INPUTS}/"))
        return cls(trail, entry, Results.read(folder))

    @classmethod
    def open_run(cls, folder: Path | str) -> Self:
        """As `open_numbers`, but refuses a run that has no report."""
        recorded = cls.open_numbers(folder)
        recorded.require_report()
        return recorded

    @classmethod
    def open_numbers(cls, folder: Path | str) -> Self:
        """As `open_analysis`, but refuses a monitoring report."""
        recorded = cls.open_analysis(folder)
        if monitoring := recorded.results.monitoring:
            remedy = f"Name the run itself: {recorded.trail.root / monitoring.run}"
            raise CvauditError(str(folder), "This folder holds a monitoring report.", remedy)
        return recorded

    @classmethod
    def open_report(cls, folder: Path | str) -> Self:
        """As `open_run`, but takes a monitoring report too."""
        recorded = cls.open_analysis(folder)
        recorded.require_report()
        return recorded

    @classmethod
    def open_analysis(cls, folder: Path | str) -> Self:
        """As `open`, but refuses a check, or anything that the gate blocked."""
        recorded = cls.open(folder)
        if recorded.results.model is None and recorded.results.monitoring is None:
            cause = "This folder holds a gate's findings and no analysis."
            raise CvauditError(str(folder), cause, "Name a finished run.")
        return recorded

    def require_saved_model(self) -> SavedModel:
        saved = self.results.model.saved if self.results.model else None
        if saved is None:
            cause = "This run saved no model: trees, a classifier and a column of risks have no model.json."
            raise CvauditError(str(self.folder), cause, "Name a run of a regression or of a published equation.")
        return saved

    def require_report(self) -> None:
        if self.entry.failure:
            cause = "This run was stopped before its report was written."
            raise CvauditError(str(self.folder), cause, f"Its numbers are kept. Run: cvaudit rebuild {self.folder}")

    def require_approval(self) -> None:
        """Refuses a run that goes outside its ethics approval, unless each such use has been waived."""
        if self.monitored_run:
            self.monitored_run.require_approval()
        unwaived = [use for use in self.unapproved_uses if not use.waiver]
        if not unwaived:
            return
        cause = " ".join(use.problem for use in unwaived)
        if self.approval_stated_in:
            cause += f" The approval of this analysis is stated in {self.approval_stated_in}."
        amend = "Change the study and run it again, or rebuild it with an amended approval."
        if self.monitored_run:
            amend = "Rebuild the run with an amended approval, and monitor from the new folder."
        elif all(use.waiver for use in self.uses_outside(self.standing.approval)):
            amend = f"The approval has been amended since this report. Go on from {self.standing.folder}."
        remedy = (
            f"{amend} "
            f"To accept a use instead: cvaudit waive {self.folder} {quote(unwaived[0].id)} --by NAME --reason WHY"
        )
        raise CvauditError(str(self.folder), cause, remedy)

    @cached_property
    def unapproved_uses(self) -> tuple[UnapprovedUse, ...]:
        """Worked out afresh, since a waiver or an approval may come after its run, and an earlier release stored none.

        An amendment does not clear an older folder, whose report still says that it is outside the approval.
        """
        if self.results.model is None and self.results.monitoring is None:
            return ()
        uses = (*self.uses_outside(self.standing.approval), *self.uses_outside(self._own_approval))
        first_of_each: dict[str, UnapprovedUse] = {}
        for use in uses:
            first_of_each.setdefault(use.id, use)
        return tuple(first_of_each.values())

    @cached_property
    def monitored_run(self) -> Self | None:
        monitoring = self.results.monitoring
        return self.open(self.trail.root / monitoring.run) if monitoring else None

    @cached_property
    def standing(self) -> StatedApproval:
        """The latest word on this analysis's approval. A monitoring report is held to that of its run."""
        if self.monitored_run:
            return self.monitored_run.standing
        return standing_approval(self.trail.root, self.origin, self.entries)

    @cached_property
    def approval(self) -> Approval:
        """The one to report: the folder's own, unless the standing one finds a use that it does not."""
        own = laid_over(self._own_approval, self.standing.approval)
        if own == self.standing.approval:
            return own
        found_by_own = {use.id for use in self.uses_outside(own)}
        is_complete = all(use.id in found_by_own for use in self.unapproved_uses)
        return own if is_complete else self.standing.approval

    @property
    def approval_stated_in(self) -> str | None:
        """Another folder, if this one's own answers do not give the approval that it is held to."""
        return None if self.approval == self._own_approval else self.standing.folder

    @cached_property
    def _own_approval(self) -> Approval:
        if self.monitored_run:
            return self.monitored_run._own_approval
        return self.answers.parse(Answers).approval if self.answers else Approval()

    def uses_outside(self, approval: Approval) -> tuple[UnapprovedUse, ...]:
        if approval == Approval():
            return ()
        from cvaudit.appraisal.unapproved_use import unapproved_uses

        return unapproved_uses(self.results, self.study, approval, waivers_in(self.entries))

    @property
    def waiver_effects(self) -> dict[str, str]:
        """What each of the gate's waivers came to in this analysis, by its key."""
        from cvaudit.appraisal.waiver_effects import waiver_effect

        effects = {}
        for gate in self.results.gates:
            for finding in gate.findings:
                if finding.waiver:
                    effects[finding.waiver.key] = waiver_effect(finding, self.results, self.study)
        return effects

    @cached_property
    def study(self) -> "Study":
        from cvaudit.study.study import load_study

        return load_study(self.kept("study"), self.results.provenance.bootstrap_override, self.kept("schema"))

    @cached_property
    def entries(self) -> list[Entry]:
        """Read once, so that everything a command writes describes the same ledger."""
        return self.trail.entries()

    @property
    def folder(self) -> Path:
        return self.trail.root / str(self.entry.folder)

    @property
    def origin(self) -> Entry:
        """The entry of the run that computed these numbers. A rebuilt folder only reports them."""
        rebuilt_from = self.results.provenance.rebuilt_from
        if not rebuilt_from:
            return self.entry
        return next(entry for entry in self.entries if entry.folder == rebuilt_from)

    @property
    def answers(self) -> YamlFile | None:
        return self.kept("answers") if self.has_kept("answers") else None

    def has_kept(self, role: str) -> bool:
        return kept_input(role) in self.entry.outputs

    def kept(self, role: str) -> YamlFile:
        """One of the user's files as it was, at the place where it then lay."""
        name = next(file.name for file in self.results.provenance.inputs if file.role == role)
        original_folder = self.trail.root / self.origin.locations.get(role, "")
        content = (self.folder / kept_input(role)).read_bytes()
        return YamlFile((original_folder / name).resolve(), content)

    def with_history(self, **changes: object) -> Results:
        """The results, with every run that the trail has gained since, and any other `changes` to their provenance."""
        changes["history"] = history_of(self.origin, self.entries)
        provenance = self.results.provenance.model_copy(update=changes)
        return self.results.model_copy(update={"provenance": provenance})
