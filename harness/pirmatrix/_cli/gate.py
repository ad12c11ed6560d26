"""`pirmatrix gate`."""

from __future__ import annotations

import itertools
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from .._data.errors import UsageError
from .._data.text import counted, listed, split
from .options import Verbose, make_console

if TYPE_CHECKING:
    from .._data.results import Results
    from .._gate.records import Baseline


def gate(
    files: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="A results file, or all the shards of one run.")
    ],
    baseline: Annotated[Path, typer.Option(metavar="FILE", help="A results file, or a file that --update wrote.")],
    update: Annotated[bool, typer.Option("--update", help="Accept the run, and write it to the baseline.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="OP", help="The run needs only these ops, by name or glob.")
    ] = None,
    require_current: Annotated[
        bool, typer.Option("--require-current", help="Also fail on improvements and new cells.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Compare a run with a baseline, and exit with 1 if anything got worse. Needs no Paddle."""
    from .._data.journal import unfinished_run
    from .._gate import rules
    from .._gate.baseline import check_baseline, read_baseline
    from .._gate.records import Baseline
    from .._report.terminal import plain
    from . import gate_output

    run = _one_run(files)
    ops = rules.with_short_names(split(only), run)
    if update and baseline.resolve() in map(Path.resolve, files):
        raise UsageError(f"--update would overwrite the results in {baseline}. Name another file as the baseline.")
    is_first = update and not (baseline.exists() and baseline.stat().st_size)
    if not is_first and not baseline.exists():
        raise UsageError(f"{baseline}: no such file. To make a baseline of this run, add --update.")
    old = Baseline(run.build, run.device) if is_first else read_baseline(baseline)
    shortfalls = list(rules.shortfalls(run, ops))
    check_baseline(baseline, old, run.device, must_be_whole=not (update or shortfalls))
    unwritten = " Nothing was written." * update
    if shortfalls:
        _finish(False, f"The run proves nothing, since {listed(shortfalls)}.{unwritten}")
    for file in files:
        if journal := unfinished_run(file):
            why = f"{file} is stale: a later run to that file did not finish."
            _finish(False, f"{why} Run again, or delete {journal} to use the earlier results.{unwritten}")

    comparisons = rules.compare_run(run, old, ops)
    ending = _update(baseline, old, run, ops) if update else []
    console = make_console()
    if not is_first:
        scope = f", only {listed(ops)}" if ops else ""
        console.print(plain(f"{run.build} against {old.build} on {run.device}{scope}", "bold"), soft_wrap=True)
        for line in gate_output.sections(comparisons, run, verbose):
            console.print(line, soft_wrap=True)
        console.print()
        for note in gate_output.notes(comparisons, run, old, update):
            console.print(plain(note, "yellow"), soft_wrap=True)
    if update:
        console.print(*map(plain, ending), sep="\n", soft_wrap=True)
        return
    changes, tally = {comparison.change for comparison in comparisons}, gate_output.tally(comparisons)
    if rules.Change.REGRESSED in changes:
        left_out = run.selection.ops and not ops and len(comparisons) > len(run.cells)
        _finish(False, f"{tally}." + " If you meant to run some ops only, say so with --only." * bool(left_out))
    is_outdated = not changes.isdisjoint(rules.OUTDATING)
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
            "The shards of a run have the same build, device, flags, options, ops and cases, and no cell in common."
        )
    return runs[0]


def _update(path: Path, old: Baseline, run: Results, only: list[str]) -> list[str]:
    from .._gate.baseline import write_baseline
    from .._gate.update import unselected, updated

    if lost := unselected(old, run, only):
        raise UsageError(
            f"the run did not select {counted(len(lost), 'cell')} of {path}, such as {lost[0]}, so an update would "
            "lose them. Run what the baseline was made from, or name the ops to update with --only."
        )
    new, kept = updated(old, run, only), _results_kept(path)
    write_baseline(path, new)
    before, after = ([record for records in side.cells.values() for record in records.values()] for side in (old, new))
    failing = [failed for records in new.cells.values() if (failed := [r for r in records.values() if r.failed])]
    unexplained = sum(not all(record.reason for record in records) for records in failing)
    dropped = sorted({record.reason for record in before} - {"", *(record.reason for record in after)})
    return [
        *kept,
        *(f"Dropped a reason whose cells now pass or are gone: {reason}" for reason in dropped),
        f"Wrote {path}: {counted(len(new.cells), 'cell')}, of which {len(failing):,} fail."
        + f' {unexplained:,} of those have no "reason" yet.' * bool(unexplained),
    ]


def _results_kept(path: Path) -> list[str]:
    """A baseline holds less than the results that it replaces."""
    from .._data.files import blaming
    from .._data.results_file import holds_results

    if not holds_results(path):
        return []
    names = (path.with_name(f"{path.name}.old{number or ''}") for number in itertools.count())
    with blaming(copy := next(name for name in names if not name.exists())):
        shutil.copyfile(path, copy)
    return [f"{path} held results, which are now in {copy}."]


def _finish(passed: bool, why: str) -> NoReturn:
    from .._report.terminal import plain

    verdict = plain("Gate passed.", "bold green") if passed else plain("Gate failed.", "bold red")
    make_console().print(verdict, plain(why), soft_wrap=True)
    raise typer.Exit(0 if passed else 1)
