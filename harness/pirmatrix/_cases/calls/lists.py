"""From call lists to jobs."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..._data import dtypes
from ..._data.errors import UsageError
from ..._data.plan import UNKNOWN_DTYPE, Job
from ..._data.results import Cell, Refusal
from ..._data.text import printable, shortened
from ..call_syntax import OPTIMIZERS, BadCall, Call, parse
from ..optimizers.lines import OptimizerLine, admit_optimizer
from .caller import CallLine
from .policy import admit

MAX_LINE = 2**16
# What PaddleAPITest's logs put before a call: "[Pass] ", "[accuracy error] backward " or "DATE GPU 0 test begin: ".
_LOG_PREFIX = re.compile(r"(?:[^(]*?test begin:|\[[^(\]]*\][^(]*?)\s*(?=\bpaddle\.)")


def jobs_in(paths: Iterable[str], refuse: Callable[[Refusal], None], lines: Iterable[str] = ()) -> Iterator[Job]:
    """One job for each line. Its case is named by a digest of the call, so that it outlasts edits to the file.

    `lines` were given one by one, so a bad one is a usage error.
    """
    repeats: Counter[str] = Counter()

    def jobs(line: str) -> list[Job]:
        logged = _LOG_PREFIX.match(line[:200]) if len(line) <= MAX_LINE else None
        call = admitted(line := line[logged.end() :] if logged else line)
        case = hashlib.sha256(repr(call).encode()).hexdigest()[:10]
        if logged and repeats[case]:  # a log names a call as it begins, and again as it ends
            return []
        repeats[case] += 1
        name = case + (f".{repeats[case]}" if repeats[case] > 1 else "")
        return [_job(call, call.api, name, line, repeats[case])]

    for path in paths:
        for number, line in enumerate(_lines(Path(path)), start=1):
            try:
                yield from jobs(line) if line and not line.startswith("#") else []
            except BadCall as why:
                refuse(Refusal(path, number, printable(str(why))))
    for line in lines:
        try:
            yield from jobs(line.strip())
        except BadCall as why:
            raise UsageError(f"--call {shortened(line.strip(), 80)}: {why}") from None


def job_of(cell: Cell) -> Job:
    """For a line that a results file holds, which is checked as one from a list is. Raises `BadCall`."""
    call = admitted(cell.call)
    return _job(call, cell.op, cell.case, cell.call, cell.occurrence).plain


def _job(call: Call, op: str, case: str, line: str, occurrence: int) -> Job:
    if call.namespace == OPTIMIZERS:
        return Job(op, case, "float32", OptimizerLine(line, occurrence))
    return Job(op, case, dtype_of(call), CallLine(line, occurrence))


def _lines(path: Path) -> Iterator[str]:
    """Each without its margins. Of one that is too long, only enough is kept to show that."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            while line := file.readline(MAX_LINE + 2):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = file.readline(MAX_LINE)
                yield line if len(line.rstrip("\n")) > MAX_LINE else line.strip().lstrip("\ufeff")
    except OSError as error:
        raise UsageError(f"--calls {path}: {error.strerror}") from None


def admitted(line: str) -> Call:
    if len(line) > MAX_LINE:
        raise BadCall(f"longer than the limit of {MAX_LINE:,} characters")
    if re.search("[\0\ufffd\udc80-\udcff]", line):
        raise BadCall("not UTF-8 text. Save the file as UTF-8.")
    call = parse(line)
    (admit_optimizer if call.namespace == OPTIMIZERS else admit)(call)
    return call


def dtype_of(call: Call) -> str:
    names = [tensor.dtype for tensor in call.tensors]
    return next(filter(dtypes.precision, names), names[0] if names else UNKNOWN_DTYPE)
