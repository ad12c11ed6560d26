"""Which ops a selection names, among the user's own, the built-in ones and the catalogue."""

import fnmatch
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from .._data.errors import UsageError, suggestion
from .._data.names import dotted_name
from .._data.plan import Job
from .._data.results import GENERATED, Refusal, Selection
from .calls.lists import jobs_in
from .catalogue.entries import catalogue, catalogue_jobs, forms_of, why_left_out
from .op_files import FoundOp, find_ops
from .optimizers.samples import optimizer_jobs
from .programs.generated import generated_jobs
from .programs.shipped import shipped_jobs
from .saved.cases import saved_jobs


class Named(NamedTuple):
    ops: dict[str, FoundOp]
    jobs: list[Job]  # of calls, saved models, programs and the catalogue
    apis: dict[str, list[str]]  # those that some op or call on offer tests, each with the ops that name it


def matching(patterns: Sequence[str], names: Iterable[str], what: str) -> list[str]:
    """The names that any pattern matches, or all if there is none. Every pattern has to match something."""
    known = list(dict.fromkeys(names))
    chosen: set[str] = set()
    for pattern in patterns:
        if not (matches := _matches(pattern, known)):
            raise UsageError(f"no {what} matches {pattern!r}.{suggestion(pattern, known)}")
        chosen.update(matches)
    return [name for name in known if name in chosen or not patterns]


def named_ops(selection: Selection, refuse: Callable[[Refusal], None] = lambda _: None) -> Named:
    """The user's own ops replace the built-in ones, but for `--all`. A name that is not on offer is looked for in all
    that ships with pirmatrix."""
    is_own = bool(selection.ops_paths or selection.calls or selection.lines or selection.models or selection.generate)
    found = find_ops(selection.ops_paths) if selection.ops_paths else {}
    calls = list(jobs_in(selection.calls, refuse, selection.lines))
    if selection.calls and not calls:
        raise UsageError(f"--calls {selection.calls[0]}: there is no call to run")
    saved = [*saved_jobs(selection.models, selection.input_shapes, selection.inputs), *generated_jobs(selection)]
    installed = functools.cache(find_ops)  # it reads every case file, and each name may need it
    found = installed() | found if selection.all or not is_own else found
    if twice := [job.op for job in saved if job.op in found]:
        raise UsageError(f"a saved model and an op are both named {twice[0]}. Rename one.")
    entries = {*catalogue(), *_written_out_rows()} if selection.all else set()
    tested = {*(it for it in entries if it.startswith("paddle.")), *(job.op for job in calls)}
    offered = list(dict.fromkeys([*found, *(job.op for job in (*calls, *saved)), *sorted(entries)]))
    names, named_apis = set() if selection.ops else set(offered), _by_api(found)
    for typed in selection.ops:
        pattern = typed if _matches(typed, offered) else _in_full(typed, offered, installed)
        by_api = [name for api in _matches(pattern, list(named_apis)) for name in named_apis[api]]
        matches = _matches(pattern, offered) + by_api
        if not matches:
            found = installed() | found
            matches = _shipped(pattern, found, offered, may_be_glob=selection.all or not is_own)
        elif pattern.lower().startswith("paddle.") and not is_own:
            matches += _matches(pattern, list(catalogue()))
        shipped = [it for it in matches if it in entries or not set(matches) <= set(offered)]
        shipped += [it for name in shipped for it in related(name)]
        entries.update(shipped)
        names.update(matches, shipped)
    chosen = {name: it for name, it in found.items() if name in names}
    rows = {it.op.api: name for name, it in chosen.items() if it.is_built_in}
    listed = [job for api in sorted(entries & names - found.keys()) for job in jobs_of_row(api)]
    own = [replace(job, op=rows.get(job.op, job.op)) for job in (*calls, *saved) if job.op in names or job.op in rows]
    return Named(chosen, own + listed, {api: [] for api in tested} | _by_api(chosen) | named_apis)


def jobs_of_row(name: str) -> Sequence[Job]:
    """Of an API of the catalogue, or a shipped program."""
    return catalogue_jobs(name) or _written_out_rows().get(name, ())


def _written_out_rows() -> dict[str, list[Job]]:
    """Those that have no record, so that no cases are derived from theirs."""
    return optimizer_jobs() | shipped_jobs()


def related(name: str) -> list[str]:
    """A function's other forms. For an alias or a form, also the function, whose cases it does not repeat."""
    api = catalogue().get(name)
    return [api.record.name, *forms_of(name)] if api else []


def _in_full(name: str, offered: list[str], installed: Callable[[], dict[str, FoundOp]]) -> str:
    """An API may be named by its last part, unless that is the name of a built-in op."""
    if (dotted := dotted_name(name, offered)) != name:
        return dotted
    dotted = dotted_name(name, [*catalogue(), *_written_out_rows()])
    return name if dotted == name or _matches(name, list(installed())) else dotted


def _by_api(ops: dict[str, FoundOp]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, it in ops.items():
        if it.op.api:
            names.setdefault(it.op.api, []).append(name)
    return names


def _shipped(pattern: str, ops: dict[str, FoundOp], offered: list[str], *, may_be_glob: bool) -> list[str]:
    """The API that a built-in op tests is not in the catalogue, and stands for that op."""
    stands_for = {it.op.api: name for name, it in ops.items() if it.op.api} | {
        it: it for it in (*ops, *catalogue(), *_written_out_rows())
    }
    matches = _matches(pattern, list(stands_for))
    if matches and (may_be_glob or pattern in matches):
        return [stands_for[name] for name in matches]
    if matches:
        hint = " Add --all to take the built-in ops and the catalogue too."
    elif pattern == GENERATED:
        hint = " Say how many with --generate, or which with --case."
    elif why := why_left_out(pattern):
        hint = f" The catalogue leaves it out. {why}."
    elif pattern.startswith("paddle."):
        hint = f"{suggestion(pattern, [*offered, *catalogue()])} To test an API that the catalogue lacks, use --call."
    else:
        hint = suggestion(pattern, [*offered, *shipped_jobs()])
    raise UsageError(f"no op matches {pattern!r}.{hint}")


def _matches(pattern: str, known: list[str]) -> list[str]:
    return [pattern] if pattern in known else [it for it in known if fnmatch.fnmatchcase(it.lower(), pattern.lower())]
