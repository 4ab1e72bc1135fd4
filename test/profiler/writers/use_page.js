// Uses pages in a frame as a person would, and posts what was seen: a text for each name.

const seen = {};
let frame = null;

const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];
const one = (selector) => frame.contentDocument.querySelector(selector);
const see = (name, value) => (seen[name] = [value].flat().join(" | "));
const texts = (selector) => all(selector).map((node) => node.textContent);
const column = (section, number) => texts(`${section} tbody td:nth-child(${number})`);
const pairs = (selector) => all(`${selector} dt`).map((name) => `${name.textContent}=${name.nextSibling.textContent}`);
const picked = () => [texts(".readout .whole"), pairs(".readout")].flat();
const press = (key, selector = "#timeline .lanes") => one(selector).dispatchEvent(new KeyboardEvent("keydown", { key }));
const nextFrame = () => new Promise(requestAnimationFrame);
const loadAfter = (action) => new Promise((resolve) => { frame.onload = () => setTimeout(resolve); action(); });

async function open(page, style = "width: 1280px; height: 900px") {
  frame?.remove();
  frame = Object.assign(document.createElement("iframe"), { src: page, style });
  await loadAfter(() => document.body.append(frame));
  frame.contentWindow.onerror = (message) => see("error", message);
}

async function settle() {
  for (let i = 0; i < 4; i++) await nextFrame();
}

function choose(selector, value) {
  one(selector).value = value;
  for (const kind of ["input", "change"]) one(selector).dispatchEvent(new Event(kind));
}

const chooseText = (selector, text) => choose(selector, all(`${selector} option`).find((option) => option.text.includes(text)).value);
const clickHeading = (section, title) => all(`${section} th button`).find((button) => button.textContent.startsWith(title)).click();

// The places in the timeline that have the colour of this kernel.
function placesOf(kernel) {
  const canvas = one("#timeline canvas");
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const swatch = all("#timeline .legend .name").find((name) => name.textContent === kernel).firstChild;
  const colour = frame.contentWindow.getComputedStyle(swatch).backgroundColor.match(/\d+/g).map(Number);
  const places = [];
  for (let i = 0; i < pixels.length; i += 4) {
    if (colour.every((part, j) => pixels[i + j] === part)) places.push([(i / 4) % canvas.width, Math.floor(i / 4 / canvas.width)]);
  }
  return places;
}

function pointAt([x, y], kind) {
  const box = one("#timeline canvas").getBoundingClientRect();
  one("#timeline canvas").dispatchEvent(new PointerEvent(kind, { clientX: Math.ceil(box.left + x), clientY: box.top + y }));
}

function useTables() {
  see("banner", one("#simulated").hidden ? "hidden" : one("#simulated strong").textContent);
  see("facts", texts("#facts dd"));
  see("sections", texts("nav a"));
  see("notices", texts("#notices li"));
  see("markup", [all("img, b").length, all("script").length, frame.contentWindow.ran ?? "nothing ran"]);
  see("requests", frame.contentWindow.performance.getEntriesByType("resource").length);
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
  choose("#statistic", "sum");
  clickHeading("#metrics", "Total time");
  see("sums", [column("#metrics", 4)[0], column("#metrics", 5)[0]]);

  chooseText("#scope", "Rank 1");
  see("calls of rank 1", column("#kernels", 2));
  see("facts of rank 1", texts("#facts dd"));
  choose("#search", "SLOW");
  see("found", column("#kernels", 1));
}

function useHeatMaps() {
  const shades = () => all(".map td[style]").map((cell) => Number(cell.getAttribute("style").match(/([\d.]+)%/)[1]));
  const contrast = () => Math.round(Math.max(...shades()) - Math.min(...shades()));
  see("maps", texts("#heatmaps figcaption"));
  choose("#map-search", "miss");
  chooseText("#map-kernel", "slow");
  see("cells", all(".map td").length);
  see("even map", texts("#heatmaps .summary"));
  for (const key of ["ArrowRight", "ArrowRight", "ArrowDown"]) press(key, ".map");
  see("cell by keys", texts("#heatmaps [role=status]"));
  chooseText("#map-kernel", "</script>");
  see("nearly flat map", [texts("#heatmaps .summary"), contrast()]);
  chooseText("#map-kernel", "idle");
  see("uneven map", [texts("#heatmaps .summary"), contrast()]);
}

function useTraces() {
  see("trace", texts("#traces figcaption"));
  see("mix", texts(".mix tr"));
  see("levels", new Set(one("#traces path").getAttribute("d").match(/V[\d.]+H/g)).size);
}

async function goBack() {
  const state = () => [one("#scope").value, one("#search").value, one("#statistic").value].join();
  const figures = () => texts("#facts dd, #metrics td").join();
  const changed = state();
  const figuresOf = { [changed]: figures() };
  await loadAfter(() => frame.contentWindow.location.assign("elsewhere.html"));
  await loadAfter(() => frame.contentWindow.history.back());
  await settle();
  const [restored, shown] = [state(), figures()];
  await open("ranks.html");
  figuresOf[state()] = figures();
  see("agrees after going back", figuresOf[restored] === shown && figuresOf[changed] !== figures());
}

async function openHidden() {
  for (const [name, style] of [["no width", "width: 0; height: 900px"], ["not displayed", "display: none"]]) {
    await open("ranks.html", style);
    frame.style = "width: 1280px; height: 900px";
    one("#timeline").scrollIntoView();
    await settle();
    see(`drawn after ${name}`, placesOf("slow").length > 1000);
  }
}

async function openNarrow() {
  await open("traced.html", "width: 360px; height: 800px");
  for (const details of all("details")) details.open = true;
  const isCut = (node) => node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1;
  const page = frame.contentDocument.documentElement;
  see("page fits", page.scrollWidth <= page.clientWidth);
  see("pinned column leaves room", one("#kernels td").offsetWidth < one("#kernels .table").clientWidth / 2);
  see("glossary", all(".glossary dt").map((name) => name.offsetWidth > 100 && !isCut(name) && name.textContent));
  const name = all("#kernels .name").find(isCut);
  name.click();
  see("long name opens", !isCut(name));
  const scrolls = (node) => isCut(node) && /auto|scroll/.test(frame.contentWindow.getComputedStyle(node).overflow);
  const isReachable = (node) => node.getAttribute("tabindex") === "0" || node.querySelector("[tabindex='0']");
  see("out of the keyboard's reach", all("main *").filter((node) => (scrolls(node) || node.matches(".name, .map")) && !isReachable(node)).length);
}

async function useTimeline() {
  await open("traced.html");
  await settle();
  const crowd = placesOf("even");
  const row = crowd.filter(([, y]) => y === crowd[0][1]);
  see("named in the crowd", [...new Set(row.slice(0, 40).map((place) => (pointAt(place, "pointermove"), picked()[0])))]);
  pointAt(row[0], "pointerleave");

  choose("#search", "needle");
  pointAt(placesOf("needle")[0], "click");
  pointAt(row[0], "pointerleave");
  see("picked", picked());
  for (let i = 0; i < 12; i++) press("+");
  see("picked after zooming", picked()[0]);
  see("in view after zooming", placesOf("needle").length > 1000);
  press("0");
  press("+");
  see("zoomed", texts("#timeline .extent"));

  for (const name of ["step", "hipMemcpy", "HOST_TO"]) {
    choose("#search", name);
    press("0");
    press("n");
    see(name, picked());
  }
}

async function useWallTime() {
  await open("calls.html");
  see("wall time", [texts("#wall-time summary"), all("#wall-time .finding h3").map((title) => title.firstChild.textContent)].flat());
  see("its parts", pairs("#wall-time").filter((pair) => /^GPU (idle|running)|^Host (waiting|launching)/.test(pair)));
  see("findings of kernels are hidden", !one("#findings").hidden && one("#analysed").offsetParent === null);
}

async function useAnalysis() {
  await open("analysed.html");
  see("facts of two runs", texts("#facts dd").slice(1, 4));
  see("changes", [1, 2, 4, 6].flatMap((number) => column("#comparison", number)));
  see("finding", all(".finding h3").map((title) => title.firstChild.textContent).filter((title) => title.startsWith("Spills")));
  const [roof, point] = [one(".roofline .roof").points, one(".roofline circle").cy.baseVal.value];
  see("roofline", [`${all(".roofline .roof").length} roof`, point > roof[roof.length - 1].y ? "below it" : "above it"]);
  see("memory", texts(".memory text"));

  const chosen = () => texts("[aria-label=Instructions] .chosen td:last-child");
  see("hottest line", texts("[aria-label=Source] .chosen td"));
  see("its instructions", chosen());
  one("[aria-label=Source] .chosen").previousSibling.click();
  see("instructions of the line above", chosen());
}

(async () => {
  try {
    await open("ranks.html");
    useTables();
    useHeatMaps();
    useTraces();
    await goBack();
    await openHidden();
    await openNarrow();
    await useTimeline();
    await useWallTime();
    await useAnalysis();
  } catch (error) {
    see("error", `${error} ${error.stack}`);
  }
  await fetch("/", { method: "POST", body: JSON.stringify(seen) });
})();
