"""Every number of a monitoring report."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from cvaudit import progress
from cvaudit.arrays import Mask
from cvaudit.cohort import groups
from cvaudit.cohort.cohort import Cohort
from cvaudit.errors import CvauditError
from cvaudit.evidence.headcounts import Headcounts, Repeats
from cvaudit.evidence.monitoring import LeftOut, Monitoring, Watched, run_words
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.extract.sources import Source
from cvaudit.monitoring import development
from cvaudit.monitoring.eligibility import watched_for_eligibility
from cvaudit.monitoring.implausible import implausible_values, often_implausible
from cvaudit.monitoring.months import Calendar
from cvaudit.monitoring.patients import Patients, Sieve, later_rows, scored_patients, with_unreachable_values_flagged
from cvaudit.monitoring.watch import Groups, LaterRows, Watch
from cvaudit.pipeline.admission import admit, result_fields, unused_in_admission
from cvaudit.pipeline.attempt import Attempt
from cvaudit.pipeline.build_place import BuildPlace
from cvaudit.pipeline.gating import build_cohort
from cvaudit.pipeline.headcounts import most_rows
from cvaudit.pipeline.monitoring.definitions import with_definitions_compared
from cvaudit.pipeline.monitoring.gating import gated, later_schema
from cvaudit.pipeline.monitoring.overlap import development_extract, seen_in_development
from cvaudit.pipeline.origins import ToBuild
from cvaudit.pipeline.prediction_checks import unreachable
from cvaudit.pipeline.recorded import Recorded
from cvaudit.pipeline.resolved_conditions import conditions_of_study
from cvaudit.spreadsheet import inert
from cvaudit.trail.files import write_files
from cvaudit.workers import Workers

LEFT_OUT_FILE = "left-out.csv"
MOST_MONTHS = 240  # a longer span is that of another date, such as a birth's


@dataclass(frozen=True)
class Request:
    run: Recorded
    source: Source | ToBuild
    by: str
    date_format: str | None
    development: Path | None  # where the run's own extract lies now, if it has moved
    workers: Workers


def compute_monitoring(attempt: Attempt, request: Request) -> Results:
    """When the gate blocks, the results hold the gate's evidence alone."""
    run = request.run
    saved = run.require_saved_model()
    schema, by = later_schema(run.study, request.by, request.date_format)
    gate = partial(gated, attempt, run.study, schema, by, workers=request.workers)
    place = BuildPlace(attempt.restricted)
    later = admit(attempt, request.source, schema, run.study.schema_file, gate, request.workers, place)
    checked = later.gated
    results = Results(
        title=f"Monitoring of {run.results.title}",
        synthetic=run.results.synthetic or later.is_synthetic,
        provenance=attempt.provenance(),
        unused_settings=unused_in_admission(schema.of_extract, [later], request.workers),
        conditions=conditions_of_study(run.study),
        **result_fields(later, {}),
    )
    cohort = build_cohort(schema, checked)
    if cohort is None:
        return results
    if checked.evidence.sha256 == run.results.gate.sha256:
        cause = f"This is the extract that {run.entry.folder} analysed."
        raise CvauditError(checked.evidence.source, cause, "Name an extract of later patients.")

    earlier = development_extract(attempt, run, request.development, request.workers)
    with progress.task("Scoring the later patients"):
        monitoring = _monitoring(attempt, request, saved, cohort, by, earlier)
    if isinstance(request.source, ToBuild) and later.build:
        monitoring = with_definitions_compared(monitoring, run, request.source.definition, later.build)
    headcounts = Headcounts(repeats=Repeats(most_rows=most_rows([cohort])) if checked.evidence.patients else None)
    found = {"monitoring": monitoring, "headcounts": headcounts, "provenance": attempt.provenance()}
    return results.model_copy(update=found)


def _monitoring(
    attempt: Attempt, request: Request, saved: SavedModel, cohort: Cohort, by: str, earlier: Cohort | None
) -> Monitoring:
    run = request.run.results
    dates = cohort.values[by].to_numpy().astype("datetime64[D]")
    seen = seen_in_development(cohort, earlier, request.run)
    sieve = Sieve(len(cohort))
    is_given = not run.develops
    is_later = later_rows(sieve, dates, seen.rows, run_words(is_given))
    beyond_reach = unreachable(saved, cohort.values)
    flagged = with_unreachable_values_flagged(cohort, beyond_reach)
    eligibility = request.run.study.primary.eligibility
    patients = scored_patients(sieve, flagged, dates, eligibility, saved)
    _require_patients(sieve, dates[is_later], by)
    _list_left_out(attempt, sieve)

    inputs = [spec.name for spec in saved.raw_inputs if spec.name in run.gate.columns]
    unreachable_later = {name: rows[is_later] for name, rows in beyond_reach.items()}
    later = LaterRows(cohort.where(is_later), dates[is_later], sieve.dates_left_out(dates), unreachable_later)
    for_eligibility = watched_for_eligibility(eligibility, later.cohort, later.dates, by)
    only_for_eligibility = [name for name in for_eligibility if name in run.gate.columns and name not in inputs]
    model_error = development.model_error(run)
    watch = Watch(patients, later, run.gate, inputs + only_for_eligibility, model_error)
    by_column = _groups(request.run, saved, patients, earlier)
    measured = watch.measured_rows()
    every_later_row = np.arange(len(later.cohort))
    months = dict(zip(watch.calendar.names, watch.months, strict=True))
    implausible = implausible_values(patients.implausible, months)
    return Monitoring(
        run=str(request.run.entry.folder),
        outcome=saved.outcome,
        by=by,
        date_format=request.date_format,
        is_given=is_given,
        left_out=tuple(LeftOut(reason=reason, rows=int(rows.sum())) for reason, rows in sieve.left_out.items()),
        overlap_check=seen.check,
        reused_ids=seen.reused_ids,
        n=len(patients.cohort),
        events=int(watch.measurer.had_event.sum()),
        pending=int(watch.outcomes.is_pending.sum()),
        implausible=implausible,
        often_implausible=often_implausible(patients.implausible, implausible),
        keeps_implausible=saved.implausible == "keep",
        periods=watch.periods(by_column),
        alarms=watch.alarms(by_column, development.for_alarms(run)),
        overall=Watched(**watch.measurer.fields(measured, is_open=not len(measured))),
        groups=watch.by_group(measured, by_column) if len(measured) else {},
        labels={name: cohort.schema.label(name) for name in by_column},
        development_label=run.set_label(development.reference_set(run)),
        development=development.reference(run),
        development_groups=development.own_scores(run).subgroups,
        columns_before={name: column.mix_before for name, column in watch.columns.items()},
        columns={name: watch.columns[name].mix(every_later_row) for name in inputs},
        eligibility_columns={name: watch.columns[name].mix(every_later_row) for name in only_for_eligibility},
        only_for_eligibility=tuple(only_for_eligibility),
        model_error=model_error,
        dispersion=watch.dispersion,
    )


def _require_patients(sieve: Sieve, later_dates: np.ndarray, by: str) -> None:
    if not sieve.is_kept.any():
        cause = f"No row is left to monitor. {'. '.join(sieve.left_out)}."
        raise CvauditError("DATA", cause, "Name an extract of later patients whom the study would have included.")
    if Calendar.spanning(later_dates).count > MOST_MONTHS:
        cause = f"The dates in '{by}' span more than {MOST_MONTHS} months."
        raise CvauditError("--by", cause, "Name the column that holds the date of each prediction.")


def _list_left_out(attempt: Attempt, sieve: Sieve) -> None:
    lists = []
    for reason, rows in sieve.left_out.items():
        lists.append(pd.DataFrame({"data_row": np.flatnonzero(rows) + 1, "reason": inert(reason)}))
    if lists:
        text = pd.concat(lists).sort_values("data_row").to_csv(index=False)
        write_files(attempt.restricted, {LEFT_OUT_FILE: text.encode("utf-8-sig")})


def _groups(run: Recorded, saved: SavedModel, patients: Patients, earlier: Cohort | None) -> Groups:
    """The study's subgroups, its sociodemographic columns and its sites."""
    study = run.study
    sociodemographic = run.results.design.sociodemographic if run.results.design else {}
    with_levels = [name for name in sociodemographic if study.schema.columns[name].level_names]
    names = list(dict.fromkeys([*study.subgroups, *with_levels]))
    cohort = patients.cohort.blanked(names) if saved.implausible == "missing" else patients.cohort
    like = cohort if earlier is None else earlier
    found: dict[str, dict[str, Mask]] = {name: groups.split(cohort, name, like) for name in names}
    if study.clusters and study.clusters not in found:
        try:
            found[study.clusters] = groups.sites(cohort, study.clusters)
        except CvauditError:  # a short extract may have too few rows to name any site by its number
            found[study.clusters] = {"Sites with few rows": np.ones(len(cohort), bool)}
    return found
