// @ts-nocheck
// The replay page: a run's graph, embedding and curves, following the epoch slider, with no server behind them.

import ChartView from "../scenes/chart.js";
import "../paper/on-demand.js";
import { unpacked } from "../core/packed.js";
import { coloursKinds } from "../core/shapes.js";
import GraphView from "../scenes/graph.js";
import { arrows, received, sharesAt } from "./weights.js";
import { element } from "../core/surface.js";
import TableView from "../scenes/table.js";
import Timeline from "../scenes/timeline.js";

/**
 * @typedef {import("../scenes/graph.js").Scene & {keys: ArrayLike<number>}} Linked
 *   points with the same key, in either picture, are selected together
 *
 * @typedef {object} Frame
 * @property {number} epoch
 * @property {Partial<import("../scenes/graph.js").Scene>} [predicted] the fill, marks, confidence and details of the graph
 * @property {{positions: Uint16Array, note?: string}} embedding by PCA
 *
 * @typedef {object} Run
 * @property {string} title
 * @property {string} about
 * @property {string[]} outcome a headline, and the words after it
 * @property {number} [best] the best epoch
 * @property {Linked} graph in its true colours, with a `note` if it is a part
 * @property {Linked} embedding without its positions
 * @property {import("../scenes/chart.js").Scene[]} curves
 * @property {Frame[]} frames
 * @property {{title: string, positions: Uint16Array}} [tsne] the embedding of the best epoch
 * @property {import("./weights.js").Layer[]} weights
 * @property {number} mostMessages that are drawn at once
 * @property {string} notes what was left out
 */

const byId = (id) => document.getElementById(id);
const hostOf = (name) => document.querySelector(`.gv[data-name="${name}"]`);

/** Buttons of which one is pressed. @param {string} id @param {string[]} names @param {(index: number) => void} choose */
function choice(id, names, choose) {
  byId(id).append(...names.map((name, index) => Object.assign(element("button", "", name), { onclick: () => choose(index) })));
  byId(id).hidden = !names.length;
  return (chosen) => [...byId(id).children].forEach((button, index) => (button.ariaPressed = String(index === chosen)));
}

/** A list with nothing to choose between is hidden. @param {string} id @param {string[]} names @param {number} chosen */
function fillList(id, names, chosen) {
  byId(id).replaceChildren(...names.map((name) => element("option", "", name)));
  Object.assign(byId(id), { selectedIndex: chosen, hidden: names.length < 2 });
}

class Replay {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.epochs = run.frames.map(({ epoch }) => epoch);
    this.place = this.home = this.epochs.includes(run.best) ? this.epochs.indexOf(run.best) : this.epochs.length - 1;
    this.answered = 0;
    this.predicts = Boolean(run.frames[0].predicted);
    this.truth = !this.predicts;
    this.tsne = false;
    this.layer = run.graph.links ? -1 : run.weights.findIndex(({ learned }) => learned);
    this.head = 0;
    /** The selected points of each picture. */
    this.selection = { graph: [], embedding: [] };

    const mount = (name, View, emit = () => {}) => (hostOf(name).view = new View(hostOf(name), emit));
    mount("graph", GraphView, ({ selection }) => this.select("graph", selection));
    mount("embedding", GraphView, ({ selection }) => this.select("embedding", selection));
    mount("messages", TableView, ({ key }) => this.select("graph", [Number(key)]));
    ["loss", "score"].forEach((name, index) => (run.curves[index] ? mount(name, ChartView) : (hostOf(name).hidden = true)));
    // The slider expects its answer after it has asked, as from a server. No click may come in between.
    this.timeline = mount("timeline", Timeline, (request) => queueMicrotask(() => this.seek(request)));

    this.showColouring = choice("colouring", this.predicts ? ["Predictions", "True labels"] : [], (index) => this.set({ truth: index > 0 }));
    this.showProjection = choice("projection", run.tsne ? ["PCA", "t-SNE of the best epoch"] : [], (index) => {
      this.timeline.playing &&= !index;
      this.set(index ? { tsne: true, place: this.home } : { tsne: false });
    });
    fillList("layer", ["Plain edges", ...run.weights.map(({ name }) => name)], this.layer + 1);
    this.listHeads();
    byId("layer").onchange = () => (this.set({ layer: byId("layer").selectedIndex - 1, head: 0 }), this.listHeads());
    byId("head").onchange = () => this.set({ head: byId("head").selectedIndex });
    byId("about").textContent = run.about;
    byId("outcome").append(element("b", "", run.outcome[0]), element("span", "", run.outcome[1]));

    const dark = matchMedia("(prefers-color-scheme: dark)");
    const { style } = document.documentElement;
    dark.onchange = () => this.show();
    byId("theme").onclick = () => {
      style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : dark.matches) ? "light" : "dark";
      this.show();
    };
    document.onkeydown = (event) => this.press(event);
    this.show();
  }

  listHeads() {
    fillList("head", this.run.weights[this.layer]?.films.map(({ name }) => name) ?? [], this.head);
  }

  /** @param {object} changes */
  set(changes) {
    Object.assign(this, changes);
    this.show();
  }

  /** @param {{epoch: number | null, number: number}} request */
  seek({ epoch, number }) {
    const place = epoch === null ? this.home : this.epochs.indexOf(epoch);
    this.set({ place, answered: number, tsne: this.tsne && place === this.home });
  }

  /** @param {"graph" | "embedding"} where @param {number[]} rows */
  select(where, rows) {
    const other = where === "graph" ? "embedding" : "graph";
    const [keys, theirs] = [new Set(rows.map((row) => this.run[where].keys[row])), this.run[other].keys];
    this.set({ selection: { [where]: rows, [other]: [...theirs.keys()].filter((row) => keys.has(theirs[row])) } });
  }

  /** Space plays and the arrow keys step, unless the control in focus has a use for them. @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1 }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches(step ? "input, select" : "button, select")) return;
    if (event.key === " ") {
      this.timeline.toggle();
    } else if (step) {
      this.timeline.playing = false;
      this.timeline.move(Math.max(0, Math.min(this.epochs.length - 1, Number(this.timeline.slider.value) + step)));
    } else return;
    event.preventDefault();
  }

  show() {
    const { run, place, epochs, selection } = this;
    const { epoch } = run.frames[place];
    const embedding = { ...run.embedding, ...run.frames[place].embedding, ...(this.tsne && run.tsne) };
    const graph = this.graphScene();
    hostOf("graph").view.update(graph);
    hostOf("embedding").view.update({ ...embedding, positions: Float32Array.from(embedding.positions), selection: selection.embedding });
    const marker = { x: epoch, name: epoch === run.best ? "best" : "shown" };
    run.curves.forEach((curves, index) => hostOf(index ? "score" : "loss").view.update({ ...curves, marker }));
    this.timeline.update({ identity: "replay", epochs, place, best: run.best, live: false, playing: false, waiting: false, answered: this.answered });
    for (const host of document.querySelectorAll(".gv")) host.describe = () => `${run.title} ${host.dataset.name} epoch ${epoch}`;
    this.showColouring(Number(this.truth));
    this.showProjection(Number(this.tsne));
    byId("caption").textContent = this.caption(graph);
  }

  /** The graph as it is to be shown now. The selected node's messages are listed on the way. */
  graphScene() {
    const { run, place, selection: { graph: selection } } = this;
    const layer = run.weights[this.layer];
    const scene = { ...run.graph, ...(!this.truth && run.frames[place].predicted), note: undefined, selection };
    hostOf("messages").hidden = !layer || selection.length !== 1;
    if (layer) {
      const shares = sharesAt(layer, this.head, place);
      Object.assign(scene, arrows(layer, shares, selection, run.mostMessages));
      if (selection.length === 1) hostOf("messages").view.update(received(layer, shares, selection[0], scene, Boolean(run.graph.note)));
    }
    return { ...scene, note: [run.graph.note, scene.note].filter(Boolean).join(". ") };
  }

  /** @param {import("../scenes/graph.js").Scene} graph */
  caption(graph) {
    const layer = this.run.weights[this.layer];
    const said = [
      !this.truth && (graph.confidence ? "Colour is the prediction, and is paler when unsure." : "Colour is the prediction."),
      this.truth && graph.fill.title && !coloursKinds(graph) && `Colour is the true label${this.predicts ? "" : ", which this model isn't shown"}.`,
      graph.links && "Dashed lines are the edges that the model most expects at its best epoch, and the graph lacks.",
      layer?.meaning,
      layer ? "Click a node to list its weights." : "Click a point to find it in both pictures.",
      this.run.notes,
    ];
    return said.filter(Boolean).join(" ");
  }
}

byId("opening").textContent = "Opening the replay…";
try {
  const run = await unpacked().then(({ content, decoded }) => decoded(content));
  document.querySelector("main").hidden = false;
  new Replay(run);
  byId("opening").hidden = true;
} catch (error) {
  byId("opening").textContent = "This replay is damaged, or the browser is too old for it. Export it again, or use a newer browser.";
  throw error;
}
