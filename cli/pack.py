"""`interplay pack`."""

from argparse import Namespace

from interplay.cli.console import report
from interplay.cli.searches import best_reached, describe, search_options
from interplay.engines import data
from interplay.engines.data.records import packing_record
from interplay.engines.geometry import Packing, iter_pack_circles


def _content(packing: Packing, name: str) -> bytes:
    is_picture = name.lower().endswith(".svg")
    return packing.to_svg().encode() if is_picture else data.table_bytes(packing.to_frame(), name)


def run(arguments: Namespace) -> None:
    start = arguments.file and data.read_table(arguments.file)
    result = best_reached(
        iter_pack_circles(arguments.n, arguments.container, start=start, **search_options(arguments))
    )
    packing = result.packing
    facts = {
        "n": arguments.n,
        "container": arguments.container,
        "radius": result.radius,
        "density": packing.density,
        "centers": result.centers,
        "contacts": result.contacts,
        "rattlers": result.rattlers,
    }
    lines = [
        f"{arguments.n} discs in the unit {arguments.container}: radius {result.radius:.12f}",
        f"Density {packing.density:.6f}; contacts {packing.n_contacts}; rattlers {result.rattlers.sum()}.",
    ]
    figures, course = describe(result, result.radius, packing_record(arguments.n, arguments.container))
    report(arguments, facts | figures, lines + course, lambda: _content(packing, arguments.out))
