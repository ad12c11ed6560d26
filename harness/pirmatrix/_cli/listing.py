"""`pirmatrix list`."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from .options import (
    CallLines,
    CallLists,
    InputShapes,
    OpNames,
    OpsPaths,
    RealInputs,
    SavedModels,
    Verbose,
    WholeApi,
    make_console,
)

if TYPE_CHECKING:
    from .._cases.op_files import FoundOp
    from .._data.plan import Job

Row = tuple[str, str, str, str, str]
_OF_A_LAYER = "inputs and parameters"


def list_ops(
    names: OpNames = None,
    whole_api: WholeApi = False,
    ops: OpsPaths = None,
    calls: CallLists = None,
    call: CallLines = None,
    model: SavedModels = None,
    input_shapes: InputShapes = None,
    inputs: RealInputs = None,
    verbose: Verbose = False,
) -> None:
    """List the ops that `run` would take. Name some, or pass -v, to see their cases."""
    from rich import box
    from rich.table import Table

    from .._cases.catalogue.derived_cases import is_sample
    from .._cases.catalogue.entries import catalogue
    from .._cases.registry import named_ops
    from .._data.results import Selection
    from .._report.terminal import plain

    selection = Selection(
        ops=names or [],
        all=whole_api,
        ops_paths=list(map(str, ops or ())),
        calls=list(map(str, calls or ())),
        lines=call or [],
        models=list(map(str, model or ())),
        input_shapes=input_shapes or [],
        inputs=str(inputs or ""),
    )
    console = make_console()
    named = named_ops(selection, lambda line: console.print(plain(f"Refused: {line}", "yellow"), soft_wrap=True))
    jobs: dict[str, list[Job]] = defaultdict(list)
    for job in named.jobs:
        jobs[job.op].append(job)
    table = Table(
        "op", "cases", "dtypes", "gradients", "reference", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    table.columns[0].no_wrap = True
    of_calls = (_row_of_jobs(its_jobs) for name, its_jobs in jobs.items() if name not in named.ops)
    for row in (*map(_row_of_op, named.ops.values()), *of_calls):
        table.add_row(*map(plain, row))
    console.print(table)
    for entry in named.ops.values() if names or verbose else ():
        console.print(plain(f"\n{entry.op.name}", "bold"), plain(entry.op.api or "", "dim"))
        if counterpart := getattr(entry.op, "counterpart", None):
            console.print(plain(f"  Counterpart: {counterpart}"))
        for case in entry.cases:
            parameters = " ".join(f"{key}={value!r}" for key, value in case.parameters.items())
            traits = ", ".join([*case.dtypes, *(["with --full"] if case.extended else [])])
            console.print(plain(f"  {case.name}"), plain(f"({traits})" if traits else "", "dim"), plain(parameters))
    for name, its_jobs in jobs.items() if names or verbose else ():
        console.print(plain(f"\n{name}", "bold"))
        for job in its_jobs:
            what, _ = job.maker.listed_as
            console.print(plain(f"  {job.case}"), plain(f"({job.dtype})", "dim"), plain(what), soft_wrap=True)
        for note in _notes_on(name):
            console.print(plain(f"  {note}", "dim"))
    if any(map(is_sample, named.jobs)):
        console.print("\nA run adds each dtype of the installed build's kernels, and edge cases.")
    if selection == Selection():
        console.print(f"\nThe catalogue has calls to {len(catalogue())} public APIs. See them: pirmatrix list --all")


def _row_of_op(entry: FoundOp) -> Row:
    from .._cases.op import Op

    op = entry.op
    dtypes = ", ".join(dict.fromkeys(dtype for case in entry.cases for dtype in case.dtypes)) or "as given"
    gradients = ", ".join(op.grad) if isinstance(op, Op) else _OF_A_LAYER
    reference = (op.counterpart or "yes") if isinstance(op, Op) and op.reference else "no"
    return op.name, str(len(entry.cases)), dtypes, gradients, reference


def _row_of_jobs(jobs: list[Job]) -> Row:
    from .._cases.apis.lookup import api_named

    (_, gradients), api = jobs[0].maker.listed_as, api_named(jobs[0].op)
    reference = "NumPy" if api and api.record.numpy else "no"
    return jobs[0].op, str(len(jobs)), ", ".join(dict.fromkeys(job.dtype for job in jobs)), gradients, reference


def _notes_on(name: str) -> list[str]:
    from .._cases.apis.lookup import api_named

    if (api := api_named(name)) is None:
        return []
    if api.form != "own":
        return [f"{'A form' if api.is_form else 'An alias'} of {api.record.name}."]
    return [f"Allowed: {allowance.reason}." for allowance in api.record.allowances]
