// @ts-nocheck
// A canvas that fills its host, follows the page's theme and redraws on request, with a tooltip over it.
// Views work in the surface's own units, each of which is `--gv-scale` CSS pixels.

import { downloadButtons } from "./download.js";

/**
 * @typedef {object} Theme
 * @property {number[]} ink text colour, as red, green and blue
 * @property {number[]} paper background colour
 * @property {string} font
 * @property {boolean} [printed] it is drawn for a file, which leaves out whatever moves or follows the pointer
 */

/** Users' text only ever enters the page through textContent. @param {string} tag @param {string} className @param {string} [text] */
export function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

/** @param {ArrayLike<number>} rgb @param {number} [alpha] */
export const css = (rgb, alpha = 1) => `rgba(${rgb[0] | 0},${rgb[1] | 0},${rgb[2] | 0},${alpha})`;

/** @param {string} hex such as "#1f7fcb" */
export const rgbOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** The colour of text on a patch of this colour. @param {ArrayLike<number>} rgb */
export const inkOn = (rgb) => (0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2] > 150 ? "#1b1f2a" : "#fff");

/** A context that writes SVG has paths of its own. @param {CanvasRenderingContext2D} context @returns {Path2D} */
export const newPath = (context) => context.newPath?.() ?? new Path2D();

/** A number in few digits. @param {number} value */
export function brief(value) {
  if (!Number.isFinite(value)) return "none";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e9)) return value.toExponential(1).replace("-", "−");
  const digits = size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return (value + 0).toLocaleString("en", digits).replace("-", "−");
}

const RULER_PIXELS = 1000; // as in canvas.css

export class Surface {
  /** @param {HTMLElement} host @param {(context: CanvasRenderingContext2D) => void} draw */
  constructor(host, draw) {
    this.host = host;
    this.draw = draw;
    this.canvas = /** @type {HTMLCanvasElement} */ (element("canvas", "gv-canvas"));
    this.canvas.setAttribute("role", "img");
    this.tip = element("div", "gv-tip");
    this.tip.hidden = true;
    this.ruler = element("div", "gv-ruler"); // its width follows the scale, so that a change of that is observed too
    host.replaceChildren(this.canvas, this.tip, this.ruler, downloadButtons(host));
    this.measure();
    this.frame = 0;
    /** @type {Theme} */
    this.theme = this.readTheme();
    this.observer = new ResizeObserver(() => this.measure() && this.request());
    this.observer.observe(host);
    this.observer.observe(this.ruler);
  }

  /** @returns {boolean} whether the size has changed */
  measure() {
    const before = [this.scale, this.width, this.height].join();
    this.scale = this.ruler.offsetWidth / RULER_PIXELS || 1;
    this.width = this.host.clientWidth / this.scale;
    this.height = this.host.clientHeight / this.scale;
    return [this.scale, this.width, this.height].join() !== before;
  }

  readTheme() {
    const style = getComputedStyle(this.host);
    const channels = (color) => (color.match(/[\d.]+/g) ?? [255, 255, 255]).slice(0, 3).map(Number);
    return (this.theme = { ink: channels(style.color), paper: channels(style.backgroundColor), font: style.fontFamily });
  }

  /** Redraw once, before the next paint. */
  request() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (!this.width || !this.height) return;
      const ratio = (window.devicePixelRatio || 1) * this.scale;
      const [width, height] = [Math.round(this.width * ratio), Math.round(this.height * ratio)];
      if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
      const context = this.canvas.getContext("2d");
      context.setTransform(ratio, 0, 0, ratio, 0, 0);
      context.clearRect(0, 0, this.width, this.height);
      this.draw(context);
      this.host.dataset.drawn = "true";
    });
  }

  /** Where a pointer is, in the surface's units. @param {MouseEvent} event */
  locate(event) {
    const box = this.canvas.getBoundingClientRect();
    return { x: (event.clientX - box.left) / this.scale, y: (event.clientY - box.top) / this.scale };
  }

  /** @param {{x: number, y: number}} at @param {string} title @param {string[][]} rows label and value */
  showTip(at, title, rows) {
    const lines = rows.map(([label, value]) => {
      const line = element("div", "gv-tip-row");
      line.append(element("span", "gv-dim", label), element("span", "", value));
      return line;
    });
    this.tip.replaceChildren(element("strong", "", title), ...lines);
    this.tip.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    this.tip.style.left = `${Math.max(4, at.x + 14 + width < this.width ? at.x + 14 : at.x - 14 - width)}px`;
    this.tip.style.top = `${Math.max(4, Math.min(at.y + 14, this.height - height - 4))}px`;
  }

  hideTip() {
    this.tip.hidden = true;
  }

  destroy() {
    cancelAnimationFrame(this.frame);
    this.observer.disconnect();
  }
}
