// A note's HTML as elements, with its links, its images and the notes that it embeds.
import { addressOf } from "./address.js";
import { images, notes } from "./data.js";
import { make } from "./elements.js";
/** @import { Note } from "./data.js" */

const HEADINGS = "h1, h2, h3, h4, h5, h6";
/** Beyond these an embed stays a link, since notes that embed each other could go on for ever. */
const DEEPEST_EMBED = 4;
const MOST_EMBEDS = 200;

/** @param {string} text */
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
/** @param {Element} heading */
const levelOf = (heading) => Number(heading.tagName[1]);

/** @param {string} html */
function parsed(html) {
  const holder = make("div");
  holder.innerHTML = html;
  return holder;
}

/**
 * The heading or block that `anchor` names: a heading, a chain of headings, or a block's `^id`.
 * @type {(holder: Element, anchor: string) => Element | null}
 */
export function anchored(holder, anchor) {
  const own = (/** @type {string} */ selector) =>
    [...holder.querySelectorAll(selector)].filter((element) => !element.closest(".embedded"));
  if (anchor.startsWith("^")) {
    const mark = own(`[data-block="${CSS.escape(anchor.slice(1).toLowerCase())}"]`)[0];
    const block = mark?.closest("li") ?? mark?.closest("blockquote, [data-callout], table") ?? mark?.closest("p");
    // An id on a line of its own belongs to the list, quote or table above it.
    return block?.matches("p") && block.textContent === "" ? block.previousElementSibling : (block ?? null);
  }
  const headings = own(HEADINGS);
  let at = -1;
  for (const name of anchor.split("#")) {
    // A chain may start with the title, which is not among the headings.
    const found = headings.findIndex((heading, later) => later > at && letters(heading.textContent) === letters(name));
    if (found < 0 && !anchor.startsWith(`${name}#`)) return null;
    at = found;
  }
  return headings[at] ?? null;
}

/** @type {(holder: Element, anchor: string) => Element[]} The block, or the heading with its section. */
function partOf(holder, anchor) {
  const start = anchored(holder, anchor);
  if (!start) return [];
  if (start.matches("li")) return [make("ul", start)];
  const part = [start];
  for (let next = start.nextElementSibling; next && start.matches(HEADINGS); next = next.nextElementSibling) {
    if (next.matches(".footnote-definition") || (next.matches(HEADINGS) && levelOf(next) <= levelOf(start))) break;
    part.push(next);
  }
  return part;
}

/** @type {(note: Note, anchor: string) => HTMLElement} */
function embedded(note, anchor) {
  const whole = parsed(note.html);
  const isWhole = !anchor || (letters(anchor) === letters(note.title) && !anchored(whole, anchor));
  const holder = isWhole ? whole : make("div", ...partOf(whole, anchor));
  if (!isWhole) {
    if (!holder.firstChild) holder.append(make("p", make("em", `${note.title} has no “${anchor}”.`)));
    const mentioned = [...holder.querySelectorAll(".footnote-reference a")].map((link) => link.getAttribute("href"));
    holder.append(...[...whole.querySelectorAll(".footnote-definition")].filter(({ id }) => mentioned.includes(`#${id}`)));
  }
  holder.className = "embedded";
  return holder;
}

/** @type {(holder: Element, around: string[], room: { embeds: number }) => void} `around` is what is open already. */
function fillEmbeds(holder, around, room) {
  for (const link of holder.querySelectorAll(".embed > a")) {
    const [at, anchor] = [link.getAttribute("data-note"), link.getAttribute("data-anchor") ?? ""];
    const name = `${at}#${anchor}`;
    if (around.includes(name) || around.length > DEEPEST_EMBED || room.embeds <= 0) continue;
    room.embeds -= 1;
    const note = notes[Number(at)];
    const part = embedded(note, decodeURIComponent(anchor));
    fillEmbeds(part, [...around, name], room);
    if (!link.textContent) link.textContent = note.title;
    link.after(part);
  }
}

/** @param {HTMLAnchorElement} link */
function wire(link) {
  const { note, anchor } = link.dataset;
  const written = link.getAttribute("href") ?? "";
  if (note) {
    link.href = addressOf(notes[Number(note)]) + (anchor ? `?at=${anchor}` : "");
  } else if (written.startsWith("#")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      // An embedded note's footnotes may have the same names as those around it.
      const footnote = `:scope > [id="${CSS.escape(written.slice(1))}"]`;
      link.closest(".embedded, article")?.querySelector(footnote)?.scrollIntoView();
    });
  } else {
    link.target = "_blank";
    link.rel = "noopener noreferrer";
  }
}

/** @type {(html: string, note: Note) => Node[]} `html` is the text of `note`, or one of its properties. */
export function rendered(html, note) {
  const holder = parsed(html);
  fillEmbeds(holder, [`${notes.indexOf(note)}#`], { embeds: MOST_EMBEDS });
  holder.querySelectorAll("a").forEach(wire);
  for (const image of holder.querySelectorAll("img")) {
    image.src = images[Number(image.dataset.image)];
    image.alt = decodeURIComponent(image.dataset.alt ?? "");
  }
  return [...holder.childNodes];
}
