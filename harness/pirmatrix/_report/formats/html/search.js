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

// `ops` are those to show, best matches first, and `untested` the APIs that the text names and some run never tested.
// `fits(op, cell)` says whether a cell is one of those asked for.
function matching({ text = "", status, outcome, evidence, mode, dtype, run, namespace, changed, direction, alone, blocker }) {
  const search = searcher(text);
  const isId = text.includes("[");
  const named = new Set(search ? ops.filter((op) => search.isInName(op.name)) : ops);
  const blocked = runs.map((it) => new Set(it.blockers.filter(([name]) => name === blocker).flatMap(([, names]) => names)));
  const entryFits = (op, entry) => (!run || entry.run === run - 1) && (!status || entry.verdict?.status === status)
    && (!blocker || blocked[entry.run].has(op.name));
  const isNamed = (op, entry) => named.has(op) || search.isIn(entry.verdict);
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
  const shown = ops.filter((op) => (!changed || isChanged(op)) && (!namespace || op.namespaces.includes(namespace))
    && op.entries.some((entry) => entryFits(op, entry)
      && ((!needsCell && entry.verdict && isNamed(op, entry)) || entry.cells.some((cell) => cellFits(op, cell)))));
  return {
    ops: search ? sortedBy(shown, (op) => (named.has(op) ? [search.isName(op.name) ? 0 : 1] : [2])) : shown,
    untested: search ? [...new Set(runs.flatMap((it) => it.untested))].filter(search.isInName) : [],
    fits: (op, cell) => Boolean(entryFits(op, op.entries[cell.run]) && cellFits(op, cell)
      && (!changed || cell.common.direction) && (!blocker || cell.common.blockers?.includes(blocker))),
  };
}
