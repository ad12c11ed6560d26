"""The report for a PR comment or a tracking issue."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TextIO

from ...._data.modes import mode_title
from ...._data.text import listed, without_numbers
from ... import passes, source, summary
from ...blockers import Blocker
from ...changes import DIRECTIONS, CellChange
from ...coverage import (
    COVERAGE_COLUMNS,
    COVERAGE_LEGEND,
    coverage_rows,
    kernels_sentence,
    left_out,
    options_score,
    unset_options,
)
from ...fitting import Section, fit
from ...model import Report, Run
from . import faults, ops
from .parts import (
    ANSWER,
    BLOCKERS,
    CHANGES,
    COVERAGE,
    LEFT_OUT,
    SOURCE,
    UNTESTED,
    WARNINGS,
    by_namespace,
    code,
    head,
    row,
    some,
    text,
)

MAX_BYTES = 65_000  # GitHub takes 65,536 characters, and a workflow may add a line
MAX_KINDS_OF_CHANGE = 12  # for each direction
MAX_OPS_OF_CHANGE = 4


def write(report: Report, file: TextIO) -> None:
    file.write(fit(list(_sections(report)), MAX_BYTES))


def _sections(report: Report) -> Iterator[Section]:
    runs, is_large = report.runs, len(report.op_names) > summary.MANY_OPS
    warnings = [f"> **{text(run.label)}: {warning}**\n>" for run in runs for warning in run.warnings]
    yield Section(WARNINGS, "warning", "> [!WARNING]", warnings)
    yield _answer(runs)
    yield from faults.sections(runs[-1])
    yield from _coverage(runs)
    yield Section(COVERAGE, "note", "", list(filter(None, [text(passes.sentence(runs[-1].results))])))
    for earlier, run in itertools.pairwise(runs):
        yield from _changes(earlier, run)
    yield from _blockers(runs)
    yield Section(ANSWER, "note", "", [report.caveat] if report.caveat else [])
    for run in runs:
        heading = f"### In the source for {text(run.label)}\n"
        yield Section(ANSWER, "note", heading, list(map(text, run.source_notes)), joint=" ")
        rows = [row([code(it.name), text(it.text), text(it.details), some(it.ops)]) for it in run.source_rows]
        yield Section(SOURCE, "source kernel", head(["Kernel", "The source says", "Details", "Ops"]), rows)
    yield from ops.by_status(report) if is_large else ops.one_by_one(report)
    yield from _untested(runs)


def _answer(runs: Sequence[Run]) -> Section:
    others = ["diverged", "blocked", "unverified"]
    others += [] if all(run.results.namespaces for run in runs) else ["not covered"]
    others += ["absent"] if any("absent" in run.counts for run in runs) else []
    rows = [
        row([text(run.label), f"**{run.score}**", *(str(run.counts.get(key, 0)) for key in others), text(run.facts)])
        for run in runs
    ]
    lead = " ".join([f"**{runs[0].headline}.**", *runs[0].fault_totals]) + "\n\n" if len(runs) == 1 else ""
    lead = f"**{text(runs[-1].upgrade)}**\n\n{lead}" if runs[-1].upgrade else lead
    return Section(ANSWER, "run", f"## PIR coverage\n\n{lead}{head(['Run', 'migrated', *others, 'Scope'])}", rows)


def _coverage(runs: Sequence[Run]) -> Iterator[Section]:
    tables = {
        run.label: {name: figures for name, *figures in coverage_rows(found)} for run in runs if (found := run.coverage)
    }
    if not tables:
        return
    first, *rest = COVERAGE_COLUMNS
    columns = [it for label in tables for it in (f"{text(label)}: {first}" if len(runs) > 1 else first, *rest)]
    names = dict.fromkeys(name for table in reversed(tables.values()) for name in list(table)[:-1])
    absent = ["-"] * len(COVERAGE_COLUMNS)
    rows = [row([code(name), *(it for table in tables.values() for it in table.get(name, absent))]) for name in names]
    rows.append(row(["**All**", *(f"**{it}**" for table in tables.values() for it in list(table.values())[-1])]))
    yield Section(COVERAGE, "namespace", f"### Public APIs\n\n{head(['Namespace', *columns])}", rows)
    yield Section(COVERAGE, "note", "", [COVERAGE_LEGEND])
    for run in runs:
        if run.coverage and (kernels := kernels_sentence(run.results)):
            yield Section(COVERAGE, "note", "", [f"{text(run.label)}: " * (len(runs) > 1) + kernels])


def _untested(runs: Sequence[Run]) -> Iterator[Section]:
    """A name stands once, under the runs that did not test it."""
    labels: dict[str, list[str]] = defaultdict(list)
    not_counted: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        found = run.coverage
        for name in [name for it in found for name in it.untested] if found else run.results.uncovered:
            labels[name].append(run.label)
        for why, names in left_out(found).items():
            not_counted[why].update(names)
    lists: dict[str, list[str]] = defaultdict(list)
    for name, its_labels in labels.items():
        lists[listed(its_labels)].append(name)
    for label, names in lists.items():
        yield by_namespace(UNTESTED, "untested API", f"### Not tested in {text(label)}", names)
    for run in runs:
        if score := options_score(run.coverage):
            unset = [f"- {code(it)}" for it in unset_options(run.coverage)]
            heading = f"### Options in {text(run.label)}\n"
            yield Section(UNTESTED, "note", heading, [f"The sample calls set {score}." + " Never set:" * bool(unset)])
            yield Section(UNTESTED, "API", "", unset)
    for number, (why, members) in enumerate(not_counted.items()):
        yield by_namespace(
            LEFT_OUT, "left-out API", "### Left out of the counts\n\n" * (not number) + text(why), members
        )


def _changes(earlier: Run, run: Run) -> Iterator[Section]:
    """Cells that changed in the same way share a row."""
    heading = f"### From {text(earlier.label)} to {text(run.label)}\n"
    yield Section(CHANGES, "note", heading, [f"{run.changes_headline}."])
    alike: dict[tuple[str, str], list[CellChange]] = defaultdict(list)
    for change in run.all_changes:
        alike[change.direction, without_numbers(change.why)].append(change)
    rows = []
    for direction in DIRECTIONS:
        groups = sorted((it for (its, _), it in alike.items() if its == direction), key=len, reverse=True)
        rows += [_change_row(it, f"{code(str(it[0].key))} {text(it[0].why)}") for it in groups[:MAX_KINDS_OF_CHANGE]]
        if rest := [change for group in groups[MAX_KINDS_OF_CHANGE:] for change in group]:
            rows.append(_change_row(rest, "Changes of other kinds"))
    yield Section(CHANGES, "change", head(["Change", "Cells", "For example", "Ops"]), rows)


def _change_row(changes: Sequence[CellChange], example: str) -> str:
    direction = changes[0].direction
    modes = ", ".join(sorted({mode_title(change.key.mode) for change in changes}, key=str.lower))
    names = some(list(dict.fromkeys(change.key.op for change in changes)), MAX_OPS_OF_CHANGE)
    return row(
        [
            f"**{DIRECTIONS[direction]}**" if direction == "worse" else DIRECTIONS[direction],
            f"{len(changes):,} {text(f'({modes})')}",
            example,
            names,
        ]
    )


def _blockers(runs: Sequence[Run]) -> Iterator[Section]:
    """One table for all runs, with the sentences that its rows share below it."""
    found: dict[tuple[str, str], dict[str, Blocker]] = defaultdict(dict)
    for run in reversed(runs):  # so the last run ranks them
        for blocker in run.blockers:
            found[blocker.name, _particulars(blocker)][run.label] = blocker
    rows = []
    for (name, particulars), in_runs in found.items():
        counts = (str(len(in_runs[run.label].ops)) if run.label in in_runs else "-" for run in runs)
        names = list(dict.fromkeys(op for blocker in in_runs.values() for op in blocker.ops))
        rows.append(row([*counts, code(name), text(particulars), some(names)]))
    counts_head = [f"Ops in {text(run.label)}" for run in runs] if len(runs) > 1 else ["Ops"]
    columns = head([*counts_head, "Kernel or cause", "Why", "Blocked ops"])
    yield Section(BLOCKERS, "blocker", f"### Blockers\n\n{columns}", rows)

    sentences: dict[str, dict[str, None]] = defaultdict(dict)
    for blocker in (blocker for in_runs in found.values() for blocker in in_runs.values()):
        sentences[blocker.causes[0]][blocker.meaning] = None
        answer = source.worst(blocker.in_source) if blocker.in_source else ""
        subject = f"source: {source.LABELS[answer]}" if answer in source.NEXT_STEPS else blocker.causes[0]
        sentences[subject][f"Next: {blocker.next_step}"] = None
    notes = [f"- **{text(subject)}**: {text(' '.join(said))}" for subject, said in sentences.items()]
    yield Section(ANSWER, "note", "", notes)


def _particulars(blocker: Blocker) -> str:
    """Of a kernel: its causes, and what the build and the source have of it."""
    if (kernel := blocker.kernel) is None:
        return ""
    has = kernel.devices.get(blocker.device) or list(kernel.devices)
    said = [", ".join(blocker.causes), f"only {', '.join(has)}" if has else ""]
    said += [f"source: {source.LABELS[source.worst(blocker.in_source)]}"] if blocker.in_source else []
    return "; ".join(filter(None, said))
