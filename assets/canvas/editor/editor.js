// @ts-nocheck
// A view in which a graph is drawn by hand. An edit shows at once, and is sent to the server, whose drawing is the truth.

import { inspector, toolbar } from "./bars.js";
import { button, show } from "./controls.js";
import { Model, valueOf } from "./model.js";
import { Outbox } from "./outbox.js";
import { Picture } from "./picture.js";
import { Tables } from "./tables.js";
import { TOOLS } from "./tools.js";
import { listen } from "../core/gestures.js";
import { Surface, element } from "../core/surface.js";

// Pixels that the bars take. They are fixed, so that the drawing doesn't shift as the selection changes.
const BAR = 44;
const TABLES_SHARE = 0.46;
const MARGIN = 30;
const TOOL_KEYS = { d: "draw", m: "select", e: "erase" };

/** By draft. Pictures outlive their views, so that a drawing stays put if its view is made again. @type {Map<string, Picture>} */
const pictures = new Map();

export default class EditorView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.host = host;
    this.emit = emit;
    this.surface = new Surface(host, (context) => this.draw(context));
    this.tables = new Tables(this);
    this.tool = "draw";
    this.brush = 0; // a class, or −1 for none
    /** Keys of nodes. @type {Set<string>} */
    this.selected = new Set();
    this.parts = Object.fromEntries(["toolbar", "zoom", "tables", "inspector"].map((name) => [name, element("div", `gv-editor-${name}`)]));
    const style = Object.assign(element("link", ""), { rel: "stylesheet", href: new URL("editor.css", import.meta.url) });
    const frame = element("div", "gv-editor");
    frame.style.cssText = `--bar: ${BAR}px; --tables: ${100 * TABLES_SHARE}%; display: none`;
    style.onload = () => (frame.style.display = "");
    frame.append(...Object.values(this.parts));
    host.append(style, frame);
    host.style.setProperty("--gv-bar", `${BAR}px`);

    const { canvas } = this.surface;
    canvas.tabIndex = 0;
    // Focus leaves a box that is being typed in before the pointer acts, so that its text goes to the right node.
    canvas.addEventListener("pointerdown", () => canvas.focus({ preventScroll: true }));
    canvas.ondblclick = () => this.tool !== "paint" && this.parts.inspector.querySelector("input")?.focus();
    host.onkeydown = (event) => this.press(event);
    listen(this.surface, {
      hover: (at) => this.hover(at),
      tap: (at, event) => TOOLS[this.tool].tap(this, at, event),
      drag: (from, event) => TOOLS[this.tool].drag(this, from, event),
      zoom: (factor, at) => (this.picture.camera.zoomBy(factor, at), this.rehearse({})),
    });
    const zoom = (sign, title, act) => button(sign, title, () => (act(), this.refresh()));
    show(this.parts.zoom, [
      zoom("+", "Zoom in", () => this.picture.camera.zoomBy(1.5)),
      zoom("−", "Zoom out", () => this.picture.camera.zoomBy(1 / 1.5)),
      zoom("⤢", "Fit to view", () => this.picture.frame(this.model)),
    ]);
  }

  /** Where each node is drawn, in the drawing's order. */
  get screen() {
    return this.picture.screen;
  }

  get pose() {
    return this.picture.camera.pose;
  }

  set pose(pose) {
    this.picture.camera.pose = pose;
    this.refresh();
  }

  /** @param {import("./model.js").Scene} scene */
  update(scene) {
    const before = this.scene?.draft === scene.draft ? this.scene : null;
    if (before && scene.revision < before.revision) return;
    this.scene = scene;
    if (!before) {
      this.picture = pictures.get(scene.draft) ?? pictures.set(scene.draft, new Picture()).get(scene.draft);
      this.outbox?.close();
      this.outbox = new Outbox(scene.draft, this.emit);
      Object.assign(this, { tool: "draw", brush: 0, selected: new Set(), selectedEdge: undefined, rehearsed: [] });
    }
    this.outbox.confirm(scene.received);
    this.surface.readTheme();
    this.refresh();
    if (scene.framing === this.picture.framing) return;
    this.picture.framing = scene.framing;
    this.picture.frame(this.model);
    this.refresh();
  }

  /** Work out the drawing and its place on screen now, since the next click may come before the next frame. */
  refresh() {
    const model = (this.model = new Model(this.scene, [...this.outbox.edits(), ...this.rehearsed]));
    this.selected = new Set([...this.selected].filter((key) => model.nodes.has(key)));
    this.place();
    this.host.dataset.waiting = String(this.outbox.steps.length);
    this.surface.canvas.ariaLabel = `A drawing of ${model.nodes.size} nodes and ${model.edges.size} edges. The tables edit it by keyboard.`;
    this.surface.request();
    // Removing a box that has the focus can fire its change, and so an edit, in the middle of laying out the controls.
    if (this.showing || this.rehearsed.length) return;
    this.showing = true;
    show(this.parts.toolbar, toolbar(this));
    show(this.parts.inspector, inspector(this, TOOLS[this.tool].hint));
    show(this.parts.tables, this.tables.controls());
    this.showing = false;
  }

  place() {
    const { width, height } = this.surface;
    const bottom = height * (this.tables.open ? 1 - TABLES_SHARE : 1) - BAR - MARGIN;
    this.picture.place(this.model, { left: MARGIN, top: BAR + MARGIN, right: width - MARGIN - 16, bottom });
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    if (!this.model) return;
    this.place();
    const { surface, scene } = this;
    this.picture.paint(context, surface.theme.printed ? { surface, scene, selected: new Set() } : this);
  }

  /** What the colours mean, for the legend of a file. On screen the brushes say it. */
  get fill() {
    return this.picture.fill(this.scene);
  }

  /** Make one step, which one undo takes back. @param {import("./outbox.js").Step["edits"]} edits */
  commit(edits) {
    if (edits.length) this.outbox.add(edits);
    this.rehearse({});
  }

  /** Show what a drag in progress would do. @param {{edits?: import("./model.js").Edit[], band?: object, box?: object[]}} gesture */
  rehearse({ edits = [], band, box }) {
    Object.assign(this, { rehearsed: edits, band, box });
    if (band || box) this.surface.request();
    else this.refresh();
  }

  /** @param {Iterable<string>} nodes @param {string} [edge] */
  select(nodes, edge) {
    this.selected = new Set(nodes);
    this.selectedEdge = edge;
    this.refresh();
  }

  /** Pick up a tool. A brush first paints a selection of several nodes. @param {string} tool @param {number} [brush] */
  take(tool, brush = this.brush) {
    Object.assign(this, { tool, brush });
    if (tool === "paint" && this.selected.size > 1) this.commit([{ op: "paint", keys: [...this.selected], label: this.model.classes[brush] ?? "" }]);
    this.select(tool === "paint" || tool === "erase" ? [] : this.selected);
  }

  toggleTables() {
    this.tables.open = !this.tables.open;
    this.refresh();
  }

  removeSelection() {
    const edge = this.model.edges.get(this.selectedEdge);
    if (edge) this.commit([{ op: "disconnect", source: edge.source, target: edge.target }]);
    if (this.selected.size) this.commit([{ op: "remove", keys: [...this.selected] }]);
    this.surface.canvas.focus({ preventScroll: true });
  }

  /** @param {import("../core/gestures.js").Point | null} at */
  hover(at) {
    if (!this.model) return;
    const { node, edge } = this.picture.under(at);
    const hoveredEdge = this.tool === "paint" ? undefined : edge;
    if (node !== this.hovered || hoveredEdge !== this.hoveredEdge) this.surface.request();
    Object.assign(this, { hovered: node, hoveredEdge });
    this.surface.canvas.style.cursor = node !== undefined || hoveredEdge ? "pointer" : TOOLS[this.tool].cursor;
    const { nodes, features, target } = this.model;
    const found = nodes.get(node);
    // A tooltip would only be in the way where the picture already says it all.
    if (!found || (this.picture.unit >= 12 && !features.length && this.model.classes)) return this.surface.hideTip();
    this.surface.showTip(at, found.name, [[target, found.label || "none"], ...features.slice(0, 6).map((name) => [name, valueOf(found, name)])]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    event.stopPropagation(); // Streamlit has shortcuts of its own, and can't see that a box in here has the focus
    if (event.target instanceof HTMLInputElement) return;
    const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    if (command && (key === "z" || key === "y")) this.commit(key === "y" || event.shiftKey ? "redo" : "undo");
    else if (command && key === "a") this.select(this.model.nodes.keys());
    else if (command || event.altKey) return;
    else if (key === "delete" || key === "backspace") this.removeSelection();
    else if (key === "escape") this.select([]);
    else if (key in TOOL_KEYS) this.take(TOOL_KEYS[key]);
    else if (/^\d$/.test(key) && Number(key) <= this.model.classes?.length) this.take("paint", Number(key) - 1);
    else return;
    event.preventDefault();
  }

  destroy() {
    this.outbox?.close();
    this.surface.destroy();
  }
}
