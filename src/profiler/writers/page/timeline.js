// Dispatches over time, one lane for each track. Only the lanes and times in view are drawn.

const LANE_HEIGHT = 24;
const AXIS_HEIGHT = 22;
const MAX_TIMELINE_HEIGHT = 420;
const NARROWEST_LABEL = 20;
const NARROWEST_VIEW = 100; // ns

// A lane's spans are parallel lists, by start time. A span stands for several dispatches in very long runs.
function unpackLane(lane) {
  let time = 0;
  let latest = 0;
  const starts = lane.gaps.map((gap) => (time += gap));
  const reaches = starts.map((start, span) => (latest = Math.max(latest, start + lane.lengths[span])));
  return { ...lane, starts, reaches, label: `${data.gpus[lane.gpu].label}, ${lane.track.toLowerCase()}` };
}

// The first span that has not ended before `time`, nor have all before it.
function firstSpanAt(lane, time) {
  let [low, high] = [0, lane.reaches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lane.reaches[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Timeline {
  constructor() {
    this.frame = $("#timeline .lanes");
    this.canvas = $("#timeline canvas");
    this.allLanes = data.lanes.map(unpackLane);
    this.end = Math.max(greatest(this.allLanes, (lane) => lane.reaches.at(-1)), NARROWEST_VIEW);
    [this.from, this.length] = [0, this.end];
    this.lanes = [];
    this.marked = null;

    fill($("#timeline .legend"), [
      kernelsByTime.slice(0, COLOURS).map((kernel) => html("li", {}, kernelName(kernel))),
      kernelsByTime.length > COLOURS && html("li", {}, swatch(null), "other kernels"),
    ]);
    this.listen();
  }

  listen() {
    for (const button of document.querySelectorAll("#timeline button")) {
      button.onclick = () => this.press(button.dataset.key);
    }
    this.frame.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    };
    this.frame.onscroll = () => this.draw();
    this.canvas.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 0.8 : 1.25, (event.offsetX - this.left) / this.width);
    };
    this.canvas.onpointermove = (event) => {
      if (event.buttons === 1) this.show(this.from - (event.movementX / this.width) * this.length, this.length);
      else this.point(event.offsetX, event.offsetY);
    };
    addEventListener("resize", () => this.draw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  press(key) {
    const pan = (share) => this.show(this.from + share * this.length, this.length);
    const action = {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.show(0, this.end),
      arrowleft: () => pan(-0.25),
      arrowright: () => pan(0.25),
      n: () => this.step(1),
      p: () => this.step(-1),
    }[key.toLowerCase()];
    action?.();
    return Boolean(action);
  }

  update() {
    this.lanes = this.allLanes.filter((lane) => inScope(lane.gpu));
    this.sought = data.kernels.map((_, kernel) => isSought(kernel));
    this.canvas.parentNode.style.height = `${AXIS_HEIGHT + this.lanes.length * LANE_HEIGHT}px`;
    this.mark(null);
  }

  show(from, length) {
    this.length = Math.min(Math.max(length, NARROWEST_VIEW), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - this.length);
    this.mark(this.marked);
  }

  zoom(factor, anchor = 0.5) {
    const length = Math.max(this.length * factor, NARROWEST_VIEW);
    this.show(this.from + anchor * (this.length - length), length);
  }

  // Marks the next or previous span, going on to the neighbouring lane at the end of one.
  step(direction) {
    let { row, span } = this.marked ?? { row: 0, span: firstSpanAt(this.lanes[0], this.from) - direction };
    span += direction;
    if (span < 0 || span >= this.lanes[row].starts.length) {
      row = (row + direction + this.lanes.length) % this.lanes.length;
      span = direction > 0 ? 0 : this.lanes[row].starts.length - 1;
    }
    this.marked = { row, span };
    this.frame.scrollTop = row * LANE_HEIGHT - MAX_TIMELINE_HEIGHT / 2;
    this.show(this.lanes[row].starts[span] - this.length / 2, this.length);
  }

  point(x, y) {
    const row = Math.floor((y - AXIS_HEIGHT + this.frame.scrollTop) / LANE_HEIGHT);
    const lane = this.lanes[row];
    if (!lane || x < this.left) return this.mark(null);
    const time = this.from + ((x - this.left) / this.width) * this.length;
    const slack = (2 / this.width) * this.length;
    const span = firstSpanAt(lane, time - slack);
    return this.mark(lane.starts[span] <= time + slack ? { row, span } : null);
  }

  mark(marked) {
    this.marked = marked;
    $("#timeline .readout").textContent = marked
      ? this.describe(this.lanes[marked.row], marked.span)
      : `Showing ${formatTime(this.length)} of ${formatTime(this.end)}.`;
    this.draw();
  }

  describe(lane, span) {
    const count = lane.counts[span];
    const name = data.kernels[lane.kernels[span]];
    const what = count === 1 ? name : `${formatNumber(count)} dispatches, the longest ${name}`;
    return `${lane.label}: ${formatTime(lane.lengths[span])} from ${formatTime(lane.starts[span])}, ${what}`;
  }

  draw() {
    const [width, height] = [this.frame.clientWidth, Math.min(this.canvas.parentNode.offsetHeight, MAX_TIMELINE_HEIGHT)];
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    this.canvas.style.height = `${height}px`;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const style = getComputedStyle(this.canvas);
    const colours = {};
    this.colour = (name) => (colours[name] ??= style.getPropertyValue(name));
    this.left = Math.min(12 + pen.measureText("0").width * greatest(this.lanes, (lane) => lane.label.length), width / 3);
    this.width = width - this.left - 1;

    const axis = ticks(this.from, this.from + this.length, this.width / 130);
    pen.fillStyle = this.colour("--line");
    for (const time of axis.values) pen.fillRect(Math.round(this.x(time)), 0, 1, height);
    const scrolled = this.frame.scrollTop;
    for (let row = Math.floor(scrolled / LANE_HEIGHT); row < this.lanes.length && row * LANE_HEIGHT < scrolled + height; row++) {
      this.drawLane(pen, row, AXIS_HEIGHT + row * LANE_HEIGHT - scrolled);
    }
    this.drawAxis(pen, axis, width);
  }

  x(time) {
    return this.left + ((time - this.from) / this.length) * this.width;
  }

  drawAxis(pen, { step, values }, width) {
    pen.clearRect(0, 0, width, AXIS_HEIGHT);
    pen.fillStyle = this.colour("--muted");
    const [size, unit] = timeUnit(this.from + this.length);
    const digits = Math.max(0, Math.ceil(Math.log10(size / step)));
    for (const time of values) {
      const label = `${(time / size).toFixed(digits)} ${unit}`;
      if (this.x(time) + pen.measureText(label).width < width) pen.fillText(label, this.x(time), AXIS_HEIGHT / 2);
    }
  }

  drawLane(pen, row, top) {
    const lane = this.lanes[row];
    const box = (span) => {
      const left = Math.max(Math.floor(this.x(lane.starts[span])), this.left);
      const right = Math.min(Math.floor(this.x(lane.starts[span] + lane.lengths[span])), this.left + this.width);
      return [left, top + 3, Math.max(right - left - (right - left > 4 ? 1 : 0), 1), LANE_HEIGHT - 6];
    };
    pen.fillStyle = this.colour("--muted");
    pen.fillText(lane.label, 0, top + LANE_HEIGHT / 2, this.left - 8);

    // A pixel is painted once, or twice if a sought kernel shares it with others.
    const painted = [-1, -1];
    for (let span = firstSpanAt(lane, this.from); lane.starts[span] <= this.from + this.length; span++) {
      const sought = Number(this.sought[lane.kernels[span]]);
      const [left, y, width, height] = box(span);
      if (left + width <= Math.max(painted[sought], painted[1])) continue;
      painted[sought] = left + width;
      pen.fillStyle = this.colour(sought ? colourName(lane.kernels[span]) : "--line");
      pen.fillRect(left, y, width, height);
      const name = data.short_names[lane.kernels[span]];
      if (width < NARROWEST_LABEL || pen.measureText(name).width > width - 6) continue;
      pen.fillStyle = this.colour("--card");
      pen.fillText(name, left + 3, top + LANE_HEIGHT / 2);
    }
    if (this.marked?.row !== row) return;
    const start = lane.starts[this.marked.span];
    if (start > this.from + this.length || start + lane.lengths[this.marked.span] < this.from) return;
    pen.strokeStyle = this.colour("--text");
    pen.lineWidth = 2;
    pen.strokeRect(...box(this.marked.span));
  }
}
