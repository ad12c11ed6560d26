// Each subject's largest error over its tolerance, on a log scale with a line at 1.
const MAX_SUBJECTS = 40;
const MAX_DECADE = 9;

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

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
      svg("text", { class: "tick", x: x(decade), y: bottom + 16 }, Math.abs(decade) < 3 ? String(10 ** decade) : `1e${decade}`),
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

// A model's error over its tolerance, from its inputs on the left to its outputs on the right.
function depthPlot({ errors, phase }) {
  const decade = (ratio) => Math.min(Math.max(Math.log10(ratio), -4), MAX_DECADE);
  const high = Math.max(1, ...errors.map(([, ratio]) => Math.ceil(decade(ratio))));
  const [top, height] = [8, 130];
  const x = (index) => `${14 + (82 * (index + 0.5)) / errors.length}%`;
  const y = (value) => top + (height * (high - value)) / (high + 4);
  const what = phase === "backward" ? "the gradient" : "the output";
  const caption = `Error of ${what} over its tolerance at each depth, inputs on the left. Above 1 is wrong.`;
  const plot = svg("svg", { class: "plot depth", height: height + 2 * top, role: "img", "aria-label": caption });
  for (let value = -4; value <= high; value += 2) {
    plot.append(
      svg("line", { class: value ? "grid" : "limit", x1: "13%", x2: "97%", y1: y(value), y2: y(value) }),
      svg("text", { class: "tick", x: "7%", y: y(value) + 4 }, value === -4 ? "≤1e-4" : value ? `1e${value}` : "1"),
    );
  }
  errors.forEach(([label, ratio], index) => plot.append(svg("g", { class: ratio > 1 ? "bad" : "good" },
    svg("circle", { cx: x(index), cy: y(decade(ratio)), r: 3 }, svg("title", {}, `${label || "model"}: ${ratioText(ratio)}`)))));
  return [plot, el("p", { class: "soft" }, caption)];
}
