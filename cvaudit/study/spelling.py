"""When two spellings mean the same name or the same code."""

import re
import unicodedata
from decimal import Decimal

_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]{1,30}([.,][0-9]{0,30})?|\.[0-9]{1,30})")

MISSING_SPELLINGS = ("", "na", "n/a", "nan", "null", ".")
PRESENT_SPELLINGS = ("1", "yes", "y", "true")
ABSENT_SPELLINGS = ("0", "no", "n", "false")

_UNIT_SPELLINGS = {
    **dict.fromkeys(("y", "yr", "yrs", "year"), "years"),
    **dict.fromkeys(("d", "day"), "days"),
    **dict.fromkeys(("sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("bpm", "beats/min", "breaths/min"), "/min"),
    "iu/l": "u/l",
    "lbs": "lb",
    "$": "usd",
    "€": "eur",
    "£": "gbp",
}


def name_key(text: str) -> str:
    """Names match regardless of letter case, spacing and Unicode composition."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def code_key(text: str) -> str:
    """Codes match as names do, and numbers by value: `1.0` is `1`."""
    key = name_key(text)
    if _PLAIN_NUMBER.fullmatch(key):
        digits = format(Decimal(key.replace(",", ".")), "f")
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return key


def unit_key(text: str) -> str:
    """Units match however their symbols were typed: `µmol/L` is `umol/l`, and `×10⁹/L` is `10^9/L`."""
    key = re.sub(r"[\s^*°º()\[\]]", "", name_key(text.replace("º", "")).replace("μ", "u")).lstrip("x×")
    return _UNIT_SPELLINGS.get(key, key)


def words(name: str) -> str:
    """A name as lower-case words: `PatientID_2` gives `patient id 2`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z]{3})(?=[0-9])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", name_key(spaced)))
