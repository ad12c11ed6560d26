"""A whole run, from what was asked for to its results."""

import functools
import zlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from .._data.errors import UsageError
from .._data.files import check_writable
from .._data.journal import mark_unfinished, parts_path
from .._data.plan import Settings
from .._data.reach import ChangedCode
from .._data.results import Refusal, Results, Selection
from .._data.results_file import write_results
from .._workers import require_paddle
from . import kernel_counts, pass_counts
from .checkpoint import Checkpoint, digest, terms_of
from .cluster import Cluster
from .machines import Machine, machines_of
from .messages import INTERRUPTED, Listener, common
from .shards import parse_shard, take_shard
from .user_code import read_user_code

if TYPE_CHECKING:
    from .._data.recording import Recordings
    from .._source_tree.tree import Tree


JOBS_PER_PLAIN_CASE = 12  # about, to choose how many nodes to start before the derived cases are known


class Plan(msgspec.Struct, frozen=True):
    selection: Selection = msgspec.field(default_factory=Selection)
    settings: Settings = Settings()  # the run fills in `op_files`
    machines: Sequence[Machine] = msgspec.field(default_factory=machines_of)
    shard: str | None = None  # I/N
    out: Path | None = None  # None: nothing is written
    resume: bool = False
    record: Path | None = None
    source: Path | None = None
    change: ChangedCode | None = None  # in the source. Only the ops that it reaches are run


def run(plan: Plan, listener: Listener | None = None) -> Results:
    """A run that cannot start raises `UsageError`. One that stops early returns results that are not `complete`."""
    listener = listener or Listener()
    if plan.out:
        mark_unfinished(plan.out)
        check_writable(plan.out)
    with closing(Cluster(plan.machines)) as cluster:
        cluster.warm_up()
        # All that loads NumPy waits until the first node is loading its own modules.
        from .._data.recording import Recordings

        with Recordings(plan.settings.recordings) as recordings:
            return _run_on(cluster, plan, recordings, listener)


def _read_source(folder: Path | None) -> "Tree | None":
    if folder is None:
        return None
    from .._source_tree.tree import read_tree

    return read_tree(folder)


def _run_on(cluster: Cluster, plan: Plan, recordings: "Recordings", listener: Listener) -> Results:
    from .._cases.catalogue.entries import namespaces
    from .._cases.selection import needs_build, select, with_derivations
    from .._judging.cells import unrun_cell
    from .._judging.status import verdicts
    from .outputs import check_outputs, files_read
    from .reaching import reached_by
    from .recorder import Recorder

    def refuse(line: Refusal) -> None:
        refused.append(line)
        listener.refused(line)

    tree = _read_source(plan.source)  # first, so that a wrong folder costs no run
    refused: list[Refusal] = []
    selected = select(plan.selection, refuse)
    notes_kernels = plan.selection.is_whole_api and not plan.settings.dry_run
    settings = replace(
        plan.settings,
        op_files=selected.op_files,
        reads_options=plan.selection.is_whole_api,
        notes_kernels=notes_kernels,
    )
    code = read_user_code(settings)
    check_outputs(plan.out, plan.record, files_read(plan.selection, selected.jobs, settings, code))
    share = parse_shard(plan.shard) if plan.shard is not None else None
    if cluster.is_plain:
        require_paddle()
    start = functools.partial(cluster.start, settings, code, fetch=recordings.read, records=plan.record is not None)
    if is_derived := needs_build(selected.jobs, plan.selection) or plan.change is not None:
        start(len(selected.jobs) * JOBS_PER_PLAIN_CASE // (share.of if share else 1))
    if reached := reached_by(plan.change, selected, cluster.used_code) if plan.change else None:
        listener.reached(reached)
    chosen = [job for job in selected.jobs if not (reached and reached.ops) or job.op in reached.ops]
    every_job = with_derivations(chosen, plan.selection, cluster.derivations)
    jobs, shards = take_shard(every_job, share) if share else (every_job, None)
    recordings.check_fit([job.id for job in jobs], settings.seed, settings.dry_run)
    terms = terms_of(settings, code)
    own_terms = terms | {"jobs": digest(jobs), "recorded": None}
    if recordings.headers:  # reading the entries now also finds a damaged one before any cell runs
        own_terms["recorded"] = digest([zlib.crc32(recordings.read(job.id) or b"") for job in jobs])
    with closing(Checkpoint(plan.out, plan.resume, own_terms, listener)) as checkpoint:
        if plan.record:
            folder = parts_path(checkpoint.journal.path) if checkpoint.journal else None
            checkpoint.recorder = Recorder(plan.record, folder)
        checkpoint.recall({job.id: settings.modes_of(job) for job in jobs})
        remaining = [job for job in jobs if job.id not in checkpoint.cells]
        try:
            if not is_derived:
                start(len(remaining))
            from .scheduler import schedule  # only now, so that pytest loads while the nodes import Paddle

            listener.selected(sum(len(settings.modes_of(job)) for job in jobs), checkpoint.finished_cells())
            stopped = schedule(remaining, cluster, checkpoint, listener)
        except KeyboardInterrupt:
            stopped = INTERRUPTED
        if (info := checkpoint.info) is None:
            raise UsageError(f"no cell was run: {stopped}")
        cells = [
            cell
            for job in jobs
            for cell in checkpoint.cells.get(job.id)
            or [unrun_cell(job, m, "interrupted") for m in settings.modes_of(job)]
        ]
        # Each shard may have been given only its own part of a recording, so just the recorded build counts.
        recorded = sorted(set(map(digest, recordings.headers.values())))
        shards = shards and replace(shards, plan=digest([terms, every_job, info.flags, recorded]))
        results = Results(
            build=info.build,
            device=info.device,
            avx512=common(checkpoint.processors or [info.avx512]),
            flags=info.flags,
            libraries=checkpoint.libraries,
            dry_run=settings.dry_run,
            seed=settings.seed,
            complete=stopped is None,
            shards=shards,
            selection=replace(plan.selection, stand_ins=settings.stand_ins),
            uncovered=[name for name in info.fused_functions if name not in selected.apis],
            namespaces=namespaces(info.public, info.options, selected.apis) if plan.selection.is_whole_api else [],
            kernels=kernel_counts.taken_from(cells, info.device_kernels) if notes_kernels else None,
            passes=pass_counts.taken_from(cells),
            recorded=next((header.build for header in recordings.headers.values()), None),
            refused=refused,
            reached=reached,
            ops=verdicts(cells, info.device, shards, selected.dotted_names),
            cells=cells,
        )
        if tree:
            from .._source_tree.evidence import with_source

            results = with_source(results, tree)
        if plan.out:
            write_results(plan.out, results)
        if stopped:
            listener.stopped(stopped, can_resume=bool(checkpoint.journal and checkpoint.cells))
        else:
            checkpoint.complete([job.id for job in jobs])
    return results
