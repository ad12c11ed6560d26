// Everything about one cell.
const COMPARED = {
  worse: "Regressed since", failing: "New and failing, since", retired: "Without legacy support, since", better: "Better than", different: "Different from",
};

function showCell(op, cell) {
  const { dtype, mode, outcome, evidence, direction, why, first_difference, starts, is_full, commands } = cell.common;
  const [style, symbol] = look(outcome, is_full);
  const fields = { op: op.name, case: cell.case, dtype, mode, id: idOf(op, cell), call: cell.call };
  byId("cell").replaceChildren(el("div", {},
    el("div", { class: "heading" },
      el("p", {}, el("b", {}, runs[cell.run].label), `, ${modeName(mode)} mode `, el("span", { class: `mark ${style}` }, `${symbol} ${outcome}`),
        " ", el("span", { class: "meaning" }, data.outcomes[outcome]))),
    el("h3", { class: "name" }, cell.call || fields.id),
    direction && el("p", { class: `compared ${direction}` }, el("b", {}, `${COMPARED[direction]} ${runs[cell.run - 1].label}: `), why),
    starts && el("p", { id: "start" }, el("b", {}, "First difference. "), starts),
    first_difference?.errors && depthPlot(first_difference),
    cell.findings.map(findingView),
    cell.arguments && el("p", { id: "arguments" }, el("b", {}, "Arguments "), el("code", {}, cell.arguments)),
    cell.subjects.length && errorPlot(cell),
    evidence && [
      ...pool[commands].map(([name, words]) => commandView(name, words, fields)),
      el("dl", {}, factsOf(op, cell).map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    ]));
  byId("cell").scrollTop = 0;
}

function factsOf(op, cell) {
  const { evidence, forward, backward, against, kernel, causes = [], stand_ins = [] } = cell.common;
  const { judges = [], not_judged = {}, without_gradient = [] } = cell.common;
  const has = kernel && Object.entries(kernel.devices).map(([device, dtypes]) => `${device} (${dtypes.join(", ")})`);
  return [
    ["Cell", cell.call && idOf(op, cell)],
    ["Origin", [...new Set(cell.findings.map((it) => it.origin).filter(Boolean))].join(", ")],
    ["Arguments by position", cell.common.parameters?.map((name, index) => `arg${index} is ${name}`).join(", ")],
    ["Evidence", `${evidence}: ${data.evidence[evidence]}`],
    ["Forward", forward],
    ["Backward", backward],
    ["Compared with", against],
    ["Checked by", judges.join(", ")],
    ["Not checked by", Object.entries(not_judged).map(([judge, why]) => `${judge}: ${why}`).join("; ")],
    ["No gradient in any mode", without_gradient.join(", ")],
    ...causes.flatMap((cause) => [["Cause", causeText(cause)], ["Next step", data.causes[cause]?.next_step]]),
    ["Kernel", kernel && `${kernel.name}: ${has.length ? `${kernel.kind}, for ${has.join(", ")}` : "not in this build"}`],
    ["In the source", cell.common.source],
    ["Stand-ins", stand_ins.join(", ")],
    ["Graph", cell.graph.join(", ")],
  ].filter(([, value]) => value);
}

function findingView({ kind, message, phase, blocks, detail }) {
  return el("div", { class: `finding ${blocks ? "held-up" : "bad"}` },
    el("b", {}, phase ? `${kind}, ${phase}` : kind),
    el("p", {}, message),
    detail && el("details", {}, el("summary", {}, "Paddle's output"), el("pre", {}, detail)));
}

// A word is text, or a prefix and the name of the cell's field that follows it.
function commandView(name, words, fields) {
  const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  const quoted = words.map((word) => quote(typeof word === "string" ? word : word[0] + fields[word[1]]));
  const line = quoted.join(" ");
  const text = el("code", {}, quoted.map((word, index) => [index > 0 && " ", el("span", { class: "word" }, word)]));
  const copy = el("button", { "aria-label": `Copy the ${name} command` }, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(text); // where the clipboard is refused, Ctrl+C still works
    await navigator.clipboard?.writeText(line).then(() => (copy.textContent = "Copied"), () => {});
  };
  return el("div", { class: "command" }, el("b", {}, name), text, copy);
}
