"""`interplay pack`."""

from argparse import Namespace

from interplay.cli.console import report
from interplay.cli.searches import best_reached, search_facts, search_lines, search_options
from interplay.engines import data
from interplay.engines.data.files import TABLE_FORMATS, check_output, require_suffix, write_file
from interplay.engines.data.records import packing_record
from interplay.engines.geometry.packing import iter_pack_circles


def run(arguments: Namespace) -> None:
    out = arguments.out
    as_svg = out and out.lower().endswith(".svg")
    if out:
        check_output(out, *filter(None, [arguments.start]))
    if out and not as_svg:
        require_suffix(out, TABLE_FORMATS)
    start = arguments.start and data.read_table(arguments.start)
    result = best_reached(
        iter_pack_circles(arguments.n, arguments.container, start=start, **search_options(arguments))
    )
    packing = result.packing
    if out:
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
