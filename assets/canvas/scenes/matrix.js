// @ts-nocheck
// A matrix as a heat map. One whose rows are a graph's nodes is linked to that graph's other views.

import { listen } from "../core/gestures.js";
import { graphLegend, showLegend } from "../core/legend.js";
import { follow, point } from "../core/pointing.js";
import { Surface, brief, css, element, inkOn, rgbOf } from "../core/surface.js";

/**
 * @typedef {object} Scene
 * @property {string} identity
 * @property {string[]} rows
 * @property {string[]} [columns] without them the matrix is square, and its rows and columns are nodes
 * @property {import("./graph.js").Fill} fill row by row; a cell that is 0 or has no value is left blank
 * @property {string[]} [axes] the titles of the columns and of the rows
 * @property {boolean} [written] a small square matrix shows its numbers, and its nodes' names
 * @property {ArrayLike<number>} [selection] rows; a click selects its row, and reports its cell
 */

export default class MatrixView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.surface = new Surface(host, (context) => this.draw(context));
    this.legend = host.appendChild(element("div", "gv-legend"));
    this.surface.canvas.style.cursor = "pointer";
    /** The row and the column under the pointer, here or in a linked view. @type {number[]} */
    this.pointed = [];
    this.unfollow = follow(this, (nodes) => (this.pointed = nodes));
    listen(this.surface, {
      hover: (at) => this.hover(at),
      tap: (at) => this.box && emit({ selection: this.cellAt(at).slice(0, 1), cell: this.cellAt(at), identity: this.scene.identity }),
      drag: () => ({ move: (at) => this.hover(at) }),
    });
  }

  /** @param {Scene} scene */
  update(scene) {
    this.scene = scene;
    this.columns = scene.columns ?? scene.rows;
    showLegend(this.legend, graphLegend(scene));
    this.surface.canvas.ariaLabel = `${scene.fill.title}: ${scene.rows.length} rows, ${this.columns.length} columns`;
    this.surface.readTheme();
    this.surface.request();
  }

  /** The row and column at a point, or nothing. @param {import("../core/gestures.js").Point | null} at */
  cellAt(at) {
    if (!at || !this.box) return [];
    const [row, column] = [(at.y - this.box.top) / this.box.tall, (at.x - this.box.left) / this.box.wide].map(Math.floor);
    return row in this.scene.rows && column in this.columns ? [row, column] : [];
  }

  /** @param {import("../core/gestures.js").Point | null} at */
  hover(at) {
    const [row, column] = (this.pointed = this.cellAt(at));
    point(this, this.pointed);
    this.surface.request();
    if (row === undefined) return this.surface.hideTip();
    const { rows, fill, axes = ["column", "row"] } = this.scene;
    const value = brief(fill.values[row * this.columns.length + column]);
    this.surface.showTip(at, `${fill.title}: ${value}`, [[axes[1], rows[row]], [axes[0], this.columns[column]]]);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.scene) return;
    const { width, height, theme } = this.surface;
    const { rows, columns, fill, written, selection = [] } = this.scene;
    // A file has no tooltip to name the nodes, so there a square matrix gets axes too.
    const axes = this.scene.axes ?? (theme.printed && !written ? ["node", "node"] : null);
    const [count, top] = [this.columns.length, this.legend.offsetHeight + (written ? 20 : 6)];
    let [left, across, down] = [56, width - 72, height - top - 36];
    if (!columns) {
      across = down = axes ? Math.min(across - 60, down) : Math.min(width - (written ? 40 : 20), height - top - 10);
      left = axes ? width - 16 - across : (width - across) / 2;
    }
    const { wide, tall } = (this.box = { left, top, wide: across / count, tall: down / rows.length });
    const gap = Math.min(wide, tall) > 6 ? 1 : 0;
    context.fillStyle = css(theme.ink, 0.05);
    context.fillRect(left, top, across, down);
    fill.values.forEach((value, cell) => {
      if (!value) return;
      context.fillStyle = fill.colors[fill.index[cell]];
      context.fillRect(left + (cell % count) * wide, top + Math.floor(cell / count) * tall, wide - gap, tall - gap);
    });
    Object.assign(context, { strokeStyle: css(theme.ink, 0.85), fillStyle: css(theme.ink, 0.14), lineWidth: 1.2 });
    for (const row of selection) context.strokeRect(left, top + row * tall, across, tall - gap);
    if (this.pointed.length) {
      context.fillRect(left, top + this.pointed[0] * tall, across, tall);
      context.fillRect(left + this.pointed.at(-1) * wide, top, wide, down);
    }
    if (written) this.paintNumbers(context);
    if (axes) this.paintLabels(context, axes, across, down);
  }

  /** @param {CanvasRenderingContext2D} context */
  paintNumbers(context) {
    const [{ left, top, wide }, { rows, fill }, { theme }] = [this.box, this.scene, this.surface];
    const write = (words, row, column) => context.fillText(words, left + (column + 0.5) * wide, top + (row + 0.5) * wide);
    Object.assign(context, { font: `12px ${theme.font}`, fillStyle: css(theme.ink, 0.7), textAlign: "center", textBaseline: "middle" });
    rows.forEach((name, i) => (write(name, i, -0.85), write(name, -0.85, i)));
    context.font = `600 ${0.52 * wide}px ${theme.font}`;
    fill.values.forEach((value, cell) => {
      context.fillStyle = inkOn(rgbOf(fill.colors[fill.index[cell]]));
      if (value) write(brief(value), Math.floor(cell / rows.length), cell % rows.length);
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {string[]} axes @param {number} across @param {number} down */
  paintLabels(context, axes, across, down) {
    const [{ left, top, wide, tall }, { rows }, { theme }] = [this.box, this.scene, this.surface];
    Object.assign(context, { font: `12px ${theme.font}`, fillStyle: css(theme.ink, 0.7), textAlign: "right", textBaseline: "middle" });
    const short = (name) => (name.length > 12 ? `${name.slice(0, 11)}…` : name);
    const widest = (names) => Math.max(...names.slice(0, 500).map((name) => context.measureText(short(name)).width));
    const every = Math.ceil(Math.max(50, widest(this.columns) + 8) / wide);
    rows.forEach((name, row) => row % Math.ceil(16 / tall) || context.fillText(short(name), left - 5, top + (row + 0.5) * tall));
    context.textAlign = "center";
    this.columns.forEach((name, i) => i % every || context.fillText(short(name), left + (i + 0.5) * wide, top + down + 11));
    context.fillText(axes[0], left + across / 2, top + down + 26);
    context.translate(Math.max(11, left - Math.max(45, widest(rows) + 18)), top + down / 2);
    context.rotate(-Math.PI / 2);
    context.fillText(axes[1], 0, 0);
  }

  destroy() {
    this.unfollow();
    this.surface.destroy();
  }
}
