// The address of the page names the open note, so links, Back and bookmarks all work.
import { notes } from "./data.js";
/** @import { Note } from "./data.js" */

/** @param {Note} note */
export const addressOf = (note) => `#${note.path.split("/").map(encodeURIComponent).join("/")}`;

const notesByAddress = new Map(notes.map((note) => [addressOf(note), note]));

/** The note that the page's address names, and the heading or block in it. */
export function addressed() {
  const [address, anchor = ""] = location.hash.split("?");
  return { note: notesByAddress.get(address) ?? null, anchor: new URLSearchParams(anchor).get("at") ?? "" };
}

/** A name for the present step of the browser's history, by which Back finds its place again. */
export function historyStep() {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return Number(history.state);
}
