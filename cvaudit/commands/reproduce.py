"""`cvaudit reproduce`: a run computed again from what it kept, and compared with what it stored."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cvaudit.commands.diff import Differences, as_first_stored, differences
from cvaudit.errors import CvauditError
from cvaudit.evidence.model_kinds import CUSTOM
from cvaudit.evidence.provenance import InputFile
from cvaudit.evidence.results import Results
from cvaudit.pipeline.attempt import Attempt
from cvaudit.pipeline.build_place import COHORT_ROLE
from cvaudit.pipeline.recorded import Recorded
from cvaudit.pipeline.software import software_versions
from cvaudit.study.study import Study
from cvaudit.trail.entry import Entry

if TYPE_CHECKING:
    from cvaudit.pipeline.origins import Given

# These are read from the run's own folder, where they have been checked against the ledger.
_KEPT_ROLES = ("study", "schema", "answers", "references")


def reproduce(
    folder: Path | str,
    *,
    data: "Given | None" = None,
    cohorts: "Mapping[str, Given] | None" = None,
    classifier: Any = None,
    jobs: int | None = None,
) -> Differences:
    """Compute a run again from the study and schema that it kept. `data` and `cohorts` say where extracts now lie.

    A cohort that was built is built again, and so is a build's own folder. For those, give the cohort file where it
    now lies, or any of its tables by name.
    """
    from cvaudit.pipeline.computing import compute
    from cvaudit.workers import Workers

    recorded = Recorded.open(folder)
    if recorded.entry.event == "build":
        if cohorts or classifier is not None:
            raise CvauditError(str(folder), "A build has no validation cohort and no model.", "Give its data alone.")
        return _built_again(recorded, data, jobs)
    recorded = Recorded.open_analysis(folder)
    before = recorded.results
    entry = Entry(event="reproduction", command=f"reproduce {recorded.entry.folder}", versions=software_versions())
    if before.monitoring:
        from cvaudit.pipeline.monitoring.again import monitored_again

        if cohorts or classifier is not None:
            cause = "A monitoring report has no validation cohort and no classifier."
            raise CvauditError(str(folder), cause, "Leave them out.")
        after = monitored_again(recorded, before.monitoring, data, entry, Workers(jobs))
        found = differences(before, after, older=as_first_stored(recorded))
        if found.inputs:
            look = {"subject": recorded.entry.folder, "inputs": after.provenance.inputs, "verdict": after.verdict}
            recorded.trail.record(entry.model_copy(update=look))
        return found

    if classifier is None and before.model and before.model.traits is CUSTOM:
        cause = "This run was given a classifier in Python."
        raise CvauditError(str(folder), cause, "Pass the same one to reproduce().")

    study = recorded.study
    if any(cohort.shared_patients and not cohort.same_person for cohort in before.cohorts.values()):
        study = replace(study, follows_guessed_overlap=True)
    entries_before_the_run = recorded.entries[: recorded.origin.line - 1]
    first_stored = as_first_stored(recorded)
    study = _with_earlier_failures(study, first_stored)
    day = datetime.fromisoformat(first_stored.provenance.created).date()
    with recorded.trail.staging() as staged:
        attempt = Attempt(recorded.trail, staged, entries_before_the_run, entry, day=day)
        after = compute(attempt, study, data, cohorts or {}, classifier, Workers(jobs), earlier=recorded)

    kept = [file for file in before.provenance.inputs if file.role in _KEPT_ROLES]
    after = _with_inputs(after, (*kept, *attempt.entry.inputs))
    found = differences(before, after, older=first_stored)
    if found.inputs:
        # Results on other data are a new look at it, and belong on record.
        attempt.note(subject=recorded.entry.folder, plan=recorded.origin.plan, verdict=after.verdict)
        recorded.trail.record(attempt.entry)
    return found


def _with_earlier_failures(study: Study, stored: Results) -> Study:
    """A release that stored no `unscored_cohorts` failed a sensitivity analysis that could not score every cohort."""
    sensitivity = dict(study.sensitivity)
    for name, result in stored.sensitivity.items():
        if "unscored_cohorts" not in result.model_fields_set:
            sensitivity[name] = replace(sensitivity[name], needs_every_cohort=True)
    return replace(study, sensitivity=sensitivity)


def _built_again(recorded: Recorded, data: "Given | None", jobs: int | None) -> Differences:
    from cvaudit.pipeline.origins import ToBuild, build_alone, origin_of
    from cvaudit.workers import Workers

    if data is None or isinstance(data, Mapping):
        origin: object = ToBuild.read(recorded.kept(COHORT_ROLE), data)
    else:
        origin = origin_of(data)
    if not isinstance(origin, ToBuild):
        raise CvauditError("--data", "A build starts from a cohort file.", "Name that file, where it now lies.")
    entry = Entry(event="reproduction", command=f"reproduce {recorded.entry.folder}", versions=software_versions())
    with recorded.trail.staging() as staged:
        attempt = Attempt(recorded.trail, staged, recorded.entries[: recorded.entry.line - 1], entry)
        after = build_alone(attempt, origin, Workers(jobs))
    return differences(recorded.results, after, older=recorded.results)


def _with_inputs(results: Results, inputs: tuple[InputFile, ...]) -> Results:
    provenance = results.provenance.model_copy(update={"inputs": inputs})
    return results.model_copy(update={"provenance": provenance})
