// @ts-nocheck
// A view of nodes and edges: holds the camera and the selection, and glides from one scene to the next.

import { Camera } from "../core/camera.js";
import { typicalGap } from "../core/crowding.js";
import { listen } from "../core/gestures.js";
import { followKeys } from "../core/keyboard.js";
import { graphLegend, showLegend } from "../core/legend.js";
import { atomRadii } from "../core/molecule.js";
import { nodeAt, nodesInside } from "../core/picking.js";
import { paint, paintLandmark } from "../core/renderer.js";
import { Surface, brief, css, element, rgbOf } from "../core/surface.js";

/**
 * @typedef {object} Fill
 * @property {string[]} colors
 * @property {ArrayLike<number>} index each node's entry of colors
 * @property {string} [title]
 * @property {string[]} [names] of the colours, for classes
 * @property {number[]} [range] of the ramp, for numbers
 * @property {Float32Array} [values]
 *
 * @typedef {object} Scene
 * @property {string} identity scenes with the same one share a camera, and glide into each other
 * @property {string[]} names
 * @property {Float32Array} positions x and y of each node
 * @property {Float32Array} [depth] z of each node. With it, dragging turns the scene
 * @property {Fill} fill
 * @property {import("../core/shapes.js").Kinds} [kinds] give the nodes their shapes
 * @property {Uint8Array} [confidence] 255 is full colour, 0 is grey
 * @property {number} [radius] of a typical node. Without it, nodes are as large as their number allows
 * @property {Uint8Array} [size]
 * @property {{index: Uint8Array, ring?: string, cross?: string}} [marks] bits RING and CROSS, and what they mean
 * @property {{ends: ArrayLike<number>, directed: boolean, messages?: boolean, strength?: Uint8Array, fill?: Fill, lanes?: Uint8Array, orders?: Uint8Array}} [edges]
 *   ends lists all sources and then all targets; a strength of 0 hides an edge; messages take their source's colour;
 *   a fill colours each edge, and its last colour is grey; lanes number the edges of one pair, which are bent apart
 *   orders make them bonds: 1 to 3, or 4 for an aromatic one
 * @property {string[]} [symbols] make the nodes atoms
 * @property {Scene["edges"]} [arrows] messages on top of the edges
 * @property {{ends: ArrayLike<number>, color: string, name: string}} [links] dashed, on top of the edges
 * @property {{at: Float32Array, name: string}} [landmark] a place that is not a node, as x, y and z
 * @property {{label: string, values: ArrayLike<any>, names?: string[]}[]} [details] lines of the tooltip
 * @property {ArrayLike<number>} [selection]
 * @property {string} [title]
 * @property {string} [note] what was left out
 * @property {boolean} [dims] false keeps the nodes around a selection from fading
 * @property {boolean} [legend]
 * @property {boolean} [labels] true writes even names that are only numbers, and false writes only those in focus
 * @property {boolean} [unnamed] no name is written at all
 * @property {boolean} [bold] for a projector, which loses faint lines: what is out of focus fades less
 */

const GLIDE_MS = 220;
// A larger scene jumps, since drawing the frames between would take the processor from training.
const GLIDE_UP_TO = 6000;
// For the same reason, more points than this glide in fewer frames.
const SMOOTH_UP_TO = 1000;
const SLOW_FRAME_MS = 40;

/** Cameras outlive their views, so that zoom survives a change of page. @type {Map<string, Camera>} */
const cameras = new Map();

/** @param {Float32Array | null} from @param {Float32Array | null} to @param {number} share */
function between(from, to, share) {
  return share >= 1 || !to || from?.length !== to.length ? to : to.map((end, i) => from[i] + (end - from[i]) * share);
}

/** Red, green and blue of each node. An unsure one fades towards the theme's grey. @param {Scene} scene @param {import("../core/surface.js").Theme} theme */
function colorsOf({ names, fill, confidence }, { ink, paper }) {
  const grey = paper.map((channel, i) => 0.8 * channel + 0.2 * ink[i]);
  const palette = fill.colors.map(rgbOf);
  const colors = new Float32Array(3 * names.length);
  for (let node = 0; node < names.length; node++) {
    const share = confidence ? 0.15 + (0.85 * (confidence[node] >> 4)) / 15 : 1;
    const color = palette[fill.index[node]];
    for (let i = 0; i < 3; i++) colors[3 * node + i] = grey[i] + (color[i] - grey[i]) * share;
  }
  return colors;
}

export default class GraphView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.host = host;
    this.emit = emit;
    this.surface = new Surface(host, (context) => this.draw(context));
    this.legend = element("div", "gv-legend");
    this.note = element("div", "gv-note");
    this.tools = element("div", "gv-tools");
    host.append(this.legend, this.note, this.tools);
    this.lassoing = false;
    this.lassoTool = this.addTool("◌ Lasso", "Lasso a group (or hold Shift and drag)", () => this.setLassoing(!this.lassoing));
    this.addTool("+", "Zoom in", () => this.camera.zoomBy(1.5));
    this.addTool("−", "Zoom out", () => this.camera.zoomBy(1 / 1.5));
    this.addTool("⤢", "Fit to view", () => this.camera.reset());
    /** @type {Set<number>} */
    this.selected = new Set();
    this.hovered = -1;
    /** @type {import("../core/gestures.js").Point[] | null} */
    this.lasso = null;
    listen(this.surface, {
      hover: (at) => this.hover(at),
      tap: (at, event) => this.tap(at, event),
      drag: (from, event) => this.drag(from, event),
      zoom: (factor, at) => (this.camera.zoomBy(factor, at), this.surface.request()),
    });
    followKeys(this);
  }

  /** @param {string} sign @param {string} title @param {() => void} act */
  addTool(sign, title, act) {
    const button = element("button", "", sign);
    button.title = button.ariaLabel = title;
    button.onclick = () => (act(), this.surface.request());
    return this.tools.appendChild(button);
  }

  /** Whether the next drag draws a lasso. @param {boolean} on */
  setLassoing(on) {
    this.lassoTool.ariaPressed = String((this.lassoing = on));
    this.host.classList.toggle("gv-lassoing", on);
  }

  /** @param {Scene} scene */
  update(scene) {
    const count = scene.names.length;
    const same = this.scene?.identity === scene.identity && this.scene.names.length === count;
    const colors = colorsOf(scene, this.surface.readTheme());
    const strength = scene.edges?.strength ? Float32Array.from(scene.edges.strength) : null;
    const glides = same && count + (scene.edges?.ends.length ?? 0) / 2 <= GLIDE_UP_TO;
    const depth = scene.depth ?? null;
    this.from = glides && !matchMedia("(prefers-reduced-motion: reduce)").matches ? this.now() : null;
    this.to = { positions: scene.positions, depth, colors, strength };
    this.since = performance.now();

    // An update that was on its way when the user clicked must not undo the click, so only a change is taken over.
    const selection = (scene.selection ?? []).join();
    if (!same || selection !== this.lastSelection) this.selected = new Set(scene.selection ?? []);
    this.lastSelection = selection;
    if (!same) this.hover(null);
    this.scene = scene;
    const cameraKey = `${this.host.dataset.name} ${scene.identity}`;
    this.camera = cameras.get(cameraKey) ?? cameras.set(cameraKey, new Camera()).get(cameraKey);
    showLegend(this.legend, graphLegend(scene));
    this.note.textContent = scene.note ?? "";
    this.surface.canvas.ariaLabel = `${scene.title ?? scene.fill.title ?? "Graph"}: ${count} points`;
    this.surface.request();
  }

  get pose() {
    return this.camera.pose;
  }

  set pose(pose) {
    this.camera.pose = pose;
    this.surface.request();
  }

  /** Positions, colours and edge strengths at this moment of the glide. */
  now() {
    const share = this.from ? (performance.now() - this.since) / GLIDE_MS : 1;
    if (share >= 1) this.from = null;
    return Object.fromEntries(Object.entries(this.to).map(([name, to]) => [name, between(this.from?.[name], to, share)]));
  }

  /** The selected nodes, with their neighbours if they are few. @returns {Set<number> | null} */
  lit() {
    if (!this.selected.size || this.scene.dims === false) return null;
    const lit = new Set(this.selected);
    const { ends, messages } = this.scene.edges ?? { ends: [] };
    const count = this.selected.size <= 5 ? ends.length / 2 : 0;
    for (let edge = 0; edge < count; edge++) {
      if (this.selected.has(ends[count + edge])) lit.add(ends[edge]);
      if (!messages && this.selected.has(ends[edge])) lit.add(ends[count + edge]);
    }
    return lit;
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.scene) return;
    const { width, height, theme, scale } = this.surface;
    const { scene, camera } = this;
    const { positions: flat, depth, colors, strength } = theme.printed ? { ...this.to, colors: colorsOf(scene, theme) } : this.now();
    const { positions, nearness, bounds } = depth ? camera.turned(flat, depth) : { positions: flat, bounds: flat };
    const count = scene.names.length;
    const top = this.legend.offsetHeight;
    const fitted = scene.radius ?? Math.min(scene.edges ? 14 : 7, 0.7 + 0.12 * scale * Math.sqrt((width * (height - top)) / count));
    const margin = 8 + 1.5 * fitted;
    camera.fit(bounds, { left: margin + 6, top: top + margin, right: width - margin - 6, bottom: height - margin - (scene.note ? 12 : 0) });
    let unit = Math.min(Math.max(fitted, 12), fitted * camera.zoom ** 0.6);
    // Nodes that bunch would hide the edges between them.
    if (scene.edges && !scene.radius) unit = Math.min(unit, Math.max(3, (scene.size ? 0.32 : 0.38) * typicalGap(scene.positions) * camera.scale * camera.zoom));
    this.screen = camera.project(positions);
    this.radii = new Float32Array(count).map((_, node) => unit * (scene.size ? 0.7 + (0.8 * scene.size[node]) / 255 : 1));
    if (scene.symbols && scene.edges) {
      this.radii = atomRadii(this.screen, scene.edges.ends);
      unit = this.radii.toSorted()[count >> 1];
    }
    nearness?.forEach((near, node) => (this.radii[node] *= 1 + 0.5 * near));
    const { screen, radii, selected } = this;
    const hovered = theme.printed ? -1 : this.hovered;
    this.frame = { scene, theme, width, height, screen, radii, unit, colors, strength, selected, hovered, lit: this.lit() };
    paint(context, this.frame);
    if (scene.landmark) {
      const [place, z] = [scene.landmark.at.subarray(0, 2), scene.landmark.at.subarray(2)];
      paintLandmark(context, camera.project(depth ? camera.turned(place, z).positions : place), scene.landmark.name, theme);
    }
    if (this.lasso) {
      context.beginPath();
      for (const { x, y } of this.lasso) context.lineTo(x, y);
      context.closePath();
      Object.assign(context, { fillStyle: css(theme.ink, 0.07), strokeStyle: css(theme.ink, 0.6), lineWidth: 1 });
      context.fill();
      context.stroke();
    }
    this.host.dataset.zoom = camera.zoom.toFixed(3);
    if (this.from) setTimeout(() => this.surface.request(), count > SMOOTH_UP_TO ? SLOW_FRAME_MS : 0);
  }

  /** @param {import("../core/gestures.js").Point} at */
  nodeAt(at) {
    return this.radii?.length === this.scene?.names.length && this.radii ? nodeAt(this.screen, this.radii, at) : -1;
  }

  /** @param {import("../core/gestures.js").Point | null} at @param {number} [node] that is there */
  hover(at, node = at ? this.nodeAt(at) : -1) {
    if (node !== this.hovered) this.surface.request();
    this.hovered = node;
    this.surface.canvas.style.cursor = node < 0 ? "" : "pointer";
    if (node < 0) return this.surface.hideTip();
    const { fill, details = [], names, kinds } = this.scene;
    const own = fill.title ? [{ label: fill.title, values: fill.values ?? fill.index, names: fill.names }] : [];
    const rows = [...own, ...details.filter(({ label }) => label !== fill.title)].map(({ label, values, names }) => {
      const value = values[node];
      return [label, names ? (names[value] ?? "unlabelled") : typeof value === "number" ? brief(value) : value];
    });
    const identity = kinds ? [["kind", kinds.names[kinds.index[node]]], ["id", kinds.ids[node]]] : [];
    this.surface.showTip(at, names[node], [...identity, ...rows.filter((row) => String(row) !== String(identity[0]))]);
  }

  /** A click selects one node, or none. With Shift it adds or removes one. @param {import("../core/gestures.js").Point} at @param {PointerEvent} event */
  tap(at, event) {
    const node = this.nodeAt(at);
    const nodes = new Set(event.shiftKey ? this.selected : []);
    if (node >= 0 && !nodes.delete(node)) nodes.add(node);
    this.select(nodes);
  }

  /** Dragging pans, or turns a scene that has depth. With Shift or the tool it draws a lasso. @param {import("../core/gestures.js").Point} from @param {PointerEvent} event @returns {import("../core/gestures.js").Drag} */
  drag(from, event) {
    if (!event.shiftKey && !this.lassoing) {
      return { move: (at, dx, dy) => (this.camera[this.scene?.depth ? "turn" : "pan"](dx, dy), this.surface.request()) };
    }
    const outline = (this.lasso = [from]);
    return {
      move: (at) => (outline.push(at), this.surface.request()),
      end: () => ((this.lasso = null), this.setLassoing(false), this.select(new Set(nodesInside(this.screen, outline)))),
    };
  }

  /** @param {Set<number>} nodes */
  select(nodes) {
    if (nodes.size || this.selected.size) this.emit({ selection: [...nodes], identity: this.scene.identity });
    this.highlight(nodes);
  }

  /** Show a selection without reporting it. @param {Set<number>} nodes */
  highlight(nodes) {
    this.selected = nodes;
    this.surface.request();
  }

  destroy() {
    this.surface.destroy();
  }
}
