"""`interplay cluster`."""

from argparse import Namespace

from interplay.cli.console import report
from interplay.cli.searches import best_reached, describe, search_options
from interplay.engines.data.records import cluster_record
from interplay.engines.data.structures import read_structure, structure_bytes
from interplay.engines.geometry import LennardJones, Morse, iter_find_cluster


def run(arguments: Namespace) -> None:
    rho = arguments.rho
    potential = LennardJones() if rho is None else Morse(rho=rho)
    start = arguments.file and read_structure(arguments.file)
    result = best_reached(iter_find_cluster(arguments.n, potential, start=start, **search_options(arguments)))

    name = "Lennard-Jones" if rho is None else f"Morse, ρ = {rho:g}"
    facts = {"n": arguments.n, "potential": name, "energy": result.energy, "positions": result.positions}
    lines = [f"{arguments.n} atoms, {name}: energy {result.energy:.6f}"]
    figures, course = describe(result, result.energy, cluster_record(arguments.n, rho))
    report(
        arguments, facts | figures, lines + course, lambda: structure_bytes(result.to_ase(), arguments.out)
    )
