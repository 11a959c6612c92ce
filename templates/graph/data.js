// The notes of the page, joined by their links and grouped by type, or else by folder.

/**
 * @typedef {{ key: string, values: string[] }} Property Each value is HTML.
 *
 * @typedef {object} Drawn A note as `page.rs` writes it.
 * @property {string} title
 * @property {string | null} type
 * @property {string} path
 * @property {string[]} tags
 * @property {string[]} aliases
 * @property {Property[]} properties
 * @property {{ incoming: number, outgoing: number }} cut Its links with notes that the page leaves out.
 * @property {string | null} day When it was written.
 * @property {string} obsidian
 * @property {string} html Holds no tag but those that `render/` writes.
 * @property {number} x
 * @property {number} y
 *
 * @typedef {object} Data
 * @property {string} name
 * @property {Drawn[]} notes
 * @property {[number, number][]} links
 * @property {number | null} centre
 * @property {number} leftOut How many notes of the project the page does not hold.
 * @property {string[]} images As `data:` addresses.
 *
 * @typedef {{ name: string, colour: string, notes: Note[], shown: boolean }} Group
 * @typedef {Drawn & { group: Group, incoming: Note[], outgoing: Note[], near: Set<Note>, size: number }} Note
 */

/** Of middling lightness, so that they serve on both themes. */
const COLOURS = new Map([
  ["decision", "#4c7ff0"],
  ["pattern", "#22a874"],
  ["mistake", "#e8566c"],
  ["context", "#e6a323"],
  ["feedback", "#c565d6"],
  ["session", "#8d97ab"],
  ["concept", "#7d6bf0"],
  ["entity", "#19aebd"],
  ["source", "#ee7f3b"],
  ["synthesis", "#8db52e"],
  ["no type", "#a8998a"],
]);

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Map<string, Group>} */
const groupsByName = new Map();

/** @param {string} name */
function groupNamed(name) {
  // Steps of the golden angle keep any number of hues apart.
  const colour = COLOURS.get(name) ?? `hsl(${(groupsByName.size * 137.5 + 320) % 360} 55% 56%)`;
  const group = groupsByName.get(name) ?? { name, colour, notes: [], shown: true };
  groupsByName.set(name, group);
  return group;
}

/** @param {Drawn} note */
const foldersOf = (note) => note.path.split("/").slice(0, -1);

/** How many folders, from the top, hold all the notes. They tell no notes apart. */
const sharedFolders = (() => {
  const paths = data.notes.map(foldersOf);
  const first = paths[0] ?? [];
  const differing = first.findIndex((folder, at) => paths.some((folders) => folders[at] !== folder));
  return differing < 0 ? first.length : differing;
})();

/** @param {Drawn} note */
function groupName(note) {
  const folder = foldersOf(note)[sharedFolders];
  return note.type?.replace(/^\[\[(.*)\]\]$/, "$1") || (folder ? `${folder}/` : "no type");
}

/** @type {Note[]} */
export const notes = data.notes.map((drawn) => {
  const group = groupNamed(groupName(drawn));
  return { ...drawn, group, incoming: [], outgoing: [], near: new Set(), size: 0 };
});

/** @type {[Note, Note][]} Each pair of linked notes, once. */
export const pairs = [];

for (const link of data.links) {
  const [from, to] = link.map((at) => notes[at]);
  if (!from.near.has(to)) pairs.push([from, to]);
  from.outgoing.push(to);
  to.incoming.push(from);
  from.near.add(to);
  to.near.add(from);
}
for (const note of notes) {
  note.size = Math.min(Math.max(3, 3 * Math.sqrt(note.near.size)), 24);
  note.group.notes.push(note);
}

export const { name: projectName, leftOut, images } = data;
export const centre = data.centre === null ? null : notes[data.centre];
export const groups = [...groupsByName.values()].toSorted((a, b) => b.notes.length - a.notes.length);
/** The most linked first. */
export const ranked = notes.toSorted((a, b) => b.near.size - a.near.size);

/** @type {Map<string, number>} */
const titleCounts = new Map();
for (const { title } of notes) titleCounts.set(title.toLowerCase(), (titleCounts.get(title.toLowerCase()) ?? 0) + 1);

/** @param {Note} note */
export const hasNamesake = (note) => titleCounts.get(note.title.toLowerCase()) !== 1;

/** @param {Note} note */
export const isShown = (note) => note.group.shown;
