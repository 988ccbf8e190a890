"""Gathers every count of a run into one table."""

from cvaudit.disclosure.counts.analyses import add_analyses
from cvaudit.disclosure.counts.build_flow import add_build_flows
from cvaudit.disclosure.counts.cells import CountTable
from cvaudit.disclosure.counts.characteristics import add_characteristics, lines_by_group
from cvaudit.disclosure.counts.course import add_course
from cvaudit.disclosure.counts.derived import add_derived
from cvaudit.disclosure.counts.fates import add_fates
from cvaudit.disclosure.counts.few_risks import add_few_risks
from cvaudit.disclosure.counts.flow import add_flow
from cvaudit.disclosure.counts.monitoring import add_monitoring
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.populations import MAIN
from cvaudit.disclosure.counts.risk_curves import add_risk_curves
from cvaudit.disclosure.counts.scores import add_scores
from cvaudit.disclosure.counts.terms import add_terms
from cvaudit.evidence.results import Results


def count_table(results: Results, people: People) -> CountTable:
    """A count that is given no place here is hidden in a pack, unless it is 0."""
    table = CountTable()
    if results.monitoring:
        add_monitoring(table, results.monitoring, results.gate)
        return table
    lines = add_characteristics(table, results)
    for name, printed in results.table_one.items():
        add_derived(table, results, printed, lines[name])
    for column, printed in results.group_comparisons.items():
        add_derived(table, results, printed, lines_by_group(results, column))
    add_terms(table, results, lines[MAIN])
    add_few_risks(table, results, lines, people)
    add_scores(table, results, people)
    add_flow(table, results, lines)
    add_build_flows(table, results)
    add_fates(table, results)
    add_risk_curves(table, results, people)
    add_analyses(table, results, people, lines)
    add_course(table, results)
    if results.withheld:
        # That a pack withholds something shows that a count is small, even if it is one that no table prints.
        table.suspected.update(table.cells)
    return table
