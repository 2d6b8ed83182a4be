// The coming week's chances at a chosen town, or at a point of its maps. Python wrote every word.

for (const box of document.querySelectorAll(".lookup-place")) {
  const maps = [...box.closest("section").querySelectorAll(".chart")];
  const { lookup } = JSON.parse(maps[0].parentElement.querySelector("script").textContent).usermeta;
  const [menu, output] = box.querySelectorAll("select, output");
  const rows = [...box.querySelector("tbody").rows];
  const point = new Option("A point on the map", "point");

  function tell(name, longitude, latitude, wordsOf) {
    output.textContent = `Near ${name}:`;
    rows.forEach((row, radius) => [...row.cells].slice(1).forEach((cell, magnitude) => {
      const [chance, usual] = [lookup.chance, lookup.usual].map((kind) => kind && wordsOf(kind, magnitude * rows.length + radius));
      cell.replaceChildren(chance, ...(usual ? [make("br"), make("small", {}, usual)] : []));
    }));
    for (const map of maps) map.picked = { longitude, latitude };
    maps.filter((map) => views.has(map)).forEach(mark);
  }

  async function mark(map) {
    const view = await views.get(map);
    const west = view.signal("whole_x")[0];
    view.signal("picked", [west + ((map.picked.longitude - west + 720) % 360), map.picked.latitude]).runAsync();
  }

  menu.onchange = () => {
    const { value, dataset: { name, longitude, latitude } } = menu.selectedOptions[0];
    point.remove();
    tell(name, Number(longitude), Number(latitude), (kind, index) => kind.spots[value][index]);
  };

  async function pick(event) {
    const map = event.currentTarget;
    const [view, at] = [await drawOnce(map), within(map, event)];
    const [x, y] = ["x", "y"].map((axis) => view.signal(`seen_${axis}`)).map(([low, high], up) => low + (high - low) * (up ? at.y : at.x));
    const [column, row] = [(x - lookup.west + 720) % 360, y - lookup.south].map((degrees) => Math.floor(degrees / lookup.step));
    // The edges are where runs of the region's cells begin and end, and the letters are for those cells alone.
    const cell = row * lookup.columns + column;
    const passed = lookup.edges.filter((edge) => edge <= cell);
    if (column >= lookup.columns || passed.length % 2 === 0) return;
    const letter = cell + passed.reduce((sum, edge, index) => sum + (index % 2 ? edge : -edge), 0);
    const [longitude, latitude] = [((lookup.west + (column + 0.5) * lookup.step + 540) % 360) - 180, lookup.south + (row + 0.5) * lookup.step];
    const name = `${Math.abs(latitude).toFixed(2)}°${latitude < 0 ? "S" : "N"}, ${Math.abs(longitude).toFixed(2)}°${longitude < 0 ? "W" : "E"}`;
    menu.prepend(point);
    point.selected = true;
    tell(name, longitude, latitude, (kind, index) => kind.words[kind.cells[index].charCodeAt(letter) - "]".charCodeAt(0)]);
  }

  for (const map of maps) {
    map.addEventListener("click", pick, { capture: true });
    new MutationObserver(() => mark(map)).observe(map, { attributeFilter: ["data-drawn"] });
  }
  box.hidden = false;
  menu.onchange();
}
