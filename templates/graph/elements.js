// Finding and making elements. Strings only ever become text here.
import { hasNamesake } from "./data.js";
/** @import { Note } from "./data.js" */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function typed(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} called ${id}`);
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {...(Node | string)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** @param {{ colour: string }} group */
export function dot({ colour }) {
  const element = make("span");
  element.className = "dot";
  element.style.setProperty("--colour", colour);
  return element;
}

/**
 * What a row of a list shows of a note. Its path tells it from another of the same title.
 * @param {Note} note
 */
export function row(note) {
  return [dot(note.group), make("span", note.title, hasNamesake(note) ? make("small", ` ${note.path}`) : "")];
}

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
