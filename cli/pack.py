"""`interplay pack`."""

from argparse import Namespace

from interplay.cli.console import report
from interplay.cli.searches import best_reached, search_facts, search_lines, search_options
from interplay.engines import data
from interplay.engines.data.files import write_file
from interplay.engines.data.records import packing_record
from interplay.engines.geometry.packing import iter_pack_circles


def run(arguments: Namespace) -> None:
    start = arguments.file and data.read_table(arguments.file)
    result = best_reached(
        iter_pack_circles(arguments.n, arguments.container, start=start, **search_options(arguments))
    )
    packing = result.packing
    if out := arguments.out:
        as_svg = out.lower().endswith(".svg")
        write_file(out, packing.to_svg().encode() if as_svg else data.table_bytes(packing.to_frame(), out))

    record = packing_record(arguments.n, arguments.container)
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
    report(
        arguments, facts | search_facts(result, record), lines + search_lines(result, result.radius, record)
    )
