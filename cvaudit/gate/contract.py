"""The schema as pandera checks.

They run on each column's distinct values, weighted by their rows, so their cost does not grow with the extract.
pandera's messages quote cells, so only its verdicts and masks are used.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pandera

from cvaudit.gate.census import Census, Spread


@dataclass(frozen=True)
class Breach:
    below: int = 0
    above: int = 0

    @property
    def rows(self) -> int:
        return self.below + self.above


def breaches(censuses: dict[str, Census]) -> dict[str, Breach]:
    return {
        name: Breach(
            _failing(census.readable, pandera.Check.ge, census.column.min),
            _failing(census.readable, pandera.Check.le, census.column.max),
        )
        for name, census in censuses.items()
    }


def _failing(spread: Spread, check: Callable[[float], pandera.Check], limit: float | None) -> int:
    """Called outside a pandera schema, a check builds no error report, and no environment variable switches it off."""
    if limit is None:
        return 0
    passed = check(limit)(pd.Series(spread.values)).check_output
    return int(spread.counts[~np.asarray(passed, bool)].sum())
