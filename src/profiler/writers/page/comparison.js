// What changed from one run to the next, in the words of `aqlprof diff`.

const KERNELS_AT_FIRST = 50;

function changeRow([quantity, before, beforeSpread, after, afterSpread, change, verdict]) {
  const spread = (text) => html("td", { class: "text absent" }, text);
  const hasChanged = verdict === "up" || verdict === "down";
  return html("tr", {}, html("td", { class: "text" }, html("span", { class: "name", tabindex: 0 }, quantity)),
    html("td", {}, before), spread(beforeSpread), html("td", {}, after), spread(afterSpread),
    html("td", {}, hasChanged ? html("strong", {}, change) : change), html("td", { class: hasChanged ? "text" : "text absent" }, verdict));
}

function changeTable({ name, changes }) {
  const shown = changes.filter((change) => $("#compare-all").checked || change.at(-1) !== "same");
  const headings = ["Quantity", "Before", "Spread", "After", "Spread", "Change", "Verdict"];
  return [
    html("h3", { class: "whole" }, name),
    shown.length === 0 ? html("p", { class: "hint" }, "Nothing changed.") : html("div", { class: "table", tabindex: 0 }, html("table", {},
      html("thead", {}, html("tr", {}, headings.map((title, place) => html("th", { scope: "col", class: place % 2 === 0 ? "text" : null }, title)))),
      html("tbody", {}, shown.map(changeRow)))),
  ];
}

function showComparison(limit = KERNELS_AT_FIRST) {
  const { kernels, added, missing, notices } = data.comparisons[$("#compared").value];
  const list = (title, names) => names.length > 0 && html("details", {}, html("summary", {}, `${title}: ${counted(names.length, "kernel")}`), names.map(wholeName));
  fill($("#comparison .content"), [
    notices.map((notice) => html("p", { class: "hint" }, notice)),
    kernels.length === 0 && html("p", { class: "hint" }, "These runs have no kernel in common."),
    kernels.slice(0, limit).map(changeTable),
    kernels.length > limit && html("button", { click: () => showComparison(Infinity) }, `Show all ${kernels.length}`),
    list("New", added),
    list("Missing", missing),
  ]);
}

function setUpComparison() {
  fill($("#compared"), options(data.comparisons.map(({ before, after }) => `${data.jobs[before]} → ${data.jobs[after]}`)));
  for (const control of ["#compared", "#compare-all"]) $(control).oninput = () => showComparison();
  showComparison();
}
