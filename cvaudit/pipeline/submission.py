"""From a draft to a submission: `rebuild`, `status` and `fill-form`."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from cvaudit.appraisal.answers import load_answers
from cvaudit.errors import CvauditError
from cvaudit.evidence.appraisal import Readiness
from cvaudit.evidence.results import Results
from cvaudit.pipeline.attempt import FORMATS, attempting, chosen_formats, write_files
from cvaudit.pipeline.audit import Audit
from cvaudit.pipeline.recorded import Recorded
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail import chain
from cvaudit.trail.entry import now


def rebuild(
    folder: Path | str, *, answers: Path | str | None = None, formats: Collection[str] | str = FORMATS
) -> Audit:
    """Write a run's report again with new answers, as a new numbered folder. Needs no patient data and fits nothing.

    Without `answers`, the file that the study names is read afresh, or else the folder's own answers serve again.
    """
    from cvaudit.report.questions import ANSWERS_FILE, answers_file

    formats, blank = chosen_formats(formats), Path(folder) / ANSWERS_FILE
    filled_in_place = answers is not None and Path(answers).resolve() == blank.resolve()
    recorded = Recorded.open_run(folder, exempt=(ANSWERS_FILE,) * filled_in_place)
    rebuilt = _rebuilt(recorded, answers, formats)
    if not filled_in_place:
        return rebuilt
    # Typing into the folder's own file is natural, and would fail `verify` for ever. The new folder has kept it.
    blank.write_bytes(answers_file(recorded.results, load_answers(recorded.answers)))
    notice = f"Your answers are now in {rebuilt.folder / ANSWERS_FILE}; {blank} is back as the ledger has it."
    return replace(rebuilt, notices=(*rebuilt.notices, notice))


def _rebuilt(recorded: Recorded, answers: Path | str | None, formats: Collection[str]) -> Audit:
    with attempting(recorded.trail.root, "rebuild", f"rebuild {recorded.entry.folder}") as attempt:
        before, study = recorded.results.provenance, recorded.kept("study")
        attempt.note(subject=recorded.entry.folder, seed=before.seed)
        attempt.note(inputs=tuple(file for file in before.inputs if file.role != "answers"))
        kept = (name for name in recorded.entry.outputs if name.startswith("inputs/") and "answers" not in name)
        write_files(attempt.staged, {name: (recorded.folder / name).read_bytes() for name in kept})
        if answers is None and (written := study.tree().get("answers")):
            answers = study.path.parent / written
        file = YamlFile.read(answers) if answers else recorded.answers
        loaded = load_answers(attempt.keep("answers", file) if file else None)
        provenance = {
            "inputs": attempt.entry.inputs,
            "rebuilt": now(),
            "rebuilt_from": before.rebuilt_from or recorded.entry.folder,
            "history": before.history.model_copy(update={"builds_on": chain.head(attempt.earlier)}),
        }
        results = recorded.results.model_copy(update={"provenance": before.model_copy(update=provenance)})
        return attempt.finish(results, loaded, formats)


def status(folder: Path | str) -> Readiness:
    """What stands between a run's report and a final one."""
    readiness = Results.read(folder).readiness
    if readiness is None:
        raise CvauditError(str(folder), "This folder holds a gate's findings and no analysis.", "Name a finished run.")
    return readiness


def fill_form(folder: Path | str, form: Path | str, to: Path | str) -> list[str]:
    """Write a run's pages into a copy of the official TRIPOD+AI form. Returns the items left blank or partial."""
    from cvaudit.report.official_form import filled_form, form_entry

    checklists = Recorded.open_run(folder).results.checklists
    items = checklists.tripod_ai if checklists else {}
    of_manuscript = any(item.manuscript_pages for item in items.values())
    if not (of_manuscript or any(item.pages for item in items.values())):
        raise CvauditError(str(folder), "This run has no PDF, and so no pages.", "Rebuild it with '--format pdf'.")
    entries = {key: form_entry(item, of_manuscript) for key, item in items.items()}
    content = filled_form(Path(form), entries)
    with Path(to).open("xb") as file:
        file.write(content)
    return [key for key, entry in entries.items() if not entry or entry.endswith("(part)")]
