"""When two spellings mean the same name or the same code."""

import re
import unicodedata
from decimal import Decimal

_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]{1,30}([.,][0-9]{0,30})?|\.[0-9]{1,30})")

MISSING_SPELLINGS = ("", "na", "n/a", "nan", "null", ".")
PRESENT_SPELLINGS = ("1", "yes", "y", "true")
ABSENT_SPELLINGS = ("0", "no", "n", "false")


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
