// The open note, and how far down it was read at each step of the history.
import { addressOf, historyStep } from "./address.js";
import { anchored, rendered } from "./article.js";
import { byId, count, dot, make, row, typed } from "./elements.js";
/** @import { Note } from "./data.js" */

/** @type {Map<number, number>} */
const scrolledAtStep = new Map();
let openStep = 0;

/** @type {(id: string, heading: string, linked: Note[], cut: number) => void} */
function listLinks(id, heading, linked, cut) {
  const list = make("ul");
  for (const note of linked) {
    list.append(make("li", Object.assign(make("a", ...row(note)), { href: addressOf(note) })));
  }
  const shown = linked.length || cut ? String(linked.length) : "none";
  const hidden = cut ? `, and ${cut} hidden by this page's filter` : "";
  byId(id).replaceChildren(make("h3", `${heading} · ${shown}${hidden}`), list);
}

/** @param {Note} note */
function listProperties(note) {
  const list = make("dl");
  for (const { key, values } of note.properties) {
    const shown = values.map((value) => make("span", ...rendered(value, note)));
    list.append(make("dt", key), make("dd", ...shown));
  }
  byId("properties").querySelector("dl")?.replaceWith(list);
  byId("properties").hidden = note.properties.length === 0;
}

/** @param {Note} note */
function show(note) {
  const day = note.day ? ` · ${note.day}` : "";
  byId("about").replaceChildren(dot(note.group), make("span", note.group.name + day));
  byId("to-backlinks").textContent = count(note.incoming.length, "backlink");
  byId("title").textContent = note.title;
  byId("tags").replaceChildren(...note.tags.map((tag) => make("span", `#${tag}`)));
  byId("path").textContent = note.path;
  typed("obsidian", HTMLAnchorElement).href = note.obsidian;
  listProperties(note);
  byId("text").replaceChildren(...rendered(note.html, note));
  listLinks("backlinks", "Backlinks", note.incoming, note.cut.incoming);
  listLinks("outgoing", "Links to", note.outgoing, note.cut.outgoing);
}

/** @param {string} anchor */
function scrollToPlace(anchor) {
  const left = scrolledAtStep.get(openStep);
  byId("reader").scrollTop = left ?? 0;
  const named = left === undefined && anchor ? anchored(byId("text"), anchor) : null;
  for (let folded = named?.closest("details"); folded; folded = folded.parentElement?.closest("details")) {
    folded.open = true;
  }
  named?.scrollIntoView();
}

/** @type {(note: Note | null, anchor: string) => void} */
export function read(note, anchor) {
  const reader = byId("reader");
  if (!reader.hidden) scrolledAtStep.set(openStep, reader.scrollTop);
  const step = historyStep();
  openStep = step;
  const hadFocus = reader.contains(document.activeElement);
  reader.hidden = !note;
  if (!note) {
    if (hadFocus) byId("graph").focus();
    return;
  }
  show(note);
  reader.focus();
  scrollToPlace(anchor);
  // An image has no height until it is decoded, and then moves what is below it.
  const decoded = [...reader.querySelectorAll("img")].map((image) => image.decode());
  if (decoded.length) void Promise.allSettled(decoded).then(() => step === openStep && scrollToPlace(anchor));
}

byId("to-backlinks").addEventListener("click", () => byId("backlinks").scrollIntoView());
