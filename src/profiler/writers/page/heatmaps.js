// A heat map for each counter: its last dimension across, the others down.

const DIMENSIONS = ["XCC", "AID", "Engine", "Array", "WGP", "Instance"];
const INSTANCE = DIMENSIONS.length - 1;
const MAPS_AT_FIRST = 24;
const EVEN_HEAT = 0.4; // of a map whose values are all the same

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

function heatMap(map, means) {
  const counter = data.counters[map.counter];
  const varies = (dimension) => map.places.some((place) => place[dimension] !== map.places[0][dimension]);
  const down = DIMENSIONS.map((_, dimension) => dimension).filter(varies);
  const across = down.pop();
  const label = (place, dimensions) => dimensions.map((d) => `${dimensionName(d, counter)} ${place[d]}`).join(", ");
  const columns = [...new Set(map.places.map((place) => place[across]))].sort((a, b) => a - b);
  const defined = means.filter((mean) => !Number.isNaN(mean));
  const ends = $("#map-zero").checked || defined.length === 0 ? [...defined, 0] : defined;
  const [bottom, top] = [least(ends), greatest(ends)];
  const uneven = formatNumber(bottom) !== formatNumber(top);

  function cell(entry) {
    if (!entry) return html("td", {});
    const { place, mean } = entry;
    const where = across === undefined ? "Whole GPU" : label(place, [...down, across]);
    const title = `${where}: ${formatNumber(mean)} ${counter.unit}`;
    if (Number.isNaN(mean)) return html("td", { title, class: "absent" }, "?");
    const heat = uneven ? (mean - bottom) / (top - bottom) : EVEN_HEAT * (mean !== 0);
    const style = `background: color-mix(in oklab, var(--hot) ${(100 * heat).toFixed(1)}%, var(--cold))`;
    return html("td", { title, style, class: heat > 0.55 ? "hot" : null }, $("#map-values").checked && compactFormat.format(mean));
  }

  const entries = map.places.map((place, index) => ({ place, mean: means[index] }));
  const rows = groupBy(entries, ({ place }) => label(place, down)).map((row) =>
    html("tr", {}, html("th", { scope: "row" }, label(row[0].place, down)),
      columns.map((column) => cell(row.find(({ place }) => place[across] === column)))));
  const heading = across !== undefined && html("tr", {}, html("th", { scope: "row" }, dimensionName(across, counter)),
    columns.map((column) => html("th", { scope: "col" }, String(column))));
  const excess = (greatest(defined) * defined.length) / sum(defined) - 1;
  return html("figure", {},
    html("figcaption", {}, counter.name, html("small", {}, [counter.unit, map.target].filter(Boolean).join(", "))),
    html("table", { class: "map" }, heading, rows),
    html("div", { class: "scale" }, formatNumber(bottom), uneven ? [html("i", {}), formatNumber(top)] : " everywhere"),
    uneven && sum(defined) > 0 && html("div", { class: "scale" }, `highest: ${formatPercent(excess)} above the mean`));
}

function drawHeatMaps(limit = MAPS_AT_FIRST) {
  const shown = data.maps
    .filter((map) => includes(data.counters[map.counter].name, $("#map-search").value))
    .map((map) => ({ map, means: mapMeans(map, $("#map-kernel").value) }))
    .filter(({ means }) => means)
    .sort((a, b) => b.means.length - a.means.length); // maps of one size stand side by side
  fill($("#heatmaps .figures"), [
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
