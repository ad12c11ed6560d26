// Which ops and cells a view asks for.

// "BatchNorm" becomes "batch_norm". "paddle" goes, since it is in every name and holds "add" and "pad".
const folded = (text) => text.replace(/([a-z])(?=[A-Z])/g, "$1_").toLowerCase().replaceAll("paddle", " ");

// A name may hold the text anywhere. In other text, which is much longer, it has to start a word.
function searcher(typed) {
  const words = folded(typed.slice(0, 500)).match(/[\p{L}\p{N}]+/gu);
  if (!words) return null;
  const pattern = words.map((word) => [...word].join("_?")).join("[^\\p{L}\\p{N}]*");
  const [anywhere, atStart, whole] = [pattern, `(?<![a-z])${pattern}`, `(^|\\.)${pattern}$`].map((source) => new RegExp(source, "u"));
  const seen = new Map(); // cells share their pooled values, so each value is searched once
  const holds = (value) => (typeof value === "string" ? atStart.test(folded(value)) : Boolean(value) && Object.values(value).some(holds));
  return {
    isInName: (name) => anywhere.test(folded(name)),
    isName: (name) => whole.test(folded(name)),
    isIn: (value) => seen.get(value) ?? seen.set(value, holds(value)).get(value),
  };
}

// An API may have another name than its op, and several APIs one op.
function rowsOfApis(byNamespace, namespace) {
  const chosen = Object.entries(byNamespace).filter(([name]) => namespace === "*" || name === namespace);
  return chosen.flatMap(([, apis]) => Object.entries(apis)).map(([api, name]) => ({ ...opNamed.get(name), api }));
}

// `ops` are those to show, best matches first. `untested` and `leftOut` are APIs that the text names, and that have no op.
// `fits(op, cell)` says whether a cell is one of those asked for.
function matching({ text = "", status, outcome, evidence, mode, dtype, run, namespace, changed, direction, alone, ...linked }) {
  const { blocker, fault, spread, apis } = linked;
  const search = searcher(text);
  const isId = text.includes("[");
  const offered = apis ? rowsOfApis(runs[(run || 1) - 1].migrated, apis) : ops;
  const named = new Set(search ? offered.filter((op) => search.isInName(op.api ?? op.name)) : offered);
  const blocked = runs.map((it) => new Set(it.blockers.filter(([name]) => name === blocker).flatMap(([, names]) => names)));
  const entryFits = (op, entry) => (!run || entry.run === run - 1) && (!status || entry.verdict?.status === status)
    && (!blocker || blocked[entry.run].has(op.name)) && (!spread || entry.verdict?.spread === spread)
    && (!fault || entry.faults.some(({ place }) => place === Number(fault)));
  const isNamed = (op, entry) => named.has(op) || search.isIn(entry.verdict) || entry.faults.some((it) => search.isInName(it.origin));
  const cellFits = (op, cell) => {
    const { common } = cell;
    return (!outcome || common.outcome === outcome) && (!evidence || common.evidence === evidence)
      && (!mode || common.mode === mode) && (!dtype || common.dtype === dtype)
      && (!direction || common.direction === direction) && (!alone || common.is_pir_alone)
      && (isNamed(op, op.entries[cell.run]) || [cell.case, cell.call, common, ...cell.findings].some(search.isIn)
        || (isId && search.isInName(idOf(op, cell))));
  };
  const isChanged = (op) => (run > 1 ? op.changed.includes(run - 1) : op.changed.length > 0);
  const needsCell = outcome || evidence || mode || dtype || direction || alone;
  const shown = offered.filter((op) => (!changed || isChanged(op)) && (!namespace || op.namespaces.includes(namespace))
    && op.entries.some((entry) => entryFits(op, entry)
      && ((!needsCell && entry.verdict && isNamed(op, entry)) || entry.cells.some((cell) => cellFits(op, cell)))));
  return {
    ops: search ? sortedBy(shown, (op) => (search.isName(op.name) ? [0, op.name.split(".").length] : [named.has(op) ? 1 : 2])) : shown,
    untested: search ? [...new Set(runs.flatMap((it) => it.untested))].filter(search.isInName) : [],
    leftOut: search ? Object.entries(runs.at(-1).leftOut).filter(([name]) => search.isName(name)) : [],
    fits: (op, cell) => Boolean(entryFits(op, op.entries[cell.run]) && cellFits(op, cell)
      && (!changed || cell.common.direction) && (!blocker || cell.common.blockers?.includes(blocker))
      && (!fault || op.entries[cell.run].faults.some((it) => it.place === Number(fault) && it.cell === keyOf(cell)))),
  };
}
