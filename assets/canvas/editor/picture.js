// @ts-nocheck
// The editor's picture: where things are on screen, what is under a pointer, and what is painted over the plain graph.

import { Camera } from "../core/camera.js";
import { edgeKey } from "./model.js";
import { nodeAt } from "../core/picking.js";
import { paint } from "../core/renderer.js";
import { brief, css, rgbOf } from "../core/surface.js";

const EDGE_GRACE = 6; // pixels
const MOST_WEIGHTS = 40; // with more edges, a weight is written only on the one under the pointer
const ACCENT = "#7070e8";

/** @typedef {import("../core/gestures.js").Point} Point */

export class Picture {
  constructor() {
    this.camera = new Camera();
    this.bounds = new Float64Array([-5, -3, 5, 3]);
    this.framing = -1; // of the scene that was last fitted into view
  }

  /** Choose what fills the view. That then stays put as nodes are added. A few nodes leave room for more. @param {import("./model.js").Model} model */
  frame(model) {
    const nodes = [...model.nodes.values()];
    const [xs, ys] = [nodes.map((node) => node.x), nodes.map((node) => node.y)];
    const [left, right, low, high] = nodes.length ? [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)] : [0, 0, 0, 0];
    const room = Math.max(1, Math.sqrt(18 / (nodes.length || 1))) / 2;
    const [wide, tall] = right > left || high > low ? [(right - left) * room, (high - low) * room] : [5, 3];
    const [x, y] = [(left + right) / 2, (low + high) / 2];
    this.bounds = new Float64Array([x - wide, y - tall, x + wide, y + tall]);
    this.camera.reset();
  }

  /** @param {import("./model.js").Model} model @param {{left: number, top: number, right: number, bottom: number}} area */
  place(model, area) {
    this.model = model;
    this.area = area;
    this.nodes = [...model.nodes.values()];
    this.rows = new Map(this.nodes.map((node, row) => [node.key, row]));
    this.camera.fit(this.bounds, area);
    this.screen = this.camera.project(new Float64Array(this.nodes.flatMap((node) => [node.x, node.y])));
    const room = (area.right - area.left) * (area.bottom - area.top);
    this.unit = Math.min(15, Math.max(2, 0.15 * Math.sqrt(Math.abs(room) / (this.nodes.length || 1))) * this.camera.zoom ** 0.6);
    this.radii = new Float32Array(this.nodes.length).fill(this.unit);
  }

  /** A point of the screen in the drawing's coordinates. @param {Point} at */
  unproject(at) {
    const { centre, origin, scale, zoom } = this.camera;
    return { x: centre.x + (at.x - origin.x) / (scale * zoom), y: centre.y - (at.y - origin.y) / (scale * zoom) };
  }

  /** @param {string} key @returns {Point} */
  at(key) {
    const row = this.rows.get(key);
    return { x: this.screen[2 * row], y: this.screen[2 * row + 1] };
  }

  /** @param {Point} at @returns {string | undefined} */
  nodeAt(at) {
    return this.nodes[nodeAt(this.screen, this.radii, at)]?.key;
  }

  /** @param {Point} a @param {Point} b opposite corners */
  nodesIn(a, b) {
    const inside = ({ x, y }) => (x - a.x) * (x - b.x) <= 0 && (y - a.y) * (y - b.y) <= 0;
    return [...this.rows.keys()].filter((key) => inside(this.at(key)));
  }

  /** Points along an edge as the renderer draws it: a loop beside its node, an arrow bent to its left. @param {import("./model.js").Edge} edge @returns {Point[]} */
  course({ source, target }) {
    const [a, b, { unit }] = [this.at(source), this.at(target), this];
    const along = (point) => Array.from({ length: 9 }, (_, step) => point(step / 8));
    if (source === target) {
      return along((t) => ({ x: a.x + unit * (0.85 - 0.7 * Math.cos(5 * t - 0.15)), y: a.y - unit * (0.85 + 0.7 * Math.sin(5 * t - 0.15)) }));
    }
    if (!this.model.directed) return [a, { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, b];
    const bend = Math.min(0.14, 14 / Math.hypot(b.x - a.x, b.y - a.y));
    return along((t) => {
      const out = 2 * t * (1 - t) * bend;
      return { x: a.x + (b.x - a.x) * t + (b.y - a.y) * out, y: a.y + (b.y - a.y) * t - (b.x - a.x) * out };
    });
  }

  /** @param {Point} at @returns {import("./model.js").Edge | undefined} */
  edgeAt(at) {
    let [best, nearest] = [undefined, EDGE_GRACE];
    for (const edge of this.model.edges.values()) {
      const course = this.course(edge);
      for (let i = 1; i < course.length; i++) {
        const distance = toSegment(at, course[i - 1], course[i]);
        if (distance < nearest) [best, nearest] = [edge, distance];
      }
    }
    return best;
  }

  /** The lowest and the highest label, where they are numbers. */
  range() {
    const known = this.nodes.map(({ label }) => parseFloat(label)).filter(Number.isFinite);
    return [Math.min(...known), Math.max(...known)];
  }

  /** The colours that are in use, and their names. @param {import("./model.js").Scene} scene @returns {Partial<import("../scenes/graph.js").Fill>} */
  fill({ colors, ramp, unknown }) {
    const [{ classes, target: title }, labels] = [this.model, new Set(this.nodes.map(({ label }) => label))];
    if (![...labels].some(Boolean)) return {};
    if (!classes) return { title, colors: [...ramp, unknown], range: this.range() };
    const used = [...classes, ""].filter((name) => labels.has(name));
    return { title, names: used.map((name) => name || "unlabelled"), colors: used.map((name) => colors[classes.indexOf(name)] ?? unknown) };
  }

  /** @param {import("./model.js").Scene} scene @returns {string[]} each node's colour */
  colors({ colors, ramp, unknown }) {
    const { classes } = this.model;
    if (classes) return this.nodes.map(({ label }) => colors[classes.indexOf(label)] ?? unknown);
    const values = this.nodes.map(({ label }) => parseFloat(label));
    const [low, high] = this.range();
    return values.map((value) => ramp[Math.round(((value - low) / (high - low || 1)) * (ramp.length - 1))] ?? unknown);
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./editor.js").default} view */
  paint(context, view) {
    const { width, height, theme } = view.surface;
    const { screen, radii, unit, model, rows } = this;
    const edges = [...model.edges.values()];
    const heaviest = edges.reduce((most, { weight }) => Math.max(most, Math.abs(weight)), 0) || 1;
    const weighted = edges.some(({ weight }) => weight !== 1);
    const stroke = (points, lineWidth, globalAlpha) => {
      context.beginPath();
      for (const { x, y } of points) context.lineTo(x, y);
      Object.assign(context, { strokeStyle: ACCENT, lineWidth, globalAlpha, lineCap: "round", lineJoin: "round" });
      context.stroke();
      context.globalAlpha = 1;
    };

    const hoveredEdge = model.edges.get(view.hoveredEdge);
    if (hoveredEdge) stroke(this.course(hoveredEdge), 8, 0.25);
    if (model.edges.has(view.selectedEdge)) stroke(this.course(model.edges.get(view.selectedEdge)), 8, 0.55);
    if (view.band && rows.has(view.band.from)) stroke([this.at(view.band.from), view.band.to], 2.5, 0.9);
    Object.assign(context, { fillStyle: ACCENT, globalAlpha: 0.45 });
    for (const key of view.selected) {
      const { x, y } = this.at(key);
      context.beginPath();
      context.arc(x, y, unit + 6, 0, 2 * Math.PI);
      context.fill();
    }
    context.globalAlpha = 1;

    const ends = [...edges.map(({ source }) => rows.get(source)), ...edges.map(({ target }) => rows.get(target))];
    const scene = { names: this.nodes.map(({ name }) => name), fill: {}, edges: { ends, directed: model.directed } };
    const shares = edges.map(({ weight }) => (weighted ? 0.8 * Math.sqrt(Math.abs(weight) / heaviest) : 0.25));
    const strength = weighted || edges.length < 500 ? Float32Array.from(shares, (share) => Math.max(1, 255 * share)) : null;
    const colors = new Float32Array(this.colors(view.scene).flatMap(rgbOf));
    const hovered = rows.get(view.hovered) ?? -1;
    paint(context, { scene, theme, width, height, screen, radii, unit, colors, strength, selected: new Set(), lit: null, hovered });

    Object.assign(context, { font: `600 12px ${theme.font}`, textAlign: "center", textBaseline: "middle", lineWidth: 4 });
    Object.assign(context, { strokeStyle: css(theme.paper), fillStyle: css(theme.ink, 0.85) });
    for (const edge of edges.length <= MOST_WEIGHTS ? edges.filter(({ weight }) => weight !== 1) : hoveredEdge ? [hoveredEdge] : []) {
      const course = this.course(edge);
      const { x, y } = course[course.length >> 1];
      context.strokeText(brief(edge.weight), x, y);
      context.fillText(brief(edge.weight), x, y);
    }
    if (view.box) {
      const [a, b] = view.box;
      context.fillStyle = `${ACCENT}18`;
      context.fillRect(a.x, a.y, b.x - a.x, b.y - a.y);
      stroke([a, { x: a.x, y: b.y }, b, { x: b.x, y: a.y }, a], 1, 0.9);
    }
  }

  /** The node under a point, or else the edge. @param {Point | null} at @returns {{node?: string, edge?: string}} */
  under(at) {
    const node = at ? this.nodeAt(at) : undefined;
    const edge = at && node === undefined ? this.edgeAt(at) : undefined;
    return { node, edge: edge && edgeKey(edge) };
  }
}

/** The distance from a point to the segment from a to b. @param {Point} at @param {Point} a @param {Point} b */
function toSegment(at, a, b) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const t = Math.max(0, Math.min(1, ((at.x - a.x) * dx + (at.y - a.y) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(at.x - a.x - t * dx, at.y - a.y - t * dy);
}
