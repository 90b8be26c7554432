// @ts-nocheck
// A graph with a convolution's kernel laid over some of its nodes.

import GraphView from "./graph.js";
import { css, inkOn } from "../core/surface.js";

/**
 * @typedef {import("./graph.js").Scene & {covered: number[], written: string[], framed?: boolean}} Scene
 *   each covered node has its weight written on it, and with framed a square is drawn around them all
 */

export default class KernelView extends GraphView {
  lit() {
    return this.selected.size ? new Set([...this.selected, ...this.scene.covered]) : null;
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    super.draw(context);
    if (!this.scene) return;
    const { covered, written, framed } = this.scene;
    const { screen, colors, unit, theme } = this.frame;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    covered.forEach((node, i) => {
      context.font = `700 ${(written[i]?.length > 2 ? 0.95 : 1.2) * this.radii[node]}px ${theme.font}`;
      context.fillStyle = inkOn(colors.subarray(3 * node));
      context.fillText(written[i] ?? "", screen[2 * node], screen[2 * node + 1] + 0.5);
    });
    if (!framed) return;
    const [xs, ys] = [0, 1].map((axis) => covered.map((node) => screen[2 * node + axis]));
    const [left, top, room] = [Math.min(...xs), Math.min(...ys), 1.35 * unit];
    context.beginPath();
    context.roundRect(left - room, top - room, Math.max(...xs) - left + 2 * room, Math.max(...ys) - top + 2 * room, 0.7 * unit);
    Object.assign(context, { strokeStyle: css(theme.ink), lineWidth: 2.5 });
    context.stroke();
  }
}
