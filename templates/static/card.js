// Only the reader's clock knows how old the data are. Without scripts, the card still gives their date.
for (const age of document.querySelectorAll("time + .age")) {
  const hours = (Date.now() - Date.parse(age.previousSibling.dateTime)) / 3.6e6;
  const [unit, size] = [["year", 8766], ["month", 730.5], ["day", 24], ["hour", 1]].find(([, size]) => hours >= 2 * size) ?? ["minute", 1 / 60];
  if (hours * 60 >= 1) age.textContent = ` (${new Intl.RelativeTimeFormat("en").format(-Math.floor(hours / size), unit)})`;
}
for (const notice of document.querySelectorAll("[data-stale-after]")) {
  notice.hidden = Date.now() < Date.parse(notice.dataset.staleAfter);
}
