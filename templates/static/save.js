// A figure saved as a file stands alone: its title, study, legend and source go with it, on white paper.

const SHEET = { width: 720, margin: 14 };
// The style sheet's first rule holds the light theme.
const LIGHT = document.styleSheets[0].cssRules[0].style;

// Drawn afresh, so that a phone saves what a desktop does. The part in sight is kept.
async function redrawn(element) {
  const seen = await drawOnce(element);
  const { view } = await vegaEmbed(make("div"), sized(element, SHEET.width - 2 * SHEET.margin), EMBED);
  for (const channel of element.dataset.zoom?.split(" ") ?? []) view.signal(`seen_${channel}`, seen.signal(`seen_${channel}`));
  const text = await view.toSVG();
  view.finalize();
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

// Filled from the top down; `y` is where the free space begins.
class Sheet {
  svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  ruler = make("canvas").getContext("2d");
  y = SHEET.margin / 2;

  add(tag, attributes, text = "") {
    const node = document.createElementNS(this.svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return this.svg.appendChild(node);
  }

  write(words, { size = 12, weight = 400, fill = "var(--soft)" } = {}) {
    this.ruler.font = `${weight} ${size}px ${FONT}`;
    const lines = [];
    for (const word of words.match(/[^ \n]+/g) ?? []) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && this.ruler.measureText(longer).width <= SHEET.width - 2 * SHEET.margin) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    for (const line of lines) {
      this.y += 1.35 * size;
      this.add("text", { x: SHEET.margin, y: this.y - 0.3 * size, fill, "font-size": size, "font-weight": weight }, line);
    }
    this.y += lines.length && 3;
  }

  legend(entries) {
    this.ruler.font = `12px ${FONT}`;
    let x = SHEET.margin;
    for (const { textContent, firstElementChild: { style, classList } } of entries) {
      const width = 40 + this.ruler.measureText(textContent).width;
      if (x + width > SHEET.width) [x, this.y] = [SHEET.margin, this.y + 22];
      const is = (...kinds) => kinds.some((kind) => classList.contains(kind));
      const [r, y] = [parseFloat(style.getPropertyValue("--diameter") || 7) / 2, this.y + 12];
      if (is("dot", "ring")) this.add("circle", { cx: x + 9, cy: y, r, stroke: style.color, fill: is("dot") ? style.color : "none" });
      else this.add("path", {
        d: `M${x} ${y}h18`, stroke: style.color, "stroke-width": is("bar", "band") ? 10 : 2,
        "stroke-dasharray": is("dashed") ? "5 3" : "none", opacity: is("band") ? 0.25 : style.opacity || 1,
      });
      this.add("text", { x: x + 24, y: y + 4, fill: "var(--ink)", "font-size": 12 }, textContent);
      x += width;
    }
    this.y += entries.length && 26;
  }

  place(chart) {
    chart.setAttribute("x", (SHEET.width - chart.getAttribute("width")) / 2);
    chart.setAttribute("y", this.y);
    this.y += Number(this.svg.appendChild(chart).getAttribute("height")) + 6;
  }

  file() {
    const [width, height] = [SHEET.width, Math.ceil(this.y + SHEET.margin / 2)];
    for (const pair of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT })) this.svg.setAttribute(...pair);
    this.svg.prepend(this.add("rect", { width, height, fill: "#fff" }));
    this.add("style", {}, ".role-mark text { paint-order: stroke; stroke: #fff; stroke-width: 3px; stroke-opacity: 0.7; stroke-linejoin: round; }");
    const text = new XMLSerializer().serializeToString(this.svg);
    const colour = (_, name) => (name === "--paper" ? "#fff" : LIGHT.getPropertyValue(name).trim());
    return new Blob([text.replace(/var\((--[\w-]+)\)/g, colour)], { type: "image/svg+xml" });
  }
}

async function standalone(element) {
  const [figure, sheet] = [element.closest("figure"), new Sheet()];
  const caption = figure.querySelector("figcaption").cloneNode(true);
  caption.querySelectorAll(".hint, .number").forEach((each) => each.remove());
  const caveats = [figure.closest("section")?.querySelector(".caveat"), ...document.querySelectorAll(".notice[data-code]")];

  sheet.write(figure.dataset.title, { size: 15, weight: 700, fill: "var(--ink)" });
  sheet.write(document.body.dataset.study);
  sheet.legend(figure.querySelectorAll(".legend li"));
  sheet.write(element.parentElement.querySelector(".panel-title")?.textContent ?? "", { weight: 700, fill: "var(--ink)" });
  sheet.place(await redrawn(element));
  for (const note of [caption, ...caveats]) sheet.write(note?.textContent ?? "", { size: 11 });
  sheet.write(document.body.dataset.source, { size: 11 });
  return sheet.file();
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
  make("a", { href: URL.createObjectURL(file), download: `quakerate-${element.dataset.name}.${format}` }).click();
}
