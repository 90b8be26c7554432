// A graph that carries a signal. Selecting a node dims nothing here, since the colours are what there is to see.

import GraphView from "./graph.js";
import { follow, point } from "./pointing.js";
import { css } from "./surface.js";

/**
 * @typedef {import("./graph.js").Scene & {reached?: Uint8Array}} Scene
 *   with reached, the nodes at 0 fade and the edges among the others stand out
 */

export default class SignalView extends GraphView {
  /** @param {HTMLElement} host @param {import("./component.js").Emit} emit */
  constructor(host, emit) {
    super(host, emit);
    /** The nodes under the pointer in another view of this graph. @type {number[]} */
    this.pointed = [];
    this.unfollow = follow(this, (nodes) => (this.pointed = nodes));
  }

  lit() {
    const { reached } = this.scene;
    return reached ? new Set([...reached.keys()].filter((node) => reached[node])) : null;
  }

  /** @param {import("./gestures.js").Point | null} at */
  hover(at) {
    const before = this.hovered;
    super.hover(at);
    if (this.hovered !== before) point(this, this.hovered < 0 ? [] : [this.hovered]);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    super.draw(context);
    if (!this.scene) return;
    const { screen, radii, pointed } = this;
    const { reached, edges } = this.scene;
    const { ink } = this.surface.theme;
    context.save();
    Object.assign(context, { strokeStyle: css(ink), lineWidth: 2 });
    for (const node of pointed) {
      context.beginPath();
      context.arc(screen[2 * node], screen[2 * node + 1], radii[node] + 4, 0, 2 * Math.PI);
      context.stroke();
    }
    context.globalCompositeOperation = "destination-over";
    const count = pointed.length > 1 || reached ? edges.ends.length / 2 : 0;
    for (let edge = 0; edge < count; edge++) {
      const [source, target] = [edges.ends[edge], edges.ends[count + edge]];
      const between = source !== target && pointed.includes(source) && pointed.includes(target);
      if (!between && !(reached?.[source] && reached[target])) continue;
      Object.assign(context, { strokeStyle: css(ink, between ? 1 : 0.25), lineWidth: between ? 3.5 : 1 });
      context.beginPath();
      context.moveTo(screen[2 * source], screen[2 * source + 1]);
      context.lineTo(screen[2 * target], screen[2 * target + 1]);
      context.stroke();
    }
    context.restore();
  }

  destroy() {
    this.unfollow();
    super.destroy();
  }
}
