// @ts-nocheck
// The editor's toolbar, and the strip in which the selection is named, weighted and given features.

import { button, group, input, words } from "./controls.js";
import { edgeKey, valueOf } from "./model.js";

/**
 * @typedef {import("./editor.js").default} View
 * @typedef {import("./controls.js").Control} Control
 */

/** @param {string} color @param {string} [kind] @returns {Control} */
const swatch = (color, kind = "dot") => ({ tag: "i", className: `gv-swatch gv-${kind}`, color });

/** @param {string[]} taken */
function freeClass(taken) {
  const names = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ", ...taken.map((_, place) => `class ${place + 1}`)];
  return names.find((name) => !taken.includes(name));
}

/** @param {View} view @returns {Control[]} */
export function toolbar(view) {
  const { model, scene } = view;
  const pressed = (on) => ({ ariaPressed: String(on) });
  const tool = (name, text, title) => button(text, title, () => view.take(name), pressed(view.tool === name));
  const brush = (place, content, title) => button(content, title, () => view.take("paint", place), pressed(view.tool === "paint" && view.brush === place));
  const addClass = () => (view.commit([{ op: "add_class", name: freeClass(model.classes) }]), view.take("paint", model.classes.length));
  // Where the names would not fit, only the brush in hand shows its own.
  const roomy = model.classes?.reduce((width, name) => width + 45 + 7 * name.length, 590) < view.surface.width;
  const named = (place) => roomy || (view.tool === "paint" && view.brush === place);
  const waiting = view.outbox.steps.length > 0;
  return [
    group("div", "gv-set", [tool("draw", "Draw", "Draw (D)"), tool("select", "Move", "Move and select (M)"), tool("erase", "Erase", "Erase (E)")]),
    group("div", "gv-set gv-brushes", !model.classes ? [] : [
      ...model.classes.map((name, place) => brush(place, [swatch(scene.colors[place]), ...(named(place) ? [words(name, "gv-name")] : [])], `Paint ${name}`)),
      brush(-1, [swatch(scene.unknown), words("none")], "Take the class away"),
      button("+", "Add a class", addClass),
    ]),
    group("div", "gv-set gv-last", [
      button("Directed", "Directed edges", () => view.commit([{ op: "direct", directed: !model.directed }]), pressed(model.directed)),
      button("Tables", "Tables of nodes and edges", () => view.toggleTables(), pressed(view.tables.open)),
    ]),
    group("div", "gv-set", [
      button("Undo", "Undo (Ctrl+Z)", () => view.commit("undo"), { disabled: !scene.undoable && !waiting }),
      button("Redo", "Redo (Ctrl+Shift+Z)", () => view.commit("redo"), { disabled: !scene.redoable && !waiting }),
    ]),
  ];
}

/** @param {string} label @param {string} value @param {(text: string) => void} changed @param {string} [placeholder] */
const field = (label, value, changed, placeholder) =>
  group("label", "gv-field", [words(label, "gv-dim gv-name"), input(label, value, changed, placeholder)]);

/** @param {View} view @returns {Control[]} */
function nodeFields(view) {
  const { model } = view;
  const keys = [...view.selected];
  const nodes = keys.map((key) => model.nodes.get(key));
  const [key] = keys;
  const edit = (one) => view.commit([one]);
  const shared = (label, read, changed) => {
    const values = new Set(nodes.map(read));
    return field(label, values.size > 1 ? "" : [...values][0], changed, values.size > 1 ? "mixed" : "none");
  };
  const looped = Boolean(model.edge(key, key));
  const loop = () => edit({ op: looped ? "disconnect" : "connect", source: key, target: key });
  return [
    button("Delete", "Delete the selection", () => view.removeSelection()),
    keys.length === 1 && button("Loop", "Self-loop", loop, { ariaPressed: String(looped) }),
    keys.length > 1 ? words(`${keys.length} nodes`, "", "strong") : field("Name", nodes[0].name, (name) => edit({ op: "rename", key, name })),
    shared(model.target, (node) => node.label, (label) => edit({ op: "paint", keys, label })),
    ...model.features.map((name) => shared(name, (node) => valueOf(node, name), (value) => edit({ op: "set_feature", keys, name, value }))),
    { ...input("New feature", "", (name) => name && edit({ op: "add_feature", name }), "+ new feature"), key: "new" },
  ];
}

/** @param {View} view @param {import("./model.js").Edge} edge @returns {Control[]} */
function edgeFields(view, { source, target, weight }) {
  const { model } = view;
  const back = { source: target, target: source };
  const reverse = () => (view.commit([{ op: "disconnect", source, target }, { op: "connect", ...back, weight }]), view.select([], edgeKey(back)));
  return [
    button("Delete", "Delete the selection", () => view.removeSelection()),
    words(`${model.nodes.get(source).name} ${model.directed ? "→" : "–"} ${model.nodes.get(target).name}`, "gv-name", "strong"),
    field("Weight", String(weight), (text) => view.commit([{ op: "connect", source, target, weight: text || 1 }])),
    model.directed && button("Reverse", "Reverse the edge", reverse, { disabled: Boolean(model.edge(target, source)) }),
  ];
}

/** The selection's fields, or else how to use the tool in hand. @param {View} view @param {string} hint @returns {Control[]} */
export function inspector(view, hint) {
  const edge = view.model.edges.get(view.selectedEdge);
  if (view.selected.size) return [group("div", "gv-fields", nodeFields(view), `nodes ${[...view.selected]}`)];
  if (edge) return [group("div", "gv-fields", edgeFields(view, edge), `edge ${view.selectedEdge}`)];
  const old = view.tool === "paint" ? view.model.classes?.[view.brush] : undefined;
  const naming = old !== undefined && field("Class name", old, (name) => view.commit([{ op: "rename_class", old, new: name }]));
  return [group("div", "gv-fields", [naming, words(hint, "gv-dim")], `hint ${view.tool} ${view.brush}`)];
}
