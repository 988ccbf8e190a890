"""The study file: which data, which analyses, and how they are validated."""

from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cvaudit.errors import suggestion
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.recipe import MissingValues, ModelChoice, Predictors, Recipe
from cvaudit.study.schema import Schema
from cvaudit.study.yaml_file import KeyFault, KeyPath, OneOrMore, Settings, YamlFile

MAX_REPLICATES = 100_000
RESERVED_SETS = ("apparent", "corrected", "evaluation", "development")

Replicates = Annotated[int, Field(ge=0, le=MAX_REPLICATES)]


class DataSource(Settings):
    """A file or folder (written as plain text), or a `table` at a SQLAlchemy `url`."""

    path: str | None = None
    url: str | None = None
    table: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.path) == bool(self.url) or bool(self.url) != bool(self.table):
            raise KeyFault((), "The data's place is incomplete.", "Give a file's path, or 'url' with 'table'.")
        return self


def _path_as_source(data: Any) -> Any:
    return {"path": data} if isinstance(data, str) else data


Data = Annotated[DataSource, BeforeValidator(_path_as_source)]


class ValidationCohort(Settings):
    kind: Literal["split", "temporal", "geographic", "external"]
    where: str | None = None
    data: Data | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.where is None) == (self.data is None):
            raise KeyFault((), "A cohort needs exactly one origin.", "Give 'where' or 'data'.")
        return self


class Validation(Settings):
    bootstrap: Replicates = 1000
    cohorts: dict[str, ValidationCohort] = {}
    clusters: str | None = None
    recalibrate: OneOrMore[Literal["intercept", "slope"]] = ()  # "slope" updates the intercept too


class Incidence(Settings):
    where: str | None = None
    time: str
    event: str
    censored: str | None = None


class SampleSizeInputs(Settings):
    c_statistic: float | None = Field(None, gt=0.5, lt=1)


class Variation(Settings):
    """A sensitivity analysis: each key that it names replaces the primary analysis's whole."""

    predictors: Predictors | None = None
    drop: OneOrMore[str] = ()
    interactions: tuple[tuple[str, str], ...] | None = None
    implausible: Literal["keep", "missing"] | None = None
    missing: MissingValues | None = None
    model: ModelChoice | None = None
    eligibility: OneOrMore[str] | None = None
    bootstrap: Replicates | None = None


class Plan(Recipe):
    """The study file as written."""

    version: Literal["1", 1] = 1
    title: str = Field(min_length=1, max_length=500)
    synthetic: bool = False
    data: Data | None = None  # may be left out when the Python API is given a DataFrame
    schema_: str = Field(alias="schema")
    answers: str | None = None
    seed: int = Field(1, ge=0, lt=2**63)
    eligibility: OneOrMore[str] = ()
    validation: Validation = Validation()
    thresholds: OneOrMore[Annotated[float, Field(gt=0, lt=1)]] = ()
    subgroups: OneOrMore[str] = ()
    incidence: Incidence | None = None
    sample_size: SampleSizeInputs = SampleSizeInputs()
    example: dict[str, str] = {}  # the hypothetical patient of the worked example
    sensitivity: dict[str, Variation] = {}
    appendices: OneOrMore[Literal["tripod-ai-abstract", "tripod-2015", "probast-ai"]] = ()


@dataclass(frozen=True)
class Analysis:
    recipe: Recipe
    eligibility: tuple[Condition, ...]
    replicates: int


@dataclass(frozen=True)
class Study:
    """A plan checked against its schema, with conditions parsed and columns spelt as the schema has them."""

    plan: Plan
    schema: Schema
    file: YamlFile
    schema_file: YamlFile
    primary: Analysis
    sensitivity: dict[str, Analysis]
    held_out: dict[str, Condition]
    subgroups: tuple[str, ...]
    clusters: str | None
    incidence: Incidence | None
    incidence_where: Condition | None
    example: dict[str, float | str]

    def path(self, written: str) -> Path:
        return self.file.path.parent / written


def load_study(file: YamlFile, bootstrap: int | None = None, schema_file: YamlFile | None = None) -> Study:
    """`bootstrap` overrides every replicate count; `schema_file` stands in for the one that the study names."""
    plan = file.parse(Plan)
    schema_file = schema_file or YamlFile.read(file.path.parent / plan.schema_)
    schema = schema_file.parse(Schema)
    try:
        replicates = plan.validation.bootstrap if bootstrap is None else bootstrap
        primary = Analysis(plan.bound_to(schema), _conditions(plan.eligibility, schema, ("eligibility",)), replicates)
        incidence, clusters = plan.incidence, plan.validation.clusters
        return Study(
            plan=plan,
            schema=schema,
            file=file,
            schema_file=schema_file,
            primary=primary,
            sensitivity={
                name: _varied(primary, variation, bootstrap, schema, ("sensitivity", name))
                for name, variation in plan.sensitivity.items()
            },
            held_out=_held_out(plan, schema),
            subgroups=tuple(dict.fromkeys(_grouping(name, schema, ("subgroups",)) for name in plan.subgroups)),
            clusters=_grouping(clusters, schema, ("validation", "clusters")) if clusters else None,
            incidence=_bound_incidence(incidence, schema) if incidence else None,
            incidence_where=(
                parse_condition(incidence.where, schema, ("incidence", "where"))
                if incidence and incidence.where
                else None
            ),
            example=dict(_example_value(typed, text, schema) for typed, text in plan.example.items()),
        )
    except KeyFault as fault:
        raise file.error(fault) from None


def _conditions(texts: tuple[str, ...], schema: Schema, path: KeyPath) -> tuple[Condition, ...]:
    return tuple(parse_condition(text, schema, (*path, index)) for index, text in enumerate(texts))


def _held_out(plan: Plan, schema: Schema) -> dict[str, Condition]:
    held_out = {}
    for name, cohort in plan.validation.cohorts.items():
        path = ("validation", "cohorts", name)
        if name.casefold() in RESERVED_SETS:
            raise KeyFault(path, f"The results already use the name '{name}'.", "Give the cohort another name.")
        if cohort.where is not None:
            held_out[name] = parse_condition(cohort.where, schema, (*path, "where"))
    return held_out


def _varied(primary: Analysis, variation: Variation, bootstrap: int | None, schema: Schema, path: KeyPath) -> Analysis:
    changes = {key: value for key in Recipe.model_fields if (value := getattr(variation, key)) is not None}
    if variation.model and variation.model.kind == "given" and primary.recipe.model.kind != "given":
        changes = {"predictors": {}} | changes  # a published equation must not inherit this study's transforms
    recipe = primary.recipe.model_copy(update=changes)
    predictors = {schema.require(name, (*path, "predictors")): options for name, options in recipe.predictors.items()}
    for typed in variation.drop:
        if predictors.pop(schema.find(typed) or typed, None) is None:
            raise KeyFault((*path, "drop"), f"'{typed}' is not a predictor.", suggestion(typed, predictors))
    interactions = variation.interactions
    if interactions is None:
        interactions = tuple(pair for pair in recipe.interactions if set(pair) <= predictors.keys())
    recipe = recipe.model_copy(update={"predictors": predictors, "interactions": interactions})
    eligibility = primary.eligibility
    if variation.eligibility is not None:
        eligibility = _conditions(variation.eligibility, schema, (*path, "eligibility"))
    replicates = next(count for count in (bootstrap, variation.bootstrap, primary.replicates) if count is not None)
    return Analysis(recipe.bound_to(schema, path), eligibility, replicates)


def _grouping(typed: str, schema: Schema, path: KeyPath) -> str:
    name = schema.require(typed, path)
    # Only declared levels may be printed; free text could name a patient.
    if schema.columns[name].type in ("text", "date"):
        raise KeyFault(path, f"'{name}' has no declared levels to group by.", "Declare it as a category.")
    return name


def _bound_incidence(incidence: Incidence, schema: Schema) -> Incidence:
    time = schema.require(incidence.time, ("incidence", "time"))
    event = schema.require(incidence.event, ("incidence", "event"))
    if not schema.columns[time].is_numeric:
        raise KeyFault(("incidence", "time"), f"'{time}' is not a number.", "Name a column of follow-up times.")
    column = schema.columns[event]
    if not column.level_names:
        raise KeyFault(("incidence", "event"), f"'{event}' has no levels.", "Declare it as a category.")
    censored = column.level_of(incidence.censored) if incidence.censored else None
    if incidence.censored and censored is None:
        cause = f"'{incidence.censored}' is not a level of '{event}'."
        raise KeyFault(("incidence", "censored"), cause, suggestion(incidence.censored, column.level_names))
    return incidence.model_copy(update={"time": time, "event": event, "censored": censored})


def _example_value(typed: str, text: str, schema: Schema) -> tuple[str, float | str]:
    path = ("example", typed)
    name = schema.require(typed, path)
    column = schema.columns[name]
    if not column.is_numeric:
        if (level := column.level_of(text)) is None:
            raise KeyFault(path, f"'{text}' is not a level of '{name}'.", suggestion(text, column.level_names))
        return name, float(level) if column.type == "binary" else level
    try:
        value = float(text)
    except ValueError:
        value = nan
    low, high = -1e15 if column.min is None else column.min, 1e15 if column.max is None else column.max
    if not low <= value <= high:
        raise KeyFault(path, f"'{text}' is not a plausible value of '{name}'.", "Write a number within its range.")
    return name, value
