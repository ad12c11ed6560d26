"""A script that shows one fault with Paddle and NumPy alone."""

import io
import re
import sys
import textwrap
import tokenize
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._data.files import start_of
from .._data.host import Host
from .._data.text import listed, printable, with_parameter_names
from .checks import ABSENT, ENDINGS, OUTLINE, check, complaint
from .literals import HELPERS
from .recipe import Reproduction

SCRIPTED_KINDS = (
    *ENDINGS,
    *("value", "grad", "missing-grad", "shape", "dtype", "declared-shape", "declared-dtype"),
    *("structure", "input-changed", "not-finite"),
)
WIDTH = 116
CANNOT_RUN = 125
PROMISE = "Exits with 0 once that is fixed."  # in every script's header
_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_JUNK = "ctypes.CDLL(None).mallopt(-6, 165)  # glibc now fills fresh and freed memory with junk, which this fault reads"


def stand_in_caveat(names: Sequence[str]) -> str:
    return (
        f"This was seen around a stand-in for {listed(names)}, as this build has no such CPU kernel. "
        "The script needs a build with the real kernel, and that build's device in paddle.set_device."
    )


def holds_script(path: Path) -> bool:
    start = start_of(path)
    return start.startswith("# ") and f"\n# {PROMISE}" in start


def script_text(repro: Reproduction, host: Host, timeout: float, cure: dict[str, object], reads_junk: bool) -> str:
    """`cure` holds the flags with which the fault goes away."""
    recipe, kind = repro.recipe, repro.fault.finding.kind
    device = f"{host.device}:{host.cards[0]}" if host.cards else "cpu"
    lines = [*recipe.variables, "", f"place = paddle.set_device({device!r})"]
    lines += [f"# paddle.set_flags({cure})  # with this the fault goes away".replace("'", '"')] if cure else []
    lines += [_JUNK] if reads_junk else []
    lines += [] if recipe.seed is None else [f"paddle.seed({recipe.seed})"]
    if kind == "timeout":
        lines.append(f"faulthandler.dump_traceback_later({timeout:g}, exit=True)  # a hang ends here, with status 1")
    if kind in ENDINGS:
        lines.append("print('expected: it runs to the end', flush=True)")
    lines += [*map(_wrapped, recipe.steps.splitlines()), "", *check(repro)]
    *helpers, call, results = recipe.definitions
    parts = [*helpers, *("\n".join(map(_wrapped, it.splitlines())) for it in (call, results)), "\n".join(lines)]
    for name, helper in {"outline": OUTLINE, "absent": ABSENT, **HELPERS}.items():
        if any(re.search(rf"(?<![\w.]){name}\(", part) for part in parts):
            parts.insert(0, helper)
    body = _double_quoted("\n\n\n".join(parts) + "\n")
    used = [
        name
        for name in ("base64", "ctypes", "faulthandler", "os", "tempfile", "zlib")
        if re.search(rf"\b{name}\.", body)
    ]
    imports = _imports([*recipe.imports, *used, "sys"], host.environment(), _exit_hook(repro))
    named = with_parameter_names(f"{_header(repro)}\n\n{imports}\n\n\n{body}", repro.case.parameters)
    where = f"building for {host.device} without running" if repro.dry_run else f"on {host.device}"
    return f"{_commented([f'{repro.cell.id} fails on {host.build.with_commit}, {where}.'])}\n{named}"


def _header(repro: Reproduction) -> str:
    cell = repro.cell
    paragraphs = [
        PROMISE,  # second, since Python would read an encoding from a message here
        *repro.fault.finding.message.splitlines(),
        *(["The inputs are the plainest that were found to show the cell's fault."] if repro.is_shrunk else []),
        *([stand_in_caveat(cell.stand_ins)] if cell.stand_ins else []),
        *(["The fault does not show in every run."] if "flaky" in cell.causes else []),
    ]
    return _commented(paragraphs)


def _commented(paragraphs: Iterable[str]) -> str:
    return "\n".join(f"# {line}" for text in paragraphs for line in textwrap.wrap(printable(text), WIDTH))


def _exit_hook(repro: Reproduction) -> str:
    """Before Paddle is imported, which may fail too."""
    finding, failure = repro.fault.finding, repro.fault.trial.failure
    if finding.kind == "exception" and failure:
        is_fault = f"kind.__name__ == {failure.type!r}"
        if failure.type in ("AttributeError", "TypeError"):  # as a build raises that lacks the API or an option
            phrase = max(re.findall(r"[A-Za-z_' ]+", (failure.cause or failure).text[-400:]), key=len, default="")
            is_fault += f" and {phrase.strip()[-60:]!r} in str(error)"
    else:
        is_fault = "" if finding.kind in ENDINGS else f"str(error) == {complaint(finding)!r}"
    status = f"1 if {is_fault} else {CANNOT_RUN}" if is_fault else CANNOT_RUN
    return _double_quoted(
        f"\ndef on_error(kind, error, trace):  # {CANNOT_RUN}: this build cannot run the script. git bisect skips it\n"
        f"    sys.__excepthook__(kind, error, trace)\n    sys.exit({status})\n\n\nsys.excepthook = on_error"
    )


def _imports(modules: Iterable[str], environment: dict[str, str], before_paddle: str) -> str:
    """The standard library comes first, as it must: Paddle 2.6 breaks a zlib that is loaded after it."""
    names = {*modules, *(["os"] if environment else [])}
    standard = sorted(name for name in names if name.partition(".")[0] in sys.stdlib_module_names)
    groups = [
        [f"import {name}" for name in standard],
        [f'os.environ["{name}"] = "{value}"' for name, value in environment.items()],
        [before_paddle],
        ["import numpy as np", "import paddle", *(f"import {name}" for name in sorted(names.difference(standard)))],
    ]
    return "\n\n".join("\n".join(group) for group in groups if group)


def _wrapped(line: str) -> str:
    """Broken after commas, where brackets allow it."""
    rows, depth, margin = [""], 0, " " * (len(line) - len(line.lstrip()) + 4)
    for piece in re.findall(rf"(?:{_STRING}|#.*|[^,])*,?", line) if "\n" not in line else [line]:
        if depth and len(rows[-1]) + len(piece) > WIDTH:
            rows.append(margin + piece.lstrip())
        else:
            rows[-1] += piece
        code = re.sub(_STRING, "", piece)
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return "\n".join(rows)


def _double_quoted(source: str) -> str:
    """`repr` prefers single quotes, and Paddle's style does not."""
    lines = [list(line) for line in source.split("\n")]
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.STRING and re.fullmatch(r"'[^'\"\\]*'", token.string):
            line = lines[token.start[0] - 1]
            if not re.search(r"\bf\"", token.line):  # it may be inside an f-string
                line[token.start[1]] = line[token.end[1] - 1] = '"'
    return "\n".join(map("".join, lines))
