"""A Pyomo solver for the Ipopt inside CasADi, since pip has no `ipopt` program."""

from collections.abc import Mapping
from typing import Any

import casadi
import numpy as np
import pyomo.environ as pyo
from pyomo.common.collections import ComponentMap
from pyomo.core.expr import UnaryFunctionExpression


def _translate(node: Any, symbols: ComponentMap) -> Any:
    """A Pyomo expression over CasADi's symbols."""
    if pyo.is_constant(node):
        return pyo.value(node)
    if not node.is_expression_type():
        return symbols[node]
    arguments = [_translate(argument, symbols) for argument in node.args]
    if isinstance(node, UnaryFunctionExpression):
        return getattr(arguments[0], node.getname())()
    return node._apply_operation(arguments)


def _limits(components: list[Any]) -> tuple[list[float], list[float]]:
    lower = [-np.inf if each.lb is None else each.lb for each in components]
    return lower, [np.inf if each.ub is None else each.ub for each in components]


class CasadiIpopt:
    """Serves one model, which it translates once. Parameters, bounds and starting values may change."""

    def __init__(self, model: pyo.ConcreteModel, options: Mapping[str, Any]) -> None:
        self._variables, self._parameters, self._constraints, (objective,) = (
            list(model.component_data_objects(kind))
            for kind in (pyo.Var, pyo.Param, pyo.Constraint, pyo.Objective)
        )
        x, p = casadi.SX.sym("x", len(self._variables)), casadi.SX.sym("p", len(self._parameters))
        components = self._variables + self._parameters
        symbols = ComponentMap(zip(components, x.elements() + p.elements(), strict=True))
        bodies = casadi.vcat([_translate(constraint.body, symbols) for constraint in self._constraints])
        problem = {"x": x, "p": p, "f": _translate(objective.expr, symbols), "g": bodies}
        quiet = {"print_time": False, "show_eval_warnings": False, "calc_lam_p": False, "no_nlp_grad": True}
        ipopt = {"print_level": 0, "sb": "yes", **options}
        self._ipopt = casadi.nlpsol("ipopt", "ipopt", problem, {**quiet, "ipopt": ipopt})

    def __call__(self) -> None:
        """Move the model's variables to where Ipopt ends."""
        (lbx, ubx), (lbg, ubg) = _limits(self._variables), _limits(self._constraints)
        x0, p = ([each.value for each in group] for group in (self._variables, self._parameters))
        solution = self._ipopt(x0=x0, p=p, lbx=lbx, ubx=ubx, lbg=lbg, ubg=ubg)
        for variable, value in zip(self._variables, solution["x"].elements(), strict=True):
            variable.set_value(value, skip_validation=True)
