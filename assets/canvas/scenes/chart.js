// @ts-nocheck
// A view of lines, points and bars that can be updated many times a second, and clicked.

import { Scale, paintAxes } from "../core/axes.js";
import { listen } from "../core/gestures.js";
import { entry, showLegend } from "../core/legend.js";
import { Surface, css, element, newPath } from "../core/surface.js";

/**
 * @typedef {object} Series
 * @property {string} name left out of the legend if empty
 * @property {Float32Array} x
 * @property {Float32Array} y NaN leaves a gap
 * @property {string} color
 * @property {"line" | "dashed" | "points" | "bars" | "area" | "thin" | "stems" | "specks"} style specks are faint, and aren't in the tooltip
 * @property {Float32Array} [spread] each point is drawn large, with a whisker that reaches this far above and below it
 * @property {string[]} [colors] of each such point
 * @property {number} [radius] of its points, which otherwise are as large as their spacing allows
 *
 * @typedef {object} Scene
 * @property {import("../core/axes.js").Axis} x
 * @property {import("../core/axes.js").Axis} y
 * @property {Series[]} series
 * @property {string} [title]
 * @property {{x: number, name: string}} [marker] a vertical line
 * @property {{x: Float32Array, weight?: Uint8Array}} [rug] ticks along the x axis; with weights, equal bands as dark as those
 * @property {number} [picked] a point of the first series. If given, a click or an arrow key picks another, and the wheel zooms
 * @property {string} [identity] zoom is kept for as long as this stays the same
 * @property {boolean} [legend]
 */

/** The point of a series that lies nearest to a value of x. @param {Series} series @param {number} x */
function nearest(series, x) {
  let best = 0;
  series.x.forEach((value, i) => Math.abs(value - x) < Math.abs(series.x[best] - x) && (best = i));
  return best;
}

export default class ChartView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.emit = emit;
    this.surface = new Surface(host, (context) => this.draw(context));
    this.legend = host.appendChild(element("div", "gv-legend"));
    /** The part of the x axis that is zoomed into. @type {{low: number, high: number} | null} */
    this.window = null;
    /** @type {import("../core/gestures.js").Gestures} */
    this.gestures = {
      hover: (at) => this.hover(at),
      tap: (at) => this.x && this.scene.series.length && this.pick(nearest(this.scene.series[0], this.x.value(at.x))),
      drag: () => ({ move: (at, dx) => this.window && this.look(this.x.value(this.x.from - dx), this.x.value(this.x.to - dx)) }),
    };
    listen(this.surface, this.gestures);
    this.surface.canvas.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) this.pick(Math.max(0, Math.min(this.scene.series[0].x.length - 1, this.picked + step)));
    };
  }

  /** @param {Scene} scene */
  update(scene) {
    const same = scene.identity === this.scene?.identity;
    if (!same) this.window = null;
    if (!same || scene.picked !== this.scene?.picked) this.picked = scene.picked;
    this.scene = scene;
    const pickable = scene.picked !== undefined;
    this.gestures.zoom = pickable ? (factor, at) => this.zoom(factor, at) : undefined;
    Object.assign(this.surface.canvas, { tabIndex: pickable ? 0 : -1, ariaLabel: `${scene.y.title} against ${scene.x.title}` });
    this.surface.canvas.style.cursor = pickable ? "pointer" : "default";
    const named = scene.legend === false ? [] : scene.series.filter((series) => series.name);
    const entries = named.map(({ style, name, color }) => entry({ line: "line", thin: "line", dashed: "dashed" }[style] ?? "dot", name, color));
    showLegend(this.legend, scene.title ? [element("strong", "gv-name", scene.title), ...entries] : entries);
    this.surface.readTheme();
    this.surface.request();
  }

  get pose() {
    return { ...this.window };
  }

  set pose({ low, high }) {
    this.window = Number.isFinite(low) && Number.isFinite(high) && low < high ? { low, high } : null;
    this.surface.request();
  }

  /** @param {number} index */
  pick(index) {
    if (this.scene.picked === undefined) return;
    this.picked = index;
    this.emit({ picked: index });
    this.surface.request();
  }

  /** @param {number} factor @param {import("../core/gestures.js").Point} at */
  zoom(factor, at) {
    const end = (pixel) => this.x.value(at.x + (pixel - at.x) / factor);
    this.look(end(this.x.from), end(this.x.to));
  }

  /** @param {number} low @param {number} high */
  look(low, high) {
    const whole = this.scale({}, this.x.from, this.x.to);
    const shift = Math.max(0, whole.low - low) - Math.max(0, high - whole.high);
    if (high - low < 1e-4 * (whole.high - whole.low)) return;
    this.window = high - low >= whole.high - whole.low ? null : { low: low + shift, high: high + shift };
    this.surface.request();
  }

  /** @param {object} window @param {number} left @param {number} right */
  scale(window, left, right) {
    return new Scale({ ...this.scene.x, ...window }, this.scene.series.map((series) => series.x), left, right, 0.025);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.scene) return;
    const { width, height, theme } = this.surface;
    const { series, marker } = this.scene;
    const x = (this.x = this.scale(this.window ?? {}, 56, width - 16));
    const visible = series.map((one) => (this.window ? one.y.filter((_, i) => one.x[i] >= x.low && one.x[i] <= x.high) : one.y));
    if (series.some(({ style }) => ["bars", "area", "stems"].includes(style))) visible.push([0]);
    for (const one of series) if (one.spread) visible.push(...[-1, 1].map((side) => one.y.map((value, i) => value + side * one.spread[i])));
    const y = (this.y = new Scale(this.scene.y, visible, height - 36, Math.max(this.legend.offsetHeight, 4) + 10, 0.06));
    paintAxes(context, x, y, theme);
    context.save();
    context.beginPath();
    context.rect(x.from - 6, y.to - 7, x.to - x.from + 12, y.from - y.to + 13);
    context.clip();
    if (this.scene.rug) paintRug(context, this.scene.rug, x, y, theme);
    for (const one of series) paintSeries(context, one, x, y);
    for (const one of series) if (one.spread) paintSpread(context, one, x, y);
    if (marker) paintMarker(context, x.pixel(marker.x), marker.name, x, y, theme);
    if (this.picked < series[0]?.x.length) {
      context.beginPath();
      context.arc(x.pixel(series[0].x[this.picked]), y.pixel(series[0].y[this.picked]), 7, 0, 2 * Math.PI);
      Object.assign(context, { strokeStyle: css(theme.ink), lineWidth: 2 });
      context.stroke();
    }
    context.restore();
  }

  /** @param {import("../core/gestures.js").Point | null} at */
  hover(at) {
    const series = this.scene?.series.filter((one) => one.x.length && one.style !== "specks" && (one.name || one.style !== "thin")) ?? [];
    if (!at || !this.x || !series.length || at.x < this.x.from - 6) return this.surface.hideTip();
    const x = series[0].x[nearest(series[0], this.x.value(at.x))];
    const rows = series.slice(0, 6).map((one) => [one.name || this.scene.y.title, this.y.label(one.y[nearest(one, x)])]);
    this.surface.showTip(at, `${this.scene.x.title} ${this.x.label(x)}`, rows);
  }

  destroy() {
    this.surface.destroy();
  }
}

/** @param {CanvasRenderingContext2D} context @param {Series} series @param {Scale} x @param {Scale} y */
function paintSeries(context, series, x, y) {
  const count = series.x.length;
  const room = count > 1 ? Math.abs(x.pixel(series.x[count - 1]) - x.pixel(series.x[0])) / (count - 1) : 40;
  const floor = y.axis.log ? y.from : Math.min(y.from, y.pixel(0));
  Object.assign(context, { strokeStyle: series.color, fillStyle: series.color, lineWidth: series.style === "thin" ? 1 : 2.2, lineJoin: "round" });
  const line = newPath(context);
  let pen = false;
  for (let i = 0; i < count; i++) {
    const [px, py] = [x.pixel(series.x[i]), y.pixel(series.y[i])];
    if (!Number.isFinite(px + py)) {
      pen = false;
    } else if (series.style === "bars") {
      const width = Math.max(1, Math.min(40, 0.8 * room));
      context.fillRect(px - width / 2, Math.min(py, floor), width, Math.abs(floor - py));
    } else if (series.style === "specks") {
      context.globalAlpha = 0.45;
      context.beginPath();
      context.arc(px, py, 2.6, 0, 2 * Math.PI);
      context.fill();
      context.globalAlpha = 1;
    } else if (series.style === "points" || series.style === "stems" || count === 1) {
      if (series.style === "stems") context.fillRect(px - 0.6, Math.min(py, floor), 1.2, Math.abs(floor - py));
      context.beginPath();
      context.arc(px, py, series.radius ?? Math.max(1.6, Math.min(4.5, 0.42 * room)), 0, 2 * Math.PI);
      context.fill();
    } else {
      pen ? line.lineTo(px, py) : line.moveTo(px, py);
      pen = true;
    }
  }
  context.setLineDash(series.style === "dashed" ? [6, 4] : []);
  context.stroke(line);
  context.setLineDash([]);
  if (series.style === "area" && count > 1) {
    line.lineTo(x.pixel(series.x[count - 1]), floor);
    line.lineTo(x.pixel(series.x[0]), floor);
    context.globalAlpha = 0.2;
    context.fill(line);
    context.globalAlpha = 1;
  }
}

/** @param {CanvasRenderingContext2D} context @param {Series} series @param {Scale} x @param {Scale} y */
function paintSpread(context, series, x, y) {
  series.y.forEach((value, i) => {
    if (!Number.isFinite(value)) return;
    const [px, top, bottom] = [x.pixel(series.x[i]), y.pixel(value + series.spread[i]), y.pixel(value - series.spread[i])];
    context.fillStyle = series.colors?.[i] ?? series.color;
    context.fillRect(px - 1, top, 2, bottom - top);
    for (const end of [top, bottom]) context.fillRect(px - 5, end - 1, 10, 2);
    context.beginPath();
    context.arc(px, y.pixel(value), 5.5, 0, 2 * Math.PI);
    context.fill();
  });
}

/** @param {CanvasRenderingContext2D} context @param {Scene["rug"]} rug @param {Scale} x @param {Scale} y @param {import("../core/surface.js").Theme} theme */
function paintRug(context, { x: places, weight }, x, y, theme) {
  const width = weight ? Math.abs(x.pixel(places[1]) - x.pixel(places[0])) : 1.2;
  context.fillStyle = css(theme.ink);
  places.forEach((place, i) => {
    context.globalAlpha = weight ? (0.7 * weight[i]) / 255 : Math.max(0.06, Math.min(0.6, 150 / places.length));
    context.fillRect(x.pixel(place) - width / 2, y.from - 5, width, 9);
  });
  context.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} context @param {number} at @param {string} name @param {Scale} x @param {Scale} y @param {import("../core/surface.js").Theme} theme */
function paintMarker(context, at, name, x, y, theme) {
  const left = at > (x.from + x.to) / 2;
  Object.assign(context, { strokeStyle: css(theme.ink, 0.5), fillStyle: css(theme.ink, 0.75), lineWidth: 1, textAlign: left ? "right" : "left" });
  context.setLineDash([3, 3]);
  context.beginPath();
  context.moveTo(at, y.from);
  context.lineTo(at, y.to);
  context.stroke();
  context.setLineDash([]);
  context.fillText(name, at + (left ? -5 : 5), (y.from + y.to) / 2);
}
