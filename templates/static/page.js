// Everything on the page but the charts; the other scripts follow it in one module.
// Nothing here computes a result: it only shows what Python wrote.

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// The contents mark the section being read.
const links = new Map([...document.querySelectorAll("nav li a")].map((link) => [link.hash.slice(1), link]));
const reading = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) links.get(target.id).ariaCurrent = isIntersecting ? "location" : null;
}, { rootMargin: "-25% 0px -75% 0px" });
for (const id of links.keys()) reading.observe(document.getElementById(id));

// A table's rows and columns as two menus.
for (const lookup of document.querySelectorAll(".lookup")) {
  const { tHead, tBodies: [{ rows }] } = lookup.querySelector("table");
  const menu = (cells) => make("select", {}, ...cells.map((cell) => new Option(cell.textContent.trim())));
  const row = menu([...rows].map((each) => each.cells[0]));
  const column = menu([...tHead.rows[0].cells].slice(1));
  const output = make("output");
  const show = () => {
    const cell = rows[row.selectedIndex].cells[column.selectedIndex + 1];
    lookup.querySelector(".chosen")?.classList.remove("chosen");
    cell.classList.add("chosen");
    output.textContent = cell.dataset.sentence ?? cell.textContent;
  };
  column.selectedIndex = Number(lookup.dataset.column);
  const labelled = [make("label", {}, lookup.dataset.rows, row), make("label", {}, lookup.dataset.columns, column)];
  lookup.prepend(make("form", { onchange: show }, ...labelled, output));
  show();
}

// Each cell learns its column's heading, to show where its table is stacked.
for (const { tHead, tBodies: [body] } of document.querySelectorAll(".table table")) {
  const columns = (row) => [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell));
  const headings = columns(tHead.rows[0]).map((cell) => cell.textContent.trim());
  const rows = [...body.rows].map(columns);
  headings.forEach((heading, index) => {
    const cells = rows.flatMap((row) => row[index] ?? []);
    const long = cells.some((cell) => cell.matches(".text") && cell.textContent.trim().length > 28);
    for (const cell of cells) {
      cell.dataset.heading ??= heading;
      cell.classList.toggle("long", long);
    }
  });
}

// A table too wide for the screen is stacked. What still scrolls, such as a formula, is a stop for the Tab key.
const overflows = (element) => element.scrollWidth > element.clientWidth;
const fitting = new ResizeObserver((entries) => requestAnimationFrame(() => {
  const resized = entries.map(({ target }) => target).filter((each) => each.clientWidth !== each.fittedWidth);
  // Each step is taken for all at once, since a measurement after a change lays the page out again.
  for (const each of resized) each.classList.remove("stacked");
  for (const each of resized.filter((each) => each.matches(".table") && overflows(each))) each.classList.add("stacked");
  for (const [each, scrolls, width] of resized.map((each) => [each, overflows(each), each.clientWidth])) {
    Object.assign(each, { tabIndex: scrolls ? 0 : -1, fittedWidth: width });
  }
}));
for (const scroller of document.querySelectorAll(".table, .formula")) fitting.observe(scroller);

// Downloads come from inside the page, so that they work when it is sent on alone.
for (const packed of document.querySelectorAll("script[data-download]")) {
  const download = packed.dataset.download;
  for (const link of document.querySelectorAll(`a[href="${download}"]`)) {
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      const bytes = Uint8Array.from(atob(packed.textContent), (character) => character.charCodeAt(0));
      const file = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
      make("a", { href: URL.createObjectURL(file), download }).click();
    });
  }
}

// Only the reader's clock can tell that a page which follows the present has stopped being refreshed.
for (const notice of document.querySelectorAll("[data-stale-after]")) {
  notice.hidden = Date.now() < Date.parse(notice.dataset.staleAfter);
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((each) => { each.open = true; });
  addEventListener("afterprint", () => folded.forEach((each) => { each.open = false; }), { once: true });
});
