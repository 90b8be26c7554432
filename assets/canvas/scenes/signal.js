// @ts-nocheck
// A graph that carries a signal. Selecting a node dims nothing here, since the colours are what there is to see.

import GraphView from "./graph.js";
import { follow, point } from "../core/pointing.js";
import { traceShape } from "../core/shapes.js";
import { css } from "../core/surface.js";

/**
 * @typedef {import("./graph.js").Scene & {reached?: Uint8Array, level?: Uint8Array}} Scene
 *   with reached, the nodes at 0 fade and the edges among the others stand out;
 *   with level, the whole graph fades, and the nodes are drawn over it, the larger and the later the higher their level
 */

const FAINTEST_LEVEL = 12;
const MOST_TRACED = 600; // with more nodes reached, their edges would hide them

export default class SignalView extends GraphView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    super(host, emit);
    /** The nodes under the pointer in another view of this graph. @type {number[]} */
    this.pointed = [];
    this.unfollow = follow(this, (nodes) => (this.pointed = nodes));
  }

  lit() {
    const { reached, level } = this.scene;
    if (level) return new Set();
    return reached ? new Set([...reached.keys()].filter((node) => reached[node])) : null;
  }

  /** @param {import("../core/gestures.js").Point | null} at */
  hover(at) {
    const before = this.hovered;
    super.hover(at);
    if (this.hovered !== before) point(this, this.hovered < 0 ? [] : [this.hovered]);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    super.draw(context);
    if (!this.scene) return;
    context.save();
    if (this.scene.level) this.paintLevels(context);
    Object.assign(context, { strokeStyle: css(this.surface.theme.ink), lineWidth: 2, globalAlpha: 1 });
    for (const node of this.pointed) {
      this.traceDisc(context, node, this.radii[node] + 4);
      context.stroke();
    }
    context.globalCompositeOperation = "destination-over";
    const { reached } = this.scene;
    if (this.pointed.length > 1) this.paintEdges(context, (node) => this.pointed.includes(node), 1, 3.5);
    if (!this.scene.arrows && reached?.reduce((sum, one) => sum + one) <= MOST_TRACED) this.paintEdges(context, (node) => reached[node], 0.2, 1);
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} context @param {number} node @param {number} radius */
  traceDisc(context, node, radius) {
    traceShape(context, this.scene.kinds?.index[node] ?? 0, this.screen[2 * node], this.screen[2 * node + 1], radius);
  }

  /** @param {CanvasRenderingContext2D} context */
  paintLevels(context) {
    const { level, fill } = this.scene;
    const nodes = [...level.keys()].filter((node) => level[node] >= FAINTEST_LEVEL).sort((a, b) => level[a] - level[b]);
    // The fewer the strong nodes, the more room each can take.
    const strong = nodes.reduce((sum, node) => sum + (level[node] / 255) ** 2, 1);
    const growth = Math.min(5, Math.sqrt((this.surface.width * this.surface.height) / strong) / 16);
    for (const node of nodes) {
      Object.assign(context, { fillStyle: fill.colors[fill.index[node]], globalAlpha: Math.min(1, level[node] / 80) });
      this.traceDisc(context, node, this.radii[node] + (growth * level[node]) / 255);
      context.fill();
    }
  }

  /** The edges among some nodes. @param {CanvasRenderingContext2D} context @param {(node: number) => unknown} among @param {number} alpha @param {number} width */
  paintEdges(context, among, alpha, width) {
    const [{ ends }, { screen }] = [this.scene.edges, this];
    Object.assign(context, { globalAlpha: alpha, lineWidth: width });
    for (let edge = 0, count = ends.length / 2; edge < count; edge++) {
      const pair = [ends[edge], ends[count + edge]];
      if (!pair.every(among)) continue;
      context.beginPath();
      for (const node of pair) context.lineTo(screen[2 * node], screen[2 * node + 1]);
      context.stroke();
    }
  }

  destroy() {
    this.unfollow();
    super.destroy();
  }
}
