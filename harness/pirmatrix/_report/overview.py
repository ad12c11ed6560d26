"""A report at a glance: a line to an op or to a namespace, and as much more as there is room for."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from .._data.causes import CAUSES
from .._data.results import STATUSES
from .._data.text import counted
from . import details, programs, source, summary, topics
from .coverage import (
    COVERAGE_COLUMNS,
    COVERAGE_LEGEND,
    coverage_rows,
    kernels_sentence,
    namespace_of,
    options_score,
    unset_options,
)
from .model import MISSING, Report, Run
from .terminal import STATUS_STYLES, Line, cut, length, paragraph, some, span, table
from .topics import Entry, Topic

MAX_EXTRA_LINES = 35  # beside the line of each op or namespace
FEW_OPS = 12  # a larger run shows no findings under its ops, as it has room for too few of them
MAX_SENTENCE_LINES = 3
TOP_BLOCKERS = 5
MAX_CAUSES = 5
STATUS_WIDTH = len("migrated")
MIN_WORDS = 10  # columns, below which an op's line ends with its status
STAND_IN_NOTE = "* Paddle's kernel is missing here, so a stand-in kernel from pirmatrix ran."


class Rank(IntEnum):
    """What is kept longest, first."""

    ALWAYS, FIRST_DIFFERENCE, NAMES, SOURCE, SUMMARY, SPACE, FIRST_FINDING, FINDING, BLOCKER, TRACEBACK = range(10)


@dataclass(eq=False)
class _Block:
    lines: list[Line]
    rank: Rank = Rank.ALWAYS
    is_extra: bool = True  # it is not the line of an op or a namespace
    otherwise: "tuple[_Block, list[Line]] | None" = None  # if this block is left out, that one gets these lines


def overview(report: Report, by_topic: dict[Topic, list[Entry]], width: int, room: int, *, verbose: bool) -> list[Line]:
    """With at most `room` lines beside those of the ops or namespaces, unless it is `verbose`."""
    lead = [_Block(paragraph(text, width, "bold", hang=0)) for text in [report.runs[-1].upgrade] if text]
    if verbose:
        blocks = [*lead, *_op_blocks(report, by_topic, by_topic, width, is_large=False, verbose=True)]
        blocks.append(_Block(list(details.everything(report, width))))
        blocks += [block for run in report.runs for block in _coverage(report, run, width)]
        blocks += _programs(report.runs[-1], width, None)
        return [line for block in blocks for line in block.lines]
    run, shown, is_large = report.runs[-1], by_topic, len(report.op_names) > summary.MANY_OPS
    ending = _coverage(report, run, width) or (_namespaces(run, width) if is_large else [])
    ending += [*_programs(run, width, MAX_CAUSES), *_notes(run, width)]
    if is_large:
        by_topic = {topic: members for topic, members in by_topic.items() if topic.is_news}
        # Each topic has a heading, and a line for the rest of its ops. A space and the note on stand-ins take two more.
        taken = sum(len(block.lines) for block in (*lead, *ending) if block.is_extra) + 2 * len(by_topic) + 2
        shown = _shares(by_topic, room - taken)
    ops = _op_blocks(report, by_topic, shown, width, is_large=is_large, verbose=False)
    return _fitted([*lead, *ops, *ending], room)


def _fitted(blocks: Sequence[_Block], room: int) -> list[Line]:
    left_out: set[_Block] = set()
    full: set[Rank] = set()
    for block in sorted(blocks, key=lambda block: block.rank):
        size = len(block.lines) * block.is_extra
        # A block does not pass one of its rank, and a traceback does not stand without its finding.
        is_late = block.rank in full or (block.rank is Rank.TRACEBACK and full)
        if block.rank is Rank.ALWAYS or (size <= room and not is_late):
            room -= size
            continue
        left_out.add(block)
        full.add(block.rank)
        if block.otherwise:
            block.otherwise[0].lines = block.otherwise[1]
    return [line for block in blocks if block not in left_out for line in block.lines]


def _shares(by_topic: dict[Topic, list[Entry]], room: int) -> dict[Topic, list[Entry]]:
    """The ops of a large run that get a line. Each topic has two thirds of what the ones before it left."""
    shown = {}
    for number, (topic, members) in enumerate(by_topic.items(), 1):
        # The user's own model comes before the layers of the catalogue.
        ordered = sorted(members, key=lambda it: bool(namespace_of(it.name)) or not it.first_difference)
        shown[topic] = ordered[: max(room if number == len(by_topic) else (2 * room + 2) // 3, 0)]
        room -= len(shown[topic])
    return shown


def _op_blocks(
    report: Report,
    by_topic: dict[Topic, list[Entry]],
    shown: dict[Topic, list[Entry]],
    width: int,
    *,
    is_large: bool,
    verbose: bool,
) -> Iterator[_Block]:
    statuses = {entry.name: _statuses(report, entry) for members in shown.values() for entry in members}
    # A long name pushes its own line to the right, and leaves the others their room.
    column = min(max(map(length, statuses), default=0), width * 2 // 5)
    steps_said: set[str] = set()

    def line(entry: Entry, lead: str = "") -> list[Line]:
        status = statuses[entry.name]
        name = cut([span(f"  {entry.name}{' ' * (column - length(entry.name))}")], max(width - len(status) - 2, 12))
        start = sum(length(part.text) for part in name) + 2
        gap = " " * (2 + max(column + 4 + STATUS_WIDTH - start - len(status), 0))
        space = width - start - len(status) - len(gap)
        words = lead + topics.words(report, entry, space - length(lead))
        style = STATUS_STYLES.get(status.rstrip("*").rpartition(" ")[2], "")
        return [[*name, span("  "), span(status, style), span(gap + words if words and space >= MIN_WORDS else "")]]

    for number, (topic, members) in enumerate(by_topic.items()):
        if not (is_large and number):
            yield _Block([[]], Rank.SPACE)
        yield _Block([[span(topic.value, "bold"), span(f" ({counted(len(members), 'op')})")]])
        for entry in shown[topic]:
            yield (own := _Block(line(entry), is_extra=is_large))
            if verbose:
                continue
            first = None
            if difference := entry.first_difference:
                first = _Block(paragraph(str(difference), width, indent=4), Rank.FIRST_DIFFERENCE)
                if place := topics.place(difference):
                    first.otherwise = own, line(entry, f"at {place}: ")
            if not is_large:
                yield from _under_op(report, entry, first, width, steps_said)
            elif first and first.otherwise:
                own.lines = first.otherwise[1]
        if len(shown[topic]) < len(members):
            rest = [entry.name for entry in members if entry.name not in statuses]
            lead = "  Also " if shown[topic] else "  "
            yield _Block([[span(lead + some(rest, width - len(lead)))]], Rank.NAMES)
    if any(status.endswith("*") for status in statuses.values()):
        yield _Block(paragraph(STAND_IN_NOTE, width, "dim", most=1))


def _statuses(report: Report, entry: Entry) -> str:
    """One for each run, unless they are all the same. A star says that what follows rests on a stand-in."""
    seen = [run.ops[entry.name].status if entry.name in run.ops else MISSING for run in report.runs]
    op = report.runs[-1].ops.get(entry.name)
    has_stand_in = bool(entry.faults[0].stand_ins) if entry.faults else op is not None and op.evidence == "stand-in"
    return (" -> ".join(seen) if len(set(seen)) > 1 else seen[0]) + "*" * has_stand_in


def _under_op(
    report: Report, entry: Entry, first_difference: _Block | None, width: int, steps_said: set[str]
) -> Iterator[_Block]:
    def sentence(text: str, style: str = "") -> list[Line]:
        return paragraph(text, width, style, indent=4, most=MAX_SENTENCE_LINES)

    run = report.runs[-1]
    if len(report.op_names) > FEW_OPS or entry.name not in run.ops:
        yield from filter(None, [first_difference])
        return
    op, cells = run.ops[entry.name], run.cells.get(entry.name, [])
    for change in (change for it in report.runs for change in it.changes.get(entry.name, ())):
        yield _Block(sentence(details.change_text(change)), Rank.FINDING)

    said = [entry.first_difference]
    groups = sorted(summary.failure_groups(cells), key=lambda group: group.cell not in entry.faults[:1])
    for number, group in enumerate(groups):
        lines = details.finding(group, width, indent=4, most=MAX_SENTENCE_LINES)
        if (difference := group.cell.first_difference) and str(difference) and difference not in said:
            said.append(difference)
            lines += paragraph(str(difference), width, indent=4)
        yield _Block(lines, Rank.FINDING if number else Rank.FIRST_FINDING)
        yield _Block(details.traceback(group, width, indent=6), Rank.TRACEBACK)
        if first_difference and not number:
            yield first_difference
    if first_difference and not groups:
        yield first_difference

    # What stops another mode says nothing of PIR, so it waits for --verbose. A model's other modes are its loaders.
    has_pir = any(cell.is_pir for cell in cells)
    for group in summary.blocked_groups(cell for cell in cells if cell.is_pir or cell.is_model or not has_pir):
        rank = Rank.FINDING if group.cell.is_pir and op.status != "migrated" else Rank.BLOCKER
        yield _Block(details.finding(group, width, indent=4, most=MAX_SENTENCE_LINES), rank)
    for kernel in op.source:
        yield _Block(sentence(f"{kernel.name}: {source.sentence(kernel)}", "cyan"), Rank.SOURCE)
    steps = [blocker.next_step for blocker in run.blockers if entry.name in blocker.ops]
    steps += [CAUSES[cause].next_step for cause in op.causes if op.status == "unverified" and cause in CAUSES]
    for step in (it for it in steps if it not in steps_said and it != "Nothing."):
        steps_said.add(step)
        yield _Block(sentence(f"To do: {step}"), Rank.BLOCKER)


def _programs(run: Run, width: int, most: int | None) -> list[_Block]:
    """A run of the whole API has no room for them, and one cause is said under its op already."""
    if most and run.coverage:
        return []
    causes, lines = list(programs.causes(run.results)), list[Line]()
    if len(causes) > 1:
        lines += [[], [span("Faults by cause", "bold"), span(f" ({len(causes)})")]]
        for cause in causes[:most]:
            lines.append([span(f"  {cause.origin}", "red"), span(f"  {cause.words}")])
            lines.append([span(f"    {cause.example.id}", "dim")])
        lines += [[span(f"  and {len(causes) - most} more")]] if most and len(causes) > most else []
    sentence = programs.passes_sentence(run.results)
    passes = paragraph(sentence, width, hang=0, most=most and 2) if sentence else []
    return [_Block(lines), _Block(passes, Rank.SUMMARY)]


def _notes(run: Run, width: int) -> list[_Block]:
    blocks = [_Block(paragraph(note, width), Rank.SOURCE) for note in run.source_notes]
    if run.blockers and len(run.blockers[0].ops) > 1:
        names = [f"{it.name} ({counted(len(it.ops), 'op')})" for it in run.blockers[:TOP_BLOCKERS]]
        text, *longer = itertools.accumulate(names, "{}, {}".format)
        text = next((it for it in reversed(longer) if length(f"Top blockers: {it}") <= width), text)
        blocks.append(_Block([[span(f"Top blockers: {text}")]], Rank.SUMMARY))
    return blocks


def _coverage(report: Report, run: Run, width: int) -> list[_Block]:
    if not (found := run.coverage):
        return []
    title = "Public APIs" + f" of {run.label}" * (len(report.runs) > 1)
    rows = [[span(text, "bold") for text in (title, *COVERAGE_COLUMNS)]]
    rows += [[span(f"  {name}"), *map(span, figures)] for name, *figures in coverage_rows(found)]
    heading, *lines, total = table(rows, width)
    notes = [_Block(paragraph(COVERAGE_LEGEND, width, "dim", hang=0), Rank.SUMMARY)]
    if kernels := kernels_sentence(run.results):
        notes.append(_Block(paragraph(kernels, width, hang=0)))
    if untested := [name for it in found for name in it.untested]:
        lead = f"Not tested ({counted(len(untested), 'API')}): "
        notes.append(_Block([[span(lead + some(untested, width - len(lead)))]]))
    if score := options_score(found):
        unset = unset_options(found)
        lead = f"Options set: {score}" + ". Never set: " * bool(unset)
        notes.append(_Block([[span(lead + some(unset, width - len(lead)))]]))
    is_large = len(report.op_names) > summary.MANY_OPS
    return [_Block([[], heading]), _Block(lines, is_extra=not is_large), _Block([total]), *notes]


def _namespaces(run: Run, width: int) -> list[_Block]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for op in run.ops.values():
        counts[namespace_of(op.name)][op.status] += 1
    others = [status for status in STATUSES[1:] if run.counts.get(status)]
    rows = [[span(text, "bold") for text in ("Ops by namespace", "migrated", *others)]]
    for name, count in sorted(counts.items(), key=lambda pair: (not pair[0], pair[0])):
        migrated = f"{count['migrated']}/{count.total() - count['absent']}"
        figures = (span(str(count[it]), STATUS_STYLES.get(it, "") if count[it] else "dim") for it in others)
        rows.append([span(f"  {name or '(no namespace)'}"), span(migrated), *figures])
    heading, *lines = table(rows, width)
    return [_Block([[], heading]), _Block(lines, is_extra=False)]
