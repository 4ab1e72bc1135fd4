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

// About `count` round numbers between two ends.
function ticks(from, to, count) {
  const rough = Math.max((to - from) / count, 1);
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
const kernelName = (kernel, attributes = {}) =>
  html("span", { class: "name", title: data.kernels[kernel], ...attributes }, swatch(kernel), data.kernels[kernel]);
const bar = (share, colour = "--accent") =>
  html("span", { class: "bar" }, html("i", { style: `width: ${100 * share}%; background: var(${colour})` }));

// What the controls at the top of the page have chosen.
const inScope = (gpu) => $("#scope").value === "" || Number($("#scope").value) === gpu;
const isSought = (kernel) => includes(data.kernels[kernel], $("#search").value);
