"""The best published energies and radii, for judging a result. No search reads them."""

import csv
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

_CAMBRIDGE = "the Cambridge database"
_PACKOMANIA = "Packomania (E. Specht and contributors)"
# The credit, the name in a sentence, and the table's date.
_SOURCES = {
    "lennard_jones": ("Cambridge Cluster Database (Wales, Doye et al.)", _CAMBRIDGE, None),
    "morse": ("Cambridge Cluster Database (Doye and Wales, 1997)", _CAMBRIDGE, 1997),
    "metals": (
        "Cambridge Cluster Database (Doye and Wales, 1998; Darby et al., 2002; Doye, 2003)",
        _CAMBRIDGE,
        None,
    ),
    "discs_in_circle": (f"{_PACKOMANIA}, 2022", "Packomania", 2022),
    "discs_in_square": (f"{_PACKOMANIA}, 2022", "Packomania", 2022),
    "discs_in_rectangle": (_PACKOMANIA, "Packomania", None),
    "discs_in_l_shape": ("Erich's Packing Center (Friedman, Cantrell and Stead)", "Friedman", None),
    "discs_in_circle_unequal": ("Ye, Huang and Lü, 2013", "Ye et al.", 2013),
}


@dataclass(frozen=True)
class Record:
    value: float
    tolerance: float
    """How far a result may fall short and still equal the record, given the digits published."""
    credit: str
    keeper: str
    year: int | None
    is_radius: bool
    """Or else an energy, of which less is better."""
    unit: str = "ε"

    def shortfall(self, value: float) -> float:
        """How much worse a result is: 0 if it equals the record, and negative if it beats it."""
        gap = self.value - value if self.is_radius else value - self.value
        return gap if abs(gap) > self.tolerance else 0.0


def standing(value: float, record: Record | None) -> str:
    """The end of a sentence that judges a result."""
    if record is None:
        return "has no record to compare with"
    name = f"{record.keeper}'s record"
    if record.shortfall(value) < 0:  # others may have done better since
        name = f"the value in {record.keeper}'s " + (
            f"table of {record.year}" if record.year else "undated table"
        )
    if not (gap := abs(record.shortfall(value))):
        return f"equals {name}"
    distance = f"{100 * gap / record.value:.2g}%" if record.is_radius else f"{gap:.3g} {record.unit}"
    return f"is {distance} {'above' if value > record.value else 'below'} {name}"


def _rows(name: str) -> list[dict[str, str]]:
    lines = (files("interplay.engines.data") / "tables" / f"{name}.csv").read_text().splitlines()
    return list(csv.DictReader(lines))


@cache
def _table(name: str) -> dict[tuple[int, float | None], Record]:
    return {
        (int(row["n"]), float(row["rho"]) if "rho" in row else None): Record(
            float(row["value"]), float(row["tolerance"]), *_SOURCES[name], name.startswith("discs")
        )
        for row in _rows(name)
    }


def cluster_record(n: int, rho: float | None = None) -> Record | None:
    """The lowest known energy of n atoms, in well depths: Lennard-Jones, or Morse if ρ is given."""
    return _table("lennard_jones" if rho is None else "morse").get((n, rho))


@cache
def _metals() -> dict[tuple[str, str], Record]:
    return {
        (row["potential"], row["cluster"]): Record(
            float(row["value"]), float(row["tolerance"]), *_SOURCES["metals"], False
        )
        for row in _rows("metals")
    }


def record_of(cluster: Any) -> Record | None:
    """For a cluster's own atoms and potential, in its own unit."""
    n, potential = len(cluster.positions), cluster.potential
    is_ours = type(potential).__module__.startswith("interplay.")  # ASE has a LennardJones too
    if not is_ours or (cluster.template and cluster.template.constraints):
        return None
    match type(potential).__name__, potential.parameters:
        case "LennardJones" | "Morse", _:
            record = cluster_record(n, potential.rho or None)
        case "SuttonChen", values:
            record = _metals().get(("SuttonChen {n} {m} {c}".format(**values), str(n)))
        case "Gupta", own if not own:
            record = _metals().get(("Gupta", cluster.formula))
        case _:
            return None
    scale = potential.parameters.get("epsilon", 1)
    return record and replace(
        record, value=scale * record.value, tolerance=scale * record.tolerance, unit=cluster.unit
    )


def packing_record(n: int, container: str = "circle") -> Record | None:
    """The largest known radius of n equal discs in the "circle" of radius 1 or the "square" of side 1.

    The "rectangle" is 2 × 1, and the "l_shape" is that square less a quarter. "circle_unequal" gives the
    largest of n discs whose radii are as 1, 2, …, n.
    """
    return _table(f"discs_in_{container}").get((n, None))
