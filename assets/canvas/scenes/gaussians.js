// @ts-nocheck
// MoNet's learned Gaussians, over the pseudo-coordinates of the edges.

import { Scale, paintAxes } from "../core/axes.js";
import { entry, showLegend } from "../core/legend.js";
import { Surface, css, element, rgbOf } from "../core/surface.js";

/**
 * @typedef {object} Scene
 * @property {Float32Array} points both coordinates of each edge
 * @property {Float32Array} own the same, of the edges into the selection
 * @property {{name: string, mean: Float32Array, width: Float32Array, color: string}[]} kernels
 */

const CONTOURS = [0.25, 0.5, 1]; // in standard deviations

export default class GaussiansView {
  /** @param {HTMLElement} host */
  constructor(host) {
    this.surface = new Surface(host, (context) => this.draw(context));
    this.surface.canvas.ariaLabel = "Gaussian kernels over the pseudo-coordinates";
    this.surface.canvas.style.cursor = "default";
    this.legend = host.appendChild(element("div", "gv-legend"));
  }

  /** @param {Scene} scene */
  update(scene) {
    this.scene = scene;
    const kernels = scene.kernels.slice(0, 6).map(({ name, color }) => entry("line", name, color));
    showLegend(this.legend, [element("strong", "", "Gaussians"), ...kernels, entry("dot", "edges")]);
    this.surface.readTheme();
    this.surface.request();
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.scene) return;
    const { width, height, theme } = this.surface;
    const { points, own, kernels } = this.scene;
    const along = (axis) => [[-1, 1], kernels.map(({ mean }) => mean[axis])];
    const x = new Scale({ title: "first pseudo-coordinate, after tanh(Au + c)" }, along(0), 56, width - 16, 0.08);
    const y = new Scale({ title: "second" }, along(1), height - 36, this.legend.offsetHeight + 6, 0.08);
    paintAxes(context, x, y, theme);
    context.save();
    context.beginPath();
    context.rect(x.from, y.to, x.to - x.from, y.from - y.to);
    context.clip();
    for (const { mean, width: spread, color } of kernels) {
      const [across, up] = [spread[0] * (x.pixel(1) - x.pixel(0)), spread[1] * (y.pixel(0) - y.pixel(1))];
      Object.assign(context, { fillStyle: css(rgbOf(color), 0.09), strokeStyle: color });
      for (const reach of CONTOURS) {
        context.lineWidth = 0.5 / reach;
        context.beginPath();
        context.ellipse(x.pixel(mean[0]), y.pixel(mean[1]), reach * across, reach * up, 0, 0, 2 * Math.PI);
        if (reach === CONTOURS[0]) context.fill();
        context.stroke();
      }
      context.fillStyle = color;
      context.fillRect(x.pixel(mean[0]) - 3, y.pixel(mean[1]) - 3, 6, 6);
    }
    for (const [dots, radius, alpha] of [[points, 1.8, own.length ? 0.2 : 0.55], [own, 3, 1]]) {
      context.fillStyle = css(theme.ink, alpha);
      for (let i = 0; i < dots.length; i += 2) {
        context.beginPath();
        context.arc(x.pixel(dots[i]), y.pixel(dots[i + 1]), radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
    context.restore();
  }

  destroy() {
    this.surface.destroy();
  }
}
