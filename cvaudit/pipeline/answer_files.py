"""Reads the answers together with their file of references, and keeps both in the numbered folder."""

from hashlib import sha256
from pathlib import Path

from cvaudit.appraisal.answers import load_answers
from cvaudit.appraisal.writing.mentions import ReferenceFile, cited_works
from cvaudit.pipeline.attempt import Attempt
from cvaudit.pipeline.recorded import Recorded
from cvaudit.study.answers import Answers
from cvaudit.study.settings import KeyFault
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.files import INPUTS, write_files

REFERENCES_ROLE = "references"
KEPT_REFERENCES = f"{INPUTS}/references.txt"  # in whichever format it came

MAX_REFERENCE_BYTES = 20_000_000  # some ten thousand works with their abstracts


def read_answers(attempt: Attempt, file: YamlFile, earlier: Recorded | None = None) -> Answers:
    """A copy of the answers may lie far from its references, so those that `earlier` kept under that name serve too."""
    answers = load_answers(attempt.keep("answers", file))
    try:
        references = _named_references(file, answers.references, earlier) if answers.references else None
        _keep(attempt, references)
        return answers.with_works(cited_works(answers, references))
    except KeyFault as fault:
        raise file.error(fault) from None


def kept_answers(recorded: Recorded) -> Answers:
    """With the approval that the folder is held to, which another folder of its analysis may have stated."""
    if recorded.results.monitoring:
        return Answers(approval=recorded.approval)
    answers = load_answers(recorded.answers).model_copy(update={"approval": recorded.approval})
    try:
        return answers.with_works(cited_works(answers, _kept_references(recorded)))
    except KeyFault:
        return answers  # an earlier release took any text in brackets; the report lists it as a problem


def keep_answers_again(attempt: Attempt, recorded: Recorded) -> Answers:
    if recorded.answers:
        attempt.keep("answers", recorded.answers)
    _keep(attempt, _kept_references(recorded))
    return kept_answers(recorded)


def references_path(file: YamlFile) -> Path | None:
    written = file.parse(Answers).references
    return file.path.parent / written if written else None


def _named_references(file: YamlFile, written: str, earlier: Recorded | None) -> ReferenceFile:
    path = file.path.parent / written
    kept = _kept_references(earlier) if earlier else None
    try:
        if kept and kept.name == path.name and not path.exists():
            return kept
        with path.open("rb") as opened:
            content = opened.read(MAX_REFERENCE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = f"{path} cannot be read: {getattr(error, 'strerror', None) or error}."
        raise KeyFault(("references",), cause, "Give its path from the folder of the answers file.") from None
    if len(content) > MAX_REFERENCE_BYTES:
        cause = f"{path} is over {MAX_REFERENCE_BYTES:,} bytes."
        raise KeyFault(("references",), cause, "Export only the works that this paper needs.")
    return ReferenceFile(path.name, content)


def _kept_references(recorded: Recorded) -> ReferenceFile | None:
    for file in recorded.results.provenance.inputs:
        if file.role == REFERENCES_ROLE:
            return ReferenceFile(file.name, (recorded.folder / KEPT_REFERENCES).read_bytes())
    return None


def _keep(attempt: Attempt, references: ReferenceFile | None) -> None:
    if references:
        attempt.note_input(REFERENCES_ROLE, references.name, sha256(references.content).hexdigest())
        write_files(attempt.staged, {KEPT_REFERENCES: references.content})
