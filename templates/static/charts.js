// Draws each chart as it nears the screen, and adds its tooltips and buttons.

const FONT = getComputedStyle(document.body).fontFamily;
// THEME is chart_theme.json, which figures saved from Python use too.
const CONFIG = { ...THEME, font: FONT };

// The promise of each chart's Vega view, by element.
const views = new Map();

function sized(element) {
  const spec = JSON.parse(element.parentElement.querySelector("script").textContent);
  const width = Math.max(element.clientWidth, 200);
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
  const options = {
    mode: "vega-lite", config: CONFIG, renderer: "svg", actions: false, defaultStyle: false,
    tooltip: showTooltip, loader: { target: "_blank", rel: "noopener" },
  };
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

// The page's legend is HTML, so a saved figure gets its own, and fixed colours for the page's variables.
async function standalone(element) {
  const view = await drawOnce(element);
  const svg = new DOMParser().parseFromString(await view.toSVG(), "image/svg+xml").documentElement;
  const add = (tag, attributes, text = "") => {
    const node = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return svg.appendChild(node);
  };
  const width = Number(svg.getAttribute("width"));
  let height = Number(svg.getAttribute("height"));
  const label = (x, text) => add("text", { x, y: height, fill: "var(--ink)", "font-family": FONT, "font-size": 12 }, text);
  const title = element.parentElement.querySelector(".panel-title");
  if (title) { height += 18; label(8, title.textContent); }
  for (const entry of element.closest("figure").querySelectorAll(".legend li")) {
    const { style, classList } = entry.firstElementChild;
    const is = (...kinds) => kinds.some((kind) => classList.contains(kind));
    height += 18;
    const r = parseFloat(style.getPropertyValue("--diameter") || 7) / 2;
    if (is("dot", "ring")) add("circle", { cx: 17, cy: height - 4, r, stroke: style.color, fill: is("dot") ? style.color : "none" });
    else add("path", {
      d: `M8 ${height - 4}h18`, stroke: style.color, "stroke-width": is("bar", "band") ? 10 : 2,
      "stroke-dasharray": is("dashed") ? "5 3" : "none", opacity: is("band") ? 0.25 : style.opacity || 1,
    });
    label(32, entry.textContent);
  }
  height += 8;
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.prepend(add("rect", { width, height, fill: "var(--paper)" }));
  const palette = getComputedStyle(element);
  const text = new XMLSerializer().serializeToString(svg).replace(/var\((--\w+)\)/g, (_, name) => palette.getPropertyValue(name));
  return new Blob([text], { type: "image/svg+xml" });
}

async function save(element, format) {
  let file = await standalone(element);
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = make("canvas", { width: image.width * 2, height: image.height * 2 });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    file = await new Promise((resolve) => canvas.toBlob(resolve));
  }
  const download = `quakerate-${element.closest("figure").id}.${format}`;
  make("a", { href: URL.createObjectURL(file), download }).click();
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
