// One op's cases by mode, and everything about the chosen cell.
const CASES_PER_PAGE = 40;
const drawer = byId("drawer");
byId("close").onclick = () => drawer.close();
drawer.onclick = (event) => event.target === drawer && drawer.close();
arrowKeys(byId("cases"));

// `fits` is the filters' test of a cell, and `wanted` the test of those to show first: if `isFirm`, filters or not.
function openOp(op, fits, wanted, isFirm) {
  const cells = op.entries.flatMap((entry) => entry?.cells ?? []);
  const jobs = new Map();
  for (const cell of cells) {
    const key = `${cell.case}-${cell.common.dtype}`;
    (jobs.get(key) ?? jobs.set(key, []).get(key)).push(cell);
  }
  const own = cells.filter(wanted);
  const candidates = [own.filter(fits), ...(isFirm ? [own] : []), cells.filter(fits), cells].find((some) => some.length) ?? [];
  let chosen = candidates.find((cell) => data.failures.includes(cell.common.outcome))
    ?? candidates.find((cell) => cell.common.outcome !== "pass") ?? candidates[0];
  const rows = [...jobs].filter(([, members]) => members.includes(chosen) || members.some(fits));

  const button = (cell, job) => {
    const { outcome, evidence, mode } = cell.common;
    const [style, symbol] = look(outcome, cell.common.is_full);
    const node = el("button", { class: `mark ${style}`, "aria-pressed": cell === chosen },
      `${symbol} ${outcome}`, el("small", {}, evidence === "none" ? "no evidence" : evidence));
    node.setAttribute("aria-label", `${job}, ${modeName(mode)}: ${outcome}, evidence ${evidence}`);
    node.onclick = () => {
      drawer.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
      node.setAttribute("aria-pressed", true);
      showCell(op, (chosen = cell));
    };
    return node;
  };
  const row = ([job, members]) => el("tr", {}, el("th", { scope: "row" }, job),
    runs.flatMap(({ modes }, run) => modes.map((mode, index) => el("td", { class: index ? "" : "first" },
      members.filter((cell) => cell.run === run && cell.common.mode === mode).map((cell) => button(cell, job))))));
  const head = () => tableHead(rows.length < jobs.size ? `case (${rows.length} of ${jobs.size} match)` : "case", runs.map((run) => run.modes));

  byId("op-name").textContent = op.name;
  byId("verdicts").replaceChildren(...op.entries.map((entry, run) =>
    el("p", {}, el("span", { class: "soft" }, `${runs[run].label}: `), verdictView(entry))));
  paged(byId("case-pages"), rows, CASES_PER_PAGE,
    (page) => byId("cases").replaceChildren(head(), el("tbody", {}, page.map(row))),
    Math.max(rows.findIndex(([, members]) => members.includes(chosen)), 0));
  if (chosen) showCell(op, chosen);
  else byId("cell").replaceChildren(el("p", { class: "soft" }, "The results hold no cells of this op."));
  drawer.showModal();
  drawer.querySelector("[aria-pressed=true]")?.focus();
}

function showCell(op, cell) {
  const { dtype, mode, outcome, evidence, forward, backward, against, kernel, causes = [], stand_ins = [] } = cell.common;
  const { judges = [], not_judged = {}, without_gradient = [] } = cell.common;
  const fields = { op: op.name, case: cell.case, dtype, mode };
  const [style, symbol] = look(outcome, cell.common.is_full);
  const has = kernel && Object.entries(kernel.devices).map(([device, dtypes]) => `${device} (${dtypes.join(", ")})`);
  const facts = [
    ["Call", cell.common.call],
    ["Evidence", `${evidence}: ${data.evidence[evidence]}`],
    ["Forward", forward],
    ["Backward", backward],
    ["Judged by", against],
    ["Checked by", judges.join(", ")],
    ["Not checked by", Object.entries(not_judged).map(([judge, why]) => `${judge}: ${why}`).join("; ")],
    ["No gradient in any mode", without_gradient.join(", ")],
    ...causes.map((cause) => {
      const known = Object.hasOwn(data.causes, cause) && data.causes[cause];
      return ["Cause", known ? `${cause}: ${known.meaning}. Next: ${known.next_step}` : cause];
    }),
    ["Kernel", kernel && `${kernel.name}: ${has.length ? `${kernel.kind}, for ${has.join(", ")}` : "not in this build"}`],
    ["In the source", cell.common.source],
    ["Stand-ins", stand_ins.join(", ")],
    ["Graph", cell.graph.join(", ")],
  ].filter(([, value]) => value);

  byId("cell").replaceChildren(el("div", {},
    el("h3", { class: "name" }, `${op.name}[${cell.case}-${dtype}-${mode}]`),
    el("p", {}, el("span", { class: `mark ${style}` }, `${symbol} ${outcome} (${evidence})`), " ",
      el("span", { class: "soft" }, runs[cell.run].label)),
    cell.findings.map(findingView),
    cell.common.starts && el("p", {}, el("b", {}, "First difference. "), cell.common.starts),
    cell.common.first_difference?.errors && depthPlot(cell.common.first_difference),
    cell.subjects.length && errorPlot(cell),
    el("dl", {}, facts.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    commandView("Repeat", runs[cell.run].repeat, fields),
    commandView("Explain", runs[cell.run].explain, fields)));
  byId("cell").scrollTop = 0;
}

function findingView({ kind, message, phase, blocks, detail }) {
  return el("div", { class: `finding ${blocks ? "held-up" : "bad"}` },
    el("b", {}, phase ? `${kind}, ${phase}` : kind),
    el("p", {}, message),
    detail && el("details", {}, el("summary", {}, "Paddle's output"), el("pre", {}, detail)));
}

function commandView(name, words, fields) {
  const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  const line = words.map((word) => quote(word.replace(/\0(op|case|dtype|mode)\0/g, (_, field) => fields[field]))).join(" ");
  const text = el("code", {}, line);
  const copy = el("button", { "aria-label": `Copy the ${name} command` }, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(text); // where the clipboard is refused, Ctrl+C still works
    await navigator.clipboard?.writeText(line).then(() => (copy.textContent = "Copied"), () => {});
  };
  return el("div", { class: "command" }, el("b", {}, name), text, copy);
}
