// A board in a notebook's cell. Each update changes what is there in place, so that cameras, drags and open menus last.

import "../paper/on-demand.js";
import { decode, unpack } from "../core/decode.js";
import { figureFile, save } from "../core/download.js";
import { typeset } from "../core/mathml.js";
import { shareSelection } from "../core/selection.js";
import { element } from "../core/surface.js";
import chart from "../scenes/chart.js";
import curve from "../scenes/curve.js";
import gaussians from "../scenes/gaussians.js";
import graph from "../scenes/graph.js";
import matrix from "../scenes/matrix.js";
import multiples from "../scenes/multiples.js";
import signal from "../scenes/signal.js";
import table from "../scenes/table.js";
import timeline from "../scenes/timeline.js";
import tree from "../scenes/tree.js";
import { CONTROLS } from "./controls.js";

/**
 * @typedef {import("./controls.js").Node} Node
 * @typedef {import("./controls.js").Part} Part
 * @typedef {{send: (message: Record<string, any>) => void, subject: () => string, hosts: Set<any>}} Cell
 */

/** @type {Record<string, any>} */
const SCENES = { chart, curve, gaussians, graph, matrix, multiples, signal, table, timeline, tree };
const LOST_MS = 3000;

/** @param {Node} node */
const signature = ({ type, name, style, scene }) => [type, name, style, scene?.kind].join();

/** @param {HTMLElement} parent @param {Cell} cell */
function childrenOf(parent, cell) {
  /** @type {(Part & {signature: string})[]} */
  let parts = [];
  return {
    /** @param {Node[]} nodes */
    show(nodes) {
      const spare = parts;
      parts = nodes.map((node) => {
        const [kept] = spare.splice(spare.findIndex((part) => part.signature === signature(node)) >>> 0, 1);
        return kept ?? { ...(PARTS[node.type] ?? ((first) => CONTROLS[node.type](first, cell.send)))(node, cell), signature: signature(node) };
      });
      for (const part of spare) part.root.remove();
      for (const part of spare) part.destroy?.();
      for (const [index, { root, show }] of parts.entries()) {
        if (parent.children[index] !== root) parent.insertBefore(root, parent.children[index] ?? null);
        show(nodes[index]);
      }
    },
    destroy() {
      for (const part of parts) part.destroy?.();
    },
  };
}

/** @type {Record<string, (first: Node, cell: Cell) => Part>} */
const PARTS = {
  box({ style }, cell) {
    const root = element("div", `cell-box cell-${style}`);
    const { show, destroy } = childrenOf(root, cell);
    return {
      root,
      destroy,
      show({ children, shares = [] }) {
        root.style.gridTemplateColumns = shares.map((/** @type {number} */ share) => `minmax(0, ${share}fr)`).join(" ");
        show(children);
      },
    };
  },

  folded({ label }, cell) {
    const [root, inside] = [element("details", "cell-folded"), element("div", "cell-box")];
    root.append(element("summary", "", label), inside);
    const { show, destroy } = childrenOf(inside, cell);
    return { root, destroy, show: ({ children }) => show(children) };
  },

  words({ style }) {
    const root = element("p", `cell-${style}`);
    return { root, show: ({ spans }) => root.replaceChildren(...spans.map((/** @type {string} */ words, /** @type {number} */ index) => element(index % 2 ? "b" : "span", "", words))) };
  },

  equation() {
    const root = element("div", "cell-equation");
    return { root, show: (node) => root.replaceChildren(typeset(node.tree)) };
  },

  canvas({ name, scene: { kind } }, cell) {
    const root = /** @type {any} */ (element("div", "gv"));
    let asked = 0;
    Object.assign(root.dataset, { name, kind });
    root.describe = () => `${cell.subject()} ${name}`;
    cell.hosts.add(root);
    const emit = (/** @type {any} */ event) => {
      if (event.selection) shareSelection(root, event.selection, [...cell.hosts]);
      cell.send({ name, event, told: () => (asked = event.number) });
    };
    return {
      root,
      show({ scene, height, ids }) {
        Object.assign(root, { ids }).style.height = height;
        root.view ??= new SCENES[kind](root, emit);
        root.view.update(kind === "timeline" ? { ...scene, waiting: false, answered: asked } : scene);
      },
      destroy() {
        cell.hosts.delete(root);
        root.view?.destroy();
      },
    };
  },
};

/**
 * One message is on its way at a time, and of those that wait only the newest of each control is kept.
 * @param {any} model
 */
function outbox(model) {
  /** @type {Map<string, Record<string, any>>} */
  const waiting = new Map();
  /** @type {{number: number, told?: () => void} | null} */
  let sent = null;
  let timer = 0;
  const flush = (lost = false) => {
    if (sent && !lost && model.get("_board").answered !== sent.number) return;
    sent?.told?.();
    sent = null;
    clearTimeout(timer);
    const [next] = waiting.values();
    if (!next) return;
    const { told, ...message } = next;
    waiting.delete(next.name);
    sent = { number: Date.now() + Math.random(), told };
    model.send({ ...message, number: sent.number });
    timer = setTimeout(() => flush(true), LOST_MS);
  };
  return { flush, send: (/** @type {Record<string, any>} */ message) => waiting.set(message.name, message) && flush() };
}

/** Draw a widget's board, and keep it up to date. @param {any} model @param {HTMLElement} el @param {string} style */
export function mount(model, el, style) {
  const frame = el.appendChild(element("div", "gnnviz"));
  const root = element("div", "cell-box cell-root");
  frame.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys
  frame.attachShadow({ mode: "open" }).append(element("style", "", style), root);
  const { send, flush } = outbox(model);
  /** @type {Cell} */
  const cell = { send, hosts: new Set(), subject: () => model.get("_board").subject };
  const parts = childrenOf(root, cell);
  const saved = new Set();
  /** @type {Map<string, unknown>} */
  let arrays = new Map();

  async function update() {
    const [board, stored, before] = [model.get("_board"), model.get("_arrays"), arrays];
    arrays = new Map();
    const load = (/** @type {string} */ kind, /** @type {string} */ key) => {
      const { buffer, byteOffset, byteLength } = stored[key];
      const array = before.get(kind + key) ?? unpack(kind, buffer.slice(byteOffset, byteOffset + byteLength));
      return arrays.set(kind + key, array) && array;
    };
    const { toolbar, body, saving } = await decode(board, load);
    if (board !== model.get("_board")) return;
    const dark = document.body.dataset.jpThemeLight === "false" || document.body.classList.contains("vscode-dark");
    frame.style.colorScheme = dark ? "dark" : "light";
    flush();
    parts.show([{ type: "box", style: "row", children: toolbar }, ...body]);
    for (const { number, name, format } of saving) {
      const host = [...cell.hosts].find((each) => each.dataset.name === name);
      if (!host || saved.has(number)) continue;
      saved.add(number);
      model.send({ saved: number }, undefined, [await (await figureFile(host, format)).arrayBuffer()]);
    }
  }

  const download = (/** @type {{file: string}} */ { file }, /** @type {BlobPart[]} */ buffers) => save(new Blob(buffers), file);
  model.on("change:_board", update);
  model.on("msg:custom", download);
  update();
  return () => {
    model.off("change:_board", update);
    model.off("msg:custom", download);
    parts.destroy();
  };
}
