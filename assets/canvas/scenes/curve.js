// @ts-nocheck
// A chart with handles that the user drags to shape a curve. The curve through them comes back from the server.

import ChartView from "./chart.js";
import { css } from "../core/surface.js";

/**
 * @typedef {import("./chart.js").Scene & {handles: number[][]}} Scene
 *   handles are [x, y] in ascending x, with y from 0 to 1. They are taken over only when the identity changes
 */

const REPORT_MS = 150;
const APART = 0.02; // the least distance between handles, as a share of the axis
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export default class CurveView extends ChartView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    super(host, emit);
    this.held = 0;
    this.reported = 0;
    this.gestures.tap = (at) => this.x && (this.grab(at), this.moveTo(at), this.report());
    this.gestures.drag = (from) => {
      this.grab(from);
      return {
        move: (at) => (this.moveTo(at), performance.now() - this.reported > REPORT_MS && this.report()),
        end: () => this.report(),
      };
    };
    this.surface.canvas.onkeydown = (event) => {
      const [sideways, up] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] }[event.key] ?? [];
      if (up === undefined) return;
      event.preventDefault();
      this.held = clamp(this.held + sideways, 0, this.handles.length - 1);
      this.handles[this.held][1] = clamp(this.handles[this.held][1] + up, 0, 1);
      if (up) this.report();
      this.surface.request();
    };
  }

  /** @param {Scene} scene */
  update(scene) {
    if (scene.identity !== this.scene?.identity) this.handles = scene.handles.map((handle) => [...handle]);
    super.update(scene);
    this.surface.canvas.tabIndex = 0;
    this.surface.canvas.style.cursor = "grab";
  }

  /** @param {import("../core/gestures.js").Point} at */
  grab(at) {
    const distances = this.handles.map(([x]) => Math.abs(this.x.pixel(x) - at.x));
    this.held = distances.indexOf(Math.min(...distances));
  }

  /** The first and last handles stay at the ends, and no handle passes another. @param {import("../core/gestures.js").Point} at */
  moveTo(at) {
    const [before, handle, after] = [-1, 0, 1].map((step) => this.handles[this.held + step]);
    const apart = APART * this.handles.at(-1)[0];
    if (before && after) handle[0] = clamp(this.x.value(at.x), before[0] + apart, after[0] - apart);
    handle[1] = clamp(this.y.value(at.y), 0, 1);
    this.surface.request();
  }

  report() {
    this.reported = performance.now();
    this.emit({ handles: this.handles.map((handle) => [...handle]) });
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    super.draw(context);
    this.handles?.forEach(([x, y], index) => {
      const { color } = this.scene.series[0];
      Object.assign(context, { strokeStyle: color, fillStyle: index === this.held ? color : css(this.surface.theme.paper), lineWidth: 2.5 });
      context.beginPath();
      context.arc(this.x.pixel(x), this.y.pixel(y), 6.5, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    });
  }
}
