// The search box: the notes shown that hold every word typed, those with them in a name first.
import { isShown, leftOut, ranked } from "./data.js";
import { byId, count, make, row, typed } from "./elements.js";
/** @import { Note } from "./data.js" */
/** @import { View } from "./view.js" */

const MAX_RESULTS = 50;

/** @param {string} text */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {string} html */
const plain = (html) =>
  html
    .replaceAll("<br>", " ")
    .replace(/<[^>]*>/g, "")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");

/** @type {{ note: Note, names: string[], all: string }[] | undefined} */
let searchable;

/** @param {Note} note */
function allText(note) {
  const tags = note.tags.map((tag) => `#${tag}`);
  const properties = note.properties.map(({ key, values }) => `${key}: ${plain(values.join(", "))}`);
  return [note.title, note.path, ...tags, ...properties, plain(note.html)].join("\n");
}

/** @param {string} query */
function matching(query) {
  searchable ??= ranked.map((note) => ({
    note,
    names: [note.title, ...note.aliases].map(folded),
    all: folded(allText(note)),
  }));
  const phrase = folded(query);
  const words = phrase.split(/\s+/);
  const holds = (/** @type {string} */ text) => words.every((word) => text.includes(word));
  return searchable
    .filter(({ all }) => holds(all))
    .map(({ note, names }) => ({ note, score: Number(names.some(holds)) + Number(names.includes(phrase)) }))
    .toSorted((a, b) => b.score - a.score)
    .map(({ note }) => note);
}

/** @type {(shown: number, hidden: number) => string} */
function summary(shown, hidden) {
  const part = shown > MAX_RESULTS ? `The first ${MAX_RESULTS} of ` : "";
  const sentences = [shown ? part + count(shown, "note") : `No note ${hidden || leftOut ? "shown " : ""}matches`];
  if (hidden) sentences.push(`${count(hidden, "matching note")} hidden in the legend`);
  if (leftOut) sentences.push(`${count(leftOut, "note")} hidden by this page's filter, and not searched`);
  return sentences.join(" · ");
}

/**
 * @param {View} view
 * @param {(note: Note) => void} choose
 * @returns {() => void} Searches again, for when the types shown have changed.
 */
export function listenForSearch(view, choose) {
  const input = typed("search", HTMLInputElement);
  /** @type {HTMLElement[]} */
  let options = [];
  let active = 0;

  /** @param {number} at */
  const activate = (at) => {
    active = at;
    options.forEach((option, own) => option.setAttribute("aria-selected", String(own === at)));
    input.setAttribute("aria-activedescendant", options[at]?.id ?? "");
    options[at]?.scrollIntoView({ block: "nearest" });
  };

  const showList = () => {
    const open = document.activeElement === input && input.value.trim() !== "";
    byId("found").hidden = !open;
    input.setAttribute("aria-expanded", String(open));
  };

  const search = () => {
    const query = input.value.trim();
    const matches = query ? matching(query) : [];
    const found = matches.filter(isShown);
    view.highlight(query ? found : null);
    options = found.slice(0, MAX_RESULTS).map((note, at) => {
      const option = Object.assign(make("li", ...row(note)), { id: `result-${at}`, role: "option" });
      option.addEventListener("click", () => {
        clear();
        choose(note);
      });
      return option;
    });
    byId("results").replaceChildren(...options);
    byId("summary").textContent = summary(found.length, matches.length - found.length);
    showList();
    activate(0);
  };

  const clear = () => {
    input.value = "";
    search();
  };

  input.addEventListener("input", search);
  input.addEventListener("focus", showList);
  input.addEventListener("blur", showList);
  // A press in the list must not take the focus, which would close it before the click.
  byId("found").addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate((active || options.length) - 1);
    else if (event.key === "Enter") options[active]?.click();
    else if (event.key === "Escape" && input.value) clear();
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  return search;
}
