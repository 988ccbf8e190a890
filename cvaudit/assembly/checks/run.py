"""Runs every check on every table."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from cvaudit import progress
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.assemble import Assembled
from cvaudit.assembly.checks import cells, labels, measurements, orphans, spare_times, spare_values, stays, times
from cvaudit.assembly.checks.deaths import deaths_marked_elsewhere, hospital_deaths_only, undated_deaths
from cvaudit.assembly.checks.durations import durations
from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.checks.overlaps import overlapping_stays
from cvaudit.assembly.checks.quiet_months import quiet_months
from cvaudit.assembly.checks.registers import Registers
from cvaudit.assembly.checks.repeats import repeated_files, repeats, without_copies
from cvaudit.assembly.checks.sample import Sample
from cvaudit.assembly.checks.several_units import several_units, unnamed_unit
from cvaudit.assembly.checks.systems import mixed_systems, unstated_systems
from cvaudit.assembly.checks.unmatched_codes import code_spellings, codes_in_other_case, unmatched_codes
from cvaudit.assembly.checks.utc_times import ages_by_utc, utc_beside_local_times
from cvaudit.errors import CvauditError
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.gate.findings import finding
from cvaudit.gate.queries import QUERIES, QueryList, query_list

CHECKS = (
    repeats,
    orphans.no_rows,
    orphans.blank_patients,
    orphans.orphan_patients,
    orphans.orphan_stays,
    times.undated,
    undated_deaths,
    times.ends_before_start,
    overlapping_stays,
    times.known_too_soon,
    times.shifted_dates,
    times.outside_stay,
    times.outside_life,
    utc_beside_local_times,
    ages_by_utc,
    hospital_deaths_only,
    unmatched_codes,
    code_spellings,
    mixed_systems,
    unstated_systems,
    labels.labels_in_dictionary,
    cells.blank_codes,
    cells.unnamed_drugs,
    cells.without_numbers,
    cells.unreadable_columns,
    cells.outside_valid_range,
    several_units,
    measurements.doubtful_values,
    measurements.doubtful_columns,
    measurements.capped_ages,
)
SAMPLE_CHECKS = (
    spare_times.unnamed_end,
    spare_times.unnamed_stay,
    spare_times.unnamed_death,
    deaths_marked_elsewhere,
    spare_times.dated_at_start,
    stays.stay_classes,
    stays.nested_stays,
    unnamed_unit,
    spare_values.results_elsewhere,
    labels.labels_beside_codes,
    spare_values.unread_columns,
)


@dataclass(frozen=True, repr=False)
class TableGate:
    registers: Registers
    queries: QueryList
    findings: list[Finding] = field(default_factory=list)

    @contextmanager
    def checking_tables(self) -> Iterator[Tables]:
        """Gives the tables to build from, and checks them on another thread meanwhile.

        The checks are finished when the context closes, even on a refusal, since their queries may explain it.
        """
        loaded = {seen.name: without_copies(seen) for seen in self._inspections()}
        tables = replace(self.registers.tables, loaded=loaded)
        stop = Event()
        with ThreadPoolExecutor(1) as aside:
            checks = aside.submit(self._check_tables, stop)
            try:
                if tables.workers.jobs == 1:
                    _wait_for(checks)
                yield tables
                _wait_for(checks)
            except CvauditError:
                checks.result()
                raise
            finally:
                stop.set()

    def _check_tables(self, stop: Event) -> None:
        for seen in self._inspections():
            for check in CHECKS:
                if stop.is_set():
                    return
                self.findings.extend(check(seen))
            sample = Sample(seen)
            for sample_check in SAMPLE_CHECKS:
                self.findings.extend(sample.reported(sample_check(sample)))

    def check_cohort(self, assembled: Assembled) -> None:
        episodes = assembled.episodes
        if not len(episodes):
            remedy = "The flow shows the step at which the last were left out."
            self.findings.append(finding(FindingCode.NO_ROWS, "block", "Nobody is in the cohort", remedy=remedy))
        (index,) = (seen for seen in self._inspections() if seen.is_index)
        for seen in self._inspections():
            self.findings.extend(stays.nothing_recorded(seen, index, episodes, assembled.summaries))
            self.findings.extend(times.dates_on_index_day(seen, episodes, assembled.had_earlier_event))
            self.findings.extend(measurements.impossible_ages(seen, episodes, assembled.ages))
            self.findings.extend(durations(seen, episodes))
            self.findings.extend(quiet_months(seen, episodes, assembled.first_index))
            self.findings.extend(repeated_files(seen, assembled.evidence.sources))
            self.findings.extend(codes_in_other_case(seen, assembled.evidence.columns))

    def _inspections(self) -> Iterator[Inspection]:
        tables = self.registers.tables
        for name, table in tables.loaded.items():
            selections = [each for each in tables.definition.selections() if each.table == name]
            yield Inspection(tables, table, self.registers, self.queries, selections)


def _wait_for(checks: Future[None]) -> None:
    with progress.task("Checking the tables"):
        checks.result()


@contextmanager
def table_gate(tables: Tables, restricted: Path) -> Iterator[TableGate]:
    with query_list(restricted / QUERIES, partitioned=True) as queries:
        yield TableGate(Registers(tables), queries)
