// The matrix of op by mode, with a row for each run. Filters choose ops; a mark always counts all of its cells.
const OPS_PER_PAGE = 100;
arrowKeys(byId("matrix"));

function drawMatrix(found, { mode, page, apis }) {
  const start = ((parseInt(page) || 1) - 1) * OPS_PER_PAGE;
  const draw = (some) => {
    const used = new Set(some.flatMap(cellsOf).map((cell) => cell.common.mode));
    const modes = data.modes.filter((name) => used.has(name) && (!mode || name === mode));
    const head = tableHead(["op", isComparison ? "run and status" : "status", ...modes.map(modeName)]);
    byId("matrix").replaceChildren(...(some.length ? [head] : []), ...some.map((op) => opRows(op, modes, found.fits)));
  };
  byId("count").textContent = apis ? `${number(found.ops.length)} APIs` : `${number(found.ops.length)} of ${number(ops.length)} ops`;
  byId("untested").textContent = found.untested.length ? `Never tested${isComparison ? " in some run" : ""}: ${found.untested.join(", ")}` : "";
  byId("left-out").textContent = found.leftOut.map(([name, why]) => `${name} is not counted. ${why}.`).join(" ");
  byId("nothing").hidden = found.ops.length > 0 || !ops.length;
  paged(byId("pages"), found.ops, OPS_PER_PAGE, draw, start, (to) => go({ ...view, page: to && to / OPS_PER_PAGE + 1 }));
}

function opRows(op, modes, fits) {
  const open = (cells) => () => go(viewOfCell(op, firstToShow(op, cells, fits)));
  const markView = (entry, mode) => {
    const cells = entry.cells.filter((cell) => cell.common.mode === mode);
    if (!cells.length) return el("td");
    const [{ passed, total, worst, rest, evidence, is_full }, text] = entry.marks[runs[entry.run].modes.indexOf(mode)] ?? [{}, data.missing];
    const [style, symbol] = look(worst, is_full);
    const tags = changeTags(cells).filter(Boolean);
    const said = [text, ...tags.map((tag) => tag.textContent)].join(", ");
    return el("td", { "data-mode": modeName(mode) }, el("button", {
      class: `mark ${style}`,
      tabindex: -1, // the arrow keys reach it, so that Tab takes one stop for an op
      "aria-label": `${op.name}, ${modeName(mode)}${isComparison ? `, ${runs[entry.run].label}` : ""}: ${said}`,
      title: [said, total && `${evidenceName(evidence)}: ${data.evidence[evidence]}`].filter(Boolean).join("\n"),
      onclick: open(cells),
    },
    total && [`${symbol} ${passed}/${total}`, el("small", {}, evidenceName(evidence))],
    rest && el("small", {}, rest.replace(/,.*/, " …")),
    tags));
  };
  const name = el("th", { scope: "rowgroup", rowspan: runs.length },
    el("button", { class: "name", "data-op": op.name, onclick: open(cellsOf(op)) }, op.api ?? op.name),
    op.api && op.api !== op.name && el("small", { class: "soft" }, ` as ${op.name}`), changeTags(cellsOf(op)));
  return el("tbody", {}, op.entries.map((entry) => el("tr", {},
    !entry.run && name, el("td", { class: "verdict" }, verdictView(entry)), modes.map((mode) => markView(entry, mode)))));
}
