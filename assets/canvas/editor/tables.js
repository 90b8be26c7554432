// @ts-nocheck
// The nodes and the edges as tables, in which all that the canvas does can be done by keyboard.

import { button, group, input, words } from "./controls.js";
import { edgeKey, valueOf } from "./model.js";

const MOST_ROWS = 100;

/** @typedef {import("./controls.js").Control} Control */

/** @param {(Control | false)[]} controls @param {string} key @param {string} [tag] */
const row = (controls, key, tag = "td") => group("tr", "", controls.map((control) => group(tag, "", [control])), key);

export class Tables {
  /** @param {import("./editor.js").default} view */
  constructor(view) {
    this.view = view;
    this.open = false;
    this.filter = "";
    this.newSource = "";
  }

  /** @returns {Control[]} */
  controls() {
    if (!this.open) return [];
    const { model } = this.view;
    const exact = this.filter && model.named(this.filter); // 7 would otherwise be lost among 17, 70 and the rest
    const wanted = (key) => (exact ? model.nodes.get(key).name === this.filter : model.nodes.get(key).name.toLowerCase().includes(this.filter.toLowerCase()));
    const nodes = [...model.nodes.values()].filter(({ key }) => wanted(key));
    const edges = [...model.edges.values()].filter(({ source, target }) => wanted(source) || wanted(target));
    const count = (rows, noun) => `${rows.length > MOST_ROWS ? `the last ${MOST_ROWS} of ` : ""}${rows.length.toLocaleString("en")} ${noun}`;
    const find = input("Find a node", this.filter, (text) => ((this.filter = text), this.view.refresh()), "Find a node");
    return [
      group("div", "gv-fields", [find, words(`Showing ${count(nodes, "nodes")} and ${count(edges, "edges")}, newest first`, "gv-dim")]),
      group("div", "gv-sheets", [
        group("div", "gv-sheet", [group("table", "", this.nodeRows(nodes.slice(-MOST_ROWS).reverse()))]),
        group("div", "gv-sheet", [group("table", "", this.edgeRows(edges.slice(-MOST_ROWS).reverse()))]),
      ]),
    ];
  }

  /** The edit that adds a node with this name, at a free spot of a spiral in the middle of the view. @param {string} name @param {number} [later] */
  newNode(name, later = 0) {
    const { model, picture } = this.view;
    const { left, right, top, bottom } = picture.area;
    const spots = Array.from({ length: 60 }, (_, turn) => ({
      x: (left + right) / 2 + 56 * Math.sqrt(turn) * Math.cos(2.4 * turn),
      y: (top + bottom) / 2 + ((bottom - top) / 16) * Math.sqrt(turn) * Math.sin(2.4 * turn),
    }));
    const free = spots.filter(({ x, y }) => !picture.nodesIn({ x: x - 40, y: y - 40 }, { x: x + 40, y: y + 40 }).length);
    return model.newNode(picture.unproject(free[4 * later] ?? spots[(model.nodes.size + later) % spots.length]), name);
  }

  /** The edits that join two nodes by name, adding those that don't exist. @param {(string | {key: string})[]} ends @param {number} [weight] */
  joining(ends, weight) {
    const added = [];
    const [source, target] = ends.map((end) => {
      const found = typeof end === "string" ? (this.view.model.named(end) ?? added.find(({ id }) => id === end)) : end;
      if (!found) added.push(this.newNode(end, added.length));
      return (found ?? added.at(-1)).key;
    });
    return [...added, { op: "connect", source, target, weight }];
  }

  /** @param {import("./model.js").Node[]} nodes */
  nodeRows(nodes) {
    const { view } = this;
    const { features, target } = view.model;
    const edit = (one) => view.commit([one]);
    const heading = (name) => group("span", "gv-field", [words(name, "gv-name"), button("×", `Remove the feature ${name}`, () => edit({ op: "remove_feature", name }))]);
    const add = (name) => (name && !view.model.named(name) ? edit(this.newNode(name)) : view.select(name ? [view.model.named(name).key] : []));
    const addFeature = input("Add a feature", "", (name) => name && edit({ op: "add_feature", name }), "+ feature");
    return [
      row([words("node"), words(target), ...features.map(heading), addFeature], "head", "th"),
      row([input("Add a node", "", add, "+ node")], "new"),
      ...nodes.map((node) => {
        const [{ key, name }, keys] = [node, [node.key]];
        const value = (feature) => input(`${feature} of ${name}`, valueOf(node, feature), (text) => edit({ op: "set_feature", keys, name: feature, value: text }));
        const cells = [
          input(`Name of ${name}`, name, (text) => edit({ op: "rename", key, name: text })),
          input(`${target} of ${name}`, node.label, (label) => edit({ op: "paint", keys, label })),
          ...features.map(value),
          button("×", `Delete node ${name}`, () => edit({ op: "remove", keys })),
        ];
        return row(cells, key);
      }),
    ];
  }

  /** @param {import("./model.js").Edge[]} edges */
  edgeRows(edges) {
    const { view } = this;
    const finish = (name) => {
      const ends = [this.newSource, name];
      if (!ends.every(Boolean)) return;
      this.newSource = "";
      view.commit(this.joining(ends));
      view.host.querySelector('[aria-label="New edge from"]').focus();
    };
    const begin = input("New edge from", this.newSource, (name) => (this.newSource = name), "+ from");
    return [
      row([words("from"), words("to"), words("weight"), false], "head", "th"),
      row([begin, input("New edge to", "", finish, "to")], "new"),
      ...edges.map((edge) => {
        const { source, target, weight } = edge;
        const ends = [source, target].map((key) => view.model.nodes.get(key));
        const name = `${ends[0].name} to ${ends[1].name}`;
        const cut = { op: "disconnect", source, target };
        const end = (label, place) =>
          input(`${label} of ${name}`, ends[place].name, (text) => view.commit(text ? [cut, ...this.joining(ends.with(place, text), weight)] : []));
        const cells = [
          end("Start", 0),
          end("End", 1),
          input(`Weight of ${name}`, String(weight), (text) => view.commit([{ op: "connect", source, target, weight: text || 1 }])),
          button("×", `Delete edge ${name}`, () => view.commit([cut])),
        ];
        return row(cells, edgeKey(edge));
      }),
    ];
  }
}
