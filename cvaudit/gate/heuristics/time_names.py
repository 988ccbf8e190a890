"""Reads what a column's name and label say about time: follow-up, another length of time, or a fixed window."""

import re
from enum import Enum, auto

from cvaudit.study.spelling import unit_key, words


class TimeName(Enum):
    """Where a name and a label differ, the earlier of these stands."""

    FOLLOW_UP = auto()  # "futime", "Survival (months)", "days_to_death"
    SOMETHING_ELSE = auto()  # a length of stay, an age, a clotting time
    TIME = auto()  # that word alone
    UNIT = auto()  # "years", "T", "duration"
    VAGUE = auto()  # "rtime", "days_obs"
    SILENT = auto()  # nothing about time


def _as_a_word(spellings: str) -> str:
    """Short spellings are common syllables too. Joined to a mere letter or two, as in "osmo", they are no unit."""
    return rf"(?<!\b[a-z]{{2}})(?:{spellings})(?![a-z]{{1,2}}\b)"


# Each unit of follow-up, as a schema spells it, with the ways in which a name does.
_UNITS = {
    "years": f"years?|yrs?|jahren?|jaren|annees|años|anos|anni|{_as_a_word('ans')}",
    "months": f"months?|mths?|monaten?|maanden|mois|meses|mesi|{_as_a_word('mons?|mos?')}",
    "weeks": "weeks?|wks?|wochen|weken|semaines|semanas",
    "days": "days?|dys|tagen?|dagen|jours|días|dias|giorni",
    "hours": "hours?|hrs",
}
_UNIT = "|".join(_UNITS.values())
_TIME = "times?|tm|zeit|tijd|temps|tiempo|tempo"
_LENGTH = "length|len|duration|dur|period|interval|dauer|duur|durée|duree|délai|delai"
_SPAN = f"{_TIME}|{_LENGTH}|{_UNIT}"

# Words that are follow-up time by themselves. The short ones are kinds of survival, such as overall or event-free.
_FOLLOWED = (
    "follow ?ups?|followed|follow|foll?|f ?ups?|f ?u|flw ?up|survival|surv|srv|os|pfs|dfs|rfs|efs|dss|dmfs|"
    "tte|ttp|ttd|t2e|suivi|survie|seguimiento|supervivencia|sopravvivenza|nachbeobachtungs?|überlebens?|overleving"
)
# Words that are follow-up time beside a word for a span of time.
_EVENT = (
    "events?|evt|death|dead|dth|died|mortality|relapse|recur(?:rence)?|progression|failure|censor(?:ing|ed)?|cens|"
    "outcome|end ?point|readmission|rehospitali[sz]ation|mace|last (?:contact|seen|visit)|exit"
)
_ENDING = f"{_EVENT}|alive|at ?risk|obs(?:ervation|erved)?|study|person|disease ?free"
# These are so only after "time to". Otherwise they may say how long the patient has had the disease.
_DISEASE = "stroke|mi|infarction|cvd|chd|hf|af|bleed(?:ing)?|cancer|metastas[ie]s|fracture|dementia|esrd"
_FILLER = "of|in|to|until|till|or|the|total|overall|last|free|disease|t|d|m|y|n"

_FOLLOW_UP_WORD = re.compile(rf"\b({_FOLLOWED})\b")
_SPAN_WORD = re.compile(rf"\b({_SPAN})\b")
_TIME_TO_ENDING = re.compile(rf"\b({_SPAN})\b.*\b(to|until|till)( \w+){{0,2}} ({_EVENT}|{_DISEASE})\b")
_ONLY_FOLLOW_UP = re.compile(rf"(({_ENDING}|{_SPAN}) ?|({_FILLER}) )*({_FOLLOWED})( ?({_SPAN})| ({_FILLER}))*")
_OTHER_FOLLOW_UP_NAMES = re.compile(r"p ?(years?|yrs?)|permth( \w+)?|t ?stop|stime")

# "30 days" or "6-month" is a window, and "year of death" a date. Neither is a time that differs between patients.
_FIXED_TIME = re.compile(rf"\b[0-9]+ ?({_UNIT})\b|\b(day|week|month|year) ?[0-9]+\b|\b(year|month|day) of\b")
_NEVER_FOLLOW_UP = re.compile(r"\b(age|aged|alter|leeftijd|edad|date|predicted|expected|estimated|probability)\b")
_ANOTHER_TIME = re.compile(
    r"\b(\w?los|stay\w*|\w*stay|hosp\w*|icu|itu|ward|bed|inpatient|discharge\w*|vent\w*|"  # in hospital
    r"prior|prev\w*|past|history|before|ago|onset|symptoms?|illness|wait\w*|delay|diag ?time|"  # before prediction
    r"smok\w*|pack\w*|quit|educ\w*|school\w*|gestation\w*|birth|old|sleep\w*|exercise|per|"
    r"\w*thromb\w*|pro ?time|clotting|bleeding|refill|clamp|bypass|operat\w*|door|isch\w*)\b"
)
_CALENDAR = re.compile(r"year|yr|month|mon?|day|hour|time of day")
_ONLY_TIME = re.compile(rf"({_TIME})( in)?( ({_UNIT}|d|m|y))?")
_ONLY_UNIT = re.compile(rf"(({_LENGTH}|t|n)( in| of)? ?)?({_UNIT})|{_LENGTH}|t|[a-z] ?time|aval|stop")
_SOME_TIME = re.compile(rf"\b({_SPAN})\b|\b(time|days)|(time|days|months|years|yrs)\b|^tt? ")

_START = "start|entry|enter|begin"
_ONLY_START = re.compile(
    rf"(({_TIME}|{_UNIT}|t|interval|fu|follow ?up|study) ?((of|at|to) )?)?({_START})( ?({_TIME}|{_UNIT}))?|"
    rf"({_TIME}|t) ?(0|in|from)"
)
_AGE = re.compile(r"\bage|age\b")
_AGE_AT_START = re.compile(rf"age ?(at )?({_START}|in)|({_START}) ?age")
_ENDS_FOLLOW_UP = re.compile(
    r"\blast ?(known|seen|contact|alive|news|follow|f ?u)(?! (well|normal))|\bcensor|"
    r"\bend of (study|follow)|\b(study|follow ?up|fu) (end|exit)\b|^(date )?(of )?(fu|follow ?up)( date| dt)?$"
)
_DEATH = re.compile(r"\b(death|died|dod)\b")
_LOST = re.compile(r"\b(censor(ed|ing)?|cens|cnsr|ltfu|los[ts] (to )?(follow|fu)\w*|withdr[ae]w\w*|drop(ped)? ?out)\b")

_IN_HOSPITAL = re.compile(
    r"\b(in ?(hosp|icu)|(hosp(ital)?|icu|inpatient) ?(dead|death|mort|expire)|(at|before) discharge|discharge stat)"
)
_DATE = re.compile(r"date|\bdt\b")
_WINDOW = re.compile(rf"(?<![0-9])(?P<length>[0-9]{{1,3}}) ?(?P<unit>{_UNIT}|d|m|y)\b")
_WINDOW_IN_DAYS = re.compile(r"[a-z] ?(?P<length>7|14|28|30|60|90|180|365)$")
_INITIALS = {"d": "days", "m": "months", "y": "years"}
_STATUS_WORD = re.compile(r"\b(status|stat|event|flag|ind(icator)?)\b")

LONGEST_NAME = 120  # characters; what follows is a description, and would only slow the patterns


def time_name(name: str, label: str | None, outcome: str) -> TimeName:
    """`outcome` is the name of the outcome's column, after which its time is often called."""
    found = {_read(text, outcome) for text in _in_words(name, label)}
    return next(kind for kind in TimeName if kind in found or kind is TimeName.SILENT)


def _in_words(*texts: str | None) -> list[str]:
    return [words(text[:LONGEST_NAME]) for text in texts if text]


def _read(text: str, outcome: str) -> TimeName:
    if _NEVER_FOLLOW_UP.search(text) or _CALENDAR.fullmatch(text):
        return TimeName.SOMETHING_ELSE
    if _FIXED_TIME.search(text) and not _TIME_TO_ENDING.search(text):
        return TimeName.SILENT
    if _names_follow_up(text, outcome):
        return TimeName.FOLLOW_UP
    if _ANOTHER_TIME.search(text):
        return TimeName.SOMETHING_ELSE
    if _ONLY_TIME.fullmatch(text):
        return TimeName.TIME
    if _ONLY_UNIT.fullmatch(text):
        return TimeName.UNIT
    return TimeName.VAGUE if _SOME_TIME.search(text) else TimeName.SILENT


def _names_follow_up(text: str, outcome: str) -> bool:
    if _ONLY_FOLLOW_UP.fullmatch(text) or _OTHER_FOLLOW_UP_NAMES.fullmatch(text) or _TIME_TO_ENDING.search(text):
        return True
    if _FOLLOW_UP_WORD.search(text) and _SPAN_WORD.search(text):
        return True

    # A span and an ending in either order, and often run together: "tevent", "death_days", "time2stroke".
    endings = _ENDING
    if event := _STATUS_WORD.sub("", words(outcome)).strip():
        endings += f"|{re.escape(event)}"
    span_first = rf"({_SPAN}|tt?) ?((to|2|of|in|on) ?)?({endings})( in)?( ({_UNIT}))?"
    span_last = rf"({endings}) ?(free ?)?({_SPAN}|t)( in)?( ({_UNIT}))?"
    return bool(re.fullmatch(f"{span_first}|{span_last}", text))


def time_unit(unit: str | None, name: str, label: str | None) -> str | None:
    """The declared unit if there is one, or else the only one that the name and label mention."""
    if unit:
        return unit_key(unit)
    text = " ".join(_in_words(name, label))
    mentioned = []
    for key, spellings in _UNITS.items():
        if re.search(rf"\b({spellings})\b|{key}\b", text):
            mentioned.append(key)
    return mentioned[0] if len(mentioned) == 1 else None


def names_start(name: str, label: str | None, follow_up: str) -> bool:
    """Of a number: whether it is when a row starts to be at risk. `follow_up` is the name of the stopping time."""
    runs_on_age = bool(_AGE.search(words(follow_up)))
    for text in _in_words(name, label):
        if _ONLY_START.fullmatch(text) or (runs_on_age and _AGE_AT_START.fullmatch(text)):
            return True
    return False


def names_last_contact(name: str, label: str | None) -> bool:
    """Of a date: whether it is the last at which the patient was observed."""
    return any(_ENDS_FOLLOW_UP.search(text) for text in _in_words(name, label))


def names_date(name: str, label: str | None) -> bool:
    return any(_DATE.search(text) for text in _in_words(name, label))


def names_death(name: str, label: str | None) -> bool:
    return any(_DEATH.search(text) for text in _in_words(name, label))


def names_loss(name: str, label: str | None = None) -> bool:
    """Of a flag or a level: whether it says that follow-up was cut short."""
    return any(_LOST.search(text) for text in _in_words(name, label))


def is_settled_in_hospital(name: str, label: str | None) -> bool:
    """Of an outcome: whether it is known for everyone by the end of the stay."""
    return any(_IN_HOSPITAL.search(text) for text in _in_words(name, label))


def named_window(name: str, label: str | None) -> tuple[int, str] | None:
    """Of an outcome: the length and unit of the time within which it counts, as in `dead30` or "5-year relapse"."""
    for text in _in_words(name, label):
        if found := _WINDOW.search(text):
            unit = _INITIALS.get(found["unit"]) or time_unit(None, found["unit"], None)
            return int(found["length"]), str(unit)
        if found := _WINDOW_IN_DAYS.search(text):
            return int(found["length"]), "days"
    return None
