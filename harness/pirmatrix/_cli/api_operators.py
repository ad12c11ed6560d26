"""For `pirmatrix kernels`: the operators behind the names that `run` takes."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from .._cases.apis.lookup import api_named
from .._cases.selection import select
from .._data.errors import UsageError
from .._data.kernels import HELPERS
from .._data.names import dotted_name
from .._data.plan import Settings
from .._data.results import Selection
from .._review import python_package
from .._review.api_state import operators_behind
from .._review.reach import Side
from .._run.job_runner import JobRunner
from .._source_tree.tree import Tree


def in_build(name: str) -> list[str] | None:
    """Those that its cases use. None if `run` has no such op."""
    try:
        selected = select(Selection(ops=[name]))
    except UsageError:
        return None
    own = dotted_name(name, (job.op for job in selected.jobs))
    jobs = [job for job in selected.jobs if job.op == own] or selected.jobs
    with closing(JobRunner(Settings(device="cpu", stand_ins=False, op_files=selected.op_files))) as runner:
        runner.start()
        used = {it.rstrip("_") for code in runner.used_code(jobs, False) if code for it in code.forward_operators}
    return sorted(used - HELPERS or used)


def in_source(name: str, folder: Path, tree: Tree) -> Sequence[str] | None:
    """Those that its Python code calls. None if the source has no such API."""
    side = Side(python_package.Package(python_package.read_files(folder)), tree, {})
    api = api_named(dotted := dotted_name(name, side.package.public.values()))
    return operators_behind([dotted, *([api.record.name, *api.record.aliases] if api else [])], side)
