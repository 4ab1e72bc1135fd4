// The head of the page, and the controls that several sections follow.

function setUpHead() {
  document.title = `aqlprof report${data.simulated ? " (simulated)" : ""}: ${data.commands[0] ?? ""}`;
  $("#simulated").hidden = !data.simulated;
  $("#simulated span").textContent = data.executed
    ? "Kernels were executed on the host. Times are estimated, and each counter says whether it is counted, estimated or not modelled."
    : "No kernel was executed: times and counters come from a model, not from hardware.";
  $("#command").textContent = data.commands.join("\n");
  $("footer").textContent = `Written by aqlprof ${data.version}.`;

  $("#notices").hidden = data.notices.length === 0;
  $("#notices summary").textContent = counted(data.notices.length, "notice");
  fill($("#notices ul"), data.notices.map((notice) => html("li", {}, notice)));
}

// Separate runs do not add up, so each has its own figure.
function showFacts() {
  const totals = data.totals.filter((total) => inScope(total.gpu) && isSought(total.kernel));
  const jobs = totals.length > 0 ? groupBy(totals, (total) => jobOf(total.gpu)) : [[]];
  const ofEachJob = (figureOf) => jobs.map(figureOf).join(" / ");
  const distinct = (items) => [...new Set(items)];
  const ranks = distinct(data.processes.filter((_, process) => hasProcess(process)).map(({ rank }) => rank).filter((rank) => rank !== null));
  fill($("#facts"), definitions([
    jobs.length > 1 && ["Runs", ofEachJob((job) => data.jobs[jobOf(job[0].gpu)])],
    ["Dispatches", ofEachJob((job) => formatNumber(sum(job, (total) => total.calls)))],
    ["Kernels", ofEachJob((job) => formatNumber(distinct(job.map((total) => total.kernel)).length))],
    ["Time in kernels", ofEachJob((job) => formatTime(sum(job, (total) => total.time)))],
    ["GPU", distinct(data.gpus.filter((_, gpu) => inScope(gpu)).map((gpu) => gpu.target)).join(", ") || "none used"],
    ["Passes", formatNumber(data.passes)],
    ranks.length > 0 && ["Ranks", formatNumber(ranks.length)],
  ]));
}

function setUpScopes() {
  const severalJobs = data.jobs.length > 1;
  const option = (value, text) => html("option", { value }, text);
  const gpusOfRank = groupBy(data.gpus.map((gpu) => data.processes[gpu.process]), ({ job, rank }) => `${job} ${rank}`);
  fill($("#scope"), [
    option("", "All GPUs"),
    severalJobs && data.jobs.map((name, job) => option(`job ${job}`, name)),
    gpusOfRank.filter((gpus) => gpus.length > 1 && gpus[0].rank !== null).map(([{ job, rank }]) =>
      option(`rank ${job} ${rank}`, `${severalJobs ? `${data.jobs[job]}, ` : ""}Rank ${rank}`)),
    data.gpus.map((gpu, index) => option(index, `${gpu.label}: ${gpu.product} on ${gpu.host}`)),
  ]);
}

function setUpSections() {
  const present = {
    findings: data.analysis?.kernels.length > 0 || data.analysis?.wall_times[0].time > 0,
    comparison: data.comparisons?.length > 0,
    kernels: true,
    metrics: data.counters.some((counter) => counter.requested),
    timeline: data.lanes.length > 0,
    series: data.series.length > 0,
    heatmaps: data.maps.length > 0,
    code: data.code?.functions.length > 0,
    traces: data.traces.length > 0,
  };
  for (const [id, shown] of Object.entries(present)) {
    $(`#${id}`).hidden = !shown;
    if (shown) $("nav").append(html("a", { href: `#${id}` }, $(`#${id} h2`).textContent));
  }
  setUpScopes();
  if (present.findings) setUpFindings();
  if (present.comparison) setUpComparison();
  if (present.heatmaps) setUpHeatMaps();
  if (present.code) setUpCode();
  if (present.traces) setUpTraces();

  const tables = [kernelTable(), metricTable()];
  const timeline = present.timeline ? new Timeline() : null;
  function update() {
    showFacts();
    const rows = kernelRows();
    for (const show of tables) show(rows);
    timeline?.update();
    drawSeries();
  }
  for (const control of ["#scope", "#search", "#statistic"]) $(control).oninput = update;
  update();
}

setUpHead();
setUpSections();
