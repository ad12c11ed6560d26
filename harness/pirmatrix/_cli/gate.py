"""`pirmatrix gate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from .._data.errors import UsageError
from .._data.text import counted, listed, split
from .options import Verbose, make_console

if TYPE_CHECKING:
    from .._data.results import Results
    from .._gate.standing import Snapshot


def gate(
    files: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="A results file, or all the shards of one run.")
    ],
    baseline: Annotated[Path, typer.Option(metavar="FILE", help="A results file, or a file that --update wrote.")],
    update: Annotated[bool, typer.Option("--update", help="Accept the run, and write it to the baseline.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="OP", help="The run need hold only these ops, by name or glob.")
    ] = None,
    require_current: Annotated[
        bool, typer.Option("--require-current", help="Also fail on improvements and new cells.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Hold a run to a baseline, and exit with 1 if anything got worse. Needs no Paddle."""
    from .._gate import rules
    from .._gate.baseline import read_baseline
    from .._gate.standing import Snapshot, key_of, snapshot_of
    from .._report.terminal import plain
    from . import gate_output as account

    results, ops = _one_run(files), split(only)
    run = snapshot_of(results)
    if update and baseline.resolve() in map(Path.resolve, files):
        raise UsageError(f"--update would overwrite the results in {baseline}. Name another file as the baseline.")
    is_first = update and not (baseline.exists() and baseline.stat().st_size)
    if not is_first and not baseline.exists():
        raise UsageError(f"{baseline}: no such file. To make a baseline of this run, add --update.")
    old, flaws = (Snapshot(run.build, run.device, run.avx512, False, {}), []) if is_first else read_baseline(baseline)
    if old.device.lower() != run.device.lower():
        raise UsageError(f"{baseline} is a baseline for {old.device}, and this run was on {run.device}")
    if shortfalls := list(rules.shortfalls(results, ops)):
        _finish(False, f"The run proves nothing, since {listed(shortfalls)}." + " Nothing was written." * update)
    if flaws and not update:
        raise UsageError(f"{baseline} cannot be a baseline, since {listed(flaws)}")

    rulings = rules.rulings(run, old, ops)
    ending = _update(baseline, old, run, results, ops) if update else []
    console = make_console()
    if not is_first:
        scope = f", only {listed(ops)}" if ops else ""
        console.print(plain(f"{run.build} against {old.build} on {run.device}{scope}", "bold"), soft_wrap=True)
        for line in account.sections(rulings, {key_of(cell): cell for cell in results.cells}, old.reasons, verbose):
            console.print(line, soft_wrap=True)
        if results.refused:
            lines = counted(len(results.refused), "line")
            console.print(
                plain(f"Not run: {lines} of the calls, such as {results.refused[0]}", "yellow"), soft_wrap=True
            )
        console.print()
    if update:
        console.print(*map(plain, ending), sep="\n", soft_wrap=True)
        return
    verdicts, tally = {ruling.verdict for ruling in rulings}, account.tally(rulings)
    if rules.Verdict.REGRESSED in verdicts:
        left_out = results.selection.ops and not ops and not old.cells.keys() <= run.cells.keys()
        _finish(
            False, f"{tally}." + " If the run was meant to hold some ops only, say so with --only." * bool(left_out)
        )
    is_outdated = not verdicts.isdisjoint(rules.OUTDATING)
    _finish(
        not (is_outdated and require_current), f"{tally}." + " --update brings the baseline up to date." * is_outdated
    )


def _one_run(files: list[Path]) -> Results:
    from .._data.results_file import read_results
    from .._run.merge import merge

    runs = merge(map(read_results, files))
    if len(runs) > 1:
        raise UsageError(
            f"these files hold {len(runs)} runs, and the gate takes one. "
            "The shards of a run have the same build, device, seed, selection and count, and no cell in common."
        )
    return runs[0]


def _update(path: Path, old: Snapshot, run: Snapshot, results: Results, only: list[str]) -> list[str]:
    from .._gate.baseline import write_baseline
    from .._gate.update import unselected, updated

    if lost := unselected(old, run, results.selection, only):
        raise UsageError(
            f"the run did not select {counted(len(lost), 'cell')} of {path}, such as {lost[0]}, so an update would "
            "lose them. Run what the baseline was made from, or name the ops to update with --only."
        )
    new = updated(old, run, only)
    write_baseline(path, new)
    failing = [key for key, standing in new.cells.items() if standing.failed]
    unexplained = sum(key not in new.reasons for key in failing)
    dropped = sorted(set(old.reasons.values()) - set(new.reasons.values()))
    return [
        *(f"Dropped a reason whose cells now pass or are gone: {reason}" for reason in dropped),
        f"Wrote {path}: {counted(len(new.cells), 'cell')}, of which {len(failing):,} fail."
        + f' {unexplained:,} of those have no "reason" yet.' * bool(unexplained),
    ]


def _finish(passed: bool, why: str) -> NoReturn:
    from .._report.terminal import plain

    verdict = plain("Gate passed.", "bold green") if passed else plain("Gate failed.", "bold red")
    make_console().print(verdict, plain(why), soft_wrap=True)
    raise typer.Exit(0 if passed else 1)
