"""Opens a numbered folder for a command that builds on it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.entry import Entry
from cvaudit.trail.history import history_of
from cvaudit.trail.store import Trail
from cvaudit.trail.verification import check_entry


@dataclass(frozen=True)
class Recorded:
    trail: Trail
    entry: Entry
    results: Results

    @classmethod
    def open(cls, folder: Path | str) -> "Recorded":
        """Refuses results or inputs that differ from the ledger: nothing may be built on edited numbers."""
        trail, entry = Trail.holding(folder)
        check_entry(trail.root, entry, only=("results.json", "inputs/"))
        return cls(trail, entry, Results.read(folder))

    @classmethod
    def open_run(cls, folder: Path | str) -> "Recorded":
        recorded = cls.open(folder)
        if recorded.results.model is None:
            cause = "This folder holds a gate's findings and no analysis."
            raise CvauditError(str(folder), cause, "Name a finished run.")
        return recorded

    def with_history(self, **provenance: object) -> Results:
        """The results, knowing of every run that the trail has gained since."""
        provenance["history"] = history_of(self.origin, self.entries)
        return self.results.model_copy(update={"provenance": self.results.provenance.model_copy(update=provenance)})

    @cached_property
    def entries(self) -> list[Entry]:
        """Read once, so that all which a command writes describes the same ledger."""
        return self.trail.entries()

    @property
    def folder(self) -> Path:
        return self.trail.root / str(self.entry.folder)

    @property
    def origin(self) -> Entry:
        """The entry of the run that computed these numbers."""
        name = self.results.provenance.rebuilt_from
        return next(entry for entry in self.entries if entry.folder == name) if name else self.entry

    def kept(self, role: str) -> YamlFile:
        """The study, schema or answers as they were, at the place where they then lay."""
        name = next(file.name for file in self.results.provenance.inputs if file.role == role)
        place = (self.trail.root / self.origin.locations.get(role, "") / name).resolve()
        return YamlFile(place, (self.folder / "inputs" / f"{role}.yaml").read_bytes())

    @property
    def answers(self) -> YamlFile | None:
        return self.kept("answers") if "inputs/answers.yaml" in self.entry.outputs else None
