"""What `pirmatrix explain` prints."""

import difflib
import itertools
import re
import textwrap
from collections.abc import Iterator

from rich.console import Console
from rich.table import Table

from .._data.causes import CAUSES
from .._data.dtypes import abbreviated
from .._data.kernels import KernelTable
from .._data.modes import LEGACY, PIR, mode_title
from .._data.programs import GraphOperator
from .._data.text import counted, listed, shortened
from .._explain.graphs import GraphListing
from .._explain.lookup import Stored
from .._explain.rerun import Rerun
from .._locating.search import Location
from .._report.terminal import DETAIL_LINES, plain

MAX_ROWS = 40
CONTEXT = 5  # a model's operators on each side of its fault
_BOOKKEEPING = re.compile(r"op_\w+|use_(mkldnn|onednn|cudnn)|(mkldnn|onednn)_\w+|with_quant_attr|Scale_\w+")
_UNSET = ("False", "[]", "", "None")
_STYLES = {"pass": "green", "blocked": "yellow"}


def say(console: Console, text: str, style: str = "", indent: int = 2) -> None:
    margin = " " * indent
    lines = textwrap.wrap(text, max(console.width - indent, 20), break_on_hyphens=False, break_long_words=False)
    console.print(plain("\n".join(margin + line for line in lines), style), soft_wrap=True)


def heading(console: Console, text: str) -> None:
    console.print(plain(f"\n{text}", "bold"))


def print_outcome(console: Console, rerun: Rerun, stored: Stored | None, everything: bool) -> None:
    cell, host = rerun.cell, rerun.host
    outcome = plain(cell.outcome, "bold red" if cell.failed else _STYLES.get(cell.outcome, ""))
    console.print(plain(cell.id, "bold"), outcome, sep=": ", soft_wrap=True)
    if cell.call or cell.arguments:
        say(console, cell.call or cell.arguments)
    if cell.parameters:
        say(console, f"Below, {listed(f'arg{place} is {name}' for place, name in enumerate(cell.parameters))}.")
    say(console, f"{host.build} on {host.device}. Evidence: {cell.evidence}.")
    if cell.judges:
        say(console, f"Judges: {', '.join(cell.judges)}.")
    for name, why in cell.not_judged.items():
        say(console, f"Not judged by {name}: {why.rstrip('.')}.", "yellow")
    if cell.without_gradient:
        say(
            console,
            f"No mode has a gradient for {listed(cell.without_gradient)}, on which the result depends.",
            "yellow",
        )
    say(console, f"Other modes: {', '.join(f'{mode_title(it.mode)} {it.outcome}' for it in rerun.others)}.")
    for note in host.notes:
        say(console, note, "yellow")
    if stored and stored.cell.id == cell.id and stored.cell.outcome != cell.outcome:
        say(console, f"The outcome differs: {stored.path} has {stored.cell.outcome}.", "yellow")
    if stored and (build := stored.results.build) != host.build:
        named = build.with_commit if str(build) == str(host.build) else str(build)
        say(console, f"The build differs: {stored.path} is from {named}.", "yellow")
    if cell.findings:
        heading(console, "Findings")
    for finding in cell.findings:
        first, *rest = finding.message.split("\n")
        say(console, f"{finding.kind}: {first}")
        detail = [line.strip() for line in finding.detail.splitlines() if line.strip() not in finding.message]
        for line in rest:
            say(console, line.strip(), indent=4)
        for line in detail if everything else detail[-DETAIL_LINES:]:
            say(console, line, "dim", indent=4)
    if origins := dict.fromkeys(it.origin for it in cell.findings if it.origin):
        say(console, f"Origin: {listed(origins)}.")
    if cell.first_difference:
        say(console, str(cell.first_difference))
    if cell.causes:
        heading(console, "Causes")
    for name in cell.causes:
        say(console, f"{name}: {CAUSES[name].meaning}.")
        say(console, f"Next step: {CAUSES[name].next_step}", indent=4)


def print_location(console: Console, location: Location) -> None:
    if not location.suspects:
        return
    first, total = location.suspects[0], len(location.operators)
    shown = range(max(first - CONTEXT, 0), min(min(location.suspects[-1], first + CONTEXT) + CONTEXT + 1, total))
    heading(console, f"Graph: operators {shown[0] + 1} to {shown[-1] + 1} of {total}")
    width = max(len(location.operators[place][0]) for place in shown)
    for place in shown:
        (name, layer), is_suspect = location.operators[place], place in location.suspects
        line = f"{'>' if is_suspect else ' '} {place + 1:>4}  {name:<{width}}  {layer}"
        console.print(plain(line.rstrip(), "red" if is_suspect else ""), soft_wrap=True)


def print_kernels(console: Console, rerun: Rerun) -> None:
    table, cell = rerun.host.kernels, rerun.cell
    users: dict[str, dict[str, None]] = {}
    keys: dict[str, dict[str, None]] = {}
    for mode, listing in rerun.listings.items():
        chosen = {operator: kernel for operator, kernel, _ in listing.lowered}
        built = [node.name for node in listing.nodes]
        # A program that could not be built still had some operators by then.
        for operator in built or [name for trial in rerun.trials.get(mode, [])[:1] for name in trial.ops]:
            if not operator.startswith("builtin."):
                users.setdefault(chosen.get(operator) or _kernel(table, mode, operator), {})[operator] = None
        for _, kernel, key in listing.lowered:
            keys.setdefault(kernel, {})[key] = None
    for name in [*cell.stand_ins, *([cell.kernel.name] if cell.kernel else [])]:
        users.setdefault(name, {})
    if not users:
        return
    ran = {name for trials in rerun.trials.values() for trial in trials for name in trial.stand_ins}
    grid = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for title in ("kernel (operator)", "kind", *(["PIR chose"] if keys else []), "registered for"):
        grid.add_column(title, overflow="fold")
    for name, operators in users.items():
        others = ", ".join(operator for operator in operators if operator != name)
        devices = [f"{device}: {' '.join(map(_short, names))}" for device, names in table.devices(name).items()]
        row = [
            f"{name} ({others})" if others else name,
            table.kind(name) + (", a stand-in ran" if name in ran else ""),
            *([", ".join(keys.get(name, ()))] if keys else []),
            "; ".join(devices) or "nothing",
        ]
        grid.add_row(*map(plain, row))
    heading(console, "Kernels")
    console.print(grid)


def print_graphs(console: Console, rerun: Rerun, everything: bool) -> None:
    if not rerun.listings:
        return
    variant, width = rerun.variant, max((console.width - 5) // 2, 20)
    heading(console, f"Graphs: forward{' and backward' * bool(variant.trainable)} {variant.label}".rstrip())

    def row(left: list[tuple[str, str]], right: list[tuple[str, str]]) -> None:
        for (one, style), (other, other_style) in itertools.zip_longest(left, right, fillvalue=("", "")):
            cell = plain(f"  {one}", style)
            cell.pad_right(width + 2 - cell.cell_len)
            console.print(cell, plain(f"| {other}".rstrip(), other_style), soft_wrap=True)

    def lines(node: GraphOperator | None) -> list[tuple[str, str]]:
        if node is None:
            return []
        wrapped = [(line, "") for line in textwrap.wrap(node.statement, width, subsequent_indent="    ")]
        shown = sorted(pair for pair in node.attributes.items() if not _BOOKKEEPING.fullmatch(pair[0]))
        attributes = textwrap.wrap(
            " ".join(f"{name}={text.replace(' ', '')}" for name, text in shown if text not in _UNSET),
            width,
            initial_indent="    ",
            subsequent_indent="    ",
            max_lines=None if everything else 2,
            placeholder=" …",
        )
        return wrapped + [(line, "dim") for line in attributes]

    def ending(listing: GraphListing) -> list[tuple[str, str]]:
        what = "The backward" if listing.nodes else "This graph"
        text = f"{what} cannot be built: {shortened(listing.problem, 300)}" if listing.problem else ""
        return [(line, "yellow") for line in textwrap.wrap(text or "No operators." * (not listing.nodes), width)]

    legacy, pir = rerun.listings[LEGACY], rerun.listings[PIR]
    pairs = list(_aligned(legacy, pir, rerun.host.kernels))
    row([("legacy", "bold")], [("PIR", "bold")])
    shown = pairs if everything else pairs[:MAX_ROWS]
    rest = ending(legacy), ending(pir)
    if legacy.nodes and pir.nodes:
        for left, right in shown:
            row(lines(left), lines(right))
    else:  # nothing to align, so the reason stands beside the other graph
        one, other = ([line for pair in shown for line in lines(pair[side])] for side in (0, 1))
        row(one + rest[0], other + rest[1])
        rest = [], []
    if len(pairs) > MAX_ROWS and not everything:
        say(console, f"… and {counted(len(pairs) - MAX_ROWS, 'more row')}, which --verbose shows.", "dim")
    row(*rest)


def _aligned(
    legacy: GraphListing, pir: GraphListing, table: KernelTable
) -> Iterator[tuple[GraphOperator | None, GraphOperator | None]]:
    """Operators with the same kernel stand in one row."""
    left = [_kernel(table, LEGACY, node.name) for node in legacy.nodes]
    right = [_kernel(table, PIR, node.name) for node in pir.nodes]
    for _, a, b, c, d in difflib.SequenceMatcher(None, left, right, autojunk=len(right) > 1000).get_opcodes():
        yield from itertools.zip_longest(legacy.nodes[a:b], pir.nodes[c:d])


def _kernel(table: KernelTable, mode: str, operator: str) -> str:
    return next(iter(table.behind_legacy(operator)), operator) if mode == LEGACY else table.resolve(operator)


def _short(dtype: str) -> str:
    return "any" if dtype.startswith("Undefined") else abbreviated(dtype)
