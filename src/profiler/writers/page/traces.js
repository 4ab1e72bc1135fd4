// Plots over time: one shader engine's thread trace, and counters that were sampled.

// Each step is [its end, its value]; the first starts at `from`.
function stepChart(steps, { from, top: peak, axis, label, formatX }) {
  const [width, height, left, right, top, bottom] = [720, 220, 52, 32, 8, 38];
  const to = Math.max(steps.at(-1)?.[0] ?? 0, from + 1);
  const x = (time) => left + ((time - from) / (to - from)) * (width - left - right);
  const y = (value) => height - bottom - (value / Math.max(peak, 1)) * (height - bottom - top);
  const path = steps.map(([end, value]) => `V${y(value).toFixed(1)}H${x(end).toFixed(1)}`).join("");
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    ticks(0, Math.max(peak, 1), 5).values.map((value) => [
      svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, compactFormat.format(value)),
    ]),
    ticks(from, to, 7).values.map((time) =>
      svg("text", { x: x(time), y: height - bottom + 16, "text-anchor": "middle" }, formatX(time))),
    svg("text", { x: x((from + to) / 2), y: height - 4, "text-anchor": "middle" }, axis),
    svg("path", { d: `M${x(from)},${y(0)}${path}V${y(0)}` }));
}

function occupancyChart(trace) {
  const summary = `${counted(trace.waves, "wave")}, at most ${formatNumber(trace.peak)} at once`;
  return figure("chart", "Waves in flight", summary,
    stepChart(trace.occupancy.map((waves, index) => [(index + 1) * trace.step, waves]), {
      from: 0,
      top: trace.peak,
      axis: "shader clock cycles since the first wave",
      label: `Waves in flight over time: ${summary}`,
      formatX: compactFormat.format,
    }));
}

function instructionMix(trace) {
  const classes = Object.entries(trace.instructions).filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  const total = sum(classes, ([, count]) => count);
  return figure(null, "Instruction mix", `${formatNumber(total)} issued on the traced SIMDs`,
    total === 0 && html("p", { class: "hint" }, "This trace holds no instructions."),
    html("table", { class: "mix" }, classes.map(([name, count]) =>
      html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, formatNumber(count)),
        html("td", {}, formatPercent(count / total), bar(count / classes[0][1]))))));
}

function setUpTraces() {
  fill($("#trace"), options(data.traces.map((trace) =>
    `${data.gpus[trace.gpu].label}, dispatch ${trace.dispatch}, engine ${trace.engine}: ${data.kernels[trace.kernel]}`)));
  $("#trace").oninput = () => {
    const trace = data.traces[$("#trace").value];
    fill($("#traces .figures"), [wholeName(data.kernels[trace.kernel]), occupancyChart(trace), instructionMix(trace)]);
  };
  $("#trace").oninput();
}

function drawSeries() {
  fill($("#series .figures"), data.series.filter((series) => inScope(series.gpu)).map(({ gpu, counter, times, values }) => {
    const { name } = data.counters[counter];
    const top = greatest(values);
    const lastEnd = 2 * times.at(-1) - (times.at(-2) ?? times[0] - 1);
    return figure("chart", name, [data.gpus[gpu].label, counterNote(data.counters[counter])].filter(Boolean).join(", "),
      stepChart(values.map((value, index) => [times[index + 1] ?? lastEnd, value]), {
        from: times[0],
        top,
        axis: "time",
        label: `${name} over time, at most ${formatNumber(top)}`,
        formatX: formatTime,
      }));
  }));
}
