// The canvas and its camera. Links and notes are painted to a bitmap, and labels and highlights
// over that. While a large graph moves, the bitmap is only stretched, and painted again at rest.
import { isShown, pairs, ranked } from "./data.js";
import { covers, inSight, paintLabels, paintLinks, paintNotes, paintRing, radius, screenX, screenY } from "./paint.js";
/** @import { Note } from "./data.js" */
/** @import { Camera, Label, Pen, Theme } from "./paint.js" */

/** @typedef {{ pen: Pen, camera: Camera }} Bitmap */

/** Notes and links that can be painted anew in every frame. */
const LIGHT = 2000;
const REST_MS = 150;
const GLIDE_MS = 280;
const MAX_SCALE = 10;
/** Below the first zoom a note is a speck. At the second, its links can be followed. */
const SPECK_SCALE = 0.25;
const READING_SCALE = 0.6;

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/** @type {(pen: Pen, camera: Camera) => void} */
function wipe(pen, camera) {
  const [width, height] = [camera.width, camera.height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
  pen.setTransform(width / camera.width, 0, 0, height / camera.height, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);
}

/** @type {(notes: Note[], size: { width: number, height: number }, closest: number) => Camera} */
function framing(notes, { width, height }, closest) {
  if (notes.length === 0) return { x: 0, y: 0, scale: 1, width, height };
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of notes) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  const scale = Math.min((0.8 * width) / (right - left), (0.86 * height) / (bottom - top), closest);
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale, width, height };
}

/** @type {(notes: Note[], size: { width: number, height: number }) => Camera} */
const overall = (notes, size) => framing(notes, size, 3);

export class View {
  /** @type {Camera} */
  #camera = { x: 0, y: 0, scale: 1, width: 1, height: 1 };
  #whole = this.#camera;
  /** Whether the camera shows the whole graph, and so follows a change of size. */
  #fitted = true;
  /** @type {Theme} */
  #theme = { ground: "", text: "", edge: "", accent: "", font: "" };
  #notes = ranked;
  #pairs = pairs;
  /** @type {Bitmap | null} */
  #scene = null;
  /** @type {Bitmap | null} The whole graph, for what a movement uncovers. */
  #overview = null;
  /** @type {{ from: Camera, to: Camera, start: number } | null} */
  #glide = null;
  /** @type {Note | null} */
  #selected = null;
  /** @type {Note | null} */
  #hovered = null;
  /** @type {Note[] | null} */
  #matches = null;
  /** @type {Label[]} As last painted. */
  #labels = [];
  /** @type {Label | undefined} The label that the pointer came upon. Hovering may move it away. */
  #pointedLabel;
  #moving = false;
  #restTimer = 0;
  #frame = 0;
  #pen;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.#pen = penOf(canvas);
    new ResizeObserver(() => {
      this.#measure();
      this.#paint();
    }).observe(canvas);
  }

  /** Takes in a change of theme or of the types shown. */
  refresh() {
    const style = getComputedStyle(this.canvas);
    const [ground, text, edge, accent] = ["ground", "text", "edge", "accent"].map((name) =>
      style.getPropertyValue(`--${name}`),
    );
    this.#theme = { ground, text, edge, accent, font: style.fontFamily };
    this.#notes = ranked.filter(isShown);
    this.#pairs = pairs.filter((pair) => pair.every(isShown));
    this.#whole = overall(this.#notes, this.#camera);
    this.#scene = this.#overview = null;
    this.#request();
  }

  /** @param {Note | null} note */
  select(note) {
    this.#selected = note;
    this.#hovered = null;
    this.#measure();
    const camera = this.#camera;
    const group = note ? [note, ...[...note.near].filter(isShown)] : [];
    // In a graph too large to read whole, go as close as keeps the note's neighbours in view.
    const isSpeck = camera.scale < SPECK_SCALE;
    if (note && (isSpeck || !group.every((member) => inSight(camera, member)))) {
      this.#fitted = false;
      this.#glideTo(framing(group, camera, isSpeck ? READING_SCALE : camera.scale));
    }
    this.#request();
  }

  /** @param {Note | null} note */
  hover(note) {
    if (note === this.#hovered) return;
    this.#hovered = note;
    this.canvas.classList.toggle("pointing", note !== null);
    this.#request();
  }

  /** @param {Note[] | null} matches */
  highlight(matches) {
    this.#matches = matches;
    this.#request();
  }

  /** @type {(x: number, y: number, reach: number) => Note | null} By its dot or its label. */
  noteNear(x, y, reach) {
    const camera = this.#camera;
    let [nearest, least] = [/** @type {Note | null} */ (null), reach];
    for (const note of this.#notes) {
      const gap = Math.hypot(screenX(camera, note) - x, screenY(camera, note) - y) - radius(camera, note);
      if (gap < least) [nearest, least] = [note, gap];
    }
    if (!this.#pointedLabel || !covers(this.#pointedLabel.box, x, y)) {
      this.#pointedLabel = this.#labels.find(({ box }) => covers(box, x, y));
    }
    const isOnDot = least <= 0;
    return isOnDot ? nearest : (this.#pointedLabel?.note ?? nearest);
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const { x, y, scale } = this.#camera;
    this.#glide = null;
    this.#fitted = false;
    this.#move({ ...this.#camera, x: x - dx / scale, y: y - dy / scale });
  }

  /**
   * Zooms about a point of the canvas, which stays where it is.
   * @param {number} factor
   */
  zoom(factor, x = this.#camera.width / 2, y = this.#camera.height / 2) {
    const { scale: old, width, height } = this.#camera;
    const scale = Math.min(Math.max(old * factor, Math.min(old, this.#whole.scale / 3)), MAX_SCALE);
    this.#camera = { ...this.#camera, scale };
    this.pan((x - width / 2) * (1 - scale / old), (y - height / 2) * (1 - scale / old));
  }

  fit() {
    this.#fitted = true;
    this.#glideTo(this.#whole);
  }

  #measure() {
    const [width, height] = [this.canvas.clientWidth || 1, this.canvas.clientHeight || 1];
    if (width === this.#camera.width && height === this.#camera.height) return;
    this.#whole = overall(this.#notes, { width, height });
    this.#pointedLabel = undefined;
    this.#camera = this.#fitted ? this.#whole : { ...this.#camera, width, height };
    this.#glide = null;
  }

  /** @param {Camera} to */
  #glideTo(to) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return this.#move(to);
    this.#glide = { from: this.#camera, to, start: performance.now() };
    this.#request();
  }

  /** @param {Camera} camera */
  #move(camera) {
    this.#camera = camera;
    this.#pointedLabel = undefined;
    this.#moving = true;
    clearTimeout(this.#restTimer);
    this.#restTimer = window.setTimeout(() => {
      this.#moving = false;
      this.#request();
    }, REST_MS);
    this.#request();
  }

  #request() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#advance();
      this.#frame = 0;
      this.#paint();
      if (this.#glide) this.#request();
    });
  }

  #advance() {
    if (!this.#glide) return;
    const { from, to, start } = this.#glide;
    const done = 1 - (1 - Math.min(1, (performance.now() - start) / GLIDE_MS)) ** 3;
    const [x, y] = [from.x + (to.x - from.x) * done, from.y + (to.y - from.y) * done];
    this.#move(done < 1 ? { ...to, x, y, scale: from.scale * (to.scale / from.scale) ** done } : to);
    if (done === 1) this.#glide = null;
  }

  /** @type {(camera: Camera, pen?: Pen) => Bitmap} */
  #bitmap(camera, pen = penOf(document.createElement("canvas"))) {
    wipe(pen, camera);
    paintLinks(pen, camera, this.#pairs, this.#theme.edge);
    paintNotes(pen, camera, this.#notes);
    return { pen, camera };
  }

  /** @param {Bitmap} bitmap */
  #stretch({ pen, camera }) {
    const ratio = this.#camera.scale / camera.scale;
    const [width, height] = [camera.width * ratio, camera.height * ratio];
    const [x, y] = [screenX(this.#camera, camera) - width / 2, screenY(this.#camera, camera) - height / 2];
    this.#pen.clearRect(x, y, width, height);
    this.#pen.drawImage(pen.canvas, x, y, width, height);
  }

  #paintScene() {
    const isLarge = this.#notes.length + this.#pairs.length > LIGHT;
    if (isLarge) this.#overview ??= this.#bitmap(this.#whole);
    if (!this.#scene || (this.#scene.camera !== this.#camera && !(isLarge && this.#moving))) {
      this.#scene = this.#bitmap(this.#camera, this.#scene?.pen);
    }
    // Without a graphics card, smoothing would cost most of the frame.
    this.#pen.imageSmoothingEnabled = false;
    if (this.#overview && this.#scene.camera !== this.#camera) this.#stretch(this.#overview);
    this.#stretch(this.#scene);
  }

  #paint() {
    const [pen, camera, theme] = [this.#pen, this.#camera, this.#theme];
    const main = [this.#hovered, this.#matches ? null : this.#selected].find((note) => note && isShown(note)) ?? null;
    const near = main ? this.#notes.filter((note) => main.near.has(note)) : [];
    const lit = main ? [main, ...near] : this.#matches;
    wipe(pen, camera);
    pen.globalAlpha = lit ? 0.4 : 1;
    this.#paintScene();
    pen.globalAlpha = 0.7;
    if (main) paintLinks(pen, camera, near.map((note) => [main, note]), theme.accent);
    pen.globalAlpha = 1;
    if (lit) paintNotes(pen, camera, lit);
    if (this.#selected && isShown(this.#selected)) paintRing(pen, camera, this.#selected, theme.accent);
    const bright = new Set(lit);
    const dim = lit ? this.#notes.filter((note) => !bright.has(note)) : [];
    this.#labels = paintLabels(pen, camera, { main, lit: lit ?? this.#notes, dim }, theme);
  }
}
