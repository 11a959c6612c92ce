// Drawing links, notes and labels as one camera sees them. Lengths are CSS pixels.

/**
 * @typedef {import("./data.js").Note} Note
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {{ x: number, y: number, scale: number, width: number, height: number }} Camera
 *   The point of the graph in the middle of the canvas, the zoom, and the size of the canvas.
 * @typedef {{ ground: string, text: string, edge: string, accent: string, font: string }} Theme
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Box
 * @typedef {{ note: Note, box: Box }} Label
 */

const LABEL_LENGTH = 34;
const MAX_LABELS = 60;
/** How many notes in sight are tried for a label. */
const MAX_LABEL_TRIES = 250;
/** With more notes in sight than this, labels cannot keep clear of them all. */
const CROWD = 150;

/** @type {(camera: Camera, point: { x: number }) => number} */
export const screenX = (camera, { x }) => (x - camera.x) * camera.scale + camera.width / 2;
/** @type {(camera: Camera, point: { y: number }) => number} */
export const screenY = (camera, { y }) => (y - camera.y) * camera.scale + camera.height / 2;
/** @type {(camera: Camera, note: Note) => number} Grows slower than the zoom, to make room for labels. */
export const radius = ({ scale }, { size }) => Math.max(1.2, size * scale ** (scale < 1 ? 0.65 : 0.35));

/** @type {(camera: Camera, note: Note) => Box} */
function boxOf(camera, note) {
  const [x, y, r] = [screenX(camera, note), screenY(camera, note), radius(camera, note)];
  return { left: x - r, top: y - r, right: x + r, bottom: y + r };
}

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @type {(camera: Camera, box: Box) => boolean} */
const fits = ({ width, height }, box) => box.left >= 0 && box.top >= 0 && box.right <= width && box.bottom <= height;

/** @type {(box: Box, x: number, y: number) => boolean} */
export const covers = (box, x, y) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;

/** @type {(camera: Camera, note: Note) => boolean} */
export const inSight = (camera, note) =>
  overlap(boxOf(camera, note), { left: 0, top: 0, right: camera.width, bottom: camera.height });

/** @type {(pen: Pen, camera: Camera, pairs: [Note, Note][], colour: string) => void} */
export function paintLinks(pen, camera, pairs, colour) {
  pen.strokeStyle = colour;
  // Lines no wider than a device pixel take a much faster path.
  pen.lineWidth = pairs.length > 1000 ? Math.min(1, 0.25 + camera.scale) / devicePixelRatio : 1;
  pen.beginPath();
  for (const [from, to] of pairs) {
    const [x1, y1] = [screenX(camera, from), screenY(camera, from)];
    const [x2, y2] = [screenX(camera, to), screenY(camera, to)];
    const beside = Math.max(x1, x2) < 0 || Math.min(x1, x2) > camera.width;
    if (beside || Math.max(y1, y2) < 0 || Math.min(y1, y2) > camera.height) continue;
    pen.moveTo(x1, y1);
    pen.lineTo(x2, y2);
  }
  pen.stroke();
}

/** @type {(pen: Pen, camera: Camera, note: Note, margin: number) => void} */
function circle(pen, camera, note, margin) {
  pen.beginPath();
  pen.arc(screenX(camera, note), screenY(camera, note), radius(camera, note) + margin, 0, 2 * Math.PI);
}

/** @type {(pen: Pen, camera: Camera, notes: Note[]) => void} */
export function paintNotes(pen, camera, notes) {
  for (const note of notes) {
    if (!inSight(camera, note)) continue;
    pen.fillStyle = note.group.colour;
    circle(pen, camera, note, 0);
    pen.fill();
  }
}

/** @type {(pen: Pen, camera: Camera, note: Note, colour: string) => void} */
export function paintRing(pen, camera, note, colour) {
  pen.strokeStyle = colour;
  pen.lineWidth = 2;
  circle(pen, camera, note, 3.5);
  pen.stroke();
}

/** @param {string} title */
function shortened(title) {
  const letters = Array.from(title);
  if (letters.length <= LABEL_LENGTH) return title;
  return `${letters.slice(0, LABEL_LENGTH).join("").replace(/\s+\S{0,12}$/, "")}…`;
}

/**
 * Labels as many notes as there is room for: the `lit` ones in their order, then faintly the `dim`
 * ones. The label of `main` is whole and bold.
 * @type {(pen: Pen, camera: Camera, notes: { main: Note | null, lit: Note[], dim: Note[] }, theme: Theme) => Label[]}
 */
export function paintLabels(pen, camera, { main, lit, dim }, theme) {
  /** @type {Label[]} */
  const labels = [];
  const [bright, faint] = [lit, dim].map((notes) => notes.filter((note) => inSight(camera, note)));
  const seen = bright.length + faint.length > MAX_LABELS ? bright : [...bright, ...faint];
  const crowded = seen.length > CROWD;
  const taken = bright.slice(0, crowded ? 20 : CROWD).map((note) => boxOf(camera, note));
  let room = crowded ? (camera.width * camera.height) / 60_000 : MAX_LABELS;
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  pen.lineWidth = 4;
  pen.strokeStyle = theme.ground;
  pen.fillStyle = theme.text;
  for (const [at, note] of seen.slice(0, MAX_LABEL_TRIES).entries()) {
    if (at === bright.length) taken.push(...faint.map((other) => boxOf(camera, other)));
    pen.globalAlpha = at < bright.length ? 1 : 0.45;
    pen.font = `${note === main ? "600 13px" : "12px"} ${theme.font}`;
    const text = note === main ? note.title : shortened(note.title);
    const { width } = pen.measureText(text);
    const own = boxOf(camera, note);
    const gap = note === main ? 7 : 3;
    const centred = Math.max(4, Math.min(screenX(camera, note) - width / 2, camera.width - width - 4));
    const level = screenY(camera, note) - 8;
    const places = [
      [centred, own.bottom + gap],
      [centred, own.top - gap - 16],
      [own.right + gap + 2, level],
      [own.left - gap - 2 - width, level],
    ].map(([left, top]) => ({ left: left - 3, top, right: left + width + 3, bottom: top + 16 }));
    const free = places.find((box) => fits(camera, box) && !taken.some((other) => overlap(box, other)));
    const place = free ?? (note === main ? places[0] : null);
    if (!place) continue;
    taken.push(place);
    labels.push({ note, box: place });
    pen.strokeText(text, place.left + 3, place.top + 8);
    pen.fillText(text, place.left + 3, place.top + 8);
    if (--room <= 0) break;
  }
  return labels;
}
