// @ts-nocheck
// A slide's picture: other scenes side by side, each under a title and above its numbers.

import { dress, wear } from "./look.js";
import { element } from "../core/surface.js";

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {{kind: string}} scene
 * @property {string[][]} readings each a number and the words after it
 * @property {number} share of the width
 * @property {object} [camera]
 *
 * @typedef {object} Scene
 * @property {string} slide
 * @property {string} theme
 * @property {Panel[]} panels
 * @property {{fraction: number, doing: string}} [pending] shown in place of the panels
 * @property {string} [fault] likewise
 *
 * @typedef {{figure: HTMLElement, title: HTMLElement, host: HTMLElement & {view?: any}, readings: HTMLElement, key: string}} Cell
 */

export default class PanelsView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    dress(host);
    this.host = host;
    this.emit = emit;
    /** @type {Cell[]} */
    this.cells = [];
    this.message = element("div", "slide-message");
    this.message.role = "status";
    this.progress = element("div", "slide-progress");
    this.progress.append(element("i", ""));
    this.words = element("span", "");
    this.aside = element("small", "", "This is done once, and kept for next time.");
    this.message.append(this.words, this.progress, this.aside);
    this.message.hidden = true;
    host.replaceChildren(this.message);
  }

  /** @param {Scene} scene */
  async update(scene) {
    this.scene = scene;
    const modules = await Promise.all(scene.panels.map((panel) => import(`../scenes/${panel.scene.kind}.js`)));
    if (this.scene !== scene) return; // overtaken or destroyed meanwhile
    wear(scene.theme);
    this.tell(scene);
    this.cells.splice(scene.panels.length).forEach(remove);
    this.host.style.gridTemplateColumns = scene.panels.map(({ share }) => `minmax(0, ${share}fr)`).join(" ");
    scene.panels.forEach((panel, index) => this.label(index, panel));
    scene.panels.forEach(({ scene: inner, camera }, index) => {
      const { host } = this.cells[index];
      const fresh = !host.view;
      host.view ??= new modules[index].default(host, (event) => this.emit({ ...event, panel: index, slide: scene.slide }));
      host.view.update(inner);
      if (inner.kind === "table") shrinkToFit(host);
      if (fresh && camera && "pose" in host.view) host.view.pose = camera;
    });
    // Views paint in the next frame, and this runs after them.
    const shown = scene.pending || scene.fault ? "" : scene.slide;
    requestAnimationFrame(() => Object.assign(this.host.dataset, { drawn: "true", shown }));
  }

  /** @param {Scene} scene */
  tell({ pending, fault }) {
    this.message.hidden = !pending && !fault;
    this.progress.hidden = this.aside.hidden = !pending;
    this.words.textContent = pending ? `${pending.doing}…` : (fault ?? "");
    /** @type {HTMLElement} */ (this.progress.firstChild).style.width = `${100 * (pending?.fraction ?? 0)}%`;
  }

  /** Give a panel its cell, with the words around it. A cell is kept for as long as its slide and its kind are. @param {number} index @param {Panel} panel */
  label(index, panel) {
    const key = `${this.scene.slide} ${panel.scene.kind}`;
    if (this.cells[index]?.key !== key) {
      const [title, host, readings] = [element("h2", ""), element("div", "gv"), element("figcaption", "slide-readings")];
      const figure = element("figure", "slide-panel");
      Object.assign(host.dataset, { kind: panel.scene.kind, name: `${this.scene.slide}-${index}` });
      figure.append(title, host, readings);
      this.host.insertBefore(figure, this.cells[index]?.figure ?? this.message);
      if (this.cells[index]) remove(this.cells[index]);
      this.cells[index] = { figure, title, host, readings, key };
    }
    const { title, readings } = this.cells[index];
    title.textContent = panel.title;
    const lines = panel.readings.map(([number, words]) => {
      const line = element("span", "");
      line.append(element("b", "", number), words);
      return line;
    });
    readings.replaceChildren(...lines);
  }

  destroy() {
    this.scene = null;
    this.cells.forEach(remove);
  }
}

/** Nothing on a slide scrolls, so a table that is too large for its panel gets smaller type. @param {HTMLElement} host */
function shrinkToFit(host) {
  const box = host.querySelector(".gv-scroll");
  const overflows = () => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
  host.style.removeProperty("--gv-scale");
  for (let share = 0.92; share > 0.4 && overflows(); share *= 0.92) host.style.setProperty("--gv-scale", `calc(${share} * var(--slide-scale))`);
}

/** @param {Cell} cell */
function remove({ figure, host }) {
  host.view?.destroy();
  figure.remove();
}
