"""What a release pack leaves out of a model, where no choice of hidden counts would be safe beside it."""

from cvaudit.evidence.base import Evidence
from cvaudit.evidence.release_rules import Shown


class Withholding(Evidence):
    fill_model: Shown[bool] = False  # the pack's model then gives no risk while an input is missing
    fit: Shown[bool] = False  # all that was learned: coefficients, knots, fills, tests of terms and updates
    measures: Shown[bool] = False  # of every analysis, except perhaps the primary one's AUC

    # The form of a fit that is withheld, for the methods to describe.
    has_equation: Shown[bool] = False
    has_competing_hazard: Shown[bool] = False
    splines: Shown[tuple[str, ...]] = ()  # the predictors that have one

    def __bool__(self) -> bool:
        return self.fill_model or self.fit or self.measures

    @property
    def in_words(self) -> str:
        """As the object of "withholds"."""
        if self.fill_model:
            return "the model's rule for predicting a missing input"
        if self.fit and self.measures:
            return "the fitted model, and most or all of its performance"
        return "the fitted model" if self.fit else "most or all of the model's performance"
