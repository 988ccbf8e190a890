"""What the report calls its cohorts, sets, columns and levels."""

from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import level_in_words
from cvaudit.outcomes.kinds import studied_outcome

_SHORT_LABELS: dict[str, str] = {
    OwnSet.APPARENT: "Apparent",
    OwnSet.CORRECTED: "Optimism-corrected",
    OwnSet.EVALUATION: "Evaluation",
}


def short_label(name: str) -> str:
    """A set's name at the head of a column."""
    return _SHORT_LABELS.get(name, name)


def the_model(results: Results) -> str:
    """Within a sentence."""
    return results.model_name or "the model"


def of_model(results: Results) -> str:
    """What follows the first word of a caption. It is empty unless the study names its model."""
    return f" of {results.model_name}" if results.model_name else ""


def main_cohort_heading(results: Results) -> str:
    return "Development" if results.develops else "Evaluation"


def cohort_name(results: Results, name: str = OwnSet.DEVELOPMENT) -> str:
    """Within a sentence."""
    if name in results.cohorts:
        return f"the {results.cohorts[name].kind} validation cohort ({name})"
    return "the development cohort" if results.develops else "the evaluation cohort"


def set_with_unscored(results: Results, cohort: str) -> str | None:
    """The cohort's key in `performance`, if the model could not score all of its rows."""
    name = cohort if cohort in results.cohorts else OwnSet.EVALUATION.value
    scores = results.performance.get(name)
    return name if scores and scores.unscored else None


def row_noun(results: Results) -> str:
    """What one analysed row is called."""
    return "record" if results.has_repeat_patients else "participant"


def rows_heading(results: Results) -> str:
    return f"{row_noun(results).capitalize()}s"


def set_opening(results: Results, name: str) -> str:
    """How a sentence on a set's performance begins."""
    if name == OwnSet.CORRECTED:
        return "After correction for optimism"
    if name == OwnSet.APPARENT:
        return "In the development cohort, without correction for optimism"
    return f"In {cohort_name(results, name)}"


def column_label(results: Results, column: str) -> str:
    quality = results.derived.get(column) or results.gate.columns.get(column)
    return quality.label if quality else column


def level_label(results: Results, column: str, level: str) -> str:
    return level_in_words(level, results.column(column).type)


def binary_label(level: str) -> str:
    return level_in_words(level, "binary")


def score_phrase(results: Results, score: str) -> str:
    """What tuning optimised, which may be one of the measures."""
    measure = studied_outcome(results.gate).measures.get(score)
    return measure.phrase if measure else score


def yes_or_no(value: float) -> str:
    return "Yes" if value else "No"
