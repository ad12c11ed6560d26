// The data that data.py packed, and small helpers. Text only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { pool, runs } = data;

const ops = data.ops.map(([name, changed, entries]) => ({
  name,
  changed,
  entries: entries.map((entry, run) => entry && {
    verdict: pool[entry[0]],
    marks: entry[1].map((index) => pool[index]),
    cells: entry[2].map(([caseName, common, graph, findings, subjects, ...ratios]) => ({
      run,
      case: pool[caseName],
      common: pool[common],
      graph: pool[graph],
      findings: findings.map((index) => pool[index]),
      subjects: pool[subjects],
      ratios,
    })),
  }),
}));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const modeName = (mode) => (mode === "pir" ? "PIR" : mode);
const number = (count) => count.toLocaleString("en");

// The class and the symbol of an outcome. A pass looks like one only if it is a full one.
function look(outcome, isFull) {
  if (outcome === "pass") return isFull ? ["good", "✓"] : ["weak", "≈"];
  if (data.failures.includes(outcome)) return ["bad", "✗"];
  return outcome === "blocked" ? ["held-up", "■"] : ["idle", "○"];
}

function verdictView(entry) {
  if (!entry) return [el("i", { class: "soft" }, data.missing)];
  const { status, text, notes } = entry.verdict;
  return [el("span", { class: `status ${status}` }, text), notes && el("small", {}, notes)];
}

// Draws the page of `items` that holds the one at `start`, so that the document stays small whatever the run's size.
function paged(nav, items, size, draw, start = 0) {
  const first = start - (start % size);
  const turn = (label, to, side) => {
    const button = el("button", {}, label);
    button.disabled = to < 0 || to >= items.length;
    button.onclick = () => {
      paged(nav, items, size, draw, to);
      (nav[side].disabled ? nav.querySelector("button:enabled") : nav[side]).focus({ preventScroll: true });
      nav.parentElement.scrollIntoView();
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

// Arrow keys move between a table's buttons.
function arrowKeys(table) {
  table.onkeydown = (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const from = event.target.closest("td, th");
    if (!step || !from || event.altKey || event.metaKey) return;
    event.preventDefault();
    let [row, column] = [from.parentElement.rowIndex, from.cellIndex];
    for (let cell; (cell = table.rows[(row += step[0])]?.cells[(column += step[1])]); ) {
      const button = cell.querySelector("button");
      if (button) return button.focus();
    }
  };
}

// `columns` has, for each run, the names over its columns.
function tableHead(corner, columns) {
  const heading = (name, index) => el("th", { scope: "col", class: index ? "" : "first" }, modeName(name));
  const labels = columns.map((names, run) =>
    names.length && el("th", { scope: "colgroup", colspan: names.length, class: "first label" }, runs[run].label));
  return el("thead", {},
    runs.length > 1 && el("tr", {}, el("td"), labels),
    el("tr", {}, el("th", { scope: "col" }, corner), columns.flatMap((names) => names.map(heading))));
}
