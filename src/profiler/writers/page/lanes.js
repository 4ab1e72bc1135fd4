// The timeline's bars: where they lie, and what is known of each.

const MOST_LEVELS = 16;

// The first place from which `holds` is true.
function firstWhere(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Some of a lane's bars, by start time.
class BarList {
  constructor(lane, bars) {
    this.lane = lane;
    this.bars = bars;
    this.reaches = new Float64Array(bars.length);
    let latest = 0;
    bars.forEach((bar, place) => (this.reaches[place] = latest = Math.max(latest, lane.end(bar))));
  }

  // The place of the first bar that has not ended before `time`.
  placeAt(time) {
    return firstWhere(this.bars.length, (place) => this.reaches[place] >= time);
  }

  // Of the bars that touch this time, the nearest to its middle; or undefined.
  barIn(from, to) {
    const middle = (from + to) / 2;
    const place = this.placeAt(middle);
    const [before, after] = [this.bars[place - 1], this.bars[place]];
    const back = before === undefined ? Infinity : middle - this.lane.end(before);
    const ahead = after === undefined ? Infinity : this.lane.starts[after] - middle;
    if (Math.min(back, ahead) > to - middle) return undefined;
    return ahead <= back ? after : before;
  }
}

// One track. A bar is an index into its lists, and stands for several records in very long runs.
class Lane {
  constructor(packed) {
    Object.assign(this, packed);
    const addedUp = (steps) => {
      let total = 0;
      return Float64Array.from(steps).map((step) => (total += step));
    };
    this.starts = addedUp(packed.gaps);
    this.records = addedUp(packed.records);
    const owner = this.gpu === null ? data.processes[this.process].label : data.gpus[this.gpu].label;
    this.label = owner ? `${owner}, ${this.track.toLowerCase()}` : this.track;
  }

  end(bar) {
    return this.starts[bar] + this.lengths[bar];
  }

  isShown() {
    return this.gpu === null ? hasProcess(this.process) : inScope(this.gpu);
  }

  // A bar goes below those that it overlaps, as a call does below the range round it.
  levels() {
    const levels = [];
    const ends = [];
    for (let bar = 0; bar < this.starts.length; bar++) {
      let level = 0;
      while (level < MOST_LEVELS - 1 && ends[level] > this.starts[bar]) level++;
      ends[level] = this.end(bar);
      (levels[level] ??= []).push(bar);
    }
    return levels.map((bars) => new BarList(this, bars));
  }
}

// A dispatch is [correlation, id, launch shape, its GPU's requested values...], and a span is [correlation] or
// [correlation, bytes]. They are many, so they are read only once one is wanted.
let recordDetails = null;
function detailsOf(lane, bar) {
  recordDetails ??= JSON.parse($("#details").textContent);
  return (lane.counts?.[bar] ?? 1) === 1 ? recordDetails[lane.records[bar]] : undefined;
}

function dispatchFacts(gpu, [, id, shapeIndex, ...values]) {
  const shape = data.shapes[shapeIndex];
  return [
    ["Dispatch", String(id)],
    ["Stream", String(shape.stream)],
    ["Grid", shape.grid.join(" × ")],
    ["Workgroup", shape.workgroup.join(" × ")],
    ["VGPRs, AGPRs, SGPRs", shape.registers.join(", ")],
    ["LDS", formatSize(shape.lds)],
    ["Scratch", formatSize(shape.scratch)],
    shape.occupancy !== null && ["Occupancy", formatPercent(shape.occupancy)],
    ...values.map((value, place) => {
      const counter = data.counters[data.gpus[gpu].counters[place]];
      const exact = Number.isInteger(value) ? wholeFormat.format(value) : formatNumber(value ?? NaN);
      return value !== false && [counter.name, `${exact} ${counterNote(counter)}`.trim()];
    }),
  ];
}

// The name of the call that made a dispatch or a copy. Its clock may differ a little from the GPU's.
function callerOf(lanes, lane, bar, correlation) {
  for (const thread of lanes.filter((other) => other.process === lane.process && other.nests)) {
    const later = firstWhere(thread.starts.length, (call) => thread.starts[call] > lane.end(bar));
    for (let call = later - 1; call >= 0; call--) {
      if (detailsOf(thread, call)?.[0] === correlation) return `${data.kernels[thread.names[call]]} in ${thread.track.toLowerCase()}`;
    }
  }
  return null;
}

function describeBar(lanes, lane, bar) {
  const count = lane.counts?.[bar] ?? 1;
  const name = data.kernels[lane.names[bar]];
  const details = detailsOf(lane, bar);
  const caller = details && !lane.nests && callerOf(lanes, lane, bar, details[0]);
  return [
    wholeName(count === 1 ? name : `${formatNumber(count)} records, the longest ${name}`),
    html("dl", { class: "values" }, definitions([
      ["Lane", lane.label],
      ["Start", `${wholeFormat.format(lane.starts[bar])} ns`],
      ["Duration", `${wholeFormat.format(lane.lengths[bar])} ns`],
      details && ["Correlation", String(details[0])],
      caller && ["Made by", caller],
      ...(details && lane.gpu !== null ? dispatchFacts(lane.gpu, details) : []),
      lane.gpu === null && details?.length > 1 && ["Size", formatSize(details[1])],
    ])),
  ];
}
