"""Works out which values of the outcome's column mean the event. It is never guessed from codes such as 1 and 2."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cvaudit.draft.outcomes.request import OutcomeRequest
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import RemarkKind
from cvaudit.draft.types.unknowns import means_no_result
from cvaudit.draft.wording import sentence
from cvaudit.errors import CvauditError
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN
from cvaudit.evidence.words import listed
from cvaudit.gate.heuristics.time_names import names_loss
from cvaudit.study.spelling import ABSENT_SPELLINGS, PRESENT_SPELLINGS, code_key

MOST_VALUES = 20  # a column with more is a measurement or a note
SLIP_SHARE = 0.01  # of the rows; if rare values hold more, they may be a third class

# Words that surely mean the event, each with its opposite.
_EVENT_WORDS = {
    "dead": "alive",
    "died": "survived",
    "deceased": "alive",
    "death": "survival",
    "case": "control",
    "yes": "no",
}
_USUAL_PAIRS = _EVENT_WORDS | {"1": "0"}
_YES_WORDS = ("yes", "y", "true")
_NOT_KNOWN_CODE = re.compile("7+|8+|9+")
_STILL_EVENT_FREE = re.compile(
    r"\b(alive|living|surviv\w*|free|remission|lost|moved|emigrat\w*|transferred|ongoing|still|completed|end of)\b|"
    r"^(none|no event)$"
)
_UNUSED_ABSENT_CODE = "censored"  # a schema needs one, even where every row ended in an event of some kind


@dataclass(frozen=True, repr=False)
class _Values:
    """The outcome column's recorded values."""

    rows: Counter[str]
    meanings: dict[str, str]  # each value's label, or else the value itself, as a code key
    common: list[str]  # those that are common or labelled, and so may be copied

    @classmethod
    def of(cls, proposal: Proposal, labels: dict[str, str]) -> "_Values":
        rows = proposal.rows_by_value()
        meanings = {text: code_key(labels.get(code_key(text), text)) for text in rows}
        common = []
        for text, count in rows.items():
            if count >= FEWEST_ROWS_SHOWN or code_key(text) in labels:
                common.append(text)
        return cls(rows, meanings, common)

    def without(self, texts: Sequence[str]) -> "_Values":
        rows = Counter({text: count for text, count in self.rows.items() if text not in texts})
        meanings = {text: self.meanings[text] for text in rows}
        return _Values(rows, meanings, [text for text in self.common if text in rows])


def declare_event_column(proposal: Proposal, request: OutcomeRequest) -> None:
    if request.follow_up_column and not request.present and names_loss(proposal.name, proposal.label):
        cause = "It is named for censoring, so 1 may mean either the event or none."
        raise CvauditError(f"Column '{proposal.name}'", cause, "Name the event's value with --present.")
    zero_is_the_event = code_key(proposal.cells.labels.get("0", "")) in _EVENT_WORDS
    if request.present or request.competing or proposal.type != "binary" or zero_is_the_event:
        _declare_coding(proposal, request)
    if len(proposal.profile().values) < 2:
        remedy = "Name a column with patients who have the outcome and patients who do not."
        raise CvauditError(f"Column '{proposal.name}'", "It does not have two classes.", remedy)


def _declare_coding(proposal: Proposal, request: OutcomeRequest) -> None:
    labels = _labels(proposal)
    kept = {key: value for key, value in proposal.settings.items() if key in ("missing", "label")}
    proposal.start_again(type="text", **kept)
    every_value = _Values.of(proposal, labels)
    competing = _named_as_competing(proposal, every_value, request.competing)
    values = every_value.without(competing)

    present = request.present or _usual_event(values)
    events = _events(values, present)
    others = _other_class(values, events)
    if not events or not (others or competing) or len(values.rows) > MOST_VALUES:
        raise _refusal(proposal, every_value, event_was_named=bool(present))

    unknowns = _not_known_codes(values, events)
    if unknowns and set(others) - set(unknowns):
        proposal.add_missing(unknowns)
    absent = [text for text in others if text not in proposal.settings.get("missing", ())]
    if request.follow_up_column and not competing:
        competing = _guess_competing(proposal, values, absent)
        absent = [text for text in absent if text not in competing]
    unusual = {values.meanings[text] for text in absent} - set(ABSENT_SPELLINGS)
    if len(unusual) > 1:
        proposal.remark(RemarkKind.SEVERAL_ABSENT_VALUES)
    proposal.settings |= {"type": "binary", "present": events, "absent": absent or [_UNUSED_ABSENT_CODE]}
    if competing:
        proposal.settings["competing"] = competing


def _named_as_competing(proposal: Proposal, values: _Values, named: Sequence[str]) -> list[str]:
    competing = []
    for value in named:
        spellings = _events(values, [value])
        if not spellings:
            raise CvauditError("--competing", f"No row of {proposal.name} is '{value}'.", "Check its spelling.")
        competing += spellings
    return list(dict.fromkeys(competing))


def _guess_competing(proposal: Proposal, values: _Values, others: list[str]) -> list[str]:
    """Of the values that are not the event, those that do not say that the patient was still free of any."""
    competing = [text for text in others if not _means_censored(values.meanings[text])]
    if len(others) == 1 or not competing:
        return []
    if len(competing) == len(others):
        cause = f"It is not clear which of {listed(others)} mean censoring, and which another event."
        remedy = "Name with --competing each value that rules the event out. If none does, recode them as one."
        raise CvauditError(f"Column '{proposal.name}'", cause, remedy)
    proposal.remark(RemarkKind.TAKEN_FOR_COMPETING, values=listed(competing))
    return competing


def _means_censored(meaning: str) -> bool:
    return meaning in ABSENT_SPELLINGS or names_loss(meaning) or bool(_STILL_EVENT_FREE.search(meaning))


def _labels(proposal: Proposal) -> dict[str, str]:
    """Code → label, from the file's value labels and from a dictionary's choices."""
    labels = dict(proposal.cells.labels)
    for level, codes in proposal.settings.get("levels", {}).items():
        for code in codes:
            labels[code_key(code)] = level
    return labels


def _usual_event(values: _Values) -> list[str]:
    """The event's word, if the values are a well-known pair apart from a few slips."""
    rare_rows = sum(rows for text, rows in values.rows.items() if text not in values.common)
    rare_are_slips = rare_rows <= SLIP_SHARE * values.rows.total()
    classes = values.common if rare_are_slips else list(values.rows)
    meanings = {values.meanings[text] for text in classes}
    for event, opposite in _USUAL_PAIRS.items():
        if meanings == {event, opposite}:
            return [event]
    return []


def _events(values: _Values, present: Sequence[str]) -> list[str]:
    wanted = set(map(code_key, present))
    yes_is_wanted = not wanted.isdisjoint(PRESENT_SPELLINGS)
    events = []
    for text, meaning in values.meanings.items():
        is_named = code_key(text) in wanted or meaning in wanted
        if is_named or (yes_is_wanted and meaning in _YES_WORDS):
            events.append(text)
    return events


def _other_class(values: _Values, events: list[str]) -> list[str]:
    """A rare value may be a slip for either class, so it is left unreadable and the gate queries it."""
    rest = [text for text in values.rows if text not in events]
    if len(values.rows) == 2:
        return rest
    return [text for text in rest if text in values.common or values.meanings[text] in ABSENT_SPELLINGS]


def _not_known_codes(values: _Values, events: list[str]) -> list[str]:
    if "6" in values.rows:
        return []  # a scale that reaches 6 may go on to 7, 8 and 9
    others = [text for text in values.rows if text not in events]
    return [text for text in others if _NOT_KNOWN_CODE.fullmatch(text) or means_no_result(values.meanings[text])]


def _refusal(proposal: Proposal, values: _Values, event_was_named: bool) -> CvauditError:
    if event_was_named:
        cause = "The values given as present do not divide it into two classes."
    else:
        cause = "It is not coded 1/0 or yes/no, so the event cannot be told."
    if 0 < len(values.common) <= MOST_VALUES:
        cause += sentence(f" Its common values are {listed(values.common)}")
    return CvauditError(f"Column '{proposal.name}'", cause, "Name the event's value with --present.")
