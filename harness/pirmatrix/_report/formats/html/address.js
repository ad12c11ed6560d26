// The view is what follows "#" in the address: the filters, the page and the open cell. The page is drawn from it.
const form = byId("filters");
let view = {};
let found, drawnAs;

const chosenFilters = () => Object.fromEntries(new FormData(form));
const withoutCell = ({ op, cell, of, ...rest }) => rest;
const viewOfCell = (op, cell) => ({
  ...withoutCell(view),
  op: op.name,
  cell: cell && `${jobOf(cell)}-${cell.common.mode}`,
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
  byId("blocker").hidden = !filters.blocker;
  byId("blocker").firstElementChild.textContent = filters.blocker;
  const key = query({ ...filters, page: view.page });
  if (key !== drawnAs) drawMatrix((found = matching(filters)), { ...filters, page: view.page });
  drawnAs = key;

  const op = ops.find(({ name }) => name === view.op);
  if (!op) return drawer.close();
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
byId("blocker").addEventListener("click", () => go({ ...view, blocker: "", run: "", page: "" }));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  byId("explorer").scrollIntoView();
  if (!drawer.open) byId("matrix").querySelector("button")?.focus({ preventScroll: true });
});
addEventListener("popstate", readAddress);

byId("explorer").hidden = false;
readAddress();
if (query(view)) byId("explorer").scrollIntoView();
