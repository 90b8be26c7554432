// @ts-nocheck
// Mouse, pen and touch as a few gestures: hover, tap, drag and zoom.

const TAP_PIXELS = 4;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {object} Drag
 * @property {(at: Point, dx: number, dy: number) => void} move
 * @property {(at: Point) => void} [end]
 * @typedef {object} Gestures
 * @property {(at: Point | null) => void} hover null when the pointer leaves
 * @property {(at: Point, event: PointerEvent) => void} tap
 * @property {(from: Point, event: PointerEvent) => Drag} drag called once the pointer has moved too far for a tap
 * @property {(factor: number, at: Point) => void} [zoom] without it, the wheel scrolls the page
 */

/** @param {import("./surface.js").Surface} surface @param {Gestures} gestures */
export function listen(surface, gestures) {
  const { canvas } = surface;
  /** @type {Map<number, Point>} */
  const down = new Map();
  /** @type {Point | null} */
  let start = null;
  /** @type {Drag | null} */
  let drag = null;

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, surface.locate(event));
    start = down.size === 1 ? surface.locate(event) : null;
    drag = null;
  };
  canvas.onpointermove = (event) => {
    const [at, before] = [surface.locate(event), down.get(event.pointerId)];
    if (!before) return gestures.hover(at);
    if (down.size === 2) {
      const other = [...down].find(([id]) => id !== event.pointerId)[1];
      const apart = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
      gestures.zoom?.(apart(at) / apart(before), other);
    } else if (start) {
      if (!drag && Math.hypot(at.x - start.x, at.y - start.y) <= TAP_PIXELS) return;
      if (!drag) gestures.hover(null);
      drag ??= gestures.drag(start, event);
      drag.move(at, at.x - before.x, at.y - before.y);
    }
    down.set(event.pointerId, at);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (drag) drag.end?.(surface.locate(event));
    else if (start && event.type === "pointerup") gestures.tap(start, event);
    start = drag = null;
  };
  canvas.onpointerleave = () => gestures.hover(null);
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!gestures.zoom) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      gestures.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), surface.locate(event));
    },
    { passive: false },
  );
}
