"""Finds the column of counts in a frequency table, each of whose rows stands for many patients."""

import re
from collections.abc import Sequence
from math import prod

import numpy as np
import pandas as pd

from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import Reason
from cvaudit.draft.shapes.wrong_shape import WrongShape
from cvaudit.evidence.base import NUMERIC_TYPES
from cvaudit.study.spelling import words

# Patients' own rows would repeat a combination long before they filled this share of all that there could be.
FEWEST_COMBINATIONS_FILLED = 0.5

_COUNT_NAME = re.compile(r"freq(uency)?|counts?|(n|num|number)( of)?( ?(patients|people|persons|subjects|obs))?")


def find_frequencies(proposals: Sequence[Proposal]) -> WrongShape | None:
    described = [each for each in proposals if not each.is_left_out_as(Reason.IDENTIFIER, Reason.UNNAMED)]
    for counts in described:
        if _holds_counts(counts) and _list_each_combination_once([each for each in described if each is not counts]):
            cause = (
                f"This seems to be a frequency table: {counts.name} says how many patients each row stands for, "
                "and cvaudit would count each row as one."
            )
            return WrongShape(cause, "Export one row for each patient.", (counts,), Reason.COUNTS_PATIENTS)
    return None


def _holds_counts(proposal: Proposal) -> bool:
    if proposal.type not in NUMERIC_TYPES or not _COUNT_NAME.fullmatch(words(proposal.header)):
        return False
    values = proposal.parsed().values
    values = values[~np.isnan(values)]
    return bool(np.all((values >= 0) & (values == values.round())))


def _list_each_combination_once(columns: Sequence[Proposal]) -> bool:
    codes = pd.DataFrame({index: each.cells.codes for index, each in enumerate(columns)})
    combinations = prod(codes.nunique().tolist())
    return len(codes) >= FEWEST_COMBINATIONS_FILLED * combinations and not codes.duplicated().any()
