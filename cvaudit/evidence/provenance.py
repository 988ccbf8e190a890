"""Where a result came from, and what came before it."""

from cvaudit.evidence.base import Evidence


class InputFile(Evidence):
    role: str  # "data", "data:COHORT", "schema", "study", "answers", "model"
    name: str
    sha256: str


class PlanChange(Evidence):
    key: str
    first: str | None
    now: str | None


class History(Evidence):
    """What the ledger held when this folder was made."""

    builds_on: str | None = None  # the digest of the ledger's head; None for an empty ledger
    other_runs: int = 0
    first_run: str | None = None  # the folder of the first analysis plan recorded
    plan_changes: tuple[PlanChange, ...] = ()
    looks: dict[str, int] = {}  # validation cohort → times evaluated, this run included
    plans: dict[str, int] = {}  # validation cohort → different plans that it was evaluated under


class Provenance(Evidence):
    created: str  # ISO 8601, UTC
    versions: dict[str, str]
    inputs: tuple[InputFile, ...]
    seed: int | None = None
    bootstrap_override: int | None = None
    rebuilt: str | None = None  # when the report was made again from the same numbers
    rebuilt_from: str | None = None  # the folder whose numbers these are, when only the answers changed
    history: History = History()


class Disclosure(Evidence):
    """Present only in a release pack."""

    threshold: int
    rounding: int
    rules: tuple[str, ...]
