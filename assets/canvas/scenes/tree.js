// @ts-nocheck
// A node's computation graph: the input on the left, the node on the right, and messages travelling between them.

import { listen } from "../core/gestures.js";
import { nodeAt } from "../core/picking.js";
import { Surface, brief, css, element, newPath } from "../core/surface.js";

/**
 * @typedef {object} Place
 * @property {string} name
 * @property {string} color
 * @property {number} hop from the root
 * @property {number} parent −1 for the root, which comes first
 * @property {number} size the length of its message; negative for a node's own term
 * @property {number} [omitted] senders that aren't drawn
 *
 * @typedef {object} Scene
 * @property {Place[]} places
 * @property {string[]} headings by hop
 * @property {number} picked
 * @property {import("./graph.js").Fill} [fill] what the colours mean, for the legend of a file
 * @property {string} [note]
 * @property {boolean} [bold] for a projector, which loses faint lines
 */

const HOP_MS = 1100;
const FRAME_MS = 33;

export default class TreeView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.surface = new Surface(host, (context) => this.draw(context));
    this.note = host.appendChild(element("div", "gv-note"));
    this.note.style.maxWidth = "none";
    this.timer = 0;
    listen(this.surface, {
      hover: (at) => this.hover(at),
      tap: (at) => this.placeAt(at) >= 0 && emit({ picked: this.placeAt(at) }),
      drag: () => ({ move() {} }),
    });
  }

  /** @param {Scene} scene */
  update(scene) {
    this.scene = scene;
    this.children = scene.places.map(() => []);
    scene.places.forEach(({ parent }, place) => this.children[parent]?.push(place));
    this.note.textContent = scene.note ?? "";
    this.surface.canvas.ariaLabel = `The computation graph of node ${scene.places[0].name}`;
    this.surface.readTheme();
    this.surface.request();
  }

  /** @param {import("../core/gestures.js").Point | null} at */
  placeAt(at) {
    return at && this.radii?.length === this.scene?.places.length ? nodeAt(this.screen, this.radii, at) : -1;
  }

  /** @param {import("../core/gestures.js").Point | null} at */
  hover(at) {
    const place = this.scene?.places[this.placeAt(at)];
    this.surface.canvas.style.cursor = place ? "pointer" : "default";
    if (!place) return this.surface.hideTip();
    const sent = place.parent < 0 ? [] : [place.size < 0 ? ["sends", "its own term"] : ["message length", brief(place.size)]];
    this.surface.showTip(at, place.name, [["state", this.scene.headings[place.hop]], ...sent]);
  }

  /** Leaves are spaced evenly, with a gap between families, and a parent is level with the middle of its children. */
  arrange() {
    const { places, headings } = this.scene;
    const { width, height } = this.surface;
    const rows = new Float32Array(places.length);
    let next = 0;
    const visit = (place) => {
      const own = this.children[place];
      own.forEach(visit);
      rows[place] = own.length ? (rows[own[0]] + rows[own.at(-1)]) / 2 : next;
      next += own.length ? 0.25 : 1;
    };
    visit(0);
    const last = Math.max(...rows);
    this.gap = Math.min(56, (height - 78) / Math.max(last, 1));
    this.column = (hop) => width - 52 - (hop * (width - 124)) / Math.max(1, headings.length - 1);
    this.screen = Float32Array.from(places.flatMap(({ hop }, place) => [this.column(hop), 6 + height / 2 + (rows[place] - last / 2) * this.gap]));
    this.radii = Float32Array.from(places, ({ hop }, place) => (hop ? Math.min(11, 0.42 * this.gap * (this.children[place].length || 1)) : 16));
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.scene) return;
    this.arrange();
    const { places, headings, picked } = this.scene;
    const { screen, radii, surface: { theme } } = this;
    const moving = !theme.printed && !matchMedia("(prefers-reduced-motion: reduce)").matches && places.length > 1;
    const clock = (performance.now() / HOP_MS) % (headings.length - 0.7);
    const longest = headings.map((_, hop) => Math.max(1e-30, ...places.map((place) => (place.hop === hop ? place.size : 0))));
    const disc = (x, y, radius) => (context.beginPath(), context.arc(x, y, radius, 0, 2 * Math.PI));

    places.forEach(({ parent, size, color, hop }, place) => {
      if (parent < 0) return;
      const [x0, y0, x1, y1] = [screen[2 * place], screen[2 * place + 1], screen[2 * parent], screen[2 * parent + 1]];
      const share = size < 0 ? 0.2 : size / longest[hop];
      Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: 0.8 + share * Math.min(5, this.gap / 3) });
      context.globalAlpha = parent === picked || this.scene.bold ? 0.65 : 0.28;
      context.setLineDash(size < 0 ? [4, 4] : []);
      const curve = newPath(context);
      curve.moveTo(x0, y0);
      curve.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
      context.stroke(curve);
      context.globalAlpha = 1;
      const t = clock - (headings.length - 1 - hop);
      if (!moving || t < 0 || t > 1) return;
      disc(x0 + (x1 - x0) * (1.5 * t * (1 - t) + t ** 3), y0 + (y1 - y0) * t * t * (3 - 2 * t), 1.5 + context.lineWidth * 0.7);
      context.fill();
    });
    context.setLineDash([]);

    Object.assign(context, { textBaseline: "middle", lineJoin: "round" });
    const write = (words, x, y, align, size, alpha) => {
      Object.assign(context, { font: `500 ${size}px ${theme.font}`, textAlign: align, lineWidth: 3, strokeStyle: css(theme.paper), fillStyle: css(theme.ink, alpha) });
      context.strokeText(words, x, y);
      context.fillText(words, x, y);
    };
    places.forEach(({ name, color, omitted, hop }, place) => {
      const [x, y, radius, leaf] = [screen[2 * place], screen[2 * place + 1], radii[place], hop === headings.length - 1];
      disc(x, y, radius);
      context.fillStyle = color;
      context.fill();
      if (place === picked) {
        disc(x, y, radius + 3.5);
        Object.assign(context, { strokeStyle: css(theme.ink), lineWidth: 2 });
        context.stroke();
      }
      const short = name.length > 10 ? `${name.slice(0, 9)}…` : name;
      const more = omitted ? ` (+${omitted})` : "";
      if (!hop) write(short + more, x, y + radius + 14, "center", 13, 1);
      else if (!leaf) write(short + more, x + radius + 5, y - radius * 0.6, "left", Math.min(12, 5 * radius), 0.9);
      else if (this.gap >= 8) write(short, x - radius - 4, y, "right", Math.min(12, this.gap), 0.9);
    });
    headings.forEach((heading, hop) => write(heading, this.column(hop), 16, "center", 13, 0.7));
    clearTimeout(this.timer);
    if (moving) this.timer = setTimeout(() => this.surface.request(), FRAME_MS);
  }

  destroy() {
    clearTimeout(this.timer);
    this.surface.destroy();
  }
}
