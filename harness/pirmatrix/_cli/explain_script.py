"""The last part of `pirmatrix explain`: the smallest case, its script and its bug report."""

from pathlib import Path

from rich.console import Console

from .._data.files import write_atomically
from .._data.text import counted
from .._explain.issue import MAX_CHARACTERS, Issue, issue_text
from .._explain.reduction import reduced
from .._explain.replay import Replay, replay
from .._explain.rerun import Rerun
from .._explain.script import stand_in_caveat
from .._explain.smallest import smallest
from .._explain.syntax_trees import Unquotable
from .._report.faults import wording
from .._report.faults.grouping import distinct_faults
from .._report.markdown_text import code, escape
from .explain_output import heading, say


def smallest_form(console: Console, rerun: Rerun, seconds: float) -> Rerun:
    """Of a model, one operator. Of a generated program, fewer of them. Of any other case, smaller inputs."""
    if rerun.seen and rerun.seen.case.parts:
        is_of_a_pass = rerun.location and rerun.location.difference.pass_ and rerun.seen.case.parts == "layers"
        return (None if is_of_a_pass else _reduced(console, rerun)) or rerun
    if rerun.judged and rerun.job.maker.listing(rerun.job.key(rerun.settings.seed)):
        small = Rerun(rerun.runner, rerun.runner.smallest(rerun.judged).seen.job, rerun.cell.mode)
        return small if small.cell.failed else rerun
    return _shrunk(console, rerun, seconds) if seconds else rerun


def _reduced(console: Console, rerun: Rerun) -> Rerun | None:

    heading(console, "One operator")
    alone = reduced(rerun, rerun.location) if rerun.location and rerun.location.suspects else None
    if alone is None or alone.fault is None:
        say(console, "No single operator was found that shows the fault by itself.")
        return None
    say(console, f"{alone.job.op} shows a fault by itself, on the inputs that it has in the model:")
    for line in alone.fault.finding.message.splitlines():
        say(console, line, indent=4)
    return alone


def _shrunk(console: Console, rerun: Rerun, seconds: float) -> Rerun:

    heading(console, "Shrinking")
    found = smallest(rerun, seconds)
    say(console, found.text)
    if found.rerun is not rerun and found.rerun.fault:
        for line in found.rerun.fault.finding.message.splitlines():
            say(console, line, indent=4)
    return found.rerun


def write_script(console: Console, rerun: Rerun, path: Path, issue: Path | None) -> None:

    heading(console, "Script")
    try:
        script = rerun.script()
    except Unquotable as reason:
        say(console, f"None is written{', and so no bug report' * bool(issue)}: {reason}.")
        return
    assert rerun.fault is not None
    write_atomically(path, script.encode())
    finding = rerun.fault.finding
    which = f", for the {finding.kind} finding" + f" on {finding.subject}" * bool(finding.subject)
    say(console, f"Wrote {path} ({counted(len(script.splitlines()), 'line')}){which * (len(rerun.cell.findings) > 1)}.")
    if len(script) > MAX_CHARACTERS:
        say(console, "Its arrays make it too long to paste into an issue, so attach it.")
    if rerun.reads_junk:
        say(console, "The fault depends on what fresh or freed memory holds, so the script fills that with junk.")
    rerun.runner.close()  # so that the script has the device to itself
    found = replay(script, rerun.fault, rerun.cell.parameters, rerun.settings)
    if found.shows_fault:
        say(console, f"Run here, it shows the fault: it {found.ending}", "green")
    else:
        say(console, f"Run here, it does not show the fault: it {found.ending}", "yellow")
    if rerun.cell.stand_ins:
        say(console, stand_in_caveat(rerun.cell.stand_ins), "yellow")
    if issue:
        write_atomically(issue, issue_text(_issue(rerun, script, path, found), rerun.host).encode())
        say(console, f"Wrote {issue}, a bug report. Its first heading is the title.")


def _issue(rerun: Rerun, script: str, path: Path, replayed: Replay) -> Issue:
    assert rerun.fault is not None
    cell, finding = rerun.cell, rerun.fault.finding
    faults = [it for it in distinct_faults({cell.op: [cell, *rerun.others]}) if cell in it.cells]
    fault = next((it for it in faults if any(one.finding is finding for one in it.sightings)), faults[0])
    called = f" It shows in {code(cell.op)}." * (fault.origin != cell.op)
    notes = [rerun.pass_search.text] if rerun.pass_search and rerun.pass_search.cure else []
    notes += [stand_in_caveat(cell.stand_ins)] * bool(cell.stand_ins)
    description = [
        f"{code(fault.origin)}: {escape(wording.sentence(fault))}.{called}",
        *map(escape, [wording.proof(fault), *notes]),
    ]
    return Issue(escape(f"{fault.origin}: {wording.sentence(fault)}"), description, script, path.name, replayed)
