"""Solves a regression in each imputation of a sample."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from cvaudit.arrays import Floats, Mask
from cvaudit.evidence.model_kinds import Method
from cvaudit.evidence.saved_model import Factor
from cvaudit.evidence.words import listed
from cvaudit.model.design_matrix import DesignMatrix
from cvaudit.model.failure import FitError
from cvaudit.model.problem import Problem
from cvaudit.solvers.collinearity import independent_terms
from cvaudit.solvers.likelihood import NotConverged, Penalty
from cvaudit.solvers.newton import Newton

RUNAWAY_SHARE = 0.05  # a term is named in a separation if it moves at least this fast, against the fastest
MOST_NAMED = 5
LIGHT_RIDGE = Penalty(ridge=0.1)
LIGHTER_RIDGE = Penalty(ridge=0.01)
# A value is huge if it is this many times as far from the median as three quarters of the others are.
HUGE_RATIO = 20

Solver = Callable[[DesignMatrix, Floats], Floats]  # from a design and a start to standardised coefficients


def solve_each(problem: Problem, designs: list[DesignMatrix], solve: Solver, start: Floats | None) -> Floats:
    """The coefficients on the terms' own scale: imputation × term, the intercept first."""
    return np.array([design.unscaled(_solved(problem, design, solve, start)) for design in designs])


def without_redundant_terms(design: DesignMatrix) -> DesignMatrix:
    """Without a penalty, a term that is a combination of earlier ones gets no coefficient, as in R's glm."""
    if len(design.x) > len(design.rows):
        cause = "The model has more parameters than there are rows."
        raise FitError("more parameters than rows", cause, "Remove predictors, or use 'kind: ridge' or 'lasso'.")
    return design.with_only(independent_terms(design.likelihood().informative_x()))


def _solved(problem: Problem, design: DesignMatrix, solve: Solver, start: Floats | None) -> Floats:
    if start is not None:
        try:
            return solve(design, design.scaled(start))
        except NotConverged:
            pass  # a poor guess must not decide that the fit fails
    try:
        return solve(design, design.likelihood().null())
    except NotConverged as error:
        raise _huge_values(problem, design, solve) or _divergence(problem, design, error.step) from None


def _huge_values(problem: Problem, design: DesignMatrix, solve: Solver) -> FitError | None:
    """One huge value stalls the solver just as separation does. It is the cause if the fit succeeds without its row."""
    weights = np.bincount(design.rows, minlength=len(problem.people)).astype(float)
    names = []
    for spec, values in zip(problem.layout.inputs, problem.values, strict=True):
        if spec.is_numeric:
            is_huge = _are_huge(values)
            if is_huge[design.rows].any():
                names.append(f"'{spec.name}'")
                weights[is_huge] = 0.0
    if not names:
        return None
    try:
        (rest,) = problem.sample(weights, np.random.default_rng(0), imputations=1).designs
        rest = without_redundant_terms(rest)
        solve(rest, rest.likelihood().null())
    except (NotConverged, FitError):
        return None
    return FitError(
        "a huge value",
        f"A few values of {listed(names)} are so far from the rest that the model cannot be fitted with them.",
        "Correct them, or give the column a 'min' and 'max' and set 'implausible: missing', or use 'transform: log'.",
    )


def _are_huge(values: Floats) -> Mask:
    distances = np.abs(values - np.nanmedian(values))
    apart = distances[distances > 0]
    if not len(apart):
        return np.zeros(len(values), bool)
    return distances > HUGE_RATIO * np.quantile(apart, 0.75, method="lower")


def _divergence(problem: Problem, design: DesignMatrix, step: Floats) -> FitError:
    if problem.kind.method is not Method.MAXIMUM_LIKELIHOOD:
        remedy = "Remove predictors, or use 'kind: ridge' with a smaller 'C'."
        return FitError("no convergence", "The fit did not converge.", remedy)
    if design.likelihood().is_partial:
        return _monotone_likelihood(problem, design, step)
    return _separation(
        _runaway_factors(problem, design, step),
        f"every patient has the same outcome, so plain {problem.outcome.wording.regression} has no finite coefficients",
        penalised="'model: {kind: firth}' or 'model: {kind: ridge}'",
    )


def _monotone_likelihood(problem: Problem, design: DesignMatrix, step: Floats) -> FitError:
    """Separation in a model of hazards. Its last step may be a wild one, so two light penalties show what runs away."""
    likelihood = design.likelihood()
    with suppress(NotConverged):
        held = Newton(likelihood).minimise(likelihood.null(), LIGHT_RIDGE)
        step = Newton(likelihood).minimise(held, LIGHTER_RIDGE) - held
    return _separation(
        _runaway_factors(problem, design, step),
        "no patient has the event, or all have it before any other patient does, "
        "so the hazard ratio has no finite estimate",
        penalised="'model: {kind: ridge}'",
    )


def _separation(runaway: list[Factor], consequence: str, penalised: str) -> FitError:
    """It counts no rows, since a failure is stored with the results and the rows may be few."""
    of_values = [factor for factor in runaway if factor.kind != "missing"]
    of_gaps = [factor for factor in runaway if factor.kind == "missing"]
    places = []
    remedies = []
    if of_values:
        places.append(f"for some values of {_inputs_of(of_values)}")
        remedies.append(f"Use {penalised}, or merge rare levels.")
        remedies.append("Check too that no predictor is recorded after the outcome.")
    if of_gaps:
        places.append(f"in the rows marked by the missingness indicator of {_inputs_of(of_gaps, 'or')}")
        remedies.append("To fit without indicators, set 'indicators: false' under 'missing'.")
    if not of_values:
        remedies.append(f"To keep them, use {penalised}.")
    return FitError("separation", f"Separation: {', and '.join(places)}, {consequence}.", " ".join(remedies))


def _runaway_factors(problem: Problem, design: DesignMatrix, step: Floats) -> list[Factor]:
    """Those of the terms whose coefficients the last step was still moving, the fastest first."""
    terms = list(problem.layout.terms.values())
    kept_terms = [terms[index - 1] for index in design.kept[1:]]
    pace = np.nan_to_num(np.abs(step[1:]))
    factors: list[Factor] = []
    for index in np.argsort(-pace):
        if pace[index] >= RUNAWAY_SHARE * pace.max():
            factors += kept_terms[index]
    return factors


def _inputs_of(factors: list[Factor], conjunction: str = "and") -> str:
    names = list(dict.fromkeys(f"'{factor.input}'" for factor in factors))
    if len(names) > MOST_NAMED:
        names = [*names[:MOST_NAMED], "others"]
    return listed(names, conjunction)
