"""Recognises, by name and by position, columns that were recorded after the moment of prediction."""

import re
from collections.abc import Sequence
from functools import cache

from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import Reason
from cvaudit.study.library import recognise
from cvaudit.study.spelling import words

# A block of follow-up comes after a baseline form. A few outcomes among the predictors are not a block.
FEWEST_BASELINE_COLUMNS = 5
FEWEST_TELLING_COLUMNS = 8
TELLING_ONE_IN = 3  # of the block's columns

_AFTERWARDS = re.compile(
    r"^(t|time|t? ?stop|exit|days|months|recur(rence)?|relapse|progression|event|status( (num|code))?)$|^fu[0-9]*\b|"
    r"\b((time|days) (to|in)|follow ?up|outcome|readmi\w*|discharge\w*|dna?r\w*|charges|costs?|los|"
    r"surv\w*|censor\w*|death|died|\w*dead|mortality)\b|"
    r"\b(length|duration|days) of (\w+ ){0,3}(stay|admission|hospitali[sz]ation|ventilation)\b|"
    r"\b(hospital|icu|itu|bed|vent(ilator|ilation)?) (free )?days\b"
)
_LATER_LEVEL = re.compile(r"^(died|dead|death|expired)\b|\b(lost to|[0-9]+ \w+) follow ?up\b")
_BEFOREHAND = re.compile(r"\b(prior|prev(ious)?|past|family|history)\b")

# These are also known when shortened, as column names are. Any one word of each part may be used; "?" is none of them.
_LATER_PHRASES = (
    "length|duration / ?|of / stay|followup",
    "hospital|icu|study|total / los|stay",
    "follow|followup|survival|death|event|censoring / ?|up / time|days|months|years",
    "time|days / ?|to / event|death|relapse|discharge",
    "vital|final|discharge|followup|survival|event / status",
    "total / ?|medical|hospital / cost|charges",
)
SHORTEST_LAST_WORD = 3  # letters; the earlier words may be cut to their initials
_ENDS_IN_DAYS = re.compile(r"(?P<stem>[a-z_ ]*?)_?(?P<days>7|14|28|30|60|90|180|365)(?:[_ ]?d(?:ays?)?)?")


def sounds_later(header: str) -> bool:
    name = words(header)
    if _BEFOREHAND.search(name):
        return False
    if _AFTERWARDS.search(name):
        return True
    run_together = name.replace(" ", "")
    return bool(_shortened_phrases().fullmatch(run_together))


def has_later_levels(proposal: Proposal) -> bool:
    if _BEFOREHAND.search(words(proposal.header)):
        return False
    return any(_LATER_LEVEL.search(words(level)) for level in proposal.settings.get("levels", ()))


@cache
def _shortened_phrases() -> re.Pattern[str]:
    """Matches such as `lenstay` for "length of stay", or `vitstat` for "vital status"."""
    patterns = []
    for phrase in _LATER_PHRASES:
        *earlier, last = phrase.split(" / ")
        parts = [_shortened(part, fewest_letters=1) for part in earlier]
        parts.append(_shortened(last, SHORTEST_LAST_WORD))
        patterns.append("".join(parts))
    return re.compile("|".join(patterns))


def _shortened(part: str, fewest_letters: int) -> str:
    """A pattern for the beginning of any of these words, with or without its vowels."""
    forms = set()
    for word in part.split("|"):
        if word == "?":
            forms.add("")
            continue
        without_vowels = word[0] + re.sub("[aeiou]", "", word[1:])
        for spelling in (word, without_vowels):
            forms |= {spelling[:length] for length in range(fewest_letters, len(spelling) + 1)}
    return f"(?:{'|'.join(sorted(forms))})"


def days_in_name(header: str) -> str | None:
    """The days of follow-up in a name such as `dead30` or `stroke_90d`."""
    found = _ENDS_IN_DAYS.fullmatch(header.lower())
    if not found or _BEFOREHAND.search(words(header)):
        return None
    if recognise(found["stem"]):
        return None  # after a measurement, as in `age60`, the number is a cut-off
    return found["days"]


def follow_up_block(proposals: Sequence[Proposal]) -> Sequence[Proposal]:
    """Trials and registries put baseline columns first. Follow-up starts where telling columns become common."""
    is_telling = [each.is_left_out_as(Reason.GIVES_OUTCOME_AWAY) for each in proposals]
    baseline_columns = 0
    for start, proposal in enumerate(proposals):
        if proposal.left_out is None:
            baseline_columns += 1
        elif is_telling[start] and baseline_columns >= FEWEST_BASELINE_COLUMNS:
            block = is_telling[start:]
            if sum(block) >= max(FEWEST_TELLING_COLUMNS, len(block) / TELLING_ONE_IN):
                return proposals[start:]
    return ()
