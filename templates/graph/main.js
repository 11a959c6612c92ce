// Puts the page together. The modules of this folder are joined into one, so their top-level
// names must differ, and each import must fit on one line.
import { addressOf, addressed } from "./address.js";
import { centre, groups, isShown, notes, projectName } from "./data.js";
import { byId, count, dot, make, typed } from "./elements.js";
import { ZOOM_STEP, listenForGestures } from "./gestures.js";
import { read } from "./reader.js";
import { listenForSearch } from "./search.js";
import { listenForTheme } from "./theme.js";
import { View } from "./view.js";
/** @import { Note } from "./data.js" */

const view = new View(typed("graph", HTMLCanvasElement));

function follow() {
  const { note, anchor } = addressed();
  read(note, anchor);
  view.select(note);
  document.title = note ? `${note.title} · ${projectName}` : projectName;
}

/** @param {Note | null} note */
function choose(note) {
  if (note === addressed().note) follow();
  else location.hash = note ? addressOf(note) : "";
}

function showCounts() {
  const shown = notes.filter(isShown);
  const links = shown.reduce((sum, note) => sum + note.outgoing.filter(isShown).length, 0);
  const part = shown.length < notes.length ? `${shown.length.toLocaleString("en")} of ` : "";
  byId("counts").textContent = `${part}${count(notes.length, "note")} · ${count(links, "link")}`;
}

listenForGestures(view, choose);
const searchAgain = listenForSearch(view, choose);

for (const group of groups) {
  const button = make("button", dot(group), group.name, make("small", group.notes.length.toLocaleString("en")));
  button.setAttribute("aria-pressed", "true");
  button.addEventListener("click", () => {
    group.shown = !group.shown;
    button.setAttribute("aria-pressed", String(group.shown));
    view.refresh();
    showCounts();
    searchAgain();
  });
  byId("legend").append(button);
}

byId("zoom-in").addEventListener("click", () => view.zoom(ZOOM_STEP));
byId("zoom-out").addEventListener("click", () => view.zoom(1 / ZOOM_STEP));
byId("fit").addEventListener("click", () => view.fit());
byId("close").addEventListener("click", () => choose(null));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented) choose(null);
});
window.addEventListener("hashchange", follow);

byId("name").textContent = projectName;
byId("empty").hidden = notes.length > 0;
showCounts();
listenForTheme(() => view.refresh());
if (centre && !location.hash) history.replaceState(null, "", addressOf(centre));
follow();
