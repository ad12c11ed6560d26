"""`pirmatrix run`."""

import itertools
import signal
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from .._data.errors import UsageError
from .._data.modes import MODES
from .._data.reach import ChangedCode
from .._data.text import split
from .options import (
    CallLines,
    CallLists,
    InputShapes,
    OpNames,
    OpsPaths,
    RealInputs,
    SavedModels,
    SourceFolder,
    Verbose,
    WholeApi,
)

DEFAULT_OUT = Path("results.json")


class RunCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A run with a wrong option has failed to start like any other, so it too makes earlier results stale."""
        words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--out=") else [arg])]
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            from .._data.journal import mark_unfinished

            if not isinstance(error, typer.Exit):  # as --help does
                mark_unfinished(Path(dict(itertools.pairwise(words)).get("--out", DEFAULT_OUT)))
            raise


def run(
    names: OpNames = None,
    whole_api: WholeApi = False,
    ops: OpsPaths = None,
    calls: CallLists = None,
    call: CallLines = None,
    model: SavedModels = None,
    input_shapes: InputShapes = None,
    inputs: RealInputs = None,
    generate: Annotated[
        int, typer.Option(metavar="N", min=0, help="N random programs from --seed, in place of the built-in ops.")
    ] = 0,
    case: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these cases, by name or glob.")] = None,
    dtype: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these dtypes.")] = None,
    modes: Annotated[
        list[str] | None,
        typer.Option(
            "--modes",
            "--mode",
            metavar="LIST",
            help=f"Of {', '.join(MODES)}. Default: the first three, or all that suit a model.",
        ),
    ] = None,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Also run derived cases: values, shapes, layout or all.")
    ] = None,
    order: Annotated[int, typer.Option(metavar="N", min=1, max=2, help="2 also checks second derivatives.")] = 1,
    variants: Annotated[
        bool,
        typer.Option("--variants/--no-variants", help="Also take each backward with inputs frozen or outputs unused."),
    ] = True,
    against: Annotated[
        list[str] | None, typer.Option(metavar="JUDGE", help="Another judge: torch, or a file that --record wrote.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Store this build's outputs and gradients, for --against.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Run the extended cases too, and all derived cases of the catalogue.")
    ] = False,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="auto, cpu, gpu, gpu:0,1, xpu or a custom device's name.")
    ] = "auto",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Build and inspect the programs for a device, which need not be there.")
    ] = False,
    stand_ins: Annotated[
        bool, typer.Option("--stand-ins/--no-stand-ins", help="Run ops that lack a CPU kernel around one of ours.")
    ] = True,
    source: SourceFolder = None,
    changed: Annotated[
        str | None, typer.Option(metavar="REV", help="With --source: only what the change since REV reaches.")
    ] = None,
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
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if a cell fails, or escapes its recording.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help=f"The results file. Default: {DEFAULT_OUT}.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the unfinished run with this --out.")] = False,
    verbose: Verbose = False,
) -> None:
    """Put ops through dynamic, legacy static and PIR mode on the installed Paddle."""
    from .._data.journal import mark_unfinished

    mark_unfinished(path := out or DEFAULT_OUT)  # before anything else can fail

    from .._data.modes import modes_named
    from .._data.plan import Settings
    from .._data.results import Selection
    from .._run.machines import machines_of
    from .._run.run import Plan, run
    from .progress import ProgressPrinter

    if changed is not None and source is None:
        raise UsageError("--changed needs --source, the checkout of Paddle that holds the change")
    has_own = names or ops or calls or call or model or generate
    chosen_modes = modes_named(split(modes) or [""] * bool(modes))
    selection = Selection(
        ops=names or [],
        all=whole_api or (changed is not None and not has_own),
        changed=changed or "",
        generate=generate,
        cases=split(case),
        dtypes=split(dtype),
        ops_paths=list(map(str, ops or ())),
        full=full,
        modes=list(chosen_modes),
        calls=list(map(str, calls or ())),
        lines=call or [],
        vary=split(vary),
        order=order,
        variants=variants,
        against=against or [],
        models=list(map(str, model or ())),
        input_shapes=input_shapes or [],
        inputs=str(inputs or ""),
    )
    settings = Settings(
        chosen_modes,
        seed,
        device.strip(),
        timeout,
        dry_run,
        stand_ins,
        against=tuple(selection.against),
        variants=variants,
    )
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with ProgressPrinter(settings, verbose) as printer:
        machines = machines_of(tx or (), workers)
        change = _changed_code(source, changed) if source and changed is not None else None
        results = run(Plan(selection, settings, machines, shard, path, resume, record, source, change), printer)

    from .run_output import print_run

    print_run(results, path, record, printer, verbose)
    if not results.complete:
        raise UsageError(f"the run is incomplete: {printer.why_stopped}")
    if strict and any(cell.failed or cell.is_uncompared for cell in results.cells):
        raise typer.Exit(1)
    if strict and results.refused:
        raise UsageError("--strict takes no call list with refused lines")


def _changed_code(source: Path, revision: str) -> ChangedCode:
    from .._review.reviewing import changed_code

    return changed_code(source, revision)
