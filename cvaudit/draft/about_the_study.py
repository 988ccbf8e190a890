"""Recognises the columns that say where a row lies in the study or the calendar, and nothing of the patient."""

import re

import numpy as np

from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import LeftOut, Reason
from cvaudit.evidence.base import NUMERIC_TYPES
from cvaudit.study.spelling import words

CALENDAR_YEARS = (1880, 2100)
FEWEST_IN_CALENDAR = 0.98  # of the values, which allows for slips and missing codes
MONTHS = (1, 12)

_TRAINING = "train(ing)?|dev(elopment)?|deriv(ation)?|learn(ing)?|discovery"
_TESTING = "test(ing)?|val(id(ation|ate)?)?|tun(e|ing)|hold ?out|held ?out|eval(uation)?|internal|external|replication"
_PART = "( ?(set|data|sample|cohort|group))?( [0-9]+)?"
_TRAINING_LEVEL = re.compile(f"({_TRAINING}){_PART}")
_SPLIT_LEVEL = re.compile(f"({_TRAINING}|{_TESTING})( ({_TESTING}))?{_PART}")
_STUDY_NAME = re.compile(
    r"\b(derivation|validation|training|split|fold|cohort|sub ?set|partition|hold ?out)\b|\bcomplete$|"
    r"^(pooled |matched |matching )?strat(um|a)$|^match(ed|ing)? ?(set|pair)$|"
    rf"^((is|in) ?)?train$|^(is|in) ?test$|\b(train|test) ?set\b|^({_TRAINING}) ?({_TESTING})$"
)

# In the singular, these name a place in the calendar. In the plural, they would be a length of time.
_DATED = (
    "calendar|cal|study|index|entry|enrol\\w*|incl\\w*|recruit\\w*|rand\\w*|visit|exam\\w*|sampl\\w*|survey|interview|"
    "dx|diag\\w*|adm\\w*|op|operation|surg\\w*|proc\\w*|tx|treat\\w*|transplant\\w*|onset|birth|born"
)


def _calendar_name(unit: str) -> re.Pattern[str]:
    return re.compile(f"(({_DATED}) ?)?({unit})|({unit}) ?(of ?)?({_DATED})")


_YEAR_NAME = _calendar_name("year|yr|y(?= ?birth)")
_MONTH_NAME = _calendar_name("month|mth|quarter|qtr")
_BIRTH = re.compile(r"birth|born|\byob\b")


def about_the_study(proposal: Proposal) -> LeftOut | None:
    name = words(proposal.header)
    if _STUDY_NAME.search(name):
        return LeftOut(Reason.DESCRIBES_STUDY)
    if _splits_the_data(proposal):
        return LeftOut(Reason.SPLITS_THE_DATA)
    if _is_year(proposal, name):
        return LeftOut(Reason.YEAR_OF_BIRTH if _BIRTH.search(name) else Reason.CALENDAR)
    if _is_month(proposal, name):
        return LeftOut(Reason.CALENDAR)
    return None


def _splits_the_data(proposal: Proposal) -> bool:
    """Whether its values are such as "train" and "test", whatever its name."""
    if proposal.type in NUMERIC_TYPES:
        return False
    levels = [words(level) for level in proposal.rows_by_value()]
    return all(map(_SPLIT_LEVEL.fullmatch, levels)) and any(map(_TRAINING_LEVEL.fullmatch, levels))


def _is_year(proposal: Proposal, name: str) -> bool:
    """A year of two digits, or one counted from the study's start, is known only by its name."""
    return bool(_YEAR_NAME.fullmatch(name)) or _holds_whole_numbers(proposal, *CALENDAR_YEARS)


def _is_month(proposal: Proposal, name: str) -> bool:
    if not _MONTH_NAME.fullmatch(name):
        return False
    return proposal.type not in NUMERIC_TYPES or _holds_whole_numbers(proposal, *MONTHS)


def _holds_whole_numbers(proposal: Proposal, least: int, most: int) -> bool:
    if proposal.type not in NUMERIC_TYPES:
        return False
    values = proposal.parsed().values
    rows = proposal.cells.counts
    fits = (least <= values) & (values <= most) & (values == values.round())
    return bool(rows[fits].sum() >= FEWEST_IN_CALENDAR * rows[~np.isnan(values)].sum())
