"""`pirmatrix explain`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

import typer

from .._data.errors import UsageError
from .._workers import require_paddle
from .options import CallLines, CallLists, InputShapes, OpsPaths, RealInputs, SavedModels, Verbose, make_console
from .run import DEFAULT_OUT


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
    issue: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a bug report in Markdown, for Paddle's template.")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Rerun one cell, show its findings, kernels and graphs, and write a script that shows its fault."""
    from .._data.files import check_output
    from .._data.plan import Settings
    from .._data.results import Selection
    from .._explain import lookup
    from .._explain.issue import holds_issue
    from .._explain.rerun import Rerun
    from .._explain.script import holds_script
    from .._run.job_runner import JobRunner
    from .._run.outputs import files_read
    from .._run.user_code import read_user_code
    from . import explain_output as output
    from .explain_script import smallest_form, write_script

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
    if issue:
        check_output(issue, "--issue", "a bug report of explain's", holds_issue, read)
        if issue.resolve() == script.resolve():
            raise UsageError(f"--issue and the script would both be written to {issue}. Name another file.")
    require_paddle()

    runner = JobRunner(settings)
    try:
        runner.start()
        rerun = Rerun(runner, lookup.as_derived(found, cell, runner.derivations), found.mode)
        output.print_outcome(console, rerun, stored, verbose)
        output.print_kernels(console, rerun)
        output.print_graphs(console, rerun, verbose)
        if rerun.pass_search:
            output.heading(console, "Executor passes")
            output.say(console, rerun.pass_search.text)
        has_parts = rerun.seen is not None and rerun.seen.case.parts
        if rerun.location and has_parts:
            output.print_location(console, rerun.location)
        if rerun.cell.failed:
            write_script(console, smallest_form(console, rerun, shrink), script, issue)
        elif out or issue:
            output.heading(console, "Script")
            output.say(console, "None is written: the cell does not fail.")
    finally:
        runner.close()
