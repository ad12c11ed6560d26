"""A report at a glance, in a terminal: the first faults, and a line for each op or namespace."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from .._data.causes import CAUSES
from .._data.results import STATUSES
from .._data.text import counted, some
from . import details, passes, source, summary, topics
from .coverage import (
    COVERAGE_COLUMNS,
    COVERAGE_LEGEND,
    coverage_rows,
    kernels_sentence,
    namespace_of,
    options_score,
    unset_options,
)
from .faults import wording
from .model import MISSING, Report, Run
from .terminal import STATUS_STYLES, Line, length, paragraph, span, table
from .topics import Topic

MAX_FAULTS, MAX_NAMES, MAX_BLOCKERS, MAX_UNDER_OP = 8, 4, 5, 3
FEW_OPS = 12  # a larger run does not say under each op what blocks it
STAND_IN_NOTE = "* Paddle's kernel is missing here, so a stand-in kernel from pirmatrix ran."


def overview(report: Report, width: int, *, verbose: bool) -> Iterator[Line]:
    run, is_large = report.runs[-1], len(report.op_names) > summary.MANY_OPS and not verbose
    by_topic = topics.ops_by_topic(report)
    yield from paragraph(run.upgrade, width, "bold", hang=0) if run.upgrade else ()
    yield from _faults(run, width, verbose)
    yield from _names(by_topic, width) if is_large else _ops(report, by_topic, width, verbose)
    yield from details.everything(report, width) if verbose else ()
    for it in report.runs if verbose else [run]:
        yield from _coverage(report, it, width) if it.coverage else _namespaces(it) if is_large else ()
    notes = [passes.sentence(run.results, None if verbose else MAX_NAMES), *(() if verbose else run.source_notes)]
    if run.blockers and len(run.blockers[0].ops) > 1 and not verbose:
        names = (f"{it.name} ({counted(len(it.ops), 'op')})" for it in run.blockers[:MAX_BLOCKERS])
        notes.append(f"Top blockers: {', '.join(names)}")
    yield from (line for note in notes if note for line in paragraph(note, width))


def _faults(run: Run, width: int, verbose: bool) -> Iterator[Line]:
    if not run.faults:
        return
    yield from [[], *paragraph(wording.headline(run.faults), width, "bold")]
    for fault in run.faults[: None if verbose else MAX_FAULTS]:
        yield from details.fault(fault, width, verbose=verbose)
    if len(run.faults) > MAX_FAULTS and not verbose:
        yield from paragraph(f"And {len(run.faults) - MAX_FAULTS:,} more, which -v shows.", width, "dim", indent=2)


def _names(by_topic: dict[Topic, list[str]], width: int) -> Iterator[Line]:
    yield []
    for topic, names in by_topic.items():
        if topic.is_news:
            yield from paragraph(f"{topic.value} ({counted(len(names), 'op')}): {some(names, MAX_NAMES)}", width)


def _ops(report: Report, by_topic: dict[Topic, list[str]], width: int, verbose: bool) -> Iterator[Line]:
    column = min(max(map(length, report.op_names), default=0), width * 2 // 5)
    statuses, steps_said = {name: _statuses(report, name) for name in report.op_names}, set[str]()
    for topic, names in by_topic.items():
        yield from [[], *paragraph(f"{topic.value} ({counted(len(names), 'op')})", width, "bold")]
        for name in names:
            yield from _op(
                name + " " * (column - length(name)), statuses[name], topics.words(report, name, topic), width
            )
            if len(report.op_names) <= FEW_OPS and name in report.runs[-1].ops and not verbose:
                yield from _under_op(report, name, width, steps_said)
    if any(status.endswith("*") for status in statuses.values()):
        yield from paragraph(STAND_IN_NOTE, width, "dim")


def _op(name: str, status: str, words: str, width: int) -> list[Line]:
    """What does not fit on its line goes below it."""
    style = STATUS_STYLES.get(status.rstrip("*").rpartition(" ")[2], "")
    if length(f"  {name}  {status}") > width:
        lines = [[span(f"  {name}".rstrip())], *paragraph(status, width, style, indent=4)]
    elif length(f"  {name}  {status:<10} {words}") > width or not words:
        lines = [[span(f"  {name}  "), span(status, style)]]
    else:
        return [[span(f"  {name}  "), span(status, style), span(f"{' ' * (10 - len(status))} {words}")]]
    return lines + (paragraph(words, width, indent=4) if words else [])


def _statuses(report: Report, name: str) -> str:
    """Each new one, and among many runs with the first that has it. A star says that a stand-in ran."""
    seen = [(run.ops[name].status if name in run.ops else MISSING, place) for place, run in enumerate(report.runs)]
    (first, _), *later = (next(group) for _, group in itertools.groupby(seen, lambda it: it[0]))
    steps = [f"{status} ({_short_label(report, place)})" if len(seen) > 2 else status for status, place in later]
    op, faults = report.runs[-1].ops.get(name), report.runs[-1].faults_by_op.get(name)
    has_stand_in = bool(faults[0].in_op(name).cell.stand_ins) if faults else bool(op and op.evidence == "stand-in")
    return " -> ".join([first, *steps]) + "*" * has_stand_in


def _short_label(report: Report, place: int) -> str:
    versions = [run.results.build.version for run in report.runs]
    return versions[place] if len(set(versions)) == len(versions) else f"run {place + 1}"


def _under_op(report: Report, name: str, width: int, steps_said: set[str]) -> Iterator[Line]:
    run = report.runs[-1]
    op, cells = run.ops[name], run.cells.get(name, [])
    for change in [change for it in report.runs for change in it.changes.get(name, ())][:MAX_UNDER_OP]:
        yield from paragraph(details.change_text(change), width, indent=4)
    # What stops another mode says nothing of PIR, so it waits for --verbose. A model's other modes are its loaders.
    has_pir = any(cell.is_pir for cell in cells)
    telling = (it for it in cells if (it.is_pir and op.status != "migrated") or it.is_model or not has_pir)
    for group in summary.blocked_groups(telling)[:MAX_UNDER_OP]:
        yield from details.blocked(group, width, indent=4)
    for kernel in op.source:
        yield from paragraph(f"{kernel.name}: {source.sentence(kernel)}", width, "cyan", indent=4)
    steps = [blocker.next_step for blocker in run.blockers if name in blocker.ops]
    steps += [CAUSES[cause].next_step for cause in op.causes if op.status == "unverified" and cause in CAUSES]
    for step in (it for it in steps if it not in steps_said and it != "Nothing."):
        steps_said.add(step)
        yield from paragraph(f"To do: {step}", width, indent=4)


def _coverage(report: Report, run: Run, width: int) -> Iterator[Line]:
    found, title = run.coverage, "Public APIs" + f" of {run.label}" * (len(report.runs) > 1)
    rows = [[span(text, "bold") for text in (title, *COVERAGE_COLUMNS)]]
    rows += [[span(f"  {name}"), *map(span, figures)] for name, *figures in coverage_rows(found)]
    yield from [[], *table(rows), *paragraph(COVERAGE_LEGEND, width, "dim", hang=0)]
    untested, unset = [name for it in found for name in it.untested], unset_options(found)
    notes: Sequence[str] = [
        kernels_sentence(run.results),
        f"Not tested ({counted(len(untested), 'API')}): {some(untested, MAX_NAMES)}" * bool(untested),
        (score := options_score(found)) and f"Options set: {score}" + f". Never set: {some(unset, 2)}" * bool(unset),
    ]
    yield from (line for note in notes if note for line in paragraph(note, width))


def _namespaces(run: Run) -> list[Line]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for op in run.ops.values():
        counts[namespace_of(op.name)][op.status] += 1
    others = [status for status in STATUSES[1:] if run.counts.get(status)]
    rows = [[span(text, "bold") for text in ("Ops by namespace", "migrated", *others)]]
    for name, count in sorted(counts.items(), key=lambda pair: (not pair[0], pair[0])):
        migrated = f"{count['migrated']}/{count.total() - count['absent']}"
        figures = (span(str(count[it]), STATUS_STYLES.get(it, "") if count[it] else "dim") for it in others)
        rows.append([span(f"  {name or '(no namespace)'}"), span(migrated), *figures])
    return [[], *table(rows)]
