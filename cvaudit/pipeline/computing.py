"""Every number of a run: the gate on each extract, then the analyses. `run` and `reproduce` share it."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cvaudit.appraisal.waiver_effects import with_waiver_effects
from cvaudit.errors import CvauditError, suggestion
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.evidence.sets import OwnSet
from cvaudit.extract.sources import DatabaseTable, Source
from cvaudit.gate.run import GateResult, check_extract
from cvaudit.pipeline.admission import Admitted, admit, result_fields, unused_in_admission
from cvaudit.pipeline.analysis import analyse
from cvaudit.pipeline.attempt import Attempt
from cvaudit.pipeline.build_place import COHORT_ROLE, BuildPlace
from cvaudit.pipeline.built_schema import with_study_eligibility
from cvaudit.pipeline.gating import build_cohort
from cvaudit.pipeline.origins import ToBuild, origin_of
from cvaudit.pipeline.plan_keys import cohort_file_keys
from cvaudit.pipeline.population import with_built_eligibility
from cvaudit.pipeline.recorded import Recorded
from cvaudit.pipeline.resolved_conditions import conditions_of_study
from cvaudit.pipeline.unused_settings.study import unused_in_study
from cvaudit.report.page import file_name
from cvaudit.study.dispensable_columns import dispensable_columns
from cvaudit.study.plan import DataSource
from cvaudit.study.study import Study
from cvaudit.study.uses import choosing_columns
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.files import INPUTS, write_files
from cvaudit.workers import Workers

if TYPE_CHECKING:
    from cvaudit.pipeline.origins import Given


def compute(
    attempt: Attempt,
    study: Study,
    data: "Given | None",
    cohorts: "Mapping[str, Given]",
    classifier: Any,
    workers: Workers,
    earlier: Recorded | None = None,
) -> Results:
    """Given models and cohort files are read from the folder of the `earlier` run, if there is one."""
    model_files = _model_files(attempt, study, earlier.folder if earlier else None)
    main_origin = _origin(study, data, study.plan.data, earlier, COHORT_ROLE)
    cohort_origins = _cohort_origins(study, cohorts, earlier)
    attempt.note(plan=attempt.entry.plan | cohort_file_keys(main_origin, cohort_origins))

    fits = classifier is not None or any(analysis.recipe.model.traits.is_fitted for analysis in study.analyses)
    main = _admitted(attempt, study, main_origin, workers, fitted_to=fits)
    others = {}
    if main.source is not None:  # where its tables are blocked, the report is of those alone
        for number, (name, origin) in enumerate(cohort_origins.items(), 1):
            dispensable = dispensable_columns(study, name, model_files.values())
            others[name] = _admitted(attempt, study, origin, workers, name, f"{number}-{file_name(name)}", dispensable)
    extracts = [main, *others.values()]
    results = Results(
        title=study.plan.title,
        synthetic=study.plan.synthetic or any(extract.is_synthetic for extract in extracts),
        provenance=attempt.provenance(),
        unused_settings=unused_in_admission(study.schema.of_extract, extracts, workers),
        conditions=conditions_of_study(study),
        **result_fields(main, others),
    )

    # A blocked extract has no cohort, and one blocked extract stops every analysis.
    development = build_cohort(study.schema, main.gated)
    built = {name: build_cohort(study.schema, other.gated) for name, other in others.items()}
    external = {name: cohort for name, cohort in built.items() if cohort is not None}
    if development is None or len(external) < len(others):
        return results
    results = analyse(
        results, study, development, external, workers=workers, classifier=classifier, model_files=model_files
    )
    if results.verdict == "block":
        return results
    results = with_built_eligibility(results, study)
    results = with_waiver_effects(results, study)
    attempt.note(cohorts=_cohort_digests(study, results))
    return results.model_copy(update={"unused_settings": unused_in_study(study, results) | results.unused_settings})


def _admitted(
    attempt: Attempt,
    study: Study,
    origin: Source | ToBuild,
    workers: Workers,
    cohort: str | None = None,
    mark: str | None = None,
    dispensable: Collection[str] = (),
    fitted_to: bool = False,
) -> Admitted:
    """`mark` sets the restricted files of a validation `cohort` apart from the main extract's."""
    schema = study.schema.of_extract
    place = BuildPlace(attempt.restricted / mark if mark else attempt.restricted, cohort)

    def gate(source: Source) -> GateResult:
        gated = check_extract(
            source,
            schema,
            study.schema.roles,
            schema_file=study.schema_file,
            restricted=attempt.restricted,
            name=mark,
            waivers=attempt.waivers,
            keep_rows=True,
            for_validation=not fitted_to,
            dispensable=dispensable,
            today=attempt.day,
            workers=workers,
        )
        attempt.note_input(place.role("data"), gated.evidence.source, gated.evidence.sha256)
        return gated

    admitted = admit(attempt, origin, schema, study.schema_file, gate, workers, place)
    if admitted.build is None:
        return admitted
    choosing = set(choosing_columns(study, study.primary.eligibility))
    return replace(admitted, build=with_study_eligibility(admitted.build, choosing))


def _cohort_origins(
    study: Study, given: "Mapping[str, Given]", earlier: Recorded | None
) -> dict[str, Source | ToBuild]:
    """Of each validation cohort that has its own extract."""
    written = {name: cohort.data for name, cohort in study.plan.validation.cohorts.items() if cohort.data}
    for name in given:
        if name not in written:
            cause = f"The study has no cohort '{name}' with its own data."
            raise CvauditError("cohorts", cause, suggestion(name, written))
    origins = {}
    for name, data in written.items():
        origins[name] = _origin(study, given.get(name), data, earlier, f"{COHORT_ROLE}:{name}")
    return origins


def _origin(
    study: Study, given: "Given | None", written: DataSource | None, earlier: Recorded | None, role: str
) -> Source | ToBuild:
    """What the caller gave, or else what the study file names. `role` is that of its cohort file in the ledger."""
    if given is not None and not isinstance(given, Mapping):
        return origin_of(given)
    if earlier and earlier.has_kept(role):
        return ToBuild.read(earlier.kept(role), given)
    if written and written.cohort:
        return ToBuild.read(YamlFile.read(study.path(written.cohort)), given)
    if given is not None:
        cause = "Tables are given by name, but the study names no cohort file to build from them."
        raise CvauditError(str(study.file.path), cause, "Write 'data: {cohort: FILE}', or give one extract.")
    if written is None:
        raise CvauditError(str(study.file.path), "The study names no data.", "Add 'data: FILE'.")
    if written.path:
        return origin_of(study.path(written.path))
    return DatabaseTable(study.database_url(str(written.url)), str(written.table))


def _model_files(attempt: Attempt, study: Study, kept: Path | None) -> dict[str, SavedModel]:
    """Each given model, by its file's path as the study writes it. The folder keeps a copy of the file."""
    files: dict[str, SavedModel] = {}
    for analysis in study.analyses:
        written = analysis.recipe.model.file
        if not written or written in files:
            continue
        number = len(files) + 1
        copy = f"{INPUTS}/model-{number}.json"
        content = SavedModel.file_content(kept / copy if kept else study.path(written))
        # It is parsed before it is copied, since it may be an extract named by mistake.
        files[written] = SavedModel.from_json(content, written)
        attempt.note_input(f"model:{number}", Path(written).name, hashlib.sha256(content).hexdigest())
        write_files(attempt.staged, {copy: content})
    return files


def _cohort_digests(study: Study, results: Results) -> dict[str, str]:
    """What identifies each validation cohort's rows, so that the ledger knows them under another name too."""
    digests = {name: gate.sha256 for name, gate in results.cohort_gates.items()}
    for name, condition in study.held_out.items():
        digests[name] = f"{results.gate.sha256} where {condition.text}"
    if not results.develops:  # to a given model, the main cohort is validation data too
        digests = {OwnSet.EVALUATION.value: results.gate.sha256} | digests
    return digests
