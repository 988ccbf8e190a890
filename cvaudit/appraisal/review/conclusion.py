"""Writes the conclusion: the leading result, how far the evidence goes, and what it does not show."""

from collections.abc import Iterable

from cvaudit.appraisal import instruments
from cvaudit.appraisal.conditions import has_updates, scores_sites_unimputed
from cvaudit.appraisal.outcome_words import outcome_words
from cvaudit.appraisal.review.chance import differs_from_one, looks_at_calibration
from cvaudit.appraisal.review.checks import FiredCheck
from cvaudit.appraisal.review.comparisons import comparison_sentences
from cvaudit.appraisal.study_facts import is_split, validation_sets
from cvaudit.evidence import stated
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.numbers import HIDDEN
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import lower_first
from cvaudit.quantities.catalogue import catalogue_of
from cvaudit.quantities.citations import cite


def conclusion(results: Results, shown: Results, fired: Iterable[FiredCheck]) -> str:
    wording = instruments.summary().conclusion
    # A cohort that a pack hides is not ranked among the others, since its place would bound its figures.
    hidden = [name for name in results.leading_sets if _is_hidden(name, shown)]
    leading = [name for name in results.leading_sets if name not in hidden]
    sentences = [_leading_result(leading, results, shown)] if leading else []
    sentences += _calibration(results, shown)
    sentences += [f"{_place(name, shown)} {wording.hidden}" for name in hidden]
    if not shown.withheld.measures:
        sentences += comparison_sentences(results, shown)
    if _has_mean_auc_of_sites(results) and not shown.withheld.measures:
        sentences.append(cite(wording.sites_unimputed if scores_sites_unimputed(results) else wording.sites, shown))
    if reach := _reach(results, fired):
        sentences.append(cite(reach, shown, **outcome_words(shown)))
    if has_updates(shown):
        sentences.append(_updates(results, shown))
    sentences.append(wording.synthetic if results.synthetic else wording.close)
    return " ".join(sentences)


def _is_hidden(name: str, shown: Results) -> bool:
    could_be_hidden = name in shown.cohorts or shown.withheld.measures
    return could_be_hidden and shown.performance[name].auc.reason == HIDDEN


def _leading_result(leading: list[str], results: Results, shown: Results) -> str:
    wording = instruments.summary().conclusion.lead
    words = outcome_words(shown) | {"model": results.model_name or "the model"}
    if len(leading) > 1:
        by_auc = sorted(leading, key=lambda name: results.performance[name].auc.estimate or 0)
        number = stated.count("Validation cohorts that lead the conclusion", len(leading))
        key = "cohorts_with_main" if OwnSet.EVALUATION in leading else "cohorts"
        return cite(wording[key], shown, number=number, lowest=by_auc[0], highest=by_auc[-1], **words)
    name = leading[0]
    if is_split(name, results):
        return cite(wording["split"], shown, set=name, **words)
    if name in results.cohorts:
        return cite(wording["cohort"], shown, set=name, kind=results.cohorts[name].kind, **words)
    return cite(wording[name], shown, set=name, **words)


def _calibration(results: Results, shown: Results) -> list[str]:
    """Whether the risks are too high or too low, and by how much."""
    wording = instruments.summary().conclusion.calibration
    tolerance = instruments.checks()["miscalibrated"].limits["tolerance"]
    validated = [name for name in results.leading_sets if name in validation_sets(results)]
    names = _most_telling([name for name in validated if _has_mean_risk(name, shown)], results)
    # A fit matches its own event rate, which is no news, unless class weights or fills have moved its risks.
    if not validated and differs_from_one(results.performance[OwnSet.APPARENT].oe, tolerance):
        names = [OwnSet.APPARENT] if _has_mean_risk(OwnSet.APPARENT, shown) else []

    looks = looks_at_calibration(results)
    sentences = []
    for name in names:
        scores = results.performance[name]
        keys = [_level(scores.oe)]
        if validated and differs_from_one(scores.calibration_slope, tolerance, looks):
            keys.append(_spread(scores.calibration_slope))
        passage = " ".join(cite(wording[key], shown, set=name, **outcome_words(shown)) for key in keys)
        if len(validated) > 1:
            passage = f"{_place(name, shown)} {lower_first(passage)}"
        elif name not in results.leading_sets:
            passage = f"{instruments.summary().conclusion.uncorrected} {lower_first(passage)}"
        sentences.append(passage)
    return sentences


def _has_mean_risk(name: str, shown: Results) -> bool:
    """It has none if there were no events, or a release pack hides them."""
    return catalogue_of(shown).get("performance", name, "mean_risk") is not None


def _place(name: str, shown: Results) -> str:
    wording = instruments.summary().conclusion
    if name in shown.cohorts:
        return cite(wording.in_cohort, shown, set=name, kind=shown.cohorts[name].kind)
    return wording.in_development if shown.develops else wording.in_main_cohort


def _most_telling(names: list[str], results: Results) -> list[str]:
    """Of more than two cohorts, those with the lowest and the highest O/E, and the one most surely miscalibrated.

    The extremes are often small cohorts, in which chance could explain anything.
    """
    if len(names) <= 2:
        return names
    ratios = {name: results.performance[name].oe for name in names}
    by_ratio = sorted(names, key=lambda name: ratios[name].estimate or 0)
    chosen = {by_ratio[0], by_ratio[-1]}
    if miscalibrated := [name for name in names if differs_from_one(ratios[name])]:
        chosen.add(max(miscalibrated, key=lambda name: _gap_to_interval(ratios[name])))
    return [name for name in by_ratio if name in chosen]


def _gap_to_interval(ratio: Estimate) -> float:
    """From 1 to its nearer limit."""
    return max((ratio.low or 0) - 1, 1 - (ratio.high or 0))


def _updates(results: Results, shown: Results) -> str:
    wording = instruments.summary().conclusion
    is_tested = any(update.validated for update in results.updates)
    sentence = wording.updated_and_tested if is_tested else wording.updated
    if shown.disclosure and any(update.performance is None for update in shown.updates):
        return cite(sentence, shown, each=wording.each_update_in_a_pack)
    return cite(sentence, shown, each=wording.each_update)


def _level(ratio: Estimate) -> str:
    if not differs_from_one(ratio):
        return "within_chance"
    return "too_low" if (ratio.estimate or 0) > 1 else "too_high"


def _spread(slope: Estimate) -> str:
    if (slope.estimate or 0) <= 0:
        return "not_rising"
    return "too_extreme" if (slope.estimate or 0) < 1 else "too_alike"


def _has_mean_auc_of_sites(results: Results) -> bool:
    pooled = results.clusters.pooled.get("auc") if results.clusters else None
    return pooled is not None and pooled.mean.estimate is not None


def _reach(results: Results, fired: Iterable[FiredCheck]) -> str | None:
    """The sentence for the gravest check that fired."""
    # A fault in a lesser cohort must not be read as the verdict on the leading one.
    codes = {check.code for check in fired if check.bears_on(results.leading_sets)}
    for reach in instruments.summary().conclusion.reach:
        if codes.intersection(reach.checks):
            several_lead = len(results.leading_sets) > 1
            return reach.of_several if several_lead and reach.of_several else reach.says
    return None
