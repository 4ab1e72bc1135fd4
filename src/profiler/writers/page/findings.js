// What `aqlprof analyze` finds: the verdict, the findings, the roofline and the memory chart. Unknown figures are null.

const BOUNDS = {
  memory: "Bound by memory.",
  compute: "Bound by compute.",
  latency: "Bound by latency.",
  launch: "Bound by the size of its launch.",
  unknown: "What bounds it is unknown.",
};
const LEVEL_COLOURS = { lds: "--kernel-3", l1: "--kernel-2", l2: "--kernel-1", memory: "--kernel-0" };

function findingCard({ title, cost, seen, why, advice }) {
  return html("article", { class: "finding" },
    html("h3", {}, title, cost > 0 && html("small", {}, `up to ${formatPercent(cost / 100)} of the time is at stake`)),
    [["Seen", seen], ["Why it matters", why], ["Try", advice]].map(([lead, text]) => html("p", {}, html("strong", {}, `${lead}: `), text)));
}

// From a little below the least value to a little above the greatest.
function logScale(values, from, to) {
  const [low, high] = [Math.floor(Math.log10(least(values)) - 0.1), Math.ceil(Math.log10(greatest(values)) + 0.1)];
  const scale = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
  const powers = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  return Object.assign(scale, { powers });
}

function rooflineChart({ roofline, levels }) {
  const { unit, work, rate, peak } = roofline;
  const known = levels.filter((level) => level.bytes > 0 && level.peak > 0);
  if (!(work > 0 && rate > 0 && peak > 0) || known.length === 0) return null;
  const [width, height, left, right, top, bottom] = [620, 340, 52, 16, 12, 40];
  const x = logScale(known.flatMap((level) => [work / level.bytes, peak / level.peak]), left, width - right);
  const y = logScale([rate, peak, peak / 100], height - bottom, top);
  const [leftmost, floor] = [x.powers[0], y.powers[0]];
  const tickText = (value) => (value < 1 ? formatNumber(value) : compactFormat.format(value));
  const describe = (level) => `${level.title}: ${formatNumber(work / level.bytes)} ${unit}/byte`;
  const colour = (level) => `var(${LEVEL_COLOURS[level.name] ?? "--kernel-other"})`;
  const summary = `${formatNumber(rate)} of ${formatNumber(peak)} G${unit}/s`;
  return figure("chart roofline", "Roofline", summary,
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Roofline: ${summary}` },
      x.powers.map((value) => [
        svg("line", { x1: x(value), x2: x(value), y1: top, y2: height - bottom }),
        svg("text", { x: x(value), y: height - bottom + 16, "text-anchor": "middle" }, tickText(value)),
      ]),
      y.powers.map((value) => [
        svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, tickText(value)),
      ]),
      svg("text", { x: (left + width) / 2, y: height - 6, "text-anchor": "middle" }, `${unit} per byte`),
      svg("text", { transform: `translate(11 ${height / 2}) rotate(-90)`, "text-anchor": "middle" }, `G${unit}/s`),
      known.map((level) => {
        const start = Math.max(leftmost, floor / level.peak);
        const corners = [[x(start), y(start * level.peak)], [x(peak / level.peak), y(peak)], [width - right, y(peak)]];
        return [
          svg("polyline", { class: "roof", points: corners.join(" "), stroke: colour(level) }),
          svg("circle", { cx: x(work / level.bytes), cy: y(rate), r: 5, fill: colour(level) }, svg("title", {}, describe(level))),
        ];
      })),
    html("ul", { class: "legend" }, known.map((level) =>
      html("li", {}, html("i", { class: "swatch", style: `background: ${colour(level)}` }), describe(level)))));
}

// The kernel at the top, and below it each level, with what reaches it and how much of its peak that is.
function memoryChart(kernel) {
  if (kernel.levels.every((level) => level.bytes === null)) return null;
  const [width, boxWidth, boxHeight, pitch] = [520, 240, 48, 84];
  const chain = kernel.levels.filter((level) => level.name !== "lds");
  const traffic = (level) => {
    if (level.name === "memory" && kernel.bytes_read !== null && kernel.bytes_written !== null) {
      return `${formatSize(kernel.bytes_read)} read, ${formatSize(kernel.bytes_written)} written`;
    }
    return level.bytes === null ? "not collected" : formatSize(level.bytes);
  };
  const heaviest = greatest(kernel.levels, (level) => level.bytes ?? 0) || 1;

  function box(level, left, row) {
    const top = row * pitch - 20;
    const share = level.rate !== null && level.peak > 0 ? level.rate / level.peak : null;
    const hits = level.hit_rate === null ? "" : `, ${formatValue(level.hit_rate, "percent")} hits`;
    const use = [level.rate !== null && formatValue(level.rate, "GB/s"), share !== null && `${formatPercent(share)} of its peak`];
    return svg("g", {},
      svg("line", { class: "link", x1: left + 20, x2: left + 20, y1: top - pitch + boxHeight, y2: top, "stroke-width": 1 + (13 * level.bytes) / heaviest }),
      svg("text", { x: left + 34, y: top - 14 }, traffic(level)),
      svg("rect", { x: left, y: top, width: boxWidth, height: boxHeight, rx: 4 }),
      svg("text", { class: "strong", x: left + 10, y: top + 18 }, level.title + hits),
      svg("text", { x: left + 10, y: top + 35 }, use.filter(Boolean).join(", ")),
      svg("rect", { class: "used", x: left, y: top + boxHeight - 5, width: boxWidth * Math.min(share, 1), height: 5 }));
  }

  return figure("chart memory", "Memory", "traffic of one dispatch",
    svg("svg", { viewBox: `-1 -1 ${width + 2} ${Math.max(chain.length, 1) * pitch + boxHeight - 18}`, role: "group" },
      svg("rect", { width, height: 28, rx: 4 }),
      svg("text", { class: "strong", x: 10, y: 19 }, "Kernel"),
      kernel.levels.map((level) => (chain.includes(level) ? box(level, 0, chain.indexOf(level) + 1) : box(level, width - boxWidth, 1)))));
}

function showFindings() {
  const kernel = data.analysis.kernels[$("#analysed").value];
  fill($("#findings .content"), [
    wholeName(kernel.name),
    html("p", { class: "verdict" }, html("strong", {}, BOUNDS[kernel.bound]), " ", kernel.evidence),
    kernel.findings.map(findingCard),
    kernel.findings.length === 0 && html("p", { class: "hint" }, "Nothing was found in what was collected."),
    kernel.unchecked.length > 0 && html("p", { class: "hint" }, `Not checked, for lack of counters: ${kernel.unchecked.join("; ")}.`),
    kernel.command !== "" && html("p", { class: "hint" }, "To learn more: ", html("code", {}, kernel.command)),
    html("div", { class: "figures" }, rooflineChart(kernel), memoryChart(kernel)),
    kernel.panels.length > 0 && html("details", {}, html("summary", {}, "All figures"), kernel.panels.map((panel) => [
      html("h3", {}, panel.title),
      html("dl", { class: "values" }, definitions(panel.figures.map(({ title, value, unit }) => [title, formatValue(value, unit)]))),
    ])),
  ]);
}

// Only the longest process starts unfolded.
function wallTime({ process, time, parts, calls, findings, caveats }, index) {
  const share = (part) => `${formatTime(part)} (${formatPercent(part / time)})`;
  const values = (pairs) => html("dl", { class: "values" }, definitions(pairs));
  const details = html("details", {},
    html("summary", {}, `Wall time${process && ` of ${process}`}: ${formatTime(time)}, ${counted(findings.length, "finding")}`),
    caveats.map((caveat) => html("p", {}, caveat)),
    values(parts.map(({ title, value }) => [title, share(value)])),
    values(calls.slice(0, 5).map((call) => [`${call.name}, ${counted(call.count, "call")}`, share(call.time)])),
    findings.map(findingCard));
  details.open = index === 0;
  return details;
}

function setUpFindings() {
  fill($("#wall-time"), data.analysis.wall_times.filter(({ time }) => time > 0).map(wallTime));
  $("#kernel-findings").hidden = data.analysis.kernels.length === 0;
  if ($("#kernel-findings").hidden) return;
  const where = (kernel) => (data.analysis.gpus.length > 1 ? `, ${kernel.gpu}` : "");
  fill($("#analysed"), options(data.analysis.kernels.map((kernel) =>
    `${formatValue(kernel.share, "percent")}${where(kernel)}, ${counted(kernel.findings.length, "finding")}: ${kernel.name}`)));
  if (data.analysed > data.analysis.kernels.length) {
    $("#findings .hint").append(` These are the longest ${data.analysis.kernels.length} kernels; "aqlprof analyze" has all.`);
  }
  $("#analysed").oninput = showFindings;
  showFindings();
}
