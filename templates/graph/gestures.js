// Mouse and touch on the canvas, and the keys that move it.
/** @import { Note } from "./data.js" */
/** @import { View } from "./view.js" */

/** How far a pointer may stray before a click becomes a drag. */
const SLOP = 6;
const DOUBLE_CLICK_MS = 500;
const KEY_STEP = 60;
export const ZOOM_STEP = 1.4;

/** @param {PointerEvent} event */
const reachOf = (event) => (event.pointerType === "touch" ? 16 : 5);

/**
 * @param {View} view
 * @param {(note: Note | null) => void} choose
 */
export function listenForGestures(view, choose) {
  const { canvas } = view;
  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  let dragged = false;
  /** @type {PointerEvent | null} The click that last opened a note. */
  let opening = null;

  /** The middle of the pointers that are down, and how far they are from it. */
  const grip = () => {
    const [a, b = a] = pointers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    dragged = pointers.size > 1;
  });
  canvas.addEventListener("pointermove", (event) => {
    const { offsetX: x, offsetY: y } = event;
    const last = pointers.get(event.pointerId);
    if (!last) return view.hover(view.noteNear(x, y, reachOf(event)));
    dragged ||= Math.hypot(x - last.x, y - last.y) > SLOP;
    if (!dragged) return;
    const before = grip();
    pointers.set(event.pointerId, { x, y });
    const after = grip();
    view.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) view.zoom(after.spread / before.spread, after.x, after.y);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId) || dragged) return;
    const note = view.noteNear(event.offsetX, event.offsetY, reachOf(event));
    opening = note ? event : null;
    choose(note);
  });
  // Opening a note moves the graph, so the second half of a double click would land on something else.
  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "click"])) {
    const dropIfSecond = (/** @type {MouseEvent} */ event) => {
      if (!opening || event.timeStamp - opening.timeStamp > DOUBLE_CLICK_MS) return;
      if (Math.hypot(event.clientX - opening.clientX, event.clientY - opening.clientY) > 2 * SLOP) return;
      event.preventDefault();
      event.stopPropagation();
    };
    document.addEventListener(type, dropIfSecond, { capture: true });
  }
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => view.hover(null));
  // The click that follows a tap would land on the note that has just opened under the finger.
  canvas.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      // A pinch on a trackpad comes as small steps with the control key.
      const step = pixels * (event.ctrlKey ? 0.01 : 0.002);
      view.zoom(Math.exp(-Math.max(-0.5, Math.min(step, 0.5))), event.offsetX, event.offsetY);
    },
    { passive: false },
  );

  /** @type {Record<string, (() => void) | undefined>} */
  const zoomKeys = {
    "+": () => view.zoom(ZOOM_STEP),
    "=": () => view.zoom(ZOOM_STEP),
    "-": () => view.zoom(1 / ZOOM_STEP),
    0: () => view.fit(),
  };
  /** @type {Record<string, (() => void) | undefined>} These have another meaning in a note or on a button. */
  const graphKeys = {
    ArrowLeft: () => view.pan(KEY_STEP, 0),
    ArrowRight: () => view.pan(-KEY_STEP, 0),
    ArrowUp: () => view.pan(0, KEY_STEP),
    ArrowDown: () => view.pan(0, -KEY_STEP),
    Enter: () => choose(view.noteNear(canvas.clientWidth / 2, canvas.clientHeight / 2, Infinity)),
  };
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    if (event.target instanceof HTMLInputElement) return;
    const isForGraph = event.target === canvas || event.target === document.body;
    const act = zoomKeys[event.key] ?? (isForGraph ? graphKeys[event.key] : undefined);
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
  document.addEventListener("keydown", press, { capture: true });
}
