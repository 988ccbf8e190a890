"""A rule's choice of sentence. Rules decide on the true evidence; numbers come later, from what may be shown."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from cvaudit.appraisal import instruments
from cvaudit.appraisal.outcome_words import outcome_words
from cvaudit.evidence import stated
from cvaudit.evidence.precision import Form
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import listed, upper_first
from cvaudit.quantities.citations import cite, cites_hidden

# A rule's cut-offs, by their names in checklists/.
Limits = Mapping[str, float]

_LIMIT_DIGITS = 6  # enough to repeat what checklists/ says


@dataclass(frozen=True)
class RuleMessage:
    sentence: str = ""  # its key in the wording; empty where the rule has only one
    # Labels and keys for the sentence, never a count or statistic of patients. A number is made by `evidence.stated`.
    names: Mapping[str, str] = field(default_factory=dict)
    set_name: str | None = None  # the set of results that it is about; None for the whole study
    is_about_primary: bool = True  # False for a sensitivity analysis
    evidence: Callable[[Results], str] | None = None  # words another rule's sentence, to be quoted as $evidence
    grouping: str = ""  # the label of the column whose subgroups it is about
    rests_on: str = ""  # cites a figure that the sentence does not print, and would tell of if that were hidden
    # For a name that is a key within a citation: what is printed where it stands by itself, such as Yes for 1.
    printed_as: Mapping[str, str] = field(default_factory=dict)

    def bears_on(self, set_names: Collection[str]) -> bool:
        """Whether it says anything about the primary analysis in one of these sets."""
        if not self.is_about_primary:
            return False
        return self.set_name is None or self.set_name in set_names

    def worded(self, wording: str | Mapping[str, str], limits: Limits, shown: Results) -> str:
        """The sentence may use each of `limits` and `names`, the outcome's words, and the set's $set and $label."""
        if self.is_withheld(wording, shown):
            return withheld([self], shown)
        text = self._text(wording)
        names = {name: _printed_limit(name, limit) for name, limit in limits.items() if f"{{${name}}}" in text}
        names.update(self._names(shown))
        for name, label in self.printed_as.items():
            text = text.replace(f"{{${name}}}", f"{{${name}_printed}}")
            names[f"{name}_printed"] = label
        if self.evidence:
            names["evidence"] = self.evidence(shown)
        return cite(text, shown, **names)

    def is_withheld(self, wording: str | Mapping[str, str], shown: Results) -> bool:
        """Whether a release pack hides a figure of it. The words around that figure would tell its direction."""
        return cites_hidden(self._text(wording) + self.rests_on, shown, **self._names(shown))

    def place(self, shown: Results) -> str:
        """Whom it is about; empty for the whole study."""
        label = shown.set_label(self.set_name) if self.set_name else ""
        return f"{label}, by {self.grouping}" if self.grouping else label

    def _text(self, wording: str | Mapping[str, str]) -> str:
        return wording if isinstance(wording, str) else wording[self.sentence]

    def _names(self, shown: Results) -> dict[str, str]:
        names = {**outcome_words(shown), **self.names}
        if self.set_name is not None:
            names["set"] = self.set_name
            names["label"] = self.place(shown)
        return names


def withheld(messages: Iterable[RuleMessage], shown: Results) -> str:
    """The one statement that stands for these messages in a release pack."""
    statement = instruments.summary().withheld
    places = dict.fromkeys(message.place(shown) for message in messages)
    if "" in places:
        return upper_first(statement)
    return f"{listed(places)}: {statement}"


def _printed_limit(name: str, limit: float) -> str:
    """A limit below 1 is a share, and is printed as a percentage."""
    label = instruments.wording("limits")[name]
    if limit < 1:
        return stated.number(label, limit, Form.PERCENT, 0)
    return stated.number(label, limit, Form.SIGNIFICANT, _LIMIT_DIGITS)
