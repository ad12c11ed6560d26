"""`pirmatrix explain`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._workers import require_paddle
from .options import CallLines, CallLists, InputShapes, OpsPaths, RealInputs, SavedModels, Verbose, make_console
from .run import DEFAULT_OUT

if TYPE_CHECKING:
    from rich.console import Console

    from .._explain.rerun import Rerun

MAX_ISSUE_CHARACTERS = 65_536


def explain(
    cell: Annotated[str, typer.Argument(metavar="CELL", help="A cell's id, in quotes: 'op[case-dtype-mode]'.")],
    ops: OpsPaths = None,
    calls: CallLists = None,
    call: CallLines = None,
    model: SavedModels = None,
    input_shapes: InputShapes = None,
    inputs: RealInputs = None,
    against: Annotated[list[str] | None, typer.Option(metavar="JUDGE", help="As for run.")] = None,
    results: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=f"The run whose options fill in those not given. Default: {DEFAULT_OUT}."),
    ] = None,
    device: Annotated[str | None, typer.Option(metavar="NAME", help="As for run.")] = None,
    dry_run: Annotated[bool | None, typer.Option("--dry-run/--no-dry-run", help="As for run.")] = None,
    stand_ins: Annotated[bool | None, typer.Option("--stand-ins/--no-stand-ins", help="As for run.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="As for run.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long each rerun may take.")] = 60,
    shrink: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, help="How long to look for smaller inputs that fail. 0: not at all."),
    ] = 20,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The script for a failing cell. Default: repro_CELL.py.")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Rerun one cell, show its findings, kernels and graphs, and write a script that shows its fault."""
    from .._data.files import check_output
    from .._data.plan import Settings
    from .._data.results import Selection
    from .._explain import lookup
    from .._explain.rerun import Rerun
    from .._explain.script import holds_script
    from .._run.job_runner import JobRunner
    from .._run.outputs import files_read
    from .._run.user_code import read_user_code
    from . import explain_output as output

    cell, console = cell.strip(), make_console()
    if stored := lookup.stored_cell(cell, results, DEFAULT_OUT):
        run, taken = stored.results, []
        if not ops:
            ops = stored.ops_paths
            taken += [f"--ops={path}" for path in ops]
        if not model and stored.cell.is_model:
            model, input_shapes = (
                list(map(stored.located, run.selection.models)),
                input_shapes or run.selection.input_shapes,
            )
            inputs = inputs or (stored.located(run.selection.inputs) if run.selection.inputs else None)
            taken += [f"--model={path}" for path in model]
        if not against:
            against = stored.against
            taken += [f"--against={judge}" for judge in against]
        if device is None:
            device = run.device
            taken.append(f"--device={device}")
        if seed is None:
            seed = run.seed
            taken.append(f"--seed={seed}")
        if dry_run is None and run.dry_run and device == run.device:
            dry_run = True
            taken.append("--dry-run")
        if stand_ins is None and not run.selection.stand_ins:
            stand_ins = False
            taken.append("--no-stand-ins")
        if taken:
            output.say(console, f"Taken from {stored.path}: {shlex.join(taken)}", "dim", indent=0)
    selection = Selection(
        ops_paths=[str(path.resolve()) for path in ops or ()],
        calls=list(map(str, calls or ())),
        lines=call or [],
        models=list(map(str, model or ())),
        input_shapes=input_shapes or [],
        inputs=str(inputs or ""),
    )
    found = lookup.find_job(cell, selection, stored, DEFAULT_OUT)
    device = "auto" if device is None else device.strip()
    settings = Settings(
        (), seed or 0, device, timeout, bool(dry_run), stand_ins is not False, found.op_files, tuple(against or ())
    )
    read = files_read(selection, [found.job], settings, read_user_code(settings))
    check_output(script := out or lookup.script_name(cell), "--out", "a script of explain's", holds_script, read)
    require_paddle()

    runner = JobRunner(settings)
    try:
        runner.start()
        rerun = Rerun(runner, lookup.as_varied(found, cell, runner.variations), found.mode)
        output.print_outcome(console, rerun, stored, verbose)
        output.print_kernels(console, rerun)
        output.print_graphs(console, rerun, verbose)
        if rerun.pass_search:
            output.heading(console, "Executor passes")
            output.say(console, rerun.pass_search.text)
        has_parts = rerun.seen is not None and rerun.seen.case.parts
        if rerun.location and has_parts:
            output.print_location(console, rerun.location)
        if rerun.cell.failed and rerun.seen and has_parts:
            is_of_a_pass = rerun.location and rerun.location.difference.pass_ and rerun.seen.case.parts == "layers"
            _write_script(console, (None if is_of_a_pass else _reduced(console, rerun)) or rerun, script)
        elif rerun.cell.failed and rerun.judged and rerun.job.source.listing(rerun.job.key(settings.seed)):
            small = Rerun(runner, runner.smallest(rerun.judged).seen.job, found.mode)
            _write_script(console, small if small.cell.failed else rerun, script)
        elif rerun.cell.failed:
            _write_script(console, _shrunk(console, rerun, shrink) if shrink else rerun, script)
        elif out:
            output.heading(console, "Script")
            output.say(console, "None is written: the cell does not fail.")
    finally:
        runner.close()


def _reduced(console: Console, rerun: Rerun) -> Rerun | None:
    from .._explain.reduction import reduced
    from .explain_output import heading, say

    heading(console, "One operator")
    alone = reduced(rerun, rerun.location) if rerun.location and rerun.location.suspects else None
    if alone is None or alone.fault is None:
        say(console, "No single operator was found that shows the fault by itself.")
        return None
    say(console, f"{alone.job.op} shows a fault by itself, on the inputs that it has in the model:")
    for line in alone.fault.finding.message.splitlines():
        say(console, line, indent=4)
    return alone


def _shrunk(console: Console, rerun: Rerun, seconds: float) -> Rerun:
    from .._explain.smallest import smallest
    from .explain_output import heading, say

    heading(console, "Shrinking")
    found = smallest(rerun, seconds)
    say(console, found.text)
    if found.rerun is not rerun and found.rerun.fault:
        for line in found.rerun.fault.finding.message.splitlines():
            say(console, line, indent=4)
    return found.rerun


def _write_script(console: Console, rerun: Rerun, path: Path) -> None:
    from .._data.files import write_atomically
    from .._data.text import counted
    from .._explain.replay import replay
    from .._explain.script import stand_in_caveat
    from .._explain.syntax_trees import Unquotable
    from .explain_output import heading, say

    heading(console, "Script")
    try:
        script = rerun.script()
    except Unquotable as reason:
        say(console, f"None is written: {reason}.")
        return
    assert rerun.fault is not None
    write_atomically(path, script.encode())
    finding = rerun.fault.finding
    which = f", for the {finding.kind} finding" + f" on {finding.subject}" * bool(finding.subject)
    say(console, f"Wrote {path} ({counted(len(script.splitlines()), 'line')}){which * (len(rerun.cell.findings) > 1)}.")
    if len(script) > MAX_ISSUE_CHARACTERS:
        say(console, "Its arrays make it too long to paste into an issue, so attach it.")
    if rerun.reads_junk:
        say(console, "The fault depends on what fresh or freed memory holds, so the script fills that with junk.")
    rerun.runner.close()  # so that the script has the device to itself
    found = replay(script, rerun.fault, rerun.settings)
    if found.shows_fault:
        say(console, f"Run here, it shows the fault: it {found.ending}", "green")
    else:
        say(console, f"Run here, it does not show the fault: it {found.ending}", "yellow")
    if rerun.cell.stand_ins:
        say(console, stand_in_caveat(rerun.cell.stand_ins), "yellow")
