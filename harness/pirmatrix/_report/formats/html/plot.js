// Each subject's largest error over its tolerance, on a log scale with a line at 1.
const MAX_SUBJECTS = 40;
const MAX_DECADE = 9;

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const decadeText = (decade) => (Math.abs(decade) < 3 ? String(10 ** decade) : `1e${decade}`);

function ratioText(ratio) {
  if (ratio === 0) return "exact";
  return ratio >= 1e-3 && ratio < 1e4 ? String(ratio) : ratio.toExponential(1).replace("+", "");
}

function errorPlot({ subjects, ratios }) {
  const all = subjects.map((subject, index) => [subject, ratios[index]]).sort((a, b) => b[1] - a[1]);
  const rows = all.slice(0, MAX_SUBJECTS);
  const decades = rows.filter(([, ratio]) => ratio > 0).map(([, ratio]) => Math.log10(ratio));
  const low = Math.max(Math.floor(Math.min(-2, ...decades)), -MAX_DECADE);
  const high = Math.min(Math.ceil(Math.max(1, ...decades)), MAX_DECADE);
  const x = (decade) => `${5 + (90 * (Math.min(Math.max(decade, low), high) - low)) / (high - low)}%`;
  const [top, pitch] = [20, 30];
  const bottom = top + pitch * rows.length;
  const label = `Error over tolerance. ${rows.map(([subject, ratio]) => `${subject}: ${ratioText(ratio)}`).join(", ")}`;
  const plot = svg("svg", { class: "plot", height: bottom + 20, role: "img", "aria-label": label });

  const stride = Math.ceil((high - low) / 6);
  for (let decade = Math.ceil(low / stride) * stride; decade <= high; decade += stride) {
    plot.append(
      svg("line", { class: decade ? "grid" : "limit", x1: x(decade), x2: x(decade), y1: top - 4, y2: bottom + 2 }),
      svg("text", { class: "tick", x: x(decade), y: bottom + 16 }, decadeText(decade)),
    );
  }
  plot.append(svg("text", { class: "tick", x: x(0), y: 11 }, "tolerance"));
  rows.forEach(([subject, ratio], index) => {
    const [y, end] = [top + pitch * index + 22, x(ratio > 0 ? Math.log10(ratio) : low)];
    plot.append(svg("g", { class: ratio > 1 ? "bad" : "good" },
      svg("text", { x: "5%", y: y - 9 }, subject),
      svg("text", { class: "value", x: "100%", y: y - 9 }, `${ratio > 1 ? "✗ " : ""}${ratioText(ratio)}`),
      svg("line", { class: "stem", x1: "5%", x2: end, y1: y, y2: y }),
      svg("circle", { cx: end, cy: y, r: 5 })));
  });
  const cut = all.length > rows.length ? ` These are the worst ${rows.length} of ${number(all.length)}.` : "";
  return [plot, el("p", { class: "soft" }, `Largest error over its tolerance, on a log scale. Above 1 is wrong.${cut}`)];
}

// A model's error over its tolerance after each layer, from its inputs on the left to its outputs on the right.
function depthPlot({ errors, phase, layer, op }) {
  const [low, top, height] = [-2, 22, 120];
  const decade = (ratio) => Math.min(Math.max(Math.log10(ratio), low), MAX_DECADE);
  const high = Math.max(1, ...errors.map(([, ratio]) => Math.ceil(decade(ratio))));
  const x = (index) => `${16 + (81 * (index + 0.5)) / errors.length}%`;
  const y = (value) => top + (height * (high - value)) / (high - low);
  const nameAt = (index) => errors[index][0] || "the model";
  const what = phase === "backward" ? "the gradient of each layer's output" : "each layer's output";
  const order = phase === "backward" ? "Gradients go from right to left" : "The first layer is on the left";
  const caption = `Error of ${what} over its tolerance, on a log scale. ${order}. Above 1 is wrong.`;
  const plot = svg("svg", { class: "plot depth", height: top + height + 24, role: "img", "aria-label": caption });

  const stride = Math.ceil((high - low) / 6);
  for (let value = low; value <= high; value += stride) {
    plot.append(
      svg("line", { class: value ? "grid" : "limit", x1: "16%", x2: "97%", y1: y(value), y2: y(value) }),
      svg("text", { class: "tick end", x: "14%", y: y(value) + 4 }, `${value === low ? "≤" : ""}${decadeText(value)}`),
    );
  }
  plot.append(
    svg("text", { class: "tick start", x: "16%", y: y(0) - 5 }, "tolerance"),
    svg("text", { class: "tick start", x: "16%", y: y(low) + 20 }, nameAt(0).slice(-24)),
    svg("text", { class: "tick end", x: "97%", y: y(low) + 20 }, nameAt(errors.length - 1).slice(-24)),
  );
  // A saved model has no layers, so its points are operators, whose names repeat.
  const start = errors.findIndex(([name, ratio]) => (layer ? name === layer : name === op && ratio > 1));
  if (start >= 0) {
    const side = ["start", "middle", "end"][Math.floor((3 * (start + 0.5)) / errors.length)];
    plot.append(
      svg("line", { class: "first-difference", x1: x(start), x2: x(start), y1: top - 6, y2: y(low) }),
      svg("text", { class: `first-difference ${side}`, x: x(start), y: 11 }, nameAt(start).slice(-36)),
    );
  }
  const heights = errors.map(([, ratio]) => y(decade(ratio)));
  plot.append(
    ...heights.slice(1).map((to, index) => svg("line", { class: "path", x1: x(index), x2: x(index + 1), y1: heights[index], y2: to })),
    ...errors.map(([, ratio], index) => svg("circle", { class: ratio > 1 ? "bad" : "good", cx: x(index), cy: heights[index], r: errors.length > 40 ? 2 : 4 },
      svg("title", {}, `${nameAt(index)}: ${ratioText(ratio)}`))),
  );
  const lines = errors.map(([, ratio], index) => `${ratioText(ratio).padStart(8)}  ${nameAt(index)}`);
  return [plot, el("p", { class: "soft" }, caption), el("details", {}, el("summary", {}, "The error of each layer"), el("pre", {}, lines.join("\n")))];
}
