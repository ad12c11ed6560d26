// The filters, and the matrix of op by mode. Filters choose rows; a mark always counts all of its cells.
const OPS_PER_PAGE = 100;
const form = byId("filters");
let heldUpBy = null;

// Cells share their pooled values, so each value is searched once.
function searcher(text) {
  const seen = new Map();
  const holds = (value) => (typeof value === "string"
    ? value.toLowerCase().includes(text)
    : Boolean(value) && Object.values(value).some(holds));
  return (value) => seen.get(value) ?? seen.set(value, holds(value)).get(value);
}

function applyFilters() {
  const { text: typed, status, outcome, evidence, mode, dtype, changed } = Object.fromEntries(new FormData(form));
  const text = typed.trim().toLowerCase();
  const found = searcher(text);
  const needsCell = outcome || evidence || mode || dtype;
  const isNamed = (op, entry) => !text || op.name.toLowerCase().includes(text) || found(entry.verdict);
  const hasStatus = (entry) => entry && (!status || entry.verdict.status === status);
  const fits = (op, cell) => {
    const { common } = cell;
    return (!outcome || common.outcome === outcome) && (!evidence || common.evidence === evidence)
      && (!mode || common.mode === mode) && (!dtype || common.dtype === dtype)
      && (isNamed(op, op.entries[cell.run]) || found(cell.case) || found(common) || cell.findings.some(found)
        || (text.includes("[") && `${op.name}[${cell.case}-${common.dtype}-${common.mode}]`.toLowerCase().includes(text)));
  };
  const shown = ops.filter((op) => (!changed || op.changed) && (!heldUpBy || heldUpBy.ops.has(op.name))
    && op.entries.some((entry) => hasStatus(entry)
      && ((!needsCell && isNamed(op, entry)) || entry.cells.some((cell) => fits(op, cell)))));

  const modes = runs.map((run) => run.modes.filter((name) => !mode || name === mode));
  byId("count").textContent = `${number(shown.length)} of ${number(ops.length)} ops${heldUpBy ? `, held up by ${heldUpBy.name}` : ""}`;
  paged(byId("pages"), shown, OPS_PER_PAGE, (page) => byId("matrix").replaceChildren(
    tableHead("op", modes.map((names) => ["status", ...names])),
    el("tbody", {}, page.map((op) => opRow(op, modes, (cell) => fits(op, cell))))));
}

function opRow(op, modes, fits) {
  const open = (wanted, isFirm) => () => openOp(op, fits, wanted, isFirm);
  const markView = (run, mode) => {
    const packed = op.entries[run]?.marks[runs[run].modes.indexOf(mode)];
    if (!packed) return el("td");
    const [{ passed, total, worst, rest, evidence, is_full }, text] = packed;
    const [style, symbol] = look(worst, is_full);
    return el("td", { "data-mode": modeName(mode) }, el("button", {
      class: `mark ${style}`,
      tabindex: -1, // the arrow keys reach it, so that Tab takes one stop for a row
      "aria-label": `${op.name}, ${modeName(mode)}: ${text}`,
      title: text,
      onclick: open((cell) => cell.run === run && cell.common.mode === mode, true),
    },
    `${symbol} ${passed}/${total}`,
    el("small", {}, evidence === "none" ? "no evidence" : evidence),
    rest && el("small", {}, rest.replace(/,.*/, " …"))));
  };
  return el("tr", {},
    el("th", { scope: "row" },
      el("button", { class: "name", onclick: open((cell) => cell.common.mode === "pir") }, op.name),
      op.changed && el("span", { class: "tag" }, "changed")),
    modes.flatMap((names, run) => [
      el("td", { class: "first verdict", ...(runs.length > 1 && { "data-run": runs[run].label }) }, verdictView(op.entries[run])),
      ...names.map((mode) => markView(run, mode)),
    ]));
}

function restart(blocker) {
  form.reset();
  heldUpBy = blocker;
  applyFilters();
}

for (const button of document.querySelectorAll("[data-blocker]")) {
  button.onclick = () => {
    const [name, names] = runs[button.dataset.run].blockers[button.dataset.blocker];
    restart({ name, ops: new Set(names) });
    byId("explorer").scrollIntoView();
    byId("matrix").querySelector("button").focus({ preventScroll: true });
  };
}
form.elements.text.oninput = applyFilters;
form.onchange = (event) => event.target.type !== "search" && applyFilters();
form.onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => restart(null);
arrowKeys(byId("matrix"));
applyFilters();
byId("explorer").hidden = false;
