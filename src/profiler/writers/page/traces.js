// One shader engine's thread trace: waves in flight over time, and the instructions issued.

function occupancyChart(trace) {
  const [width, height, left, right, top, bottom] = [720, 220, 44, 24, 8, 38];
  const cycles = Math.max(trace.occupancy.length * trace.step, 1);
  const peak = Math.max(trace.peak, 1);
  const x = (cycle) => left + (cycle / cycles) * (width - left - right);
  const y = (waves) => height - bottom - (waves / peak) * (height - bottom - top);
  const steps = trace.occupancy.map((waves, index) => `V${y(waves).toFixed(1)}H${x((index + 1) * trace.step).toFixed(1)}`);
  const summary = `${counted(trace.waves, "wave")}, at most ${formatNumber(trace.peak)} at once`;
  return html("figure", { class: "chart" },
    html("figcaption", {}, "Waves in flight", html("small", {}, summary)),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Waves in flight over time: ${summary}` },
      ticks(0, peak, 5).values.map((waves) => [
        svg("line", { x1: left, x2: width - right, y1: y(waves), y2: y(waves) }),
        svg("text", { x: left - 6, y: y(waves) + 4, "text-anchor": "end" }, formatNumber(waves)),
      ]),
      ticks(0, cycles, 7).values.map((cycle) =>
        svg("text", { x: x(cycle), y: height - bottom + 16, "text-anchor": "middle" }, compactFormat.format(cycle))),
      svg("text", { x: x(cycles / 2), y: height - 4, "text-anchor": "middle" }, "shader clock cycles since the first wave"),
      svg("path", { d: `M${x(0)},${y(0)}${steps.join("")}V${y(0)}` })));
}

function instructionMix(trace) {
  const classes = Object.entries(trace.instructions).filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  const total = sum(classes, ([, count]) => count);
  return html("figure", {},
    html("figcaption", {}, "Instruction mix", html("small", {}, `${formatNumber(total)} issued on the traced SIMDs`)),
    total === 0 && html("p", { class: "hint" }, "This trace holds no instructions."),
    html("table", { class: "mix" }, classes.map(([name, count]) =>
      html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, formatNumber(count)),
        html("td", {}, formatPercent(count / total), bar(count / classes[0][1]))))));
}

function setUpTraces() {
  fill($("#trace"), data.traces.map((trace, index) => html("option", { value: index },
    `${data.gpus[trace.gpu].label}, dispatch ${trace.dispatch}, engine ${trace.engine}: ${data.kernels[trace.kernel].slice(0, 200)}`)));
  $("#trace").oninput = () => {
    const trace = data.traces[$("#trace").value];
    fill($("#traces .figures"), [occupancyChart(trace), instructionMix(trace)]);
  };
  $("#trace").oninput();
}
