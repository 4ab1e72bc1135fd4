// A heat map for each counter: its last dimension across, the others down.

const DIMENSIONS = ["XCC", "AID", "Engine", "Array", "WGP", "Instance"];
const INSTANCE = DIMENSIONS.length - 1;
const MAPS_AT_FIRST = 24;
const NARROWEST_RANGE = 0.25; // of the colours, as a share of the greatest value

// Instances of the L2 cache are its channels.
const dimensionName = (dimension, counter) =>
  dimension === INSTANCE && /^(TCC|GL2C)[_:[]/.test(counter.name) ? "Channel" : DIMENSIONS[dimension];

// The mean per dispatch at each place, or null if the kernel has no values in this map.
function mapMeans(map, kernel) {
  const parts = map.kernels.filter((part) => kernel === "" || part.kernel === Number(kernel));
  if (parts.length === 0) return null;
  const count = (part, place) => part.dispatches - (part.undefined?.[place] ?? 0);
  return map.places.map((_, place) => sum(parts, (part) => part.sums[place]) / sum(parts, (part) => count(part, place)));
}

// The values at the two ends of the colours. They lie well apart, so that a flat map looks flat.
function colourRange(lowest, highest) {
  const size = Math.max(Math.abs(lowest), Math.abs(highest));
  if (size === 0) return [0, 1];
  if ($("#map-zero").checked) return [Math.min(lowest, 0), Math.max(highest, 0)];
  const margin = Math.max(NARROWEST_RANGE * size - (highest - lowest), 0) / 2;
  return [lowest - margin, highest + margin];
}

// Arrow keys and the pointer choose a cell, whose place and value go to `status`.
function followCells(table, status) {
  let chosen = null;
  function choose(cell) {
    if (!cell?.title) return;
    chosen?.classList.remove("chosen");
    (chosen = cell).classList.add("chosen");
    status.textContent = cell.title;
  }
  table.onclick = (event) => choose(event.target);
  table.onkeydown = (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    choose(chosen ? table.rows[chosen.parentNode.rowIndex + move[0]]?.cells[chosen.cellIndex + move[1]] : table.querySelector("td"));
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
}

function heatMap(map, means) {
  const counter = data.counters[map.counter];
  const varies = (dimension) => map.places.some((place) => place[dimension] !== map.places[0][dimension]);
  const down = DIMENSIONS.map((_, dimension) => dimension).filter(varies);
  const across = down.pop();
  const label = (place, dimensions) => dimensions.map((d) => `${dimensionName(d, counter)} ${place[d]}`).join(", ");
  const where = (place) => (across === undefined ? "Whole GPU" : label(place, [...down, across]));
  const columns = [...new Set(map.places.map((place) => place[across]))].sort((a, b) => a - b);
  const defined = means.filter((mean) => !Number.isNaN(mean));
  const [lowest, highest] = [least(defined), greatest(defined)];
  const [bottom, top] = colourRange(lowest, highest);

  function cell(entry) {
    if (!entry) return html("td", { title: "No unit here" });
    const { place, mean } = entry;
    if (Number.isNaN(mean)) {
      return html("td", { title: `${where(place)}: ${counter.formula ? "undefined, or " : ""}fused off`, class: "off" });
    }
    const heat = (mean - bottom) / (top - bottom);
    const style = `background: color-mix(in oklab, var(--hot) ${(100 * heat).toFixed(1)}%, var(--cold))`;
    return html("td", { title: `${where(place)}: ${formatNumber(mean)} ${counter.unit}`, style, class: heat > 0.55 ? "hot" : null },
      $("#map-values").checked && compactFormat.format(mean));
  }

  function summary() {
    if (defined.length === 0) return "undefined everywhere";
    if (lowest === highest) return `${formatNumber(lowest)} everywhere`;
    const excess = sum(defined) > 0 ? `, ${formatPercent((highest * defined.length) / sum(defined) - 1)} above the mean` : "";
    const equals = defined.filter((mean) => mean === highest).length - 1;
    return `Busiest: ${where(map.places[means.indexOf(highest)])}${equals > 0 ? ` and ${equals} more` : ""}${excess}`;
  }

  const entries = map.places.map((place, index) => ({ place, mean: means[index] }));
  const rows = groupBy(entries, ({ place }) => label(place, down)).map((row) =>
    html("tr", {}, html("th", { scope: "row" }, label(row[0].place, down)),
      columns.map((column) => cell(row.find(({ place }) => place[across] === column)))));
  const heading = across !== undefined && html("tr", {}, html("th", { scope: "row" }, dimensionName(across, counter)),
    columns.map((column) => html("th", { scope: "col" }, String(column))));
  const table = html("table", { class: "map", tabindex: 0, "aria-label": counter.name }, heading, rows);
  const status = html("div", { class: "scale", role: "status" });
  followCells(table, status);
  const note = [counterNote(counter), map.target, data.jobs.length > 1 && data.jobs[map.job]].filter(Boolean).join(", ");
  return html("figure", {}, html("figcaption", {}, counter.name, html("small", {}, note)), table,
    lowest < highest && html("div", { class: "scale" }, formatNumber(bottom), html("i", {}), formatNumber(top)),
    html("div", { class: "scale summary" }, summary()), status);
}

function drawHeatMaps(limit = MAPS_AT_FIRST) {
  const shown = data.maps
    .filter((map) => includes(data.counters[map.counter].name, $("#map-search").value))
    .map((map) => ({ map, means: mapMeans(map, $("#map-kernel").value) }))
    .filter(({ means }) => means)
    .sort((a, b) => b.means.length - a.means.length); // maps of one size stand side by side
  fill($("#heatmaps .figures"), [
    $("#map-kernel").value !== "" && wholeName(data.kernels[$("#map-kernel").value]),
    shown.slice(0, limit).map(({ map, means }) => heatMap(map, means)),
    shown.length > limit && html("button", { click: () => drawHeatMaps(Infinity) }, `Show all ${shown.length}`),
    shown.length === 0 && html("p", { class: "hint" }, "No counter matches."),
  ]);
}

function setUpHeatMaps() {
  const mapped = new Set(data.maps.flatMap((map) => map.kernels.map((part) => part.kernel)));
  fill($("#map-kernel"), [
    html("option", { value: "" }, "All kernels"),
    kernelsByTime.filter((kernel) => mapped.has(kernel)).map((kernel) => html("option", { value: kernel }, data.kernels[kernel].slice(0, 200))),
  ]);
  for (const control of ["#map-kernel", "#map-search", "#map-values", "#map-zero"]) $(control).oninput = () => drawHeatMaps();
  drawHeatMaps();
}
