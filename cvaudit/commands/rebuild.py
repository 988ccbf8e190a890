"""`cvaudit rebuild`: the same numbers, reported again with new answers."""

import dataclasses
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from cvaudit.digests import file_digest
from cvaudit.errors import CvauditError
from cvaudit.pipeline.answer_files import (
    KEPT_REFERENCES,
    REFERENCES_ROLE,
    keep_answers_again,
    read_answers,
    references_path,
)
from cvaudit.pipeline.attempt import attempting
from cvaudit.pipeline.audit import Audit
from cvaudit.pipeline.formats import FORMATS, chosen_formats
from cvaudit.pipeline.kept_figures import kept_figures
from cvaudit.pipeline.merged_answers import merging, named_answers, note_given, replacing
from cvaudit.pipeline.recorded import Recorded
from cvaudit.pipeline.standing_approval import laid_over
from cvaudit.report.questions import ANSWERS_FILE, FORM, answers_file_beside
from cvaudit.study.merging import Side
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.entry import Event, now
from cvaudit.trail.files import GIVEN_ROLE, INPUTS, kept_input, write_files


def rebuild(
    folder: Path | str,
    *,
    answers: Path | str | None = None,
    formats: Collection[str] | str = FORMATS,
    prefer: str | None = None,
    replace: bool = False,
) -> Audit:
    """Write a run's report again with new answers, as a new numbered folder. Needs no patient data and fits nothing.

    `answers` are merged with the folder's. A conflict is refused, unless `prefer` is "file" or "folder".
    With `replace`, the file is used alone.

    Without `answers`, the folder's own serve again, unless the file that the study names has changed since the run.
    """
    formats = chosen_formats(formats)
    recorded = Recorded.open_analysis(folder)
    if recorded.results.monitoring:
        if answers or prefer or replace:
            raise CvauditError("--answers", "A monitoring report has no questions to answer.", "Leave it out.")
        return _rebuilt(recorded, None, formats, None, replace=False)
    own_answers = Path(folder) / ANSWERS_FILE
    is_filled_in_place = own_answers.is_file() and file_digest(own_answers) != recorded.entry.outputs[ANSWERS_FILE]
    if not answers:
        answers = own_answers if is_filled_in_place else _changed_answers(recorded)

    side = _chosen_side(prefer, replace, answers)
    rebuilt = _rebuilt(recorded, answers, formats, side, replace)
    if not answers:
        return rebuilt
    notices = [*rebuilt.notices, f"The answers were read from {answers}."]
    if is_filled_in_place and own_answers.samefile(answers):
        # It is natural to type into the folder's own file, but `verify` would then always fail.
        # The new folder has a copy of what was typed, so the file can be put back as it was.
        if stored := _answers_file_as_stored(recorded):
            own_answers.write_bytes(stored)
            notices.append(f"That file is back as the ledger has it; go on from {rebuilt.folder / ANSWERS_FILE}.")
        else:
            notices.append(
                "That file was left as you wrote it, since the original cannot be made again. "
                f"'cvaudit verify' will report it until you restore it from a backup. Go on from {rebuilt.folder}."
            )
    return dataclasses.replace(rebuilt, notices=tuple(notices))


def _chosen_side(prefer: str | None, replace: bool, answers: Path | str | None) -> Side | None:
    if (prefer or replace) and not answers:
        option = "--replace" if replace else "--prefer"
        raise CvauditError(option, "There are no new answers to read.", "Name their file with --answers.")
    if prefer is None:
        return None
    if replace:
        raise CvauditError("--prefer", "With --replace nothing is merged.", "Give one of the two.")
    if prefer not in list(Side):
        raise CvauditError("--prefer", f"'{prefer}' is not one of the choices.", "Write 'file' or 'folder'.")
    return Side(prefer)


def _answers_file_as_stored(recorded: Recorded) -> bytes | None:
    """None unless it has the hash that the ledger holds. Today's wording of the questions plays no part."""
    form = recorded.folder / FORM
    if not form.is_file() or file_digest(form) != recorded.entry.outputs.get(FORM):
        return None
    content = answers_file_beside(form.read_bytes())
    return content if sha256(content).hexdigest() == recorded.entry.outputs[ANSWERS_FILE] else None


def _changed_answers(recorded: Recorded) -> Path | None:
    """The study's answers file, if no run or rebuild up to this folder has read it, or else its references."""
    path = named_answers(recorded)
    if path is None or not path.is_file():
        return None
    already_read: set[str] = set()
    for entry in recorded.entries[recorded.origin.line - 1 : recorded.entry.line]:
        if entry.folder:
            already_read.update(file.sha256 for file in entry.inputs)
    if file_digest(path) not in already_read:
        return path
    references = references_path(YamlFile.read(path))
    has_new_references = references and references.is_file() and file_digest(references) not in already_read
    return path if has_new_references else None


def _rebuilt(
    recorded: Recorded, answers: Path | str | None, formats: Collection[str], prefer: Side | None, replace: bool
) -> Audit:
    event: Event = "monitor" if recorded.results.monitoring else "rebuild"  # which names the new folder
    with attempting(recorded.trail.root, event, f"rebuild {recorded.entry.folder}") as attempt:
        before = recorded.results.provenance
        other_inputs = tuple(file for file in before.inputs if file.role not in ("answers", REFERENCES_ROLE))
        attempt.note(subject=recorded.entry.folder, seed=before.seed, inputs=other_inputs, alarms=recorded.entry.alarms)
        write_files(attempt.staged, _inputs_but_answers(recorded))

        joined = None
        if answers:
            given = YamlFile.read(answers)
            joined = replacing(recorded, given) if replace else merging(recorded, given, prefer)
            loaded = read_answers(attempt, joined.file, recorded)
            loaded = loaded.model_copy(update={"approval": laid_over(loaded.approval, recorded.standing.approval)})
        else:
            loaded = keep_answers_again(attempt, recorded)
        results = recorded.with_history(inputs=attempt.entry.inputs, rebuilt=now(), rebuilt_from=recorded.origin.folder)
        if joined:
            note_given(attempt, given, joined)
        uses = recorded.uses_outside(loaded.approval)
        audit = attempt.finish(results, loaded, formats, uses, kept_figures(recorded, formats))
    notices = joined.notices if joined else []
    return dataclasses.replace(audit, notices=(*audit.notices, *notices))


def _inputs_but_answers(recorded: Recorded) -> dict[str, bytes]:
    files = {}
    for name in recorded.entry.outputs:
        if name.startswith(f"{INPUTS}/") and name not in (
            kept_input("answers"),
            kept_input(GIVEN_ROLE),
            KEPT_REFERENCES,
        ):
            files[name] = (recorded.folder / name).read_bytes()
    return files
