"""How much of the build's public API a run tested, by namespace."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._data.results import Namespace, Results

COVERAGE_COLUMNS = ("tested", "compared", "migrated")
COVERAGE_LEGEND = "Compared: Paddle's own kernels ran under PIR, and their values were checked."


@dataclass(frozen=True)
class NamespaceCoverage:
    """Its APIs, each group within the one before. Names are dotted in full."""

    namespace: str
    total: int  # the public functions and layers, less those that are left out
    tested: int  # some cell of it was run
    compared: int  # PIR's values were compared on the build's own kernels, whether or not they agree
    migrated: dict[str, str]  # every op that tests it is `migrated`. Each with the first of those
    untested: list[str]
    left_out: dict[str, str]  # why, by name
    options: int
    unset_options: dict[str, list[str]]  # by API, those that no sample call sets


def coverage(results: Results) -> list[NamespaceCoverage]:
    """Empty unless the run asked for the whole API and no shard is missing."""
    if not results.namespaces or (results.shards and results.shards.missing):
        return []
    ran, compared = set(), set()
    for cell in results.cells:
        if "interrupted" not in cell.causes:
            ran.add(cell.op)
        is_compared = cell.outcome in ("pass", "mismatch") and "self-compared" not in cell.causes
        if cell.is_pir and is_compared and cell.evidence == "kernel":
            compared.add(cell.op)
    migrated = {op.name for op in results.ops if op.status == "migrated"}
    return [_counted(namespace, ran, compared, migrated) for namespace in results.namespaces]


def coverage_rows(found: Sequence[NamespaceCoverage]) -> list[list[str]]:
    """A namespace, and n/m for each of `COVERAGE_COLUMNS`. The last row is for all of them."""
    counts = {it.namespace: (it.total, it.tested, it.compared, len(it.migrated)) for it in found}
    rows = [*counts.items(), ("All", tuple(map(sum, zip(*counts.values(), strict=True))))]
    return [[name, *(f"{count}/{total}" for count in parts)] for name, (total, *parts) in rows]


def left_out(found: Iterable[NamespaceCoverage]) -> dict[str, list[str]]:
    """The APIs that are not counted, by reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for namespace in found:
        for name, why in namespace.left_out.items():
            names[why].append(name)
    return names


def options_score(found: Sequence[NamespaceCoverage]) -> str:
    """n/m that a sample call sets. Empty for results that do not say."""
    total = sum(it.options for it in found)
    unset = sum(len(names) for it in found for names in it.unset_options.values())
    return f"{total - unset}/{total}" if total else ""


def unset_options(found: Iterable[NamespaceCoverage]) -> list[str]:
    """Each API that has any, as in `paddle.sum(dtype, keepdim)`."""
    return [f"{api}({', '.join(names)})" for it in found for api, names in it.unset_options.items()]


def kernel_scores(results: Results) -> dict[str, str]:
    """n/m of the device's "kernels" that ran, and of its "kernel-dtypes". Empty for results that do not say."""
    if (found := results.kernels) is None:
        return {}
    pairs = sum(map(len, found.ran.values()))
    return {"kernels": f"{len(found.ran)}/{len(found.names)}", "kernel-dtypes": f"{pairs}/{found.pairs}"}


def kernels_sentence(results: Results) -> str:
    scores = kernel_scores(results).values()
    return "Kernels run under PIR: {}. Pairs of kernel and dtype: {}.".format(*scores) if scores else ""


def unrun_kernels(results: Results) -> list[str]:
    return [name for name in found.names if name not in found.ran] if (found := results.kernels) else []


def namespace_of(op_name: str) -> str:
    """Empty for an op that is not named by its API, such as a built-in one or a saved model."""
    return op_name.rpartition(".")[0] if op_name.startswith("paddle.") else ""


def _counted(namespace: Namespace, ran: set[str], compared: set[str], migrated: set[str]) -> NamespaceCoverage:
    prefix = f"{namespace.name}."
    reasons = {name: why for why, names in namespace.left_out.items() for name in names}
    ops = {
        prefix + name: ran.intersection([prefix + name, *namespace.ops.get(name, ())])
        for name in namespace.public
        if name not in reasons
    }
    judged = {api: its_ops for api, its_ops in ops.items() if its_ops & compared}
    return NamespaceCoverage(
        namespace.name,
        total=len(ops),
        tested=sum(map(bool, ops.values())),
        compared=len(judged),
        migrated={api: api if api in its else min(its) for api, its in judged.items() if its <= migrated},
        untested=[name for name, its_ops in ops.items() if not its_ops],
        left_out={prefix + name: reasons[name] for name in sorted(reasons)},
        options=namespace.options,
        unset_options={prefix + name: it for name, it in namespace.unset_options.items()},
    )
