"""The words for what a source tree says of the kernels that a build lacks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .._data.results import SHORT_COMMIT, Cell, OpVerdict, Results
from .._data.source import Source, SourceKernel
from .._data.text import counted, listed

# Each is worse news than the one before.
LABELS = {
    "phi": "phi kernel",
    "other-dtypes": "other dtypes only",
    "fluid": "fluid only",
    "unread": "not readable",
    "none": "none anywhere",
}
NEXT_STEPS = {
    "phi": "Run on a build and device that have the source's kernel.",
    "other-dtypes": "Add the dtype to the kernel's registration.",
    "fluid": "Rewrite the kernel as a phi function under paddle/phi/kernels, with an InferMeta.",
    "none": "Write a kernel, and register it with PD_REGISTER_KERNEL.",
}


@dataclass(frozen=True)
class SourceRow:
    name: str
    answer: str
    text: str
    details: str
    ops: list[str]


def rows(results: Results) -> list[SourceRow]:
    """One for each kernel, those with the most work left first."""
    found: dict[tuple[str, str], SourceRow] = {}
    for op in results.ops:
        for it in op.source:
            row = SourceRow(
                f"{it.name} ({it.dtype})" if it.dtype else it.name, it.answer, sentence(it), details(it), []
            )
            found.setdefault((it.name, it.dtype), row).ops.append(op.name)
    return sorted(found.values(), key=lambda row: (-list(LABELS).index(row.answer), row.name))


def notes(results: Results) -> list[str]:
    """Which tree it is, how far it can speak for the build, and the count of each answer."""
    if (source := results.source) is None:
        return []
    said = [f"The source in {source.path} was read, not built or run, so it makes no op migrated."]
    said += filter(None, [_commit_note(source, results.build.commit)])
    if source.unread:
        said.append(
            f"{counted(len(source.unread), 'place')} in it could not be read, so it may have more kernels. "
            "`pirmatrix kernels --source` lists them."
        )
    counts = Counter(worst(holding_up(op)) for op in results.ops if op.status == "blocked" and op.source)
    if counts:
        parts = (f"{label} for {counts[answer]:,}" for answer, label in LABELS.items() if counts[answer])
        said.append(f"Of {counted(counts.total(), 'op')} blocked by a kernel, the source says: {', '.join(parts)}.")
    return said


def op_note(op: OpVerdict) -> str:
    return f"source: {LABELS[worst(holding_up(op))]}" if op.source and op.status == "blocked" else ""


def of_cell(op: OpVerdict, cell: Cell, device: str) -> str:
    wanted = {(kernel.name, dtype) for kernel, dtype in cell.missing_kernels(device)}
    return " ".join(f"{it.name}: {sentence(it)}" for it in op.source if (it.name, it.dtype) in wanted)


def holding_up(op: OpVerdict) -> list[SourceKernel]:
    """A dtype that no mode can run holds nothing up."""
    return [it for it in op.source if it.dtype not in op.gaps] or op.source


def worst(kernels: Iterable[SourceKernel]) -> str:
    return max((it.answer for it in kernels), key=list(LABELS).index)


def sentence(kernel: SourceKernel) -> str:
    if kernel.answer == "unread":
        return f"Not readable: the source names it at {listed(map(str, kernel.unread[:1]))}."
    if (found := kernel.registration) is None:
        return "None anywhere: the source has no kernel of this name, for any device."
    device, place = found.device.upper(), f"{found.file}:{found.line}"
    if kernel.answer == "other-dtypes":
        return f"The source has no {kernel.dtype} kernel either. Its {device} {found.kind} kernel is at {place}."
    if kernel.answer == "fluid":
        return f"Fluid only: the source's {device} kernel is an old-style one, at {place}."
    lead = "This build leaves the kernel out; the source" if kernel.left_out else "The source"
    return f"{lead} has {'an' if device[0] in 'AIOX' else 'a'} {device} phi kernel at {place}."


def details(kernel: SourceKernel) -> str:
    said = []
    if found := kernel.registration:
        said += [f"Compiled if {'; '.join(found.conditions)}."] if found.conditions else []
        said.append(f"Dtypes: {', '.join(found.dtypes)}. Devices: {', '.join(kernel.devices)}.")
        said += [f"Backward: {', '.join(kernel.backward)}."] if kernel.backward else []
    said.append(f"PIR operator: {f'{kernel.pir.file}:{kernel.pir.line}' if kernel.pir else 'none found'}.")
    return " ".join(said)


def _commit_note(source: Source, built: str) -> str:
    own, other = source.commit[:SHORT_COMMIT], built[:SHORT_COMMIT]
    is_known = built not in ("", "unknown", "Unknown")
    if source.commit and is_known:
        if source.commit.startswith(built):
            return ""
        return f"Its commit, {own}, is not the build's, {other}, so their kernels may differ."
    if source.commit:
        return f"Its commit is {own}. The build's is not known, so their kernels may differ."
    return "Its commit is not known, so it may not be the build's" + (f", {other}." if is_known else ".")
