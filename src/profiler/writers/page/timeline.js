// Records over time, in rows. Drawing takes a time that depends on the pixels in view, not on the records.

const ROW_HEIGHT = 24;
const AXIS_HEIGHT = 22;
const MAX_TIMELINE_HEIGHT = 420;
const NARROWEST_LABEL = 20;
const NARROWEST_VIEW = 100; // ns
const SHORTEST_DRAG = 4; // pixels

class Timeline {
  constructor() {
    this.frame = $("#timeline .lanes");
    this.canvas = $("#timeline canvas");
    this.lanes = data.lanes.map((packed) => new Lane(packed));
    // A row has all the bars of one level of a lane, and those that the search finds.
    this.allRows = this.lanes.flatMap((lane) => lane.levels().map((all, level) => ({ lane, level, all, sought: all })));
    this.end = Math.max(greatest(this.allRows, (row) => row.all.reaches.at(-1)), NARROWEST_VIEW);
    [this.from, this.length] = [0, this.end];
    this.rows = [];
    // Each is null, or a row and a bar.
    this.selected = this.pointed = this.described = null;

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
    const placeOf = (event) => {
      const box = this.canvas.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    this.canvas.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 0.8 : 1.25, this.time(placeOf(event)[0]));
    };
    let drag = null;
    this.canvas.onpointerdown = (event) => (drag = { x: event.clientX, from: this.from, moved: false });
    this.canvas.onpointermove = (event) => {
      if (event.buttons !== 1 || !drag) return this.point(this.find(...placeOf(event)));
      drag.moved ||= Math.abs(event.clientX - drag.x) >= SHORTEST_DRAG;
      if (drag.moved) this.show(drag.from - ((event.clientX - drag.x) / this.width) * this.length, this.length);
    };
    this.canvas.onpointerleave = () => this.point(null);
    this.canvas.onclick = (event) => {
      if (!drag?.moved) this.select(this.find(...placeOf(event)));
      drag = null;
    };
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.frame);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  press(key) {
    const pan = (share) => this.show(this.from + share * this.length, this.length);
    const action = new Map(Object.entries({
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.show(0, this.end),
      arrowleft: () => pan(-0.25),
      arrowright: () => pan(0.25),
      arrowup: () => this.changeRow(-1),
      arrowdown: () => this.changeRow(1),
      n: () => this.step(1),
      p: () => this.step(-1),
      f: () => this.selected && this.zoom((3 * this.selected.row.lane.lengths[this.selected.bar]) / this.length),
      escape: () => this.select(null),
    })).get(key.toLowerCase());
    action?.();
    return Boolean(action);
  }

  update() {
    const sought = data.kernels.map((_, name) => isSought(name));
    const findsAll = sought.every(Boolean);
    this.rows = this.allRows.filter((row) => row.lane.isShown());
    for (const row of this.rows) {
      row.sought = findsAll ? row.all : new BarList(row.lane, row.all.bars.filter((bar) => sought[row.lane.names[bar]]));
    }
    this.canvas.parentNode.style.height = `${AXIS_HEIGHT + this.rows.length * ROW_HEIGHT}px`;
    const { row, bar } = this.selected ?? {};
    this.select(this.rows.includes(row) && sought[row.lane.names[bar]] ? this.selected : null);
  }

  x(time) {
    return this.left + ((time - this.from) / this.length) * this.width;
  }

  time(x) {
    return this.from + ((x - this.left) / this.width) * this.length;
  }

  middleOfSelection() {
    if (!this.selected) return null;
    const { row: { lane }, bar } = this.selected;
    return lane.starts[bar] + lane.lengths[bar] / 2;
  }

  show(from, length) {
    this.length = Math.min(Math.max(length, NARROWEST_VIEW), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - this.length);
    this.draw();
  }

  // The time `fixed` stays where it is. Without one, the selection comes to the middle.
  zoom(factor, fixed) {
    const length = Math.max(this.length * factor, NARROWEST_VIEW);
    if (fixed !== undefined) return this.show(fixed - ((fixed - this.from) * length) / this.length, length);
    return this.show((this.middleOfSelection() ?? this.from + this.length / 2) - length / 2, length);
  }

  // Selects the next or previous bar that is sought, going on to the neighbouring row at the end of one.
  step(direction) {
    const rows = this.rows.filter((row) => row.sought.bars.length > 0);
    if (rows.length === 0) return;
    let row = this.selected?.row ?? rows[0];
    let place = this.selected ? row.sought.bars.indexOf(this.selected.bar) + direction : row.sought.placeAt(this.from);
    if (place < 0 || place >= row.sought.bars.length) {
      row = rows.at((rows.indexOf(row) + direction) % rows.length);
      place = direction > 0 ? 0 : -1;
    }
    this.goTo(row, row.sought.bars.at(place));
  }

  changeRow(direction) {
    if (!this.selected) return this.step(1);
    const rows = this.rows.filter((row) => row.sought.bars.length > 0);
    const row = rows[rows.indexOf(this.selected.row) + direction] ?? this.selected.row;
    const middle = this.middleOfSelection();
    return this.goTo(row, row.sought.barIn(middle - this.end, middle + this.end));
  }

  goTo(row, bar) {
    this.select({ row, bar });
    this.frame.scrollTop = this.rows.indexOf(row) * ROW_HEIGHT - MAX_TIMELINE_HEIGHT / 2;
    this.zoom(1);
  }

  // Drawing and picking both ask this, so that what is picked is what is seen.
  barAtPixel(list, x) {
    return list.barIn(this.time(x), this.time(x + 1));
  }

  find(x, y) {
    const row = this.rows[Math.floor((y - AXIS_HEIGHT + this.frame.scrollTop) / ROW_HEIGHT)];
    if (!row || x < this.left || y < AXIS_HEIGHT) return null;
    const near = [0, -1, 1, -2, 2].map((offset) => this.barAtPixel(row.sought, Math.floor(x) + offset));
    const bar = near.find((each) => each !== undefined);
    return bar === undefined ? null : { row, bar };
  }

  select(choice) {
    this.selected = choice;
    this.point(null);
  }

  // What the pointer is on is described in place of the selection.
  point(choice) {
    this.pointed = choice;
    const shown = choice ?? this.selected;
    if (shown?.row !== this.described?.row || shown?.bar !== this.described?.bar) {
      fill($("#timeline .readout"), shown && describeBar(this.lanes, shown.row.lane, shown.bar));
    }
    this.described = shown;
    this.draw();
  }

  draw() {
    $("#timeline .extent").textContent = `Showing ${formatTime(this.length)} of ${formatTime(this.end)}.`;
    const [width, height] = [this.frame.clientWidth, Math.min(this.canvas.parentNode.offsetHeight, MAX_TIMELINE_HEIGHT)];
    if (width < NARROWEST_LABEL) return; // it is hidden, and is drawn when it gets a size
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
    const longestLabel = Math.max(greatest(this.rows, (row) => row.lane.label.length), 0);
    this.left = Math.floor(Math.min(12 + pen.measureText("0").width * longestLabel, width / 3));
    this.width = width - this.left - 1;

    const axis = ticks(this.from, this.from + this.length, this.width / 130);
    pen.fillStyle = this.colour("--line");
    for (const time of axis.values) pen.fillRect(Math.round(this.x(time)), 0, 1, height);
    const scrolled = this.frame.scrollTop;
    for (let row = Math.floor(scrolled / ROW_HEIGHT); row < this.rows.length && row * ROW_HEIGHT < scrolled + height; row++) {
      this.drawRow(pen, this.rows[row], AXIS_HEIGHT + row * ROW_HEIGHT - scrolled);
    }
    this.drawAxis(pen, axis, width);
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

  drawRow(pen, row, top) {
    const { lane } = row;
    pen.fillStyle = this.colour("--muted");
    if (row.level === 0) pen.fillText(lane.label, 0, top + ROW_HEIGHT / 2, Math.max(this.left - 8, 1));
    if (row.sought !== row.all) this.drawBars(pen, row.all, top, () => "--line");
    this.drawBars(pen, row.sought, top, (name) => (lane.gpu === null ? `--span-${name % 4}` : colourName(name)));

    pen.strokeStyle = this.colour("--text");
    for (const [choice, thickness] of [[this.pointed, 1], [this.selected, 2]]) {
      if (choice?.row !== row) continue;
      const left = Math.max(this.x(lane.starts[choice.bar]), this.left);
      const right = Math.min(this.x(lane.end(choice.bar)), this.left + this.width);
      pen.lineWidth = thickness;
      if (left <= right) pen.strokeRect(left - 1, top + 1, right - left + 2, ROW_HEIGHT - 2);
    }
  }

  drawBars(pen, list, top, colourOf) {
    const limit = this.left + this.width;
    for (let left = this.left, right; left < limit; left = right) {
      const bar = this.barAtPixel(list, left);
      right = left + 1;
      if (bar === undefined) continue;
      right = Math.min(Math.max(Math.floor(this.x(list.lane.end(bar))), right), limit);
      while (right < limit && this.barAtPixel(list, right) === bar) right++;
      const width = right - left - (right - left > 4 ? 1 : 0);
      pen.fillStyle = this.colour(colourOf(list.lane.names[bar]));
      pen.fillRect(left, top + 3, width, ROW_HEIGHT - 6);
      const name = data.short_names[list.lane.names[bar]];
      if (width < NARROWEST_LABEL || pen.measureText(name).width > width - 6) continue;
      pen.fillStyle = this.colour("--card");
      pen.fillText(name, left + 3, top + ROW_HEIGHT / 2);
    }
  }
}
