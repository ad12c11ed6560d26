"""`pirmatrix list`."""

from .options import OpNames, OpsPaths, Verbose, make_console


def list_ops(names: OpNames = None, ops: OpsPaths = None, verbose: Verbose = False) -> None:
    """List the ops. Name some, or pass -v, to see their cases. Needs no Paddle."""
    from rich import box
    from rich.table import Table

    from .._report.terminal import plain
    from .._sources.op import Op
    from .._sources.op_files import find_ops
    from .._sources.selection import matching

    entries = find_ops(ops or ())
    chosen = [entries[name] for name in matching(names or (), entries, "op")]
    console = make_console()
    table = Table(
        "op", "cases", "dtypes", "gradients", "reference", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    table.columns[0].no_wrap = True
    for entry in chosen:
        dtypes = ", ".join(dict.fromkeys(dtype for case in entry.cases for dtype in case.dtypes)) or "as given"
        op = entry.op
        gradients = ", ".join(op.grad) if isinstance(op, Op) else "inputs and parameters"
        reference = (op.counterpart or "yes") if isinstance(op, Op) and op.reference else "no"
        row = op.name, str(len(entry.cases)), dtypes, gradients, reference
        table.add_row(*map(plain, row))
    console.print(table)
    for entry in chosen if names or verbose else ():
        console.print(plain(f"\n{entry.op.name}", "bold"), plain(entry.op.api or "", "dim"))
        if isinstance(entry.op, Op) and entry.op.counterpart:
            console.print(plain(f"  Counterpart: {entry.op.counterpart}"))
        for case in entry.cases:
            parameters = " ".join(f"{key}={value!r}" for key, value in case.parameters.items())
            traits = ", ".join([*case.dtypes, *(["with --full"] if case.extended else [])])
            console.print(plain(f"  {case.name}"), plain(f"({traits})" if traits else "", "dim"), plain(parameters))
