"""The inversion problem of COBAS, (3.8) in Bagattini's thesis, as a Pyomo model."""

from collections.abc import Sequence

import pyomo.environ as pyo

Vector = Sequence[float]


def build_model(
    centers: Sequence[Vector], scales: Vector, weights: Vector, bias: float, sigma: float | None,
    trend: Sequence[Vector], alpha: float, penalty: float,
) -> pyo.ConcreteModel:  # fmt: skip
    """The problem for one surrogate F: a sum of Gaussians or, given σ, of inverse multiquadrics, and of a
    polynomial in each feature, whose coefficients of x, x², … are the `trend`."""
    model = pyo.ConcreteModel("inversion")
    model.features = pyo.RangeSet(0, len(scales) - 1)
    model.origin = pyo.Param(model.features, mutable=True, initialize=0.0)
    model.width = pyo.Param(model.features, mutable=True, initialize=1.0)
    model.target = pyo.Param(mutable=True, initialize=0.0)
    model.x = pyo.Var(model.features)
    model.z = pyo.Var(model.features, bounds=(0, 1))
    model.residual = pyo.Var()

    output = bias
    for i, coefficients in enumerate(trend):
        output += sum(c * model.x[i] ** power for power, c in enumerate(coefficients, 1) if c)
    for weight, center in zip(weights, centers, strict=True):
        distance = sum(scales[i] ** 2 * (model.x[i] - center[i]) ** 2 for i in model.features)
        output += weight * (pyo.exp(-distance) if sigma is None else (distance + sigma**2) ** -0.5)
    # As a constraint, F is spared the penalty's factor, which would spoil the Hessian's condition.
    model.inversion = pyo.Constraint(expr=output - model.target == model.residual)

    move = {i: (model.x[i] - model.origin[i]) / model.width[i] for i in model.features}
    model.up = pyo.Constraint(model.features, rule={i: move[i] <= model.z[i] for i in move})
    model.down = pyo.Constraint(model.features, rule={i: -model.z[i] <= move[i] for i in move})
    n_changed = sum(1 - pyo.exp(-alpha * model.z[i]) for i in model.features)
    model.cost = pyo.Objective(expr=n_changed + penalty / 2 * model.residual**2)
    return model


def set_pair(
    model: pyo.ConcreteModel, origin: Vector, target: float, lower: Vector, upper: Vector, start: Vector
) -> None:
    """Give the model one pair as data, and a starting point. Equal bounds hold a feature."""
    model.target.value, model.residual.value = target, 0.0
    for i in model.features:
        width = upper[i] - lower[i] or 1.0
        model.origin[i], model.width[i] = origin[i], width
        model.x[i].bounds = lower[i], upper[i]
        model.x[i].set_value(start[i], skip_validation=True)
        model.z[i].set_value(abs(start[i] - origin[i]) / width, skip_validation=True)
