"""`cvaudit run`: extract → gate → model → checklists → report."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cvaudit.appraisal.unapproved_use import unapproved_uses
from cvaudit.errors import CvauditError
from cvaudit.pipeline.attempt import Attempt, attempting
from cvaudit.pipeline.audit import Audit
from cvaudit.pipeline.formats import FORMATS, chosen_formats
from cvaudit.pipeline.plan_keys import plan_keys
from cvaudit.study.answers import Answers
from cvaudit.study.plan import MAX_REPLICATES
from cvaudit.study.second_equations import refuse_unclear_transforms
from cvaudit.study.study import Study, load_study
from cvaudit.study.yaml_file import YamlFile
from cvaudit.workers import Workers

if TYPE_CHECKING:
    from cvaudit.pipeline.origins import Given


def run(
    study: Path | str,
    *,
    data: "Given | None" = None,
    cohorts: "Mapping[str, Given] | None" = None,
    classifier: Any = None,
    out: Path | str = "audit",
    formats: Collection[str] | str = FORMATS,
    bootstrap: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Audit:
    """Carry out a study and add a numbered folder to the trail at `out`.

    `data` and `cohorts` stand in for the files that the study names, and `classifier`, any of scikit-learn's, for its
    primary model. Where the study names a cohort file, a mapping stands in for some of its tables, by name. When the
    gate blocks, the results hold the gate's evidence alone.
    """
    formats = chosen_formats(formats)
    command = f"run {Path(study).name}"
    if bootstrap is not None:
        if not 0 <= bootstrap <= MAX_REPLICATES:
            raise CvauditError("--bootstrap", f"{bootstrap} is out of range.", f"Give 0 to {MAX_REPLICATES:,}.")
        command += f" --bootstrap {bootstrap}"

    with attempting(out, "run", command) as attempt:
        study_file = attempt.keep("study", YamlFile.read(study))
        loaded = load_study(study_file, bootstrap)
        attempt.keep("schema", loaded.schema_file)
        refuse_unclear_transforms(loaded)
        locations = {
            "study": attempt.relative(loaded.file.path.parent),
            "schema": attempt.relative(loaded.schema_file.path.parent),
        }
        attempt.note(seed=loaded.plan.seed, plan=plan_keys(loaded, classifier), locations=locations)
        answers = _answers(attempt, loaded)  # read first, so that a slip in them does not cost a whole analysis

        from cvaudit.pipeline.computing import compute  # takes seconds, in which the command may be stopped

        results = compute(attempt, loaded, data, cohorts or {}, classifier, Workers(jobs, scheduler))
        results = results.model_copy(update={"provenance": attempt.provenance(bootstrap)})
        if results.model:
            attempt.set_aside(results)
        uses = unapproved_uses(results, loaded, answers.approval, attempt.waivers)
        return attempt.finish(results, answers, formats, uses)


def _answers(attempt: Attempt, study: Study) -> Answers:
    from cvaudit.pipeline.answer_files import read_answers

    if not study.plan.answers:
        return Answers()
    file = YamlFile.read(study.path(study.plan.answers))
    return read_answers(attempt, file)
