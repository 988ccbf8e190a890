"""Logistic regression by Newton's method, with any mix of ridge and LASSO penalties on all but the intercept."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from cvaudit.model.arrays import Floats, Indices, expit, log_loss


class Penalty(NamedTuple):
    """Adds ridge·‖β‖²/2 + lasso·‖β‖₁ to the summed negative log-likelihood."""

    ridge: float = 0.0
    lasso: float = 0.0


class Precision(NamedTuple):
    step: float  # done once no standardised coefficient moves further than this
    drift: float  # the Hessian is reused until a coefficient has moved this far


# Newton's error is about the square of its last step, so this leaves about 1e-10.
EXACT = Precision(step=1e-5, drift=1e-5)
# For scoring a path of penalties: tighter than glmnet's default, which stops at squared changes of 1e-7.
PATH = Precision(step=3e-4, drift=0.1)


class NotConverged(ArithmeticError):
    def __init__(self, step: Floats) -> None:
        self.step = step  # the last one, which points along the terms that run away


class Likelihood:
    def __init__(self, x: Floats, y: Floats, weights: Floats) -> None:
        self.x, self.y, self.weights = x, y, weights
        self._observed = x @ (weights * y)
        self._penalised = np.ones(len(x))
        self._penalised[0] = 0.0
        self._anchor: Floats | None = None

    def null(self) -> Floats:
        beta, events = np.zeros(len(self.x)), self._observed[0]
        beta[0] = np.log(events / (self.weights.sum() - events))
        return beta

    def gradient(self, risk: Floats) -> Floats:
        return self._observed - self.x @ (self.weights * risk)

    def information(self, risk: Floats) -> Floats:
        rooted = self.x * np.sqrt(self.weights * risk * (1 - risk))
        return rooted @ rooted.T

    def loss(self, log_odds: Floats) -> float:
        return float(log_loss(log_odds, self.y) @ self.weights)

    def minimise(self, beta: Floats, penalty: Penalty, precision: Precision = EXACT) -> Floats:
        """Proximal Newton steps (Lee, Sun and Saunders 2014), halved where a long one would raise the loss."""
        log_odds, step, size, stalled = beta @ self.x, np.ones(len(beta)), np.inf, False
        # Under separation each step adds about 1 to the log odds, so this limit comes before rounding error does.
        for _ in range(100 if any(penalty) else 25):
            risk = expit(log_odds)
            if stalled or self._anchor is None or np.abs(beta - self._anchor).max() > precision.drift:
                self._anchor, self._quadratic = beta, _Quadratic(self.information(risk), self._penalised)
            target = self._quadratic.minimum(beta, self.gradient(risk), penalty)
            if target is None:
                break
            step, previous = target - beta, size
            size = np.abs(step).max()
            if size < precision.step:
                return target
            stalled = size > previous / 3
            moved = target @ self.x
            # Logistic loss is certain to fall over a Newton step that moves no log odds by more than 1.
            if size > 0.02 and np.abs(moved - log_odds).max() > 1:
                target, moved = self._shortened(beta, log_odds, target, moved, penalty)
            beta, log_odds = target, moved
        raise NotConverged(step)

    def _shortened(
        self, beta: Floats, log_odds: Floats, target: Floats, moved: Floats, penalty: Penalty
    ) -> tuple[Floats, Floats]:
        def objective(beta: Floats, log_odds: Floats) -> float:
            slopes = beta[1:]
            return self.loss(log_odds) + penalty.ridge / 2 * (slopes @ slopes) + penalty.lasso * np.abs(slopes).sum()

        start = objective(beta, log_odds) * (1 + 1e-12)
        for _ in range(60):
            if objective(target, moved) <= start:
                break
            target, moved = (beta + target) / 2, (log_odds + moved) / 2
        return target, moved


class _Quadratic:
    """The loss near one point. Its Cholesky factor is kept while the penalty and the non-zero terms stay the same."""

    def __init__(self, hessian: Floats, penalised: Floats) -> None:
        self._hessian, self._penalised = hessian, penalised
        self._key: tuple[float, bytes] | None = None

    def minimum(self, beta: Floats, gradient: Floats, penalty: Penalty) -> Floats | None:
        if penalty.lasso:
            return self._sparse_minimum(beta, gradient + self._hessian @ beta, penalty)
        ridge = penalty.ridge * self._penalised
        root, failed = dpotrf(self._hessian + np.diag(ridge), clean=False)
        return None if failed else beta + dpotrs(root, gradient - ridge * beta)[0]

    def _sparse_minimum(self, beta: Floats, linear: Floats, penalty: Penalty) -> Floats | None:
        """An active-set method (Osborne, Presnell and Turlach 2000): exact, however collinear the terms."""
        signs = np.sign(beta)
        for _ in range(20 * len(beta)):
            signs[0] = 1.0
            active = signs.nonzero()[0]
            signs[0] = 0.0
            target = np.zeros(len(beta))
            root = self._root(active, penalty.ridge)
            if root is None:
                break
            target[active] = dpotrs(root, (linear - penalty.lasso * signs)[active])[0]
            agreement = target * signs
            if agreement.min() < 0:  # go as far as the first term that reaches zero, and drop it
                crossing = (agreement < 0).nonzero()[0]
                shares = beta[crossing] / (beta[crossing] - target[crossing])
                beta = beta + shares.min() * (target - beta)
                first = crossing[shares.argmin()]
                beta[first] = signs[first] = 0.0
                continue
            pull = linear - self._hessian @ target
            pull[active] = 0.0
            strongest = np.abs(pull).argmax()
            if abs(pull[strongest]) <= penalty.lasso * (1 + 1e-7):
                return target
            beta, signs[strongest] = target, np.sign(pull[strongest])
        return None

    def _root(self, active: Indices, ridge: float) -> Floats | None:
        if self._key != (key := (ridge, active.tobytes())):
            block = self._hessian.take(active, axis=0).take(active, axis=1)
            block.flat[len(active) + 1 :: len(active) + 1] += ridge + 1e-13 * block[0, 0]
            root, failed = dpotrf(block.T, clean=False, overwrite_a=True)
            self._key, self._factor = key, None if failed else root
        return self._factor


def independent(x: Floats) -> Indices:
    """The terms that are not combinations of earlier ones."""
    gram, kept = x @ x.T, np.arange(len(x))
    while True:
        root, failed = dpotrf(gram.take(kept, axis=0).take(kept, axis=1))
        sound = failed - 1 if failed else len(kept)
        weak = np.flatnonzero(root.diagonal()[:sound] ** 2 < 1e-10 * gram.diagonal()[kept[:sound]])
        if not failed and not len(weak):
            return kept
        kept = np.delete(kept, weak[0] if len(weak) else sound)


def intercept_shift(log_odds: Floats, weights: Floats, events: float) -> float:
    """What to add to the log odds so that the risks sum to `events`: a logistic fit with them as an offset."""
    shift = 0.0
    for _ in range(200):
        risk = expit(log_odds + shift)
        expected = weights * risk
        step = (events - expected.sum()) / max(expected @ (1 - risk), 1e-300)
        if abs(step) < EXACT.step:
            return float(shift + step)
        shift += min(max(step, -1.0), 1.0)
    return np.nan
