// @ts-nocheck
// A chart's scales, ticks and grid.

import { brief, css } from "./surface.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {number} [low] an end that isn't given follows the data
 * @property {number} [high]
 * @property {boolean} [whole] ticks at whole numbers only
 * @property {boolean} [percent]
 * @property {boolean} [log]
 * @property {string[]} [names] the places 0, 1, 2, ... are categories with these names, which may hold a line break
 */

export class Scale {
  /** @param {Axis} axis @param {ArrayLike<number>[]} columns the data @param {number} from pixel of the low end @param {number} to @param {number} margin share added at a free end */
  constructor(axis, columns, from, to, margin) {
    Object.assign(this, { axis, from, to });
    let [low, high] = [Infinity, -Infinity];
    for (const column of columns) {
      for (const value of column) {
        const warped = this.warp(value);
        if (Number.isFinite(warped)) [low, high] = [Math.min(low, warped), Math.max(high, warped)];
      }
    }
    if (low > high) [low, high] = [0, 1];
    if (axis.low !== undefined) low = this.warp(axis.low);
    if (axis.high !== undefined) high = this.warp(axis.high);
    const pad = high - low > 1e-9 * Math.abs(high) ? (high - low) * margin : Math.abs(high) / 2 || 0.5;
    this.low = axis.low === undefined ? low - pad : low;
    this.high = Math.max(axis.high === undefined ? high + pad : high, this.low + 1e-30);
  }

  /** @param {number} value */
  warp(value) {
    return this.axis.log ? Math.log10(value) : value;
  }

  /** @param {number} value */
  pixel(value) {
    return this.from + ((this.warp(value) - this.low) / (this.high - this.low)) * (this.to - this.from);
  }

  /** @param {number} pixel */
  value(pixel) {
    const warped = this.low + ((pixel - this.from) / (this.to - this.from)) * (this.high - this.low);
    return this.axis.log ? 10 ** warped : warped;
  }

  /** Round values, about `spacing` pixels apart. @param {number} spacing */
  ticks(spacing) {
    const { names } = this.axis;
    if (names) return [...names.keys()].filter((place) => place % Math.ceil((0.5 * spacing * names.length) / Math.abs(this.to - this.from)) === 0);
    const rough = (this.high - this.low) / Math.max(1.5, Math.abs(this.to - this.from) / spacing);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(this.axis.whole || this.axis.log ? 1 : 0, power * [1, 2, 5, 10].find((times) => times * power >= rough * 0.99));
    const first = Math.ceil(this.low / step - 1e-6);
    const count = Math.min(40, Math.floor(this.high / step + 1e-6) - first + 1);
    return Array.from({ length: count }, (_, i) => (this.axis.log ? 10 ** ((first + i) * step) : (first + i) * step));
  }

  /** @param {number} value */
  label(value) {
    if (this.axis.names) return this.axis.names[Math.round(value)] ?? "";
    return this.axis.percent && Number.isFinite(value) ? `${brief(100 * value)}%` : brief(value);
  }
}

/** @param {CanvasRenderingContext2D} context @param {Scale} x @param {Scale} y @param {import("./surface.js").Theme} theme */
export function paintAxes(context, x, y, theme) {
  Object.assign(context, { font: `12px ${theme.font}`, fillStyle: css(theme.ink, 0.7), strokeStyle: css(theme.ink, 0.1), lineWidth: 1 });
  Object.assign(context, { textAlign: "right", textBaseline: "middle" });
  context.beginPath();
  for (const tick of y.ticks(38)) {
    const row = Math.round(y.pixel(tick)) + 0.5;
    context.moveTo(x.from, row);
    context.lineTo(x.to, row);
    context.fillText(y.label(tick), x.from - 5, row);
  }
  context.stroke();
  context.textAlign = "center";
  for (const tick of x.ticks(70)) x.label(tick).split("\n").forEach((line, i) => context.fillText(line, x.pixel(tick), y.from + 11 + 14 * i));
  context.fillText(x.axis.title, (x.from + x.to) / 2, y.from + 26);
  context.save();
  context.translate(11, (y.from + y.to) / 2);
  context.rotate(-Math.PI / 2);
  context.fillText(y.axis.title, 0, 0);
  context.restore();
}
