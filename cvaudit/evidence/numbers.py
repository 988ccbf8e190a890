"""How a number is written, wherever it is printed."""

from collections.abc import Iterable
from decimal import Decimal

from cvaudit.evidence.base import Count, Estimate

HIDDEN = "hidden"
NOT_ESTIMABLE = "not estimable"


def count(value: Count) -> str:
    return HIDDEN if value is None else f"{value:,}"


def counted(value: Count, noun: str, plural: str | None = None) -> str:
    """Such as "1 row" or "41 events"."""
    words = noun if value == 1 else plural or f"{noun}s"
    return f"a hidden number of {words}" if value is None else f"{value:,} {words}"


def fixed(value: float | None, decimals: int = 3) -> str:
    return "–" if value is None else f"{value:z,.{decimals}f}".replace("-", "−")


def significant(value: float | None, digits: int = 3) -> str:
    """Without an exponent or trailing zeros, and never rounding away whole units."""
    if value is None:
        return "–"
    if abs(value) >= 10**digits:
        return fixed(value, 0)
    return format(Decimal(f"{value:z.{digits}g}"), ",f").replace("-", "−")


def share(value: float | None, decimals: int = 1) -> str:
    """A proportion as a percentage that never rounds to none or all."""
    if value is None:
        return "–"
    smallest = 10.0**-decimals
    if 0 < value * 100 < smallest / 2:
        return f"<{fixed(smallest, decimals)}%"
    if 100 - smallest / 2 <= value * 100 < 100:
        return f">{fixed(100 - smallest, decimals)}%"
    return f"{fixed(value * 100, decimals)}%"


def risk(threshold: float) -> str:
    """A chosen threshold, with no more digits than it has."""
    return f"{threshold * 100:.6g}%"


def percent(part: Count, whole: Count, decimals: int = 1) -> str:
    """Worked out from the counts as shown, so that it can never reveal a hidden one."""
    return "–" if part is None or not whole else share(part / whole, decimals)


def count_percent(part: Count, whole: Count) -> str:
    return count(part) if not part or not whole else f"{count(part)} ({percent(part, whole)})"


def p_value(value: float | None) -> str:
    return "–" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def interval(value: Estimate, decimals: int = 3) -> str:
    return "" if value.low is None else f"{fixed(value.low, decimals)} to {fixed(value.high, decimals)}"


def estimate(value: Estimate, decimals: int = 3, lead: str = "") -> str:
    """Such as "0.751 (0.680 to 0.822)"; `lead` is put before the limits, as in "95% CI "."""
    if value.estimate is None:
        return HIDDEN if value.reason == HIDDEN else NOT_ESTIMABLE
    limits = interval(value, decimals)
    return fixed(value.estimate, decimals) + (f" ({lead}{limits})" if limits else "")


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
