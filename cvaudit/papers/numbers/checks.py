"""Every check of a paper's numbers."""

from collections.abc import Callable, Iterable
from functools import partial

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers import (
    coefficients,
    copies,
    cut_offs,
    fractions,
    group_tests,
    intervals,
    listed_ratios,
    p_copies,
    points,
    ranges,
    rates,
    symmetry,
    table_counts,
    table_repeats,
    table_totals,
    text_counts,
    text_rates,
    text_sums,
)
from cvaudit.papers.numbers.flags import FlagKind, each_cause_once
from cvaudit.papers.numbers.run import counts, horizon, measures, others, unreported
from cvaudit.papers.numbers.run.borne_out import is_borne_out
from cvaudit.papers.numbers.run.computed import Computed, Runs
from cvaudit.papers.numbers.run.computed import HeldRun as HeldRun
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.paper import Paper

RUN_CHECKS: tuple[Callable[[Stated, Runs], Iterable[NumberFlag]], ...] = (
    measures.measures,
    counts.counts,
    horizon.horizon,
    others.other_numbers,
    unreported.unreported,
)


def _own_checks(run: Computed | None) -> tuple[Callable[[Stated], Iterable[NumberFlag]], ...]:
    """Of the paper against itself. Where two flag one place, the earlier names the cause."""
    return (
        table_counts.table_counts,
        group_tests.group_tests,
        text_counts.percentages,
        text_rates.rates_of_counts,
        text_sums.divided_totals,
        text_sums.exclusions,
        intervals.outside_limits,
        ranges.impossible_values,
        intervals.ratios,
        coefficients.coefficients,
        partial(copies.miscopies, run=run),
        listed_ratios.listed_ratios,
        p_copies.under_the_same_name,
        symmetry.lopsided_ratios,
        symmetry.lopsided_among_peers,
        rates.rates,
        cut_offs.cut_offs,
        fractions.fractions,
        fractions.fractions_of_groups,
        points.points,
        table_repeats.between_tables,
        table_repeats.cohort_sizes,
        table_totals.table_totals,
    )


def number_flags(paper: Paper, run: HeldRun | None) -> tuple[NumberFlag, ...]:
    """Material flags first, and then in the paper's order."""
    stated = Stated(paper)
    flags: list[NumberFlag] = []
    runs = Runs(run) if run else None
    if runs:
        for run_check in RUN_CHECKS:
            flags += run_check(stated, runs)
    # Where two places disagree and the run shows which is wrong, the run's flag is the cause.
    settled = {flag.spans[0] for flag in flags if flag.material and flag.spans}
    for check in _own_checks(runs.current if runs else None):
        found = [flag for flag in check(stated) if not settled.intersection(flag.spans[1:])]
        flags += [flag for flag in found if not (runs and _is_answered(flag, stated, runs))]
    if run:
        # It has judged each number, so a guess that two of them may be one result adds nothing.
        flags = [flag for flag in flags if flag.material or flag.kind != FlagKind.REPEAT]
    flags = [_as_printed(flag, paper) for flag in each_cause_once(flags)]
    return tuple(sorted(flags, key=lambda flag: (not flag.material, flag.spans[:1])))


def _is_answered(flag: NumberFlag, stated: Stated, runs: Runs) -> bool:
    """Two like numbers may be two results, and rates that were each corrected for optimism need not fit one table."""
    rests_on_assumption = flag.kind in (FlagKind.REPEAT, FlagKind.ROUNDING, FlagKind.RATES)
    return rests_on_assumption and is_borne_out(stated.paper.spans[flag.spans[0]], stated, runs)


def _as_printed(flag: NumberFlag, paper: Paper) -> NumberFlag:
    """The checks read the paper in one notation, and the flag quotes it in its own."""
    return flag.model_copy(update={"text": paper.spans[flag.spans[0]].text}) if flag.spans else flag
