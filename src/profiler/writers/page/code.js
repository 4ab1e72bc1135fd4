// A traced kernel's source beside its instructions, each with its stalls.

// A function's row is [address, text, file, line, hits, latency, stall, idle]. A file has a path, and the text of
// the lines that the page shows.
function unpackRows(rows) {
  return rows.map(([address, text, file, line, hits, latency, stall, idle]) =>
    ({ address, text, key: file === null ? null : `${file}:${line}`, file, line, hits, latency, stall, idle }));
}

// The lines that have instructions, and their neighbours.
function sourceLines(instructions) {
  const lines = new Map();
  for (const parts of groupBy(instructions.filter((row) => row.key !== null), (row) => row.key)) {
    const { key, file, line } = parts[0];
    for (const near of [line - 2, line - 1, line + 1, line + 2]) {
      const nearKey = `${file}:${near}`;
      if (near in data.code.files[file].lines && !lines.has(nearKey)) lines.set(nearKey, { key: null, file, line: near });
    }
    lines.set(key, { key, file, line, latency: sum(parts, (row) => row.latency), stall: sum(parts, (row) => row.stall) });
  }
  return [...lines.values()].sort((a, b) => a.file - b.file || a.line - b.line);
}

// A column is [title, class, cell text] or [title], which shows the row's field of that name.
function codePane(label, rows, columns, choose) {
  const top = greatest(rows, (row) => row.latency ?? 0) || 1;
  const cell = (row, [title, kind, text]) => {
    if (text) return html("td", { class: kind }, text(row));
    const value = row[title.toLowerCase()];
    const isGauge = value > 0 && title !== "Hits";
    return html("td", isGauge ? { class: "gauge", style: `--fill: ${Math.min((90 * value) / top, 100)}%` } : {}, value > 0 && formatNumber(value));
  };
  const nodes = rows.map((row) => html("tr", row.key === null ? {} : { tabindex: -1, focus: () => choose(row.key, label), click: () => choose(row.key, label) },
    columns.map((column) => cell(row, column))));
  const reachable = nodes.filter((node) => node.hasAttribute("tabindex"));
  const keydown = (event) => {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!move || reachable.length === 0) return;
    event.preventDefault();
    const at = reachable.indexOf(document.activeElement);
    (at < 0 ? reachable.find((node) => node.className === "chosen") ?? reachable[0] : reachable[at + move])?.focus();
  };
  const headings = columns.map(([title, kind]) => html("th", { scope: "col", class: kind?.startsWith("text") ? "text" : null }, title));
  const node = html("div", { class: "table", tabindex: 0, role: "group", "aria-label": label, keydown },
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, nodes)));

  function mark(key, chooser) {
    rows.forEach((row, index) => nodes[index].classList.toggle("chosen", row.key === key));
    const costliest = rows.filter((row) => row.key === key).sort((a, b) => b.latency - a.latency)[0];
    if (chooser !== label) node.scrollTop = nodes[rows.indexOf(costliest)].offsetTop - node.clientHeight / 2;
  }
  return { node, mark };
}

function showCode() {
  const { name, rows } = data.code.functions[$("#function").value];
  const instructions = unpackRows(rows);
  const lines = sourceLines(instructions);
  const unread = [...new Set(lines.filter(({ file, line }) => !(line in data.code.files[file].lines)).map(({ file }) => data.code.files[file].path))];
  const choose = (key, chooser) => panes.forEach((pane) => pane.mark(key, chooser));
  const panes = [
    lines.length > 0 && codePane("Source", lines, [
      ["Line", "text", ({ file, line }) => html("span", { title: data.code.files[file].path }, `${data.code.files[file].path.split("/").at(-1)}:${line}`)],
      ["Latency"], ["Stall"],
      ["Source", "text code", ({ file, line }) => data.code.files[file].lines[line] ?? ""],
    ], choose),
    codePane("Instructions", instructions, [
      ["Address", "code", (row) => row.address.toString(16)],
      ["Hits"], ["Latency"], ["Stall"], ["Idle"],
      ["Instruction", "text code", (row) => row.text],
    ], choose),
  ].filter(Boolean);
  fill($("#code .content"), [
    wholeName(name),
    lines.length === 0 && html("p", { class: "hint" }, "This code has no source lines. Build it with -g to see them."),
    unread.length > 0 && html("p", { class: "hint" }, `When the page was written, there was no source at ${unread.join(", ")}.`),
    html("div", { class: "panes" }, panes.map((pane) => pane.node)),
  ]);
  const hottest = lines.filter((line) => line.key !== null).sort((a, b) => b.latency - a.latency)[0];
  if (hottest) choose(hottest.key, null);
}

function setUpCode() {
  fill($("#function"), options(data.code.functions.map(({ name }) => name)));
  $("#function").oninput = showCode;
  showCode();
}
