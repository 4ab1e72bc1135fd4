// The data, and what every section uses. Text from the results only ever enters the page as text nodes or
// attribute values, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

const $ = (selector) => document.querySelector(selector);
const sum = (items, value = (item) => item) => items.reduce((total, item) => total + value(item), 0);
const greatest = (items, value = (item) => item) => items.reduce((top, item) => Math.max(top, value(item)), -Infinity);
const least = (items, value = (item) => item) => -greatest(items, (item) => -value(item));
const includes = (text, part) => text.toLowerCase().includes(part.trim().toLowerCase());

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return [...groups.values()];
}

// Children are nodes, strings or lists of them; null and false are left out.
function fill(node, children) {
  node.replaceChildren();
  for (const child of [children].flat(Infinity)) {
    if (child !== null && child !== false) node.append(child);
  }
  return node;
}

function configure(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

const html = (tag, attributes, ...children) => configure(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  configure(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const shortFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const compactFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function formatNumber(value) {
  if (Number.isNaN(value)) return "undefined";
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(3);
  return (size >= 1000 ? wholeFormat : shortFormat).format(value);
}

const formatPercent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (count, one, many = `${one}s`) => `${formatNumber(count)} ${count === 1 ? one : many}`;
const timeUnit = (ns) => [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => ns >= size) ?? [1, "ns"];

function formatTime(ns) {
  const [size, unit] = timeUnit(ns);
  return `${(ns / size).toFixed(size > 1 ? 2 : 0)} ${unit}`;
}

function formatSize(bytes) {
  const [size, unit] = [[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"]].find(([size]) => bytes >= size) ?? [1, "B"];
  return `${formatNumber(bytes / size)} ${unit}`;
}

function formatValue(value, unit) {
  if (value === null || Number.isNaN(value)) return "undefined";
  const special = { bytes: formatSize, ns: formatTime, percent: (share) => `${formatNumber(share)}%` };
  return Object.hasOwn(special, unit) ? special[unit](value) : `${formatNumber(value)} ${unit}`.trim();
}

// About `count` round numbers between two ends.
function ticks(from, to, count) {
  const rough = Math.max((to - from) / Math.max(count, 1), 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const values = [];
  for (let value = Math.ceil(from / step) * step; value <= to; value += step) values.push(value);
  return { step, values };
}

// The kernels that take most time have colours of their own, the same in every section.
const COLOURS = 7;
const kernelsByTime = groupBy(data.totals, (total) => total.kernel)
  .map((totals) => ({ kernel: totals[0].kernel, time: sum(totals, (total) => total.time) }))
  .sort((a, b) => b.time - a.time)
  .map((entry) => entry.kernel);
const colourNames = new Map(kernelsByTime.slice(0, COLOURS).map((kernel, place) => [kernel, `--kernel-${place}`]));
const colourName = (kernel) => colourNames.get(kernel) ?? "--kernel-other";

const swatch = (kernel) => html("i", { class: "swatch", style: `background: var(${colourName(kernel)})` });
// Cut short, unless it has the keyboard's focus or has been clicked.
const kernelName = (kernel) =>
  html("span", { class: "name", title: data.kernels[kernel], tabindex: 0, click: (event) => event.currentTarget.classList.toggle("open") },
    swatch(kernel), data.kernels[kernel]);
const wholeName = (name) => html("p", { class: "whole" }, name);
const bar = (share, colour = "--accent") =>
  html("span", { class: "bar" }, html("i", { style: `width: ${100 * share}%; background: var(${colour})` }));
const definitions = (pairs) => pairs.filter(Boolean).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
const options = (labels) => labels.map((label, index) => html("option", { value: index }, label.slice(0, 200)));
const figure = (kind, title, note, ...content) =>
  html("figure", { class: kind, tabindex: 0 }, html("figcaption", {}, title, html("small", {}, note)), content);

// A counter's unit, and where its values come from unless they were measured.
const counterNote = (counter) => [counter.unit, counter.origin !== "measured" && counter.origin].filter(Boolean).join(", ");

// What the controls at the top of the page have chosen. A scope is a GPU's number, "job N" or "rank J N".
function hasProcess(process) {
  const scope = $("#scope").value;
  const { job, rank } = data.processes[process];
  return ["", `job ${job}`, `rank ${job} ${rank}`].includes(scope) || data.gpus[scope]?.process === process;
}
const inScope = (gpu) => hasProcess(data.gpus[gpu].process) && [undefined, data.gpus[gpu]].includes(data.gpus[$("#scope").value]);
const isSought = (kernel) => includes(data.kernels[kernel], $("#search").value);
const jobOf = (gpu) => data.processes[data.gpus[gpu].process].job;
