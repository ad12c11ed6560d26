// The data that data.py packed, and small helpers. Text only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { pool, runs } = data;
const isComparison = runs.length > 1;

const unpackedCell = (run, [caseName, common, graph, findings, subjects, ...ratios]) => ({
  run,
  case: pool[caseName][0],
  call: pool[caseName][1],
  isListed: pool[caseName][2],
  arguments: pool[caseName][3],
  common: pool[common],
  graph: pool[graph],
  findings: findings.map((index) => pool[index]),
  subjects: pool[subjects],
  ratios,
});
const ops = data.ops.map(([name, changed, namespaces, entries]) => ({
  name,
  changed,
  namespaces: pool[namespaces],
  entries: entries.map(([verdict, marks, cells], run) => ({
    run,
    verdict: pool[verdict],
    marks: marks.map((index) => pool[index]),
    cells: cells.map((cell) => unpackedCell(run, cell)),
    faults: [],
  })),
}));
const opNamed = new Map(ops.map((op) => [op.name, op]));
runs.forEach(({ faults }, run) => faults.forEach(({ origin, modes, ops }, index) => {
  for (const [name, [brief, cell, start]] of ops) {
    opNamed.get(name).entries[run].faults.push({ place: index + 1, origin, modes, brief, cell, start });
  }
}));

const cellsOf = (op) => op.entries.flatMap((entry) => entry.cells);
const jobOf = (cell) => `${cell.case}-${cell.common.dtype}`;
const keyOf = (cell) => `${jobOf(cell)}-${cell.common.mode}`;
const idOf = (op, cell) => `${op.name}[${keyOf(cell)}]`;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    // Not as `node.onclick`, where a handler that returns false cancels the click.
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const modeName = (mode) => (mode === "pir" ? "PIR" : mode);
const evidenceName = (evidence) => (evidence === "none" ? "no evidence" : evidence);
const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
const causeText = (cause) => (Object.hasOwn(data.causes, cause) ? `${cause}: ${data.causes[cause].meaning}.` : cause);
const number = (count) => count.toLocaleString("en");

// A stable sort by several numbers, or booleans with false first.
function sortedBy(items, key) {
  const differ = ([a], [b]) => a.map((value, index) => value - b[index]).find(Boolean) ?? 0;
  return items.map((item) => [key(item), item]).sort(differ).map(([, item]) => item);
}

// The class and the symbol of an outcome. A pass looks like one only if it is a full one.
function look(outcome, isFull) {
  if (outcome === "pass") return isFull ? ["good", "✓"] : ["weak", "≈"];
  if (data.failures.includes(outcome)) return ["bad", "✗"];
  return outcome === "blocked" ? ["held-up", "■"] : ["idle", "○"];
}

const changeRank = ({ common }) => [...data.directions, undefined].indexOf(common.direction);

function changeTags(cells) {
  return data.directions.map((direction) => {
    const count = cells.filter((cell) => cell.common.direction === direction).length;
    return count && el("span", { class: `change ${direction}` }, `${number(count)} ${data.directionWords[direction]}`);
  });
}

function verdictView({ verdict, run, faults }) {
  const label = isComparison && el("span", { class: "run-name" }, runs[run].label);
  if (!verdict) return [label, el("i", { class: "soft" }, data.missing)];
  const { status, text, notes } = verdict;
  const [brief, sentence] = data.statuses[status];
  const start = faults.find((fault) => fault.start)?.start;
  const address = query({ status, run: isComparison && run + 1 });
  return [
    label,
    el("a", { class: `status ${status}`, href: `#${address}`, title: sentence, tabindex: -1 }, text),
    " ",
    el("span", { class: "meaning" }, brief),
    start && el("small", { class: "start" }, `First differs at ${start}`),
    notes && el("small", {}, notes),
  ];
}

// Draws the page of `items` that holds the one at `start`, so that the document stays small whatever the run's size.
function paged(nav, items, size, draw, start, onTurn = (to) => paged(nav, items, size, draw, to)) {
  const within = Math.max(Math.min(start, items.length - 1), 0);
  const first = within - (within % size);
  const turn = (label, to, side) => {
    const button = el("button", {}, label);
    button.disabled = to < 0 || to >= items.length;
    button.onclick = () => {
      onTurn(to);
      (nav[side].disabled ? nav.querySelector("button:enabled") : nav[side]).focus({ preventScroll: true });
      nav.previousElementSibling.scrollIntoView();
    };
    return button;
  };
  draw(items.slice(first, first + size));
  nav.hidden = items.length <= size;
  nav.replaceChildren(
    turn("Previous", first - size, "firstChild"),
    `${number(first + 1)} to ${number(Math.min(first + size, items.length))} of ${number(items.length)}`,
    turn("Next", first + size, "lastChild"),
  );
}

// Arrow keys move between a table's buttons. Columns count from the right, since a heading may span several rows.
function arrowKeys(table) {
  table.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const from = event.target.closest("td, th");
    if (!step || !from || event.altKey || event.metaKey) return;
    event.preventDefault();
    let [row, column] = [from.parentElement.rowIndex, from.cellIndex - from.parentElement.cells.length];
    for (let cells; (cells = table.rows[(row += step[0])]?.cells) && (column += step[1]) < 0 && column >= -table.rows[0].cells.length; ) {
      const button = cells[cells.length + column]?.querySelector("button");
      if (button) return button.focus();
    }
  });
}

const tableHead = (names) => el("thead", {}, el("tr", {}, names.map((name) => el("th", { scope: "col" }, name))));
