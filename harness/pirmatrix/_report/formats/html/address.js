// The view is what follows "#" in the address: the filters, the page and the open cell. The page is drawn from it.
const form = byId("filters");
let view = {};
let found, drawnAs;

// The filters that only a link sets, each with what its button says. One that says nothing does not apply.
const LINKED_FILTERS = {
  blocker: (name) => `Blocked by ${name}`,
  fault: (place, run) => run.faults[place - 1] && `Fault ${place}, of ${run.faults[place - 1].origin}`,
  spread: (name) => Object.hasOwn(data.spreads, name) && data.spreads[name],
  apis: (namespace) => `Migrated APIs${namespace === "*" ? "" : ` of ${namespace}`}`,
};

const chosenFilters = () => Object.fromEntries(new FormData(form));
const withoutCell = ({ op, cell, of, ...rest }) => rest;
const viewOfCell = (op, cell) => ({
  ...withoutCell(view),
  op: op.name,
  cell: cell && keyOf(cell),
  of: cell && isComparison && cell.run + 1,
});

function remember(next, isSameStep) {
  if (query(next) !== query(view)) history[isSameStep ? "replaceState" : "pushState"](null, "", `#${query(next)}`);
  view = Object.fromEntries(new URLSearchParams(query(next)));
}

function go(next, isSameStep) {
  remember(next, isSameStep);
  draw();
}

function draw() {
  for (const control of form.querySelectorAll("[name]")) {
    const value = view[control.name] ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) control.value = "";
  }
  // Only what the form shows applies, so an address from another report hides nothing unseen.
  const filters = chosenFilters();
  for (const [name, words] of Object.entries(LINKED_FILTERS)) {
    const said = filters[name] && words(filters[name], runs[(filters.run || 1) - 1]);
    if (!said) filters[name] = "";
    byId(name).hidden = !said;
    byId(name).textContent = `${said} ✕`;
  }
  const key = query({ ...filters, page: view.page });
  if (key !== drawnAs) drawMatrix((found = matching(filters)), { ...filters, page: view.page });
  drawnAs = key;

  const op = opNamed.get(view.op);
  if (!op) return closeOp();
  const cells = cellsOf(op);
  const named = cells.find((cell) => idOf(op, cell) === `${op.name}[${view.cell}]` && cell.run === (view.of ?? 1) - 1);
  openOp(op, named ?? firstToShow(op, cells, found.fits), found.fits);
}

function readAddress() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  draw();
}

// Back undoes a whole search, not one letter of it.
form.elements.text.addEventListener("input", ({ target }) => go(chosenFilters(), view.text && target.value));
form.addEventListener("change", ({ target }) => target.type !== "search" && go(chosenFilters()));
form.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => go({}));
for (const name in LINKED_FILTERS) byId(name).addEventListener("click", () => go({ ...view, [name]: "", run: "", page: "" }));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  if (drawer.open) return;
  byId("explorer").scrollIntoView();
  byId("matrix").querySelector("button")?.focus({ preventScroll: true });
});
addEventListener("popstate", readAddress);

byId("explorer").hidden = false;
readAddress();
if (query(view)) byId("explorer").scrollIntoView();
