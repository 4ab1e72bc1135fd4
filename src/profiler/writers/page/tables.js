// The table of kernels and the table of metrics.

const PAGE_OF_ROWS = 200;

// A column has a title, value(row) to sort by, and optionally show(row), whyAbsent(), unit, help and three
// flags: text (it holds words), left (its alignment) and gauge (cells are shaded by their share of the
// greatest). A value that is null or NaN sorts last in both directions.
function sortableTable(container, columns, firstSort) {
  let rows = [];
  let limit = PAGE_OF_ROWS;
  let sorted = firstSort;
  let ascending = Boolean(sorted.text);

  const alignment = (column) => (column.text || column.left ? "text" : "");

  function compare(a, b) {
    const [x, y] = [sorted.value(a), sorted.value(b)];
    const [xAbsent, yAbsent] = [x, y].map((value) => value === null || Number.isNaN(value));
    if (xAbsent || yAbsent) return xAbsent - yAbsent;
    return (sorted.text ? x.localeCompare(y) : x - y) * (ascending ? 1 : -1);
  }

  function cell(column, row, top) {
    const value = column.value(row);
    const kind = alignment(column);
    if (value === null) return html("td", { class: `${kind} absent`, title: column.whyAbsent?.() ?? "not collected" }, "–");
    const content = column.show ? column.show(row) : column.text ? value : formatNumber(value);
    if (column.gauge && value > 0) return html("td", { class: "gauge", style: `--fill: ${(90 * value) / top}%` }, content);
    return html("td", { class: Number.isNaN(value) ? "absent" : kind }, content);
  }

  function sortBy(column) {
    ascending = column === sorted ? !ascending : Boolean(column.text);
    sorted = column;
    draw();
  }

  const headings = columns.map((column) =>
    html("th", { scope: "col", class: alignment(column), title: column.help || null },
      html("button", { click: () => sortBy(column) },
        html("span", {}, column.title), column.unit ? html("small", {}, column.unit) : null)));
  const body = html("tbody", {});
  const more = html("button", { click: () => { limit += 5 * PAGE_OF_ROWS; draw(); } });
  const empty = html("p", { class: "hint" }, "No kernel matches.");
  fill(container, [html("table", {}, html("thead", {}, html("tr", {}, headings)), body), more, empty]);

  function draw() {
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[columns.indexOf(sorted)].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    rows.sort(compare);
    const tops = columns.map((column) => column.gauge && greatest(rows, (row) => column.value(row) || 0));
    fill(body, rows.slice(0, limit).map((row) => html("tr", {}, columns.map((column, i) => cell(column, row, tops[i])))));
    more.hidden = rows.length <= limit;
    more.textContent = `Show more (${formatNumber(Math.max(rows.length - limit, 0))} left)`;
    empty.hidden = rows.length > 0;
  }

  return (newRows) => {
    rows = [...newRows];
    draw();
  };
}

// One row for each kernel, run and kind of GPU in the chosen scope.
function kernelRows() {
  const totals = data.totals.filter((total) => inScope(total.gpu));
  const jobTimes = [];
  for (const { gpu, time } of totals) jobTimes[jobOf(gpu)] = (jobTimes[jobOf(gpu)] ?? 0) + time;
  const sought = totals.filter((total) => isSought(total.kernel));
  return groupBy(sought, (total) => `${total.kernel} ${jobOf(total.gpu)} ${data.gpus[total.gpu].target}`).map((parts) => {
    const time = sum(parts, (part) => part.time);
    const occupancies = parts.map((part) => part.occupancy).filter(Boolean).sort((a, b) => a.lowest - b.lowest);
    return {
      kernel: parts[0].kernel,
      job: data.jobs[jobOf(parts[0].gpu)],
      target: data.gpus[parts[0].gpu].target,
      calls: sum(parts, (part) => part.calls),
      time,
      share: time / (jobTimes[jobOf(parts[0].gpu)] || 1),
      shortest: least(parts, (part) => part.shortest),
      longest: greatest(parts, (part) => part.longest),
      occupancy: occupancies.length ? { ...occupancies[0], highest: greatest(occupancies, (o) => o.highest) } : null,
      values: data.counters.map((_, counter) => combineValues(parts.map((part) => part.values[counter]).filter(Boolean))),
    };
  }).sort((a, b) => b.time - a.time);
}

// Each part is [dispatches with a defined value, sum, lowest, highest].
function combineValues(parts) {
  if (parts.length === 0) return null;
  const defined = parts.filter(([count]) => count > 0);
  if (defined.length === 0) return { mean: NaN, sum: NaN, min: NaN, max: NaN };
  const total = sum(defined, (part) => part[1]);
  return {
    mean: total / sum(defined, (part) => part[0]),
    sum: total,
    min: least(defined, (part) => part[2]),
    max: greatest(defined, (part) => part[3]),
  };
}

function leadingColumns() {
  const severalKinds = new Set(data.gpus.map((gpu) => gpu.target)).size > 1;
  return [
    { title: "Kernel", text: true, value: (row) => data.kernels[row.kernel], show: (row) => kernelName(row.kernel) },
    ...(data.jobs.length > 1 ? [{ title: "Run", text: true, value: (row) => row.job }] : []),
    ...(severalKinds ? [{ title: "GPU", text: true, value: (row) => row.target }] : []),
    { title: "Calls", value: (row) => row.calls },
  ];
}

const timeColumn = (title, value) => ({ title, value, show: (row) => formatTime(value(row)) });

function formatOccupancy({ lowest, highest }) {
  const [low, high] = [lowest, highest].map((share) => Math.round(1000 * share) / 10);
  return low === high ? `${low}%` : `${low}–${high}%`;
}

function kernelTable() {
  const total = timeColumn("Total", (row) => row.time);
  const ofOccupancy = (field) => (row) => row.occupancy?.[field] ?? null;
  return sortableTable($("#kernels .table"), [
    ...leadingColumns(),
    total,
    {
      title: "Share of time",
      left: true,
      value: (row) => row.share,
      show: (row) => [html("span", { class: "share" }, formatPercent(row.share)), bar(row.share, colourName(row.kernel))],
    },
    timeColumn("Mean", (row) => row.time / row.calls),
    timeColumn("Shortest", (row) => row.shortest),
    timeColumn("Longest", (row) => row.longest),
    { title: "Occupancy", value: ofOccupancy("lowest"), show: (row) => formatOccupancy(row.occupancy) },
    { title: "Limited by", text: true, value: ofOccupancy("limiter") },
  ], total);
}

function metricTable() {
  const requested = data.counters.filter((counter) => counter.requested);
  fill($("#metrics .glossary"), requested.map((counter) => [
    html("dt", {}, counter.name),
    html("dd", {}, counter.description || "No description.",
      counter.formula ? html("span", {}, " Formula: ", html("code", {}, counter.formula)) : null),
  ]));
  const total = timeColumn("Total time", (row) => row.time);
  const columns = requested.map((counter) => {
    const index = data.counters.indexOf(counter);
    const hasNoSum = () => $("#statistic").value === "sum" && !counter.additive;
    return {
      title: counter.name,
      unit: counterNote(counter),
      help: counter.description,
      gauge: true,
      value: (row) => (hasNoSum() ? null : row.values[index]?.[$("#statistic").value] ?? null),
      whyAbsent: () => (hasNoSum() ? "a ratio or a constant does not add up over dispatches" : null),
    };
  });
  return sortableTable($("#metrics .table"), [...leadingColumns(), total, ...columns], total);
}
