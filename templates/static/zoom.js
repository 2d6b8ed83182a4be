// Zooming and moving a chart, by button, key, mouse or finger. It cannot leave the range first drawn.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const DEEPEST_ZOOM = { "x y": 1e3, x: 1e6 };

// The part of each chart in sight: its size, and where it starts along x and y, as shares of the whole.
const WHOLE = { size: 1, x: 0, y: 0 };
const sights = new Map();

async function show(element, sight) {
  sights.set(element, sight);
  hideTooltip();
  element.toggleAttribute("data-zoomed", sight.size < 1);
  const view = await drawOnce(element);
  for (const channel of element.dataset.zoom.split(" ")) {
    const [low, high] = view.signal(`whole_${channel}`);
    view.signal(`seen_${channel}`, [sight[channel], sight[channel] + sight.size].map((share) => low + share * (high - low)));
  }
  cancelAnimationFrame(element.frame);
  element.frame = requestAnimationFrame(() => view.runAsync());
}

const MIDDLE = { x: 0.5, y: 0.5 };

// Magnifies, and brings what is at `from` to `to`. Both are shares of the plotting area, from its lower left.
function move(element, magnification, from = MIDDLE, to = from) {
  const before = sights.get(element) ?? WHOLE;
  const size = clamp(before.size / magnification, 1 / DEEPEST_ZOOM[element.dataset.zoom], 1);
  const start = (channel) => clamp(before[channel] + from[channel] * before.size - to[channel] * size, 0, 1 - size);
  return show(element, { size, x: start("x"), y: start("y") });
}

// The middle of some points of the screen, as shares of the plotting area.
function within(element, ...points) {
  const area = element.querySelector(".root .background").getBoundingClientRect();
  const mean = (name) => points.reduce((sum, point) => sum + point[name], 0) / points.length;
  return { x: (mean("clientX") - area.left) / area.width, y: (area.bottom - mean("clientY")) / area.height };
}

// Each chart's chosen dot, as shares of the whole. Zooming in goes towards it while it is in sight.
const aims = new Map();

function aimAt(element, dot) {
  element.querySelector(".aimed")?.classList.remove("aimed");
  if (!dot) return aims.delete(element);
  dot.classList.add("aimed");
  const { x, y, mark: { group } } = dot.__data__;
  const at = { x: x / group.width, y: 1 - y / group.height };
  const sight = sights.get(element) ?? WHOLE;
  aims.set(element, { x: sight.x + at.x * sight.size, y: sight.y + at.y * sight.size });
}

function zoomIn(element) {
  const sight = sights.get(element) ?? WHOLE;
  const [x, y] = ["x", "y"].map((channel) => (aims.get(element)?.[channel] - sight[channel]) / sight.size);
  const inSight = element.dataset.zoom.split(" ").every((channel) => Math.abs({ x, y }[channel] - 0.5) <= 0.5);
  return move(element, 2, inSight ? { x, y } : MIDDLE, MIDDLE);
}

function allowZoom(element) {
  const middleOf = (...events) => within(element, ...events);
  const apart = (one, other) => (other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 1);
  const held = new Map();
  let pressed;

  element.addEventListener("pointerdown", (event) => {
    if (event.button === 0 && element.dataset.drawn) held.set(event.pointerId, (pressed = event));
  });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => held.delete(event.pointerId));
  addEventListener("pointermove", (event) => {
    if (!held.has(event.pointerId)) return;
    const before = [...held.values()];
    const after = [...held.set(event.pointerId, event).values()];
    move(element, apart(...after) / apart(...before) || 1, middleOf(...before), middleOf(...after));
  });
  // The end of a drag is no click on the dot that came along.
  element.addEventListener("click", (event) => pressed && apart(pressed, event) > 5 && event.stopImmediatePropagation(), { capture: true });

  // A plain turn of the wheel goes on scrolling the page. A pinch on a trackpad arrives with Ctrl held.
  element.addEventListener("wheel", (event) => {
    if (!event.ctrlKey || !element.dataset.drawn) return;
    event.preventDefault();
    move(element, 1.01 ** -clamp(event.deltaY, -70, 70), middleOf(event));
  }, { passive: false });

  element.addEventListener("dblclick", (event) => move(element, 2, middleOf(event)));

  const buttons = [
    ["+", "Zoom in", () => zoomIn(element)],
    ["−", "Zoom out", () => move(element, 0.5)],
    ["↺", "Reset", () => show(element, WHOLE)],
  ];
  element.after(make("div", { className: "zooms" }, ...buttons.map(
    ([textContent, title, onclick]) => make("button", { type: "button", textContent, title, ariaLabel: title, onclick }),
  )));

  // A click on the chart gives it the keys. Until it is zoomed, the arrows have nowhere to go but down the page.
  element.tabIndex = 0;
  element.parentElement.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const button = buttons[{ "+": 0, "=": 0, "-": 1, 0: 2 }[event.key]];
    const step = { ArrowLeft: { x: 0.3 }, ArrowRight: { x: 0.7 }, ArrowDown: { y: 0.3 }, ArrowUp: { y: 0.7 } }[event.key];
    const moves = step && "zoomed" in element.dataset && element.dataset.zoom.includes(Object.keys(step)[0]);
    if (!button && !moves) return;
    event.preventDefault();
    if (button) button[2]();
    else move(element, 1, { ...MIDDLE, ...step }, MIDDLE);
  });
}
