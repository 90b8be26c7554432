// @ts-nocheck
// Paints one frame of nodes and edges. It keeps no state.

import { coversNode } from "./crowding.js";
import { paintBonds, paintSymbols } from "./molecule.js";
import { traceShape } from "./shapes.js";
import { css, inkOn, newPath } from "./surface.js";

export const RING = 1;
export const CROSS = 2;
const LEVELS = 16; // edges are grouped by strength, so that the pen rarely changes
const PATH_LENGTH = 64; // long paths are slow to rasterise without a GPU
const MOST_ARROWS = 1500;
const MOST_LABELS = 60;
const LABELS_ANYWHERE = 6; // the others only where they hide no node
const DENSE_EDGES = 600; // among more, many labels would hide the edges
const MARK_INK = 400; // among small nodes, all marks of a kind share the ink of this many

/**
 * @typedef {object} Frame
 * @property {import("../scenes/graph.js").Scene} scene
 * @property {import("./surface.js").Theme} theme
 * @property {number} width
 * @property {number} height
 * @property {Float32Array} screen x and y of each node
 * @property {Float32Array} radii
 * @property {number} unit the radius of a typical node, which sets every other size
 * @property {Float32Array} colors red, green and blue of each node
 * @property {Float32Array | null} strength of each edge, 0 to 255
 * @property {Set<number>} selected
 * @property {Set<number> | null} lit the nodes in focus; the others are dimmed
 * @property {number} hovered
 */

/** @param {CanvasRenderingContext2D} context @param {Frame} frame */
export function paint(context, frame) {
  context.lineCap = "butt";
  const { edges, symbols } = frame.scene;
  if (edges?.orders) paintBonds(context, frame, edges.ends, edges.orders);
  else if (edges) paintEdges(context, frame);
  const { arrows } = frame.scene;
  if (arrows) paintEdges(context, { ...frame, scene: { ...frame.scene, edges: arrows }, strength: arrows.strength, lit: null });
  if (frame.scene.links) paintLinks(context, frame);
  paintNodes(context, frame);
  if (frame.scene.marks) paintMarks(context, frame);
  if (symbols) paintSymbols(context, frame, symbols);
  else paintLabels(context, frame);
}

const colorOf = (frame, node) => frame.colors.subarray(3 * node, 3 * node + 3);

/** @param {Frame} frame @param {number} node */
function onScreen({ screen, width, height }, node) {
  return screen[2 * node] > -30 && screen[2 * node] < width + 30 && screen[2 * node + 1] > -30 && screen[2 * node + 1] < height + 30;
}

/** @param {CanvasRenderingContext2D} context @param {Frame} frame */
export function paintEdges(context, frame) {
  const { ends, directed, messages, lanes } = frame.scene.edges;
  const { strength, selected, lit, theme, unit } = frame;
  const fill = (frame.scene.legend !== false || theme.printed) && frame.scene.edges.fill; // colours need their legend
  const count = ends.length / 2;
  /** Edges by focus, strength and colour: for messages that of their source. A fill's last colour, grey, lies lowest. @type {Map<number, number[]>} */
  const groups = new Map();
  let drawn = 0;
  for (let edge = 0; edge < count; edge++) {
    if (strength && strength[edge] < 0.5) continue;
    const [source, target] = [ends[edge], ends[count + edge]];
    const focus = !lit ? 1 : selected.has(target) || (!messages && selected.has(source)) ? 2 : 0;
    const level = strength ? Math.min(LEVELS - 1, Math.floor((strength[edge] / 256) * LEVELS)) : 0;
    const shade = messages ? frame.scene.fill.index[source] : fill ? (fill.index[edge] + 1) % fill.colors.length : 0;
    const key = (focus * LEVELS + level) * 65536 + shade;
    (groups.get(key) ?? groups.set(key, []).get(key)).push(edge);
    drawn++;
  }
  const faint = Math.max(0.1, Math.min(0.34, 12 / Math.sqrt(drawn + 1) + unit / 100));
  const detailed = drawn <= MOST_ARROWS || unit > 6;
  for (const key of [...groups.keys()].sort((a, b) => a - b)) {
    const focus = Math.floor(key / 65536 / LEVELS);
    const share = strength ? ((Math.floor(key / 65536) % LEVELS) + 0.5) / LEVELS : 0;
    const thin = Math.max(0.7, Math.min(1.6, unit / 7));
    let width = strength ? thin * 0.6 + share * Math.max(1.2, unit * (messages ? 0.8 : 0.45)) : thin;
    let alpha = messages ? 0.16 + 0.8 * share : faint * (strength ? 0.7 + share : 1);
    if (fill && key % 65536) alpha = Math.min(0.9, 2.4 * alpha); // a colour is paler than ink
    if (focus === 0) alpha *= frame.scene.bold && !messages ? 0.55 : 0.22;
    if (focus === 2) [alpha, width] = [Math.max(alpha, 0.7), Math.max(width, 1.2)];
    // A hairline is many times quicker to draw than a stroke, and in a crowd a darker one reads as a thicker one.
    if (!detailed && focus !== 2 && width < 1.7) width = Math.min(width, 1);
    context.globalAlpha = Math.min(1, alpha);
    context.lineWidth = width;
    context.strokeStyle = context.fillStyle = messages ? frame.scene.fill.colors[key % 65536] : fill ? fill.colors.at((key % 65536) - 1) : css(theme.ink);
    const edges = groups.get(key);
    const arrows = directed && (detailed || focus === 2);
    for (let first = 0; first < edges.length; first += PATH_LENGTH) {
      const [lines, heads] = [newPath(context), newPath(context)];
      for (const edge of edges.slice(first, first + PATH_LENGTH)) {
        traceEdge(lines, arrows ? heads : null, frame, ends[edge], ends[count + edge], width, detailed || focus === 2, lanes?.[edge] ?? 0);
      }
      context.stroke(lines);
      if (arrows) context.fill(heads);
    }
  }
  context.globalAlpha = 1;
}

/** @param {Path2D} lines @param {Path2D | null} heads @param {Frame} frame */
function traceEdge(lines, heads, frame, source, target, width, detailed, lane) {
  const { screen, radii } = frame;
  const [x0, y0, x1, y1] = [screen[2 * source], screen[2 * source + 1], screen[2 * target], screen[2 * target + 1]];
  if (Math.max(x0, x1) < -30 || Math.max(y0, y1) < -30 || Math.min(x0, x1) > frame.width + 30 || Math.min(y0, y1) > frame.height + 30) return;
  if (source === target) {
    if (!detailed) return;
    // A node's message to itself is a halo; a loop of the graph is a small circle beside the node.
    const halo = frame.scene.edges.messages;
    const [radius, shift] = halo ? [radii[source] + 1.5 + width / 2, 0] : [radii[source] * 0.7 + 2 * lane, radii[source] * 0.85];
    lines.moveTo(x0 + shift + radius, y0 - shift);
    lines.arc(x0 + shift, y0 - shift, radius, 0, 2 * Math.PI);
    return;
  }
  lines.moveTo(x0, y0);
  const length = Math.hypot(x1 - x0, y1 - y0);
  if (!(heads || lane) || length < radii[source] + radii[target] + 4) return lines.lineTo(x1, y1);
  // Every arrow bends to its own left, which keeps u → v apart from v → u. Further lines of a pair bend further.
  const bend = Math.min(0.14, 14 / length) * (heads ? 1 + 0.8 * lane : 0.8 * Math.ceil(lane / 2) * (-1) ** lane);
  const [cx, cy] = [(x0 + x1) / 2 + (y1 - y0) * bend, (y0 + y1) / 2 - (x1 - x0) * bend];
  if (!heads) return lines.quadraticCurveTo(cx, cy, x1, y1);
  const reach = Math.hypot(x1 - cx, y1 - cy);
  const [ux, uy] = [(x1 - cx) / reach, (y1 - cy) / reach];
  const size = Math.min(3.5 + 1.3 * width, length / 3);
  const [tipX, tipY] = [x1 - ux * (radii[target] + 1), y1 - uy * (radii[target] + 1)];
  const [baseX, baseY, wing] = [tipX - ux * size, tipY - uy * size, 1.6 + 0.8 * width];
  lines.quadraticCurveTo(cx, cy, baseX, baseY);
  heads.moveTo(tipX, tipY);
  heads.lineTo(baseX - uy * wing, baseY + ux * wing);
  heads.lineTo(baseX + uy * wing, baseY - ux * wing);
}

/** A diamond with a name. @param {CanvasRenderingContext2D} context @param {Float32Array} at @param {string} name @param {import("./surface.js").Theme} theme */
export function paintLandmark(context, [x, y], name, theme) {
  const diamond = newPath(context);
  for (const [dx, dy] of [[0, -9], [9, 0], [0, 9], [-9, 0]]) diamond.lineTo(x + dx, y + dy);
  diamond.closePath();
  Object.assign(context, { fillStyle: css(theme.ink), strokeStyle: css(theme.paper), lineWidth: 3, textAlign: "center", font: `600 12px ${theme.font}` });
  context.stroke(diamond);
  context.fill(diamond);
  context.strokeText(name, x, y - 18);
  context.fillText(name, x, y - 18);
}

/** Edges that the graph doesn't have. @param {CanvasRenderingContext2D} context @param {Frame} frame */
function paintLinks(context, { scene, screen }) {
  const { ends, color } = scene.links;
  const count = ends.length / 2;
  context.beginPath();
  for (let link = 0; link < count; link++) {
    context.moveTo(screen[2 * ends[link]], screen[2 * ends[link] + 1]);
    context.lineTo(screen[2 * ends[count + link]], screen[2 * ends[count + link] + 1]);
  }
  Object.assign(context, { strokeStyle: color, lineWidth: 2.5 });
  context.setLineDash([6, 4]);
  context.stroke();
  context.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} context */
function circle(context, screen, node, radius) {
  context.beginPath();
  context.arc(screen[2 * node], screen[2 * node + 1], radius, 0, 2 * Math.PI);
}

/** The outline of a node, in the shape of its kind. @param {CanvasRenderingContext2D} context @param {Frame} frame @param {number} node */
function outline(context, { scene, screen, radii }, node) {
  traceShape(context, scene.kinds?.index[node] ?? 0, screen[2 * node], screen[2 * node + 1], radii[node]);
}

/** @param {CanvasRenderingContext2D} context */
function cross(context, screen, node, arm) {
  const [x, y] = [screen[2 * node], screen[2 * node + 1]];
  context.beginPath();
  context.moveTo(x - arm, y - arm);
  context.lineTo(x + arm, y + arm);
  context.moveTo(x + arm, y - arm);
  context.lineTo(x - arm, y + arm);
}

/** @param {CanvasRenderingContext2D} context @param {Frame} frame */
function paintNodes(context, frame) {
  const { screen, radii, colors, lit, theme } = frame;
  const outlined = frame.unit >= 4;
  const styles = new Map();
  Object.assign(context, { strokeStyle: css(theme.paper), lineWidth: 1.2 });
  const disc = (node) => {
    if (!onScreen(frame, node)) return;
    const key = (colors[3 * node] << 16) | (colors[3 * node + 1] << 8) | colors[3 * node + 2];
    context.fillStyle = styles.get(key) ?? styles.set(key, css(colorOf(frame, node))).get(key);
    const radius = radii[node];
    if (radius < 1.5) return context.fillRect(screen[2 * node] - radius, screen[2 * node + 1] - radius, 2 * radius, 2 * radius);
    outline(context, frame, node);
    context.fill();
    if (outlined) context.stroke();
  };
  context.globalAlpha = lit ? (frame.scene.bold ? 0.45 : 0.25) : 1;
  for (let node = 0; node < radii.length; node++) if (!lit?.has(node)) disc(node);
  context.globalAlpha = 1;
  lit?.forEach(disc);
  context.strokeStyle = css(theme.ink);
  context.lineWidth = 2;
  for (const node of [...(frame.selected.size <= 30 ? frame.selected : []), frame.hovered]) {
    if (node < 0) continue;
    circle(context, screen, node, radii[node] + 4);
    context.stroke();
  }
}

/** @param {CanvasRenderingContext2D} context @param {Frame} frame */
function paintMarks(context, frame) {
  const { screen, radii, scene, theme, lit } = frame;
  context.strokeStyle = css(theme.ink);
  context.lineCap = "round";
  context.lineWidth = Math.max(1, Math.min(2.2, frame.unit / 4.5));
  for (const kind of [RING, CROSS]) {
    const nodes = [];
    scene.marks.index.forEach((mark, node) => mark & kind && onScreen(frame, node) && nodes.push(node));
    const alpha = frame.unit < 3 ? Math.min(0.6, MARK_INK / nodes.length) : 0.9; // or a crowd of them would hide the colours
    if (alpha < 0.05) continue;
    for (const node of nodes) {
      context.globalAlpha = lit && !lit.has(node) ? Math.min(0.2, alpha / 3) : alpha;
      if (kind === RING) outline(context, frame, node);
      else cross(context, screen, node, Math.max(1.8, radii[node] * 0.55));
      context.stroke();
    }
  }
  context.globalAlpha = 1;
}

/** Short names sit inside their nodes. Others sit below, the largest nodes first, for as long as there is room. */
function paintLabels(context, frame) {
  const { screen, radii, scene, theme, lit, unit } = frame;
  if (scene.unnamed) return;
  const everyone = scene.labels !== false && unit >= 6;
  const nodes = lit && lit.size <= MOST_LABELS ? [...lit] : everyone ? [...radii.keys()] : frame.selected.size === 1 ? [...frame.selected] : [];
  const first = (node) => (frame.selected.has(node) ? 1000 : 0) + radii[node];
  const roomy = !(scene.kinds?.names.length > 2); // only discs and squares can hold a name
  const most = !lit && !scene.labels && scene.edges?.ends.length / 2 > DENSE_EDGES ? 2 * LABELS_ANYWHERE : MOST_LABELS;
  const boxes = [];
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
  for (const node of nodes.filter((node) => onScreen(frame, node)).sort((a, b) => first(b) - first(a))) {
    const name = scene.names[node].length > 28 ? `${scene.names[node].slice(0, 27)}…` : scene.names[node];
    const [x, y, radius] = [screen[2 * node], screen[2 * node + 1], radii[node]];
    if (name.length <= 3 && roomy && unit >= (radii.length > 100 ? 12 : 10)) {
      if (scene.marks?.index[node] & CROSS) continue;
      context.font = `600 ${Math.min(13, radius * (name.length > 2 ? 0.95 : 1.1))}px ${theme.font}`;
      context.fillStyle = inkOn(colorOf(frame, node));
      context.fillText(name, x, y + 0.5);
    } else if (boxes.length < most && (lit || scene.labels || frame.selected.has(node) || !/^\d+$/.test(name))) {
      context.font = `500 12px ${theme.font}`;
      const half = context.measureText(name).width / 2 + 3;
      const box = { x: Math.max(half, Math.min(x, frame.width - half)), y: Math.min(y + radius + 8, Math.max(y, frame.height - 8)), half };
      if (boxes.some((other) => Math.abs(other.x - box.x) < other.half + box.half && Math.abs(other.y - box.y) < 14)) continue;
      if (!lit && !scene.labels && boxes.length >= LABELS_ANYWHERE && coversNode(box, screen)) continue;
      boxes.push(box);
      context.strokeStyle = css(theme.paper, 0.85);
      context.strokeText(name, box.x, box.y);
      context.fillStyle = css(theme.ink, 0.9);
      context.fillText(name, box.x, box.y);
    }
  }
}
