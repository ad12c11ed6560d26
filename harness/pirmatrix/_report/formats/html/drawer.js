// The dialog of one op: its cases by mode, beside the chosen cell.
const CASES_PER_PAGE = 40;
const drawer = byId("drawer");
arrowKeys(byId("cases"));

// A drag that selects text and ends outside the dialog is also a click on the backdrop.
let isPressedOutside = false;
drawer.addEventListener("pointerdown", (event) => (isPressedOutside = event.target === drawer));
drawer.addEventListener("click", (event) => isPressedOutside && event.target === drawer && go(withoutCell(view)));
drawer.addEventListener("cancel", () => go(withoutCell(view)));
byId("close").addEventListener("click", () => go(withoutCell(view)));

// The smallest case of each of the op's faults comes before its other cells.
function faultRank(op, cell) {
  const { faults } = op.entries[cell.run];
  const place = faults.findIndex((fault) => fault.cell === keyOf(cell));
  return place < 0 ? Number.MAX_SAFE_INTEGER : place;
}

// A dialog that was opened by an address has no earlier place for the keyboard to go back to.
function closeOp() {
  if (!drawer.open) return;
  drawer.close();
  if (document.activeElement !== document.body && !drawer.contains(document.activeElement)) return;
  const names = [...byId("matrix").querySelectorAll(".name")];
  (names.find((name) => name.dataset.op === byId("op-name").textContent) ?? names[0] ?? byId("clear")).focus();
}

function firstToShow(op, cells, fits) {
  return sortedBy(cells, (cell) => {
    const { is_pir, outcome } = cell.common;
    return [!fits(op, cell), changeRank(cell), faultRank(op, cell), !is_pir, !data.failures.includes(outcome), outcome === "pass", -cell.run];
  })[0];
}

function openOp(op, chosen, fits) {
  const cells = cellsOf(op);
  const jobs = new Map();
  for (const cell of cells) (jobs.get(jobOf(cell)) ?? jobs.set(jobOf(cell), []).get(jobOf(cell))).push(cell);
  const isAskedFor = (members) => members.some((cell) => fits(op, cell));
  const rows = sortedBy([...jobs.values()], (members) => [
    !isAskedFor(members), Math.min(...members.map(changeRank)), Math.min(...members.map((cell) => faultRank(op, cell))),
  ]);
  const used = new Set(cells.map((cell) => cell.common.mode));
  const modes = data.modes.filter((mode) => used.has(mode));

  const button = (cell) => {
    const { outcome, evidence, mode, direction, is_full } = cell.common;
    const [style, symbol] = look(outcome, is_full);
    const kinds = [...new Set(cell.findings.filter((it) => !it.blocks && it.kind !== outcome).map((it) => it.kind))].join(", ");
    const where = [jobOf(cell), modeName(mode), isComparison && runs[cell.run].label].filter(Boolean).join(", ");
    const label = `${where}: ${[outcome, evidence && `evidence ${evidence}`, data.directionWords[direction]].filter(Boolean).join(", ")}`;
    const node = el("button", { class: `mark ${style}`, "aria-pressed": cell === chosen, "aria-label": label },
      `${symbol} ${outcome}`, el("small", {}, kinds || evidenceName(evidence)), direction && el("span", { class: `change ${direction}` }, data.directionWords[direction]));
    node.addEventListener("click", () => {
      drawer.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
      node.setAttribute("aria-pressed", true);
      oneTabStop();
      showCell(op, (chosen = cell));
      remember(viewOfCell(op, cell), true);
    });
    return node;
  };
  const caseRows = (members) => el("tbody", {},
    el("tr", {}, el("th", { scope: "rowgroup", colspan: modes.length + isComparison }, caseName(members[0]))),
    runs.map(({ label }, run) => members.some((cell) => cell.run === run) && el("tr", {},
      isComparison && el("th", { scope: "row", class: "run-name" }, label),
      modes.map((mode) => el("td", { "data-mode": modeName(mode) }, members.filter((cell) => cell.run === run && cell.common.mode === mode).map(button))))));
  const draw = (page) => {
    byId("cases").replaceChildren(tableHead([...(isComparison ? ["run"] : []), ...modes.map(modeName)]), ...page.map(caseRows));
    oneTabStop();
  };

  const asked = rows.filter(isAskedFor).length;
  byId("op-name").textContent = op.name;
  byId("verdicts").replaceChildren(...op.entries.map((entry) => el("p", { class: "verdict" }, verdictView(entry))), meaningsView(op));
  byId("op-faults").replaceChildren(...op.entries.flatMap((entry) => entry.faults.map((fault) => faultView(op, entry, fault))));
  byId("matches").textContent = asked && asked < rows.length ? `The filters match the first ${number(asked)} of ${number(rows.length)} cases.` : "";
  paged(byId("case-pages"), rows, CASES_PER_PAGE, draw, rows.findIndex((members) => members.includes(chosen)));
  if (chosen) showCell(op, chosen);
  else byId("cell").replaceChildren(el("p", { class: "soft" }, "The results hold no cells of this op."));
  if (!drawer.open) drawer.showModal();
  byId("cases").parentElement.scrollTop = 0;
  const pressed = drawer.querySelector("[aria-pressed=true]");
  pressed?.focus({ preventScroll: true });
  pressed?.closest("tbody").scrollIntoView({ block: "nearest" });
  pressed?.scrollIntoView({ block: "nearest" });
}

function faultView(op, { run, cells }, { origin, brief, modes, cell }) {
  const open = () => go(viewOfCell(op, cells.find((it) => keyOf(it) === cell)), true);
  return el("li", {}, el("button", { class: "bad", onclick: open },
    isComparison && el("span", { class: "run-name" }, `${runs[run].label}: `), el("code", {}, origin), ` ${brief}; ${modes}`));
}

function meaningsView(op) {
  const verdicts = op.entries.map((entry) => entry.verdict).filter(Boolean);
  const said = verdicts.flatMap(({ status, causes }) => [`${status}: ${data.statuses[status][1]}`, ...causes.map(causeText)]);
  return el("p", { class: "meanings" }, [...new Set(said)].map((text) => el("small", {}, text)));
}

// The arrow keys reach the other cells, so that Tab goes straight on to the findings and commands.
function oneTabStop() {
  const buttons = [...byId("cases").querySelectorAll("button")];
  const stop = buttons.find((button) => button.ariaPressed === "true") ?? buttons[0];
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
}

// The case of a listed call is a digest of it, which tells a reader nothing.
function caseName(cell) {
  if (cell.arguments) return [el("b", {}, jobOf(cell)), el("span", { class: "call brief", title: cell.arguments }, cell.arguments)];
  if (!cell.isListed) return jobOf(cell);
  const derivation = cell.case.indexOf(data.derivationMark);
  return [el("span", { class: "call", title: cell.call }, cell.call), derivation > 0 && el("b", {}, cell.case.slice(derivation))];
}
