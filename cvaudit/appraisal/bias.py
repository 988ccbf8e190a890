"""Fills PROBAST and PROBAST+AI from computed suggestions and the assessor's judgements."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cvaudit.appraisal import instruments
from cvaudit.appraisal.answers import APPLICABILITY
from cvaudit.appraisal.bias_rules import RULES, Case
from cvaudit.appraisal.instruments import Question
from cvaudit.evidence.appraisal import AskedJudgement, Assessment, BiasAnswer, DomainRating, Rating, Signal
from cvaudit.evidence.numbers import listed
from cvaudit.evidence.results import Results
from cvaudit.study.answers import Answers, Judgement, Rated

NO_EVIDENCE = "The data cannot show this, and no assessor has judged it."
UNRATED = "No assessor has rated this."

_WORST_FIRST: tuple[Signal, ...] = ("N", "PN", "NI", "PY", "Y", "NA")


@dataclass
class Assessor:
    """Answers each judgement once for every instrument, and keeps what is still open."""

    results: Results
    shown: Results
    answers: Answers
    judged: dict[tuple[str, bool], BiasAnswer] = field(default_factory=dict)  # by key, and whether for validation
    asked: dict[str, AskedJudgement] = field(default_factory=dict)  # by its key in the answers file
    problems: list[str] = field(default_factory=list)

    def assess_all(self) -> dict[str, Assessment]:
        develops, evaluates = self.results.develops, self.results.evaluates
        internal = develops and ("corrected" in self.results.performance or bool(self.results.clusters))
        present = {"development": develops, "apparent": develops, "internal": internal}
        present |= {"validation": evaluates, "external": evaluates}
        assessments = {}
        for name in instruments.BIAS:
            if columns := [column for column in instruments.bias_instrument(name).columns if present[column]]:
                assessments[name] = self._assess(name, columns)
        return assessments

    def _assess(self, name: str, columns: list[str]) -> Assessment:
        answered: dict[str, dict[str, BiasAnswer]] = {column: {} for column in columns}
        domains = {}
        for domain in instruments.bias_instrument(name).domains:
            signals = []
            for question in domain.questions:
                for column in columns:
                    if question.columns is None or column in question.columns:
                        answer = answered[column][question.id] = self._answer(question, column)
                        signals.append((question.id, answer.answer))
            domains[domain.key] = self._overridden(domain.key, _rated(signals))
        applicability = {key: self._applicability(key) for key in APPLICABILITY}
        return Assessment(
            columns=answered,
            domains=domains,
            overall=_overall(domains.values()),
            applicability=applicability,
            overall_applicability=_overall(applicability.values()),
        )

    def _answer(self, question: Question, column: str) -> BiasAnswer:
        """The worst of the question's judgements, with the reasons that make it so."""
        parts = [self._judged(key, column in ("validation", "external")) for key in question.judgements]
        worst = _worst(part.answer for part in parts)
        deciding = [part for part in parts if part.answer == worst]
        overridden = [part for part in parts if part.computed]
        origins = {part.origin for part in parts}
        return BiasAnswer(
            answer=worst,
            reason=_joined(part.reason for part in (*deciding, *overridden)),
            origin="suggested" if "suggested" in origins else "assessor" if "assessor" in origins else "confirmed",
            computed=_worst(part.computed or part.answer for part in parts) if overridden else None,
            computed_reason=_joined(part.computed_reason or "" for part in overridden) or None,
        )

    def _judged(self, key: str, validating: bool) -> BiasAnswer:
        if (key, validating) not in self.judged:
            self.judged[key, validating] = self._put_to_assessor(key, validating, self._suggested(key, validating))
        return self.judged[key, validating]

    def _suggested(self, key: str, validating: bool) -> BiasAnswer:
        wording, model = instruments.judgements()[key], self.results.model
        found = (
            list(RULES[wording.rule](Case(self.results, model, validating, wording.limits)))
            if wording.rule and model
            else []
        )
        if not found:
            return BiasAnswer(answer="NI", reason=NO_EVIDENCE)
        worst = _worst(signal for signal, _ in found)
        sentences = (said.worded(wording.says, wording.limits, self.shown) for signal, said in found if signal == worst)
        return BiasAnswer(answer=worst, reason=_joined(sentences))

    def _put_to_assessor(self, key: str, validating: bool, suggested: BiasAnswer) -> BiasAnswer:
        if suggested.answer == "NA":
            return suggested.model_copy(update={"origin": "confirmed"})  # nothing is left to judge
        has_evidence = suggested.reason != NO_EVIDENCE
        # One judgement serves both columns, unless the validation data have evidence or an answer of their own.
        own = self.answers.validation_judgements.get(key)
        is_separate = validating and (bool(own and own.answer) or (has_evidence and self.results.develops))
        place = f"{'validation_judgements' if is_separate else 'judgements'}.{key}"
        answer = self._reviewed(place, own if is_separate else self.answers.judgements.get(key), suggested)
        asked = AskedJudgement(
            ask=instruments.judgements()[key].ask,
            is_open=answer.origin == "suggested",
            suggested=suggested.answer if has_evidence else None,
            evidence=suggested.reason if has_evidence else None,
        )
        if place not in self.asked or (asked.is_open and not self.asked[place].is_open):
            self.asked[place] = asked
        return answer

    def _reviewed(self, place: str, given: Judgement | None, suggested: BiasAnswer) -> BiasAnswer:
        if not (given and given.answer and self._has_assessor()):
            return suggested
        if given.answer == suggested.answer and suggested.reason != NO_EVIDENCE:
            return BiasAnswer(
                answer=given.answer, reason=_joined([suggested.reason, given.reason or ""]), origin="confirmed"
            )
        if not given.reason:
            self._problem(
                f"{place} is {given.answer} where the evidence gives {suggested.answer}, so it needs a reason."
            )
            return suggested
        answer = BiasAnswer(answer=given.answer, reason=given.reason, origin="assessor")
        if suggested.reason == NO_EVIDENCE:
            return answer
        if given.suggested != suggested.answer:
            self._problem(
                f"{place} is {given.answer}, but the evidence now gives {suggested.answer}. To override that, "
                f"add 'suggested: {suggested.answer}' beside the answer."
            )
            return suggested
        return answer.model_copy(update={"computed": suggested.answer, "computed_reason": suggested.reason})

    def _overridden(self, key: str, computed: DomainRating) -> DomainRating:
        given = self._given_rating(f"domains.{key}", self.answers.domains.get(key))
        if given is None or given.rating == computed.rating:
            return given or computed
        return given.model_copy(update={"computed": computed.rating})

    def _applicability(self, key: str) -> DomainRating:
        given = self._given_rating(f"applicability.{key}", self.answers.applicability.get(key))
        return given or DomainRating(rating="unclear", reason=UNRATED)

    def _given_rating(self, place: str, given: Rated | None) -> DomainRating | None:
        if not (given and given.rating and self._has_assessor()):
            return None
        if not given.reason:
            self._problem(f"{place} needs a reason.")
            return None
        return DomainRating(rating=given.rating, reason=given.reason)

    def _has_assessor(self) -> bool:
        if not self.answers.assessor:
            self._problem("Judgements count only once 'assessor' names who made them.")
        return bool(self.answers.assessor)

    def _problem(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)


def _worst(signals: Iterable[Signal]) -> Signal:
    return min(signals, key=_WORST_FIRST.index)


def _joined(sentences: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, sentences)))


def _rated(signals: Sequence[tuple[str, Signal]]) -> DomainRating:
    """Any no makes the domain high; otherwise any gap makes it unclear."""
    if noes := dict.fromkeys(question for question, signal in signals if signal in ("N", "PN")):
        return DomainRating(rating="high", reason=f"No or probably no to {listed(noes)}.")
    if gaps := dict.fromkeys(question for question, signal in signals if signal == "NI"):
        return DomainRating(rating="unclear", reason=f"No information on {listed(gaps)}.")
    return DomainRating(rating="low", reason="Yes or probably yes to every question that applies.")


def _overall(domains: Iterable[DomainRating]) -> Rating:
    ratings = {domain.rating for domain in domains}
    return "high" if "high" in ratings else "unclear" if "unclear" in ratings else "low"
