// The head of the page, and the controls that several sections follow.

function setUpHead() {
  document.title = `aqlprof report${data.simulated ? " (simulated)" : ""}: ${data.commands[0] ?? ""}`;
  $("#simulated").hidden = !data.simulated;
  $("#command").textContent = data.commands.join("\n");
  $("footer").textContent = `Written by aqlprof ${data.version}.`;

  const kinds = groupBy(data.gpus, (gpu) => gpu.target).map((gpus) => gpus[0].target);
  const facts = {
    Dispatches: formatNumber(sum(data.totals, (total) => total.calls)),
    Kernels: formatNumber(kernelsByTime.length),
    "Time in kernels": formatTime(sum(data.totals, (total) => total.time)),
    GPU: kinds.join(", ") || "none used",
    Passes: formatNumber(data.passes),
    ...(data.ranks > 0 && { Ranks: formatNumber(data.ranks) }),
  };
  fill($("#facts"), Object.entries(facts).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));

  $("#notices").hidden = data.notices.length === 0;
  $("#notices summary").textContent = counted(data.notices.length, "notice");
  fill($("#notices ul"), data.notices.map((notice) => html("li", {}, notice)));
}

function setUpSections() {
  const present = {
    kernels: true,
    metrics: data.counters.some((counter) => counter.requested),
    timeline: data.lanes.length > 0,
    heatmaps: data.maps.length > 0,
    traces: data.traces.length > 0,
  };
  for (const [id, shown] of Object.entries(present)) {
    $(`#${id}`).hidden = !shown;
    if (shown) $("nav").append(html("a", { href: `#${id}` }, $(`#${id} h2`).textContent));
  }
  if (present.heatmaps) setUpHeatMaps();
  if (present.traces) setUpTraces();

  fill($("#scope"), [
    html("option", { value: "" }, "All GPUs"),
    data.gpus.map((gpu, index) => html("option", { value: index }, `${gpu.label}: ${gpu.product} on ${gpu.host}`)),
  ]);
  const tables = [kernelTable(), metricTable()];
  const timeline = present.timeline ? new Timeline() : null;
  function update() {
    const rows = kernelRows();
    for (const show of tables) show(rows);
    timeline?.update();
  }
  for (const control of ["#scope", "#search", "#statistic"]) $(control).oninput = update;
  update();
}

setUpHead();
setUpSections();
