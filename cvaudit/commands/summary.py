"""`cvaudit summary`: a run's governance summary, for a committee."""

from pathlib import Path

from cvaudit.appraisal.appraise import appraise
from cvaudit.appraisal.unapproved_use import with_unapproved_uses
from cvaudit.commands.new_files import create_file, refuse_overwriting
from cvaudit.errors import CvauditError
from cvaudit.pipeline.answer_files import kept_answers
from cvaudit.pipeline.formats import FORMATS
from cvaudit.pipeline.recorded import Recorded
from cvaudit.report.governance import governance_summary


def summary(folder: Path | str, to: Path | str) -> Path:
    """Write a run's governance summary, as the trail stands now, to a new .pdf, .html or .docx file."""
    recorded = Recorded.open_report(folder)
    target = Path(to)
    file_format = target.suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        raise CvauditError(str(to), "The file's type is not known.", "End its name with .pdf, .html or .docx.")
    refuse_overwriting(target)
    results = appraise(recorded.with_history(), kept_answers(recorded))
    results = with_unapproved_uses(results, recorded.unapproved_uses)
    files = governance_summary(
        results,
        recorded.waiver_effects,
        recorded.entry,
        recorded.entries,
        [file_format],
        approval_stated_in=recorded.approval_stated_in,
    )
    (content,) = files.values()
    create_file(target, content)
    return target
