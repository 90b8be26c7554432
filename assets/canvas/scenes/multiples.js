// @ts-nocheck
// One graph many times over, each with its own edges. A click picks one of them.

import { Camera } from "../core/camera.js";
import { listen } from "../core/gestures.js";
import { paint, paintEdges } from "../core/renderer.js";
import { Surface, css, element, rgbOf } from "../core/surface.js";

/** @typedef {import("./graph.js").Scene & {panels: {title: string, edges: import("./graph.js").Scene["edges"]}[]}} Scene */

const TITLE_PIXELS = 26;
// More nodes than this are painted once, and copied into each panel.
const COPIED_FROM = 1000;

/** The nodes of a frame as pixels. @param {import("../core/renderer.js").Frame} frame @param {number} ratio pixels to a unit */
function stampOf(frame, ratio) {
  const stamp = new OffscreenCanvas(Math.ceil(frame.width * ratio), Math.ceil(frame.height * ratio));
  const context = stamp.getContext("2d");
  context.scale(ratio, ratio);
  paint(context, frame);
  return stamp;
}

export default class MultiplesView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.surface = new Surface(host, (context) => this.draw(context));
    this.surface.canvas.style.cursor = "pointer";
    this.note = host.appendChild(element("div", "gv-note"));
    const tap = ({ x, y }) => {
      const { columns, width, height } = this.grid();
      const picked = Math.floor(y / height) * columns + Math.floor(x / width);
      if (picked < this.scene.panels.length) emit({ picked });
    };
    listen(this.surface, { hover() {}, tap, drag: () => ({ move() {} }) });
  }

  /** @param {Scene} scene */
  update(scene) {
    this.scene = scene;
    this.note.textContent = scene.note ?? "";
    this.surface.canvas.ariaLabel = scene.panels.map(({ title }) => title).join("; ");
    this.surface.readTheme();
    this.surface.request();
  }

  /** The arrangement that leaves each panel the most room. */
  grid() {
    const count = this.scene.panels.length;
    const grids = this.scene.panels.map((_, i) => ({
      columns: i + 1,
      width: this.surface.width / (i + 1),
      height: (this.surface.height - (this.scene.note ? 20 : 0)) / Math.ceil(count / (i + 1)),
    }));
    const room = ({ width, height }) => Math.min(width / 1.3, height - TITLE_PIXELS);
    return grids.reduce((best, grid) => (room(grid) > room(best) ? grid : best));
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.scene) return;
    const { scene, surface: { theme, scale } } = this;
    const { columns, width, height } = this.grid();
    const count = scene.names.length;
    const unit = Math.max(0.7, Math.min(7, 0.1 * scale * Math.sqrt((width * height) / count)));
    const camera = new Camera();
    camera.fit(scene.positions, { left: 14, top: TITLE_PIXELS + 6, right: width - 14, bottom: height - 10 });
    const palette = scene.fill.colors.map(rgbOf);
    const selected = new Set(scene.selection ?? []);
    const shared = {
      ...{ theme, width, height, unit, selected, hovered: -1, lit: selected.size ? selected : null },
      screen: camera.project(scene.positions),
      radii: new Float32Array(count).fill(unit),
      colors: new Float32Array(3 * count).map((_, i) => palette[scene.fill.index[Math.floor(i / 3)]][i % 3]),
    };
    const ratio = count > COPIED_FROM && !theme.printed && context.getTransform().a;
    const stamp = ratio && stampOf({ ...shared, scene: { ...scene, edges: null, labels: false } }, ratio);
    scene.panels.forEach(({ title, edges }, index) => {
      context.save();
      context.translate((index % columns) * width, Math.floor(index / columns) * height);
      (stamp ? paintEdges : paint)(context, { ...shared, scene: { ...scene, edges, labels: false }, strength: edges.strength });
      if (stamp) context.drawImage(stamp, 0, 0, stamp.width / ratio, stamp.height / ratio);
      Object.assign(context, { font: `600 13px ${theme.font}`, fillStyle: css(theme.ink), textAlign: "left", textBaseline: "middle" });
      context.fillText(title, 11, 16, width - 16);
      context.restore();
    });
  }

  destroy() {
    this.surface.destroy();
  }
}
