// Uses the page as a person would, and leaves what was seen in its place, one "name: text" on each line.

const seen = [];
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const see = (name, value) => seen.push(`${name}: ${[value].flat().join(" | ")}`);
const texts = (selector) => all(selector).map((node) => node.textContent);
const column = (section, number) => texts(`${section} tbody td:nth-child(${number})`);
const press = (key) => one("#timeline .lanes").dispatchEvent(new KeyboardEvent("keydown", { key }));

function choose(selector, value) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("input"));
}

function clickHeading(section, title) {
  all(`${section} th button`).find((button) => button.textContent.startsWith(title)).click();
}

function paintedPixels() {
  const canvas = one("#timeline canvas");
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const colour = getComputedStyle(one(".legend .swatch")).backgroundColor.match(/\d+/g).map(Number);
  return pixels.filter((_, i) => i % 4 === 0 && colour.every((part, j) => pixels[i + j] === part)).length;
}

try {
  see("banner", one("#simulated").hidden ? "hidden" : one("#simulated strong").textContent);
  see("facts", texts("#facts dd"));
  see("sections", texts("nav a"));
  see("notices", texts("#notices li"));
  see("markup", [all("img, b").length, all("script").length, window.ran ?? "nothing ran"]);
  see("requests", performance.getEntriesByType("resource").length);
  see("kernels", column("#kernels", 1));
  see("first kernel", texts("#kernels tbody tr:first-child td"));
  see("units", texts("#metrics th small"));

  clickHeading("#metrics", "HITS_PER_MISS");
  see("descending", column("#metrics", 4));
  clickHeading("#metrics", "HITS_PER_MISS");
  see("ascending", column("#metrics", 4));
  see("sorted by", all("#metrics th[aria-sort]").map((heading) => heading.getAttribute("aria-sort")));
  choose("#statistic", "max");
  see("highest", column("#metrics", 4));

  see("timeline is painted", paintedPixels() > 1000);
  press("+");
  see("zoomed", texts("#timeline .readout"));
  press("0");
  press("n");
  see("stepped", texts("#timeline .readout"));

  choose("#scope", "1");
  see("calls of rank 1", column("#kernels", 2));
  choose("#search", "SLOW");
  see("found", column("#kernels", 1));

  see("maps", texts("#heatmaps figcaption"));
  choose("#map-search", "miss");
  choose("#map-kernel", all("#map-kernel option").find((option) => option.text === "slow").value);
  see("cells", all(".map td").length);
  see("last cell", all(".map td").at(-1).title);
  see("even scale", texts(".scale"));
  one("#map-zero").click();
  see("scale from zero", texts(".scale"));

  see("trace", texts("#traces figcaption"));
  see("mix", texts(".mix tr"));
  see("levels", new Set(one("#traces path").getAttribute("d").match(/V[\d.]+H/g)).size);
} catch (error) {
  see("error", error.stack);
}
document.documentElement.textContent = `\n${seen.map(encodeURI).join("\n")}\n`;
