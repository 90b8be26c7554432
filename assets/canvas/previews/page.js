// Keeps a page's canvases ahead of the server. While a control stands elsewhere than the server knows, they show that
// state's frame, which has usually been fetched beforehand. gnnviz/ui/boards/previews.py is the other half.

import { fetchFrames, forgetRefusals, frameAt, keyOf } from "./frames.js";
import { SIGNS, placesOf, point, standing, widgetOf } from "./widgets.js";

/**
 * @typedef {import("./frames.js").State} State
 * @typedef {import("./widgets.js").Axis} Axis
 * @typedef {{view: string, subject: string, state: State}} Stamp
 * @typedef {Stamp & {url: string, axes: Axis[], eager: boolean}} Offer
 */

const IDLE_MS = 400;
const MOST_STOPS = 64;
const MOST_ENTRIES = 12;

/** @type {Map<object, Board>} */
const boards = new Map();
let redraw = () => {};

class Board {
  /** @param {Offer} offer */
  constructor(offer) {
    this.offer = offer;
    /** The state that the controls are in. */
    this.wanted = offer.state;
    /** The epoch slider's place, while the server has yet to hear of it. @type {number | null} */
    this.epoch = null;
    /** The newest frame that was waited for, which stands in until the wanted one comes. */
    this.nearest = "";
    this.hurrying = false;
    this.timer = 0;
    /** @type {{what: string, stop: AbortController} | null} */
    this.ahead = null;
  }

  get key() {
    return keyOf(this.offer.subject, this.wanted);
  }

  get moved() {
    return this.key !== keyOf(this.offer.subject, this.offer.state);
  }

  /** @param {Offer} offer */
  take(offer) {
    const changed = keyOf(offer.subject, offer.state) !== keyOf(this.offer.subject, this.offer.state);
    if (offer.subject !== this.offer.subject) this.rest();
    if (changed) forgetRefusals();
    this.offer = offer;
    this.look(changed);
    this.idle();
  }

  /** Once the visitor rests, fetch whatever one click or a drag of the epochs would show. */
  idle() {
    clearTimeout(this.timer);
    const clicked = this.offer.axes.filter(({ style }) => style !== "slider" && style !== "number");
    if (this.offer.eager) this.timer = setTimeout(() => this.ahead || this.prepare(clicked), IDLE_MS);
  }

  rest() {
    clearTimeout(this.timer);
    this.ahead?.stop.abort();
    this.ahead = null;
  }

  /** Follow the controls. @param {boolean} [anyway] redraw even if they haven't moved */
  look(anyway = false) {
    const { view, axes, state } = this.offer;
    const before = this.key;
    const at = (/** @type {Axis} */ axis) => (axis.style === "epoch" ? this.epoch : standing(view, axis));
    this.wanted = Object.fromEntries(axes.map((axis) => [axis.name, at(axis) ?? state[axis.name]]));
    if (!this.moved) this.nearest = "";
    if (anyway || this.key !== before) redraw();
    this.hurry();
  }

  /** Fetch the wanted frame, one at a time, so that a slow link drops frames and never lags. */
  async hurry() {
    if (this.hurrying || !this.moved || frameAt(this.key) !== undefined) return;
    this.hurrying = true;
    await fetchFrames(this.offer.url, this.offer.subject, [this.wanted], (key) => {
      this.nearest = key;
    });
    this.hurrying = false;
    redraw();
    this.hurry();
  }

  /** Fetch the frames along some axes. @param {Axis[]} axes */
  async prepare(axes) {
    const { url, subject } = this.offer;
    const along = (/** @type {Axis} */ axis) =>
      placesOf(axis, this.wanted[axis.name], axis.labels?.length ? MOST_ENTRIES : MOST_STOPS).map((place) => ({ ...this.wanted, [axis.name]: place }));
    const all = new Map(axes.flatMap(along).map((state) => [keyOf(subject, state), state]));
    const lacking = [...all].filter(([key]) => frameAt(key) === undefined).map(([, state]) => state);
    const what = [...all.keys()].sort().join();
    if (!lacking.length || this.ahead?.what === what) return;
    this.rest();
    const ahead = { what, stop: new AbortController() };
    this.ahead = ahead;
    await fetchFrames(url, subject, lacking, (key) => key === this.key && redraw(), ahead.stop.signal);
    if (this.ahead !== ahead) return;
    this.ahead = null;
    this.idle();
  }

  /** The axis of the control that an event is on. @param {Event} event */
  axisAt(event) {
    const path = event.composedPath();
    const slider = path.some((each) => each instanceof HTMLElement && each.dataset.kind === "timeline");
    const within = (/** @type {Element | undefined} */ widget) => widget !== undefined && path.includes(widget);
    return this.offer.axes.find((axis) => (axis.style === "epoch" ? slider : within(widgetOf(this.offer.view, axis))));
  }
}

/** @param {string} view */
const boardOf = (view) => [...boards.values()].find((board) => board.offer.view === view);

/** @param {() => void} canvases has every canvas ask for its scene again */
export function redrawWith(canvases) {
  redraw = canvases;
}

/**
 * What a canvas should show, given what the server last sent it. Undefined leaves it as it is.
 * @param {{name: string, scene: object, stamp?: Stamp}} served
 */
export function sceneFor({ name, scene, stamp }) {
  const board = stamp && boardOf(stamp.view);
  if (!board || keyOf(stamp.subject, stamp.state) === board.key) return scene;
  const frame = frameAt(board.key);
  if (!board.moved) return stamp.subject === board.offer.subject ? (frame?.[name] ?? scene) : scene;
  return frame === null ? scene : (frame ?? frameAt(board.nearest))?.[name];
}

/**
 * Show an epoch, by its place on the slider. Null goes back to the server's.
 * @param {string | undefined} view @param {number | null} place
 * @returns {"shown" | "coming" | "unknown"} the last if only the page can work it out
 */
export function showEpoch(view, place) {
  const board = view && boardOf(view);
  if (!board) return "unknown";
  if (board.epoch !== place) {
    board.epoch = place;
    board.look();
  }
  const frame = frameAt(board.key);
  return frame || !board.moved ? "shown" : frame === null ? "unknown" : "coming";
}

/** @param {object} owner @param {Offer} data */
export function offer(owner, data) {
  const board = boards.get(owner) ?? new Board(data);
  boards.set(owner, board);
  board.take(data);
}

/** @param {object} owner */
export function withdraw(owner) {
  boards.get(owner)?.rest();
  boards.delete(owner);
}

function follow() {
  for (const board of boards.values()) board.look();
}

new MutationObserver(follow).observe(document.body, SIGNS);
for (const type of ["pointerover", "keydown"]) addEventListener(type, (event) => point(event) && follow(), true);

// Pointing at a control says what comes next. A press anywhere else is about to need the server.
for (const type of ["pointerover", "focusin", "pointerdown"]) {
  addEventListener(type, (event) => {
    for (const board of boards.values()) {
      const axis = board.axisAt(event);
      if (axis) board.prepare([axis]);
      else if (type === "pointerdown" && !(event.target instanceof Element && event.target.closest('[role="listbox"]'))) {
        board.rest();
        board.idle();
      }
    }
  }, true);
}

// Closing a menu and telling the server keep Streamlit busy for several frames, so a picture that has changed goes first.
addEventListener("click", (event) => {
  const entry = event.target instanceof Element && event.target.closest('[role="option"]');
  if (!(event.isTrusted && entry instanceof HTMLElement && [...boards.values()].some((board) => board.moved))) return;
  event.stopPropagation();
  requestAnimationFrame(() => setTimeout(() => entry.click()));
}, true);
