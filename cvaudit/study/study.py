"""Checks a study file against its schema, before any data are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cvaudit.errors import suggestion
from cvaudit.evidence.description import SamePerson
from cvaudit.evidence.sets import OwnSet
from cvaudit.study.column import Column
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.database_url import database_url
from cvaudit.study.derived import with_derivations
from cvaudit.study.plan import Comparator, Incidence, Plan, Variation
from cvaudit.study.points import points_column, points_recipe
from cvaudit.study.recipe import MissingValues, Recipe
from cvaudit.study.schema import Schema
from cvaudit.study.settings import KeyFault, KeyPath
from cvaudit.study.yaml_file import YamlFile

# Bounds the worked example's values in a column that has no range, so that its arithmetic cannot overflow.
LARGEST_EXAMPLE_VALUE = 1e15


@dataclass(frozen=True)
class Analysis:
    recipe: Recipe
    eligibility: tuple[Condition, ...]
    replicates: int
    # Only the primary analysis does. A cohort that never recorded a predictor must not cost another its other results.
    needs_every_cohort: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class VariedAnalysis(Analysis):
    """A sensitivity analysis, or a comparator."""

    block: str  # the key of the study file that holds it
    name: str
    written: Variation
    points: str | None = None  # the column of a points score


@dataclass(frozen=True)
class Study:
    """A plan checked against its schema, with conditions parsed and columns spelt as the schema has them."""

    plan: Plan
    schema: Schema  # with the plan's derived columns
    file: YamlFile
    schema_file: YamlFile
    primary: Analysis
    sensitivity: dict[str, VariedAnalysis]
    compare: dict[str, VariedAnalysis]
    held_out: dict[str, Condition]
    subgroups: tuple[str, ...]
    described: tuple[str, ...]
    clusters: str | None
    incidence: Incidence | None
    incidence_where: Condition | None
    example: dict[str, float | str]
    # Release 0.1.0 left rows out on a guess about identity. Only to reproduce such a run is that done again.
    follows_guessed_overlap: bool = False

    @property
    def variations(self) -> tuple[VariedAnalysis, ...]:
        return (*self.sensitivity.values(), *self.compare.values())

    @property
    def analyses(self) -> tuple[Analysis, ...]:
        return (self.primary, *self.variations)

    def path(self, written: str) -> Path:
        """Paths in a study file start from its own folder."""
        return self.file.path.parent / written

    def database_url(self, written: str) -> str:
        """So does the path of a SQLite or DuckDB file."""
        return database_url(written, self.file.path.parent)


def load_study(file: YamlFile, bootstrap: int | None = None, schema_file: YamlFile | None = None) -> Study:
    """`bootstrap` overrides every replicate count; `schema_file` stands in for the one that the study names."""
    plan = file.parse(Plan)
    schema_file = schema_file or YamlFile.read(file.path.parent / plan.schema_)
    schema = _schema_with_outcome(schema_file).at_horizon(plan.horizon)
    try:
        _check_horizon(plan, schema)
        schema = with_derivations(schema, plan.derived)
        primary = _primary(plan, bootstrap, schema)
        _require_identifiers(plan, schema)
        return Study(
            plan=plan,
            schema=schema,
            file=file,
            schema_file=schema_file,
            primary=primary,
            sensitivity=_variations("sensitivity", plan.sensitivity, primary, bootstrap, schema),
            compare=_variations("compare", plan.compare, primary, bootstrap, schema),
            held_out=_held_out(plan, schema),
            subgroups=_subgroups(plan, schema),
            described=_described(plan, schema),
            clusters=_clusters(plan, schema),
            incidence=_incidence(plan, schema),
            incidence_where=_incidence_where(plan, schema),
            example=_example(plan, schema),
        )
    except KeyFault as fault:
        raise file.error(fault) from None


def _schema_with_outcome(file: YamlFile) -> Schema:
    schema = file.parse(Schema)
    if schema.roles.outcome is None:
        remedy = "Add 'outcome: COLUMN'. To gate a table that has no outcome, use 'cvaudit check'."
        raise file.error(KeyFault((), "The schema names no outcome, and a study needs one.", remedy))
    return schema


def _check_horizon(plan: Plan, schema: Schema) -> None:
    follow_up = schema.roles.follow_up
    if follow_up and plan.horizon is None:
        remedy = f"Add 'horizon: T', the time by which the risk is predicted, in the unit of '{follow_up}'."
        raise KeyFault((), "The schema has follow-up time, and the study names no horizon.", remedy)
    if plan.horizon is not None and not follow_up:
        remedy = "Add 'follow_up: COLUMN' to the schema, or remove 'horizon'."
        raise KeyFault(("horizon",), "A horizon needs follow-up time, and the schema names none.", remedy)


def _primary(plan: Plan, bootstrap: int | None, schema: Schema) -> Analysis:
    return Analysis(
        recipe=plan.bound_to(schema),
        eligibility=_conditions(plan.eligibility, schema, ("eligibility",)),
        replicates=plan.validation.bootstrap if bootstrap is None else bootstrap,
        needs_every_cohort=True,
    )


def _variations(
    block: str, written: Mapping[str, Variation], primary: Analysis, bootstrap: int | None, schema: Schema
) -> dict[str, VariedAnalysis]:
    analyses = {}
    for name, variation in written.items():
        path = (block, name)
        recipe = _varied_recipe(primary.recipe, variation, schema, path)
        points = None
        if isinstance(variation, Comparator) and variation.points:
            points = points_column(variation.points, schema, (*path, "points"))
            recipe = points_recipe(points, recipe.implausible, variation.missing, schema)
        eligibility = primary.eligibility
        if variation.eligibility is not None:
            eligibility = _conditions(variation.eligibility, schema, (*path, "eligibility"))
        replicates = primary.replicates
        if variation.bootstrap is not None and bootstrap is None:
            replicates = variation.bootstrap
        analyses[name] = VariedAnalysis(
            recipe.bound_to(schema, path), eligibility, replicates, block, name, variation, points
        )
    return analyses


def _varied_recipe(primary: Recipe, variation: Variation, schema: Schema, path: KeyPath) -> Recipe:
    changes = {key: getattr(variation, key) for key in Recipe.model_fields if getattr(variation, key) is not None}
    recipe = primary.model_copy(update=changes)

    # A published equation must not inherit the transforms of a model that this study develops.
    becomes_given = primary.model.traits.is_fitted and not recipe.model.traits.is_fitted
    if becomes_given and variation.missing is None and recipe.missing.method == "mice":
        # Nor its imputation: the two are compared as each would be used.
        recipe = recipe.model_copy(update={"missing": MissingValues()})
    listed = {} if becomes_given and variation.predictors is None else recipe.predictors
    predictors = {schema.require(typed, (*path, "predictors")): options for typed, options in listed.items()}
    for typed in variation.drop:
        if not recipe.model.traits.is_fitted:
            # A given model keeps every term, and the study need not list them. The run reports 'drop' as unused.
            schema.require(typed, (*path, "drop"))
            continue
        name = schema.find(typed)
        if name is None or name not in predictors:
            raise KeyFault((*path, "drop"), f"'{typed}' is not a predictor.", suggestion(typed, predictors))
        del predictors[name]

    interactions = variation.interactions
    if interactions is None:
        # The primary analysis's interactions carry over while both of their predictors remain.
        interactions = tuple(pair for pair in primary.interactions if set(pair) <= predictors.keys())
    return recipe.model_copy(update={"predictors": predictors, "interactions": interactions})


def _conditions(texts: tuple[str, ...], schema: Schema, path: KeyPath) -> tuple[Condition, ...]:
    return tuple(parse_condition(text, schema.declared, (*path, index)) for index, text in enumerate(texts))


def _held_out(plan: Plan, schema: Schema) -> dict[str, Condition]:
    """The validation cohorts that are rows of the main extract."""
    held_out = {}
    for name, cohort in plan.validation.cohorts.items():
        path = ("validation", "cohorts", name)
        if name.casefold() in list(OwnSet):
            raise KeyFault(path, f"The results already use the name '{name}'.", "Give the cohort another name.")
        if cohort.where is not None:
            held_out[name] = parse_condition(cohort.where, schema.declared, (*path, "where"))
    return held_out


def _require_identifiers(plan: Plan, schema: Schema) -> None:
    for name, cohort in plan.validation.cohorts.items():
        if SamePerson.ID in cohort.same_person and not (schema.id or schema.patient):
            path = ("validation", "cohorts", name, "same_person")
            raise KeyFault(path, "The schema names no identifier.", "Add 'id' or 'patient' to it, or use 'values'.")


def _subgroups(plan: Plan, schema: Schema) -> tuple[str, ...]:
    names = [_grouping_column(typed, schema, ("subgroups",)) for typed in plan.subgroups]
    return tuple(dict.fromkeys(names))


def _described(plan: Plan, schema: Schema) -> tuple[str, ...]:
    return tuple(_grouping_column(typed, schema, ("describe",)) for typed in plan.describe)


def _clusters(plan: Plan, schema: Schema) -> str | None:
    if not plan.validation.clusters:
        return None
    path = ("validation", "clusters")
    name = schema.require(plan.validation.clusters, path)
    if name == schema.roles.site and schema.columns[name].type == "text":
        return name  # sites may be too many to list, and only those that many rows share are named
    return _grouping_column(name, schema, path)


def _grouping_column(typed: str, schema: Schema, path: KeyPath) -> str:
    name = schema.require(typed, path)
    # Only declared levels may be printed; free text could name a patient.
    if schema.columns[name].type in ("text", "date"):
        raise KeyFault(path, f"'{name}' has no declared levels to group by.", "Declare it as a category.")
    return name


def _incidence(plan: Plan, schema: Schema) -> Incidence | None:
    written = plan.incidence
    if written is None:
        return None
    time = schema.require(written.time, ("incidence", "time"))
    event = schema.require(written.event, ("incidence", "event"))
    if not schema.columns[time].is_numeric:
        raise KeyFault(("incidence", "time"), f"'{time}' is not a number.", "Name a column of follow-up times.")
    event_column = schema.columns[event]
    if not event_column.level_names:
        raise KeyFault(("incidence", "event"), f"'{event}' has no levels.", "Declare it as a category.")
    censored = None
    if written.censored:
        censored = event_column.require_level(written.censored, event, ("incidence", "censored"))
    return written.model_copy(update={"time": time, "event": event, "censored": censored})


def _incidence_where(plan: Plan, schema: Schema) -> Condition | None:
    if plan.incidence is None or not plan.incidence.where:
        return None
    return parse_condition(plan.incidence.where, schema.declared, ("incidence", "where"))


def _example(plan: Plan, schema: Schema) -> dict[str, float | str]:
    """The worked example's patient, with each value typed as its column's cells are."""
    values: dict[str, float | str] = {}
    for typed, text in plan.example.items():
        path = ("example", typed)
        name = schema.require(typed, path)
        column = schema.columns[name]
        if name in schema.derived:
            raise KeyFault(path, f"'{name}' is derived.", "Give the values that it is worked out from.")
        if column.type == "binary":
            values[name] = float(column.require_level(text, name, path))
        elif not column.is_numeric:
            values[name] = column.require_level(text, name, path)
        elif _is_plausible_number(text, column):
            values[name] = float(text)
        else:
            raise KeyFault(path, f"'{text}' is not a plausible value of '{name}'.", "Write a number within its range.")
    return values


def _is_plausible_number(text: str, column: Column) -> bool:
    lowest = -LARGEST_EXAMPLE_VALUE if column.min is None else column.min
    highest = LARGEST_EXAMPLE_VALUE if column.max is None else column.max
    try:
        return lowest <= float(text) <= highest
    except ValueError:
        return False
