"""Says what a pack withholds of its model: to its reader, and with the remedy to the data holder."""

from collections.abc import Sequence

from cvaudit.errors import CvauditError
from cvaudit.evidence.withholding import Withholding

# None of these names a predictor, which would tell the reader where the small count lies.
_FILL_MODEL = (
    "The model's rule for predicting a missing input is withheld, since it holds the sizes of levels and could give a "
    "small count back. So the model in this pack gives no risk while an input is missing. The performance that is "
    "reported is that of the whole model, which does."
)
_FIT = (
    "The fitted model is withheld, since it could give back a small count or a patient's value. So this pack has no "
    "equation, coefficients, penalty, tests or rankings of predictors, updated model, model file or calculator."
)
_MEASURES = (
    "Performance is withheld in every analysis, with its curves, its thresholds and the checks of net benefit, since "
    "for a model of a few groups it could give a small count back. The primary model's AUC is given, to two decimals, "
    "only if the model has too many groups for that to tell one."
)

_AFTERWARDS = (
    "For a whole pack, do not send this one. Make that change, and release the new run with --ignore-pack and this "
    "release's line in 'cvaudit log'. If you send this one, see that your own text quotes nothing that it withholds."
)


def for_the_reader(withheld: Withholding) -> list[str]:
    sentences = {_FILL_MODEL: withheld.fill_model, _FIT: withheld.fit, _MEASURES: withheld.measures}
    return [sentence for sentence, applies in sentences.items() if applies]


def for_the_data_holder(withheld: Withholding, refusals: Sequence[CvauditError]) -> list[str]:
    """`refusals` are of the packs that would have shown more. They name small levels, so they are for the terminal."""
    if not withheld:
        return []
    reasons = dict.fromkeys(f"{refusal.cause} {refusal.remedy}" for refusal in refusals)
    return [f"This pack withholds {withheld.in_words}.", *reasons, _AFTERWARDS]


def offering_counts_only(refusal: CvauditError) -> CvauditError:
    offer = (
        "Or give --allow-counts-only, for a pack with the flow, the characteristics and the checks of the data, "
        "and no result of the model."
    )
    return CvauditError(refusal.place, refusal.cause, f"{refusal.remedy} {offer}")
