"""Which facts a run supplies by itself."""

from cvaudit.appraisal import instruments
from cvaudit.appraisal.conditions import holds
from cvaudit.appraisal.instrument_types import Fact
from cvaudit.evidence.results import Results


def is_computed(fact: Fact, results: Results) -> bool:
    """Whether the fact is due, and the run itself supplies it."""
    return holds(fact.when, results) and fact.shown is not None and holds(fact.shown, results)


def withheld_facts(results: Results, shown: Results) -> set[str]:
    """Those that the run supplies, and that went with the parts of the model which its pack withholds."""
    if not shown.withheld:
        return set()
    supplied = {key: fact for key, fact in instruments.facts().items() if is_computed(fact, results)}
    return {key for key, fact in supplied.items() if not is_computed(fact, shown)}
