// Draws each chart as it nears the screen, and adds its tooltips and buttons.

const FONT = getComputedStyle(document.body).fontFamily;
// THEME is chart_theme.json, which figures saved from Python use too.
const EMBED = { mode: "vega-lite", config: { ...THEME, font: FONT }, renderer: "svg", actions: false, defaultStyle: false };

// The promise of each chart's Vega view, by element.
const views = new Map();

function sized(element, width = Math.max(element.clientWidth, 200)) {
  const spec = JSON.parse(element.parentElement.querySelector("script").textContent);
  const aspect = spec.usermeta?.aspect;
  if (!aspect) return { ...spec, width, autosize: { type: "fit", contains: "padding" }, padding: { top: 6, right: 8, bottom: 2, left: 2 } };
  // A map keeps its shape, so its plotting area is sized directly, and its labels get a fixed margin.
  const padding = { top: 6, right: 8, bottom: 24, left: 50 };
  const inner = Math.min(width - padding.left - padding.right, spec.height / aspect);
  return { ...spec, width: inner, height: inner * aspect, autosize: "none", padding };
}

async function draw(element) {
  const spec = sized(element);
  element.dataset.width = element.clientWidth;
  // The zoom buttons sit in the map's corner, wherever its shape puts that.
  if (spec.usermeta?.aspect) element.parentElement.style.setProperty("--map-width", `${spec.width + spec.padding.left + spec.padding.right}px`);
  const previous = views.get(element);
  const options = { ...EMBED, tooltip: showTooltip, loader: { target: "_blank", rel: "noopener" } };
  views.set(element, vegaEmbed(element, spec, options).then(({ view }) => view));
  previous?.then((view) => view.finalize());
  await views.get(element);
  // Vega relabels its container; the template's text alternative says more.
  Object.assign(element, { role: "img", ariaLabel: element.dataset.alt, ariaRoleDescription: null });
  element.dataset.drawn = "true";
  if (sights.has(element)) show(element, sights.get(element));
  return views.get(element);
}

const tooltip = make("div", { className: "tooltip", hidden: true });
document.body.append(tooltip);

// A chosen dot's details stay, so that the pointer can reach their link.
let pinned = false;
function hideTooltip() {
  tooltip.hidden = true;
  pinned = false;
}
addEventListener("scroll", hideTooltip);
addEventListener("pointerdown", (event) => tooltip.contains(event.target) || hideTooltip());
addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());

function showTooltip(_handler, event, _item, values, link) {
  if (pinned) return;
  tooltip.hidden = !values;
  if (!values) return;
  const lines = Object.entries(values).filter(([, value]) => value !== "" && value !== "null");
  tooltip.textContent = lines.map(([name, value]) => `${name}: ${value}`).join("\n");
  if (link) tooltip.append(make("a", { href: link, target: "_blank", textContent: "Open its USGS page" }));
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
}

// A click or a tap chooses a dot, and offers its link without following it.
function choose(event) {
  event.stopPropagation();
  const item = event.target.__data__;
  showTooltip(null, event, item, item?.tooltip, item?.href);
  pinned = Boolean(item?.tooltip);
  if (event.currentTarget.dataset.zoom) aimAt(event.currentTarget, pinned ? event.target : null);
}

function addTools(element) {
  if (element.dataset.zoom) allowZoom(element);
  const saves = { "Save SVG": () => save(element, "svg"), "Save PNG": () => save(element, "png") };
  const tools = make("div", { className: "tools" });
  for (const [textContent, onclick] of Object.entries(saves)) {
    tools.append(make("button", { type: "button", textContent, onclick }));
  }
  element.parentElement.append(tools);
}

function drawOnce(element) {
  return views.get(element) ?? draw(element);
}

// One chart a task, so that scrolling stays smooth.
const soon = (element) => setTimeout(() => drawOnce(element));
const nearing = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && soon(entry.target)),
  { rootMargin: "300px" },
);
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    for (const element of views.keys()) if (element.clientWidth !== Number(element.dataset.width)) draw(element);
  }, 200);
});

const charts = document.querySelectorAll(".chart");
for (const element of charts) {
  element.dataset.alt = element.ariaLabel;
  addTools(element);
  element.addEventListener("click", choose, { capture: true });
  nearing.observe(element);
}
addEventListener("beforeprint", () => charts.forEach(drawOnce));

// The rest of the page is laid out once the first screen is whole.
const layOutTheRest = () => setTimeout(() => document.documentElement.classList.remove("opening"));
Promise.resolve(charts[0] && drawOnce(charts[0])).finally(() => requestAnimationFrame(layOutTheRest));
