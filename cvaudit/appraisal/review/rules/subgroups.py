"""Checks on performance within subgroups."""

from collections.abc import Iterator, Mapping

from cvaudit.appraisal.review.chance import FALSE_ALARMS
from cvaudit.appraisal.rule_message import Limits, RuleMessage
from cvaudit.appraisal.study_facts import unassessed_groups
from cvaudit.evidence.base import NOT_RECORDED
from cvaudit.evidence.model import Model
from cvaudit.evidence.performance import GroupDifference, Measures
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import level_in_words, listed


def subgroup_one_class(results: Results, model: Model, limits: Limits) -> Iterator[RuleMessage]:
    labels = results.design.subgroups if results.design else {}
    fewest_rows = limits["rows"]
    looks = _subgroups_in(results)
    for name, performance in results.performance.items():
        if _all_alike(performance):
            continue  # so is every subgroup, which says nothing about how they were chosen
        for column, groups in performance.subgroups.items():
            alike = []
            for level, group in groups.items():
                if level == NOT_RECORDED or (group.n or 0) < fewest_rows or not _all_alike(group):
                    continue
                if results.gate.follow_up and _may_be_followed_too_briefly(group, performance):
                    continue
                if _chance_of_one_class(group, performance) < FALSE_ALARMS / looks:
                    alike.append(level_in_words(level, results.column(column).type))
            if alike:
                sentence = "one" if len(alike) == 1 else "several"
                names = {"levels": listed(alike)}
                yield RuleMessage(sentence, names, set_name=name, grouping=labels.get(column, column))


def _subgroups_in(results: Results) -> int:
    count = 0
    for performance in results.performance.values():
        count += sum(len(groups) for groups in performance.subgroups.values())
    return count


def _chance_of_one_class(group: Measures, whole: Measures) -> float:
    """That so many rows would all have this group's outcome, were they like the rest."""
    rate = (whole.events or 0) / (whole.n or 1)
    share_alike = rate if group.events else 1 - rate
    return share_alike ** (group.n or 0)


def _may_be_followed_too_briefly(group: Measures, whole: Measures) -> bool:
    """A count of events takes no notice of censoring. The upper limit of observed ÷ expected does."""
    return not group.events and (group.oe.high is None or group.oe.high >= (whole.oe.estimate or 0))


def _all_alike(group: Measures) -> bool:
    """Whether nobody had the event, or everybody did."""
    return group.events in (0, group.n)


def subgroups_differ(results: Results, model: Model, limits: Limits) -> Iterator[RuleMessage]:
    labels = results.design.subgroups if results.design else {}
    looks = sum(len(performance.subgroup_differences) for performance in results.performance.values())
    for name, performance in results.performance.items():
        for column, difference in performance.subgroup_differences.items():
            if difference.p < FALSE_ALARMS / looks and difference.spread > limits["spread"]:
                extremes = extreme_groups(difference, performance.subgroups.get(column, {}))
                sentence = "named" if extremes else "unnamed"
                names = {"key": column, **extremes}
                column_type = results.column(column).type
                printed = {end: level_in_words(level, column_type) for end, level in extremes.items()}
                grouping = labels.get(column, column)
                yield RuleMessage(sentence, names, set_name=name, grouping=grouping, printed_as=printed)


def extreme_groups(difference: GroupDifference, groups: Mapping[str, Measures]) -> dict[str, str]:
    """Their names, for a sentence. There are none if a release pack hides either, and so has left it out."""
    if difference.most_above in groups and difference.most_below in groups:
        return {"above": difference.most_above, "below": difference.most_below}
    return {}


def fairness_not_assessed(results: Results, model: Model, limits: Limits) -> Iterator[RuleMessage]:
    if unassessed := unassessed_groups(results):
        yield RuleMessage(names={"columns": listed(unassessed)})
