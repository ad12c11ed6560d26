"""A fault as a bug report, under the headings of Paddle's template."""

import platform
import re
from dataclasses import dataclass
from pathlib import Path

from .._data.files import start_of
from .._data.host import Host
from .._data.text import printable
from .replay import Replay

MAX_CHARACTERS = 65_000  # GitHub takes 65,536
MAX_PRINTED_LINES, MAX_LINE = 40, 400
MARK = "<!-- Written by pirmatrix explain. The first heading is the title. -->"


@dataclass(frozen=True)
class Issue:
    """Its prose is Markdown already."""

    title: str
    description: list[str]
    script: str
    script_name: str
    replay: Replay


def holds_issue(path: Path) -> bool:
    return start_of(path).lstrip("\ufeff").startswith(MARK)


def issue_text(issue: Issue, host: Host) -> str:
    versions = [
        f"{host.build.with_commit}, on {host.device}",
        *(f"{name} {', '.join(found)}" for name, found in host.libraries.items()),
        f"{platform.system()} {platform.machine()}",
        *(f"{name}={value}" for name, value in host.flags.items()),
    ]
    lines = issue.replay.printed.splitlines()
    printed = [f"... {len(lines) - MAX_PRINTED_LINES:,} lines before these"] * (len(lines) > MAX_PRINTED_LINES)
    printed += [line[:MAX_LINE] for line in lines[-MAX_PRINTED_LINES:]]
    caveat = "" if issue.replay.shows_fault else "**Run by itself, the script did not show the fault.** "

    def with_script(script: str) -> str:
        parts = [MARK, f"# {issue.title}", "### bug描述 Describe the Bug", *issue.description, script]
        parts += [f"{caveat}What it printed:", _fenced("\n".join([*printed, f"[the script {issue.replay.exit}]"]))]
        parts += ["### 其他补充信息 Additional Supplementary Information", _fenced("\n".join(versions))]
        return "\n\n".join(parts) + "\n"

    whole = with_script(_fenced(issue.script.rstrip(), "python"))
    attached = f"The script is too long to paste, so it is attached:\n\n{_fenced(issue.script_name)}"
    return whole if len(whole) <= MAX_CHARACTERS else with_script(attached)


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"
