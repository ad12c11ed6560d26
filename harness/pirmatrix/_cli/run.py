"""`pirmatrix run`."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._data.errors import UsageError
from .._data.text import counted, split
from .._workers import require_paddle
from .options import CallLists, OpNames, OpsPaths, Verbose, make_console

if TYPE_CHECKING:
    from .._run.machines import Machine

DEFAULT_OUT = Path("results.json")


def run(
    context: typer.Context,
    names: OpNames = None,
    ops: OpsPaths = None,
    calls: CallLists = None,
    case: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these cases, by name or glob.")] = None,
    dtype: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these dtypes.")] = None,
    modes: Annotated[
        list[str] | None, typer.Option("--modes", "--mode", metavar="LIST", help="Default: dynamic,legacy,pir.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Run the extended cases too.")] = False,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="auto, cpu, gpu, gpu:0,1, xpu or a custom device's name.")
    ] = "auto",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Build and inspect the programs for a device, which need not be there.")
    ] = False,
    stand_ins: Annotated[
        bool, typer.Option("--stand-ins/--no-stand-ins", help="Run ops that lack a CPU kernel around one of ours.")
    ] = True,
    workers: Annotated[
        str, typer.Option("--workers", "-n", metavar="N", help="Worker processes. auto: up to one for each core.")
    ] = "auto",
    tx: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC", help="Workers on a machine, in place of -n: [N*]ssh=HOST, socket=HOST:PORT or popen."
        ),
    ] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Run only the I-th of N equal parts.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Inputs depend on this and the cell's id alone.")] = 0,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long one cell may take.")] = 60,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a cell fails.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help=f"The results file. Default: {DEFAULT_OUT}.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the unfinished run with this --out.")] = False,
    verbose: Verbose = False,
) -> None:
    """Put ops through dynamic, legacy static and PIR mode on the installed Paddle."""
    from .._run.crew import Crew

    crew = context.with_resource(contextlib.closing(Crew(_machines(tx, workers))))
    crew.warm_up()  # ahead of the other imports, which it overlaps

    from .._data.files import check_writable
    from .._data.modes import modes_named
    from .._data.plan import Plan, Settings
    from .._data.results import Selection
    from .._data.results_file import write_results
    from .._report import terminal
    from .._run.op_files import op_files
    from .._run.shards import take_shard
    from .._sources.selection import select
    from .progress import run_with_progress
    from .refusals import RefusalLog
    from .resuming import Ledger

    chosen_modes = modes_named(split(modes) or [""] * bool(modes))
    selection = Selection(
        ops=names or [],
        cases=split(case),
        dtypes=split(dtype),
        ops_paths=[str(path) for path in ops or ()],
        full=full,
        modes=list(chosen_modes if modes else ()),
        stand_ins=stand_ins,
        calls=[str(path) for path in calls or ()],
    )
    refused = RefusalLog(everything=verbose)
    (jobs, files, apis), shards = select(selection, refused.add), None
    if shard is not None:
        jobs, shards = take_shard(jobs, chosen_modes, shard)
    settings = Settings(chosen_modes, seed, device.strip(), timeout, dry_run, stand_ins, files)
    plan = Plan(settings, jobs)
    out = out or _default_out()
    check_writable(out)
    if not tx:
        require_paddle()

    console = make_console()
    with contextlib.closing(Ledger(out, plan, op_files(settings), resume)) as ledger:
        ledger.recall()
        results, stopped = run_with_progress(console, ledger, crew, selection, shards, apis)
        results.refused = refused.lines
        write_results(out, results)
        if not stopped:
            ledger.settle()
    console.print()
    terminal.print_matrix(console, results, everything=verbose)
    terminal.print_findings(console, results, everything=verbose)
    if not (ops or names or calls):
        terminal.print_uncovered(console, results)
    console.print()
    console.print(terminal.headline(results), terminal.plain(f"Results: {out}", "dim"), sep=". ")
    if refused.lines:
        console.print(terminal.plain(f"{counted(len(refused.lines), 'line')} of the calls could not be run.", "yellow"))
    if stopped and ledger.can_resume:
        console.print(terminal.plain("To carry on, repeat the command with --resume.", "yellow"))
    if stopped:
        raise UsageError(f"the run is incomplete: {stopped}")
    if strict and any(cell.failed for cell in results.cells):
        raise typer.Exit(1)
    if strict and refused.lines:
        raise UsageError("--strict takes no call list with refused lines")


def _machines(specs: list[str] | None, workers: str) -> list[Machine]:
    from .._run.machines import JOBS_PER_IMPORT, Machine, machines_of

    if specs and workers.lower() != "auto":
        raise UsageError(
            "-n does not go with --tx. Write --tx 'N*SPEC' for N workers there, or --tx 'N*popen' for here."
        )
    if specs:
        return machines_of(specs)
    return [
        Machine(workers=_worker_count(workers), jobs_per_worker=JOBS_PER_IMPORT if workers.lower() == "auto" else 1)
    ]


def _worker_count(given: str) -> int:
    if given.lower() == "auto":
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not given.isdecimal():
        raise UsageError(f"-n takes a number of workers or auto, not {given!r}")
    return max(int(given), 1)  # pytest users write -n 0 for "one at a time"


def _default_out() -> Path:
    """The name is a common one, so another program's file is not overwritten unasked."""
    from .._data.results_file import read_results

    if DEFAULT_OUT.is_file() and DEFAULT_OUT.stat().st_size:
        try:
            read_results(DEFAULT_OUT)
        except UsageError:
            raise UsageError(
                f"{DEFAULT_OUT} exists and is not a results file. Name the file to write with --out."
            ) from None
    return DEFAULT_OUT
