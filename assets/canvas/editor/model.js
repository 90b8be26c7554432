// @ts-nocheck
// The drawing as the editor shows it: the server's, with the edits that it hasn't confirmed yet laid over it.
// gnnviz/graphs/edits.py decides what an edit does. The versions here only keep the hand from waiting for it.

/**
 * @typedef {{key: string, name: string, x: number, y: number, label: string, values: [string, number | string][]}} Node
 * @typedef {{source: string, target: string, weight: number}} Edge
 * @typedef {{op: string, [argument: string]: any}} Edit
 *
 * @typedef {object} Scene
 * @property {string} draft
 * @property {number} revision grows with every step
 * @property {Record<string, number>} received the number of each sender's last step that this scene includes
 * @property {number} framing the drawing is fitted into view when this changes
 * @property {Node[]} nodes
 * @property {Edge[]} edges
 * @property {boolean} directed
 * @property {string} target what the labels are called
 * @property {string[]} [classes] absent if labels are numbers
 * @property {string[]} features
 * @property {string[]} colors of the classes
 * @property {string[]} ramp for numbers
 * @property {string} unknown the colour of a node with no label
 * @property {number} undoable
 * @property {number} redoable
 */

/** @param {{source: string, target: string}} edge */
export const edgeKey = ({ source, target }) => `${source} ${target}`;

export class Model {
  /** @param {Scene} scene @param {Edit[]} edits */
  constructor(scene, edits) {
    this.nodes = new Map(scene.nodes.map((node) => [node.key, node]));
    this.edges = new Map(scene.edges.map((edge) => [edgeKey(edge), edge]));
    this.directed = scene.directed;
    this.target = scene.target;
    this.classes = scene.classes && [...scene.classes];
    this.features = [...scene.features];
    for (const edit of edits) EDITS[edit.op](this, edit);
  }

  /** @param {string} source @param {string} target @returns {Edge | undefined} */
  edge(source, target) {
    const back = this.directed ? undefined : this.edges.get(edgeKey({ source: target, target: source }));
    return this.edges.get(edgeKey({ source, target })) ?? back;
  }

  /** @param {Iterable<string>} keys @param {(node: Node) => Partial<Node>} change */
  change(keys, change) {
    for (const key of keys) {
      const node = this.nodes.get(key);
      if (node) this.nodes.set(key, { ...node, ...change(node) });
    }
  }

  /** The edit that adds a node, by default named by the next number. @param {{x: number, y: number}} place @param {string} [id] @returns {Edit} */
  newNode({ x, y }, id) {
    let last = 0;
    for (const { name } of this.nodes.values()) if (/^\d{1,9}$/.test(name)) last = Math.max(last, Number(name));
    return { op: "add", key: randomKey(), id: id ?? String(last + 1), x, y };
  }

  /** @param {string} name */
  named(name) {
    return [...this.nodes.values()].find((node) => node.name === name);
  }
}

export const randomKey = () => `n${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** @param {Node} node @param {string} feature */
export const valueOf = (node, feature) => String(node.values.findLast(([name]) => name === feature)?.[1] ?? 0);

/** @param {string[] | undefined} names @param {string} name */
const include = (names, name) => name && names && !names.includes(name) && names.push(name);

/** @type {Record<string, (model: Model, edit: Edit) => unknown>} */
const EDITS = {
  add: (model, { key, id, x, y }) => model.nodes.set(key, { key, name: id, x, y, label: "", values: [] }),
  remove(model, { keys }) {
    for (const key of keys) model.nodes.delete(key);
    for (const [key, edge] of model.edges) if (!model.nodes.has(edge.source) || !model.nodes.has(edge.target)) model.edges.delete(key);
  },
  move: (model, { positions }) => model.change(Object.keys(positions), ({ key }) => ({ x: positions[key][0], y: positions[key][1] })),
  rename: (model, { key, name }) => model.change([key], () => ({ name })),
  connect(model, { source, target, weight }) {
    const edge = model.edge(source, target) ?? { source, target, weight: 1 };
    const known = weight !== undefined && Number.isFinite(Number(weight));
    if (model.nodes.has(source) && model.nodes.has(target)) model.edges.set(edgeKey(edge), known ? { ...edge, weight: Number(weight) } : edge);
  },
  disconnect: (model, { source, target }) => model.edges.delete(edgeKey(model.edge(source, target) ?? { source, target })),
  direct: (model, { directed }) => (model.directed = directed),
  paint: (model, { keys, label }) => (include(model.classes, label), model.change(keys, () => ({ label }))),
  add_class: (model, { name }) => include(model.classes, name),
  rename_class(model, edit) {
    if (!edit.new || model.classes.includes(edit.new)) return;
    model.classes = model.classes.map((name) => (name === edit.old ? edit.new : name));
    model.change(model.nodes.keys(), ({ label }) => ({ label: label === edit.old ? edit.new : label }));
  },
  add_feature: (model, { name }) => include(model.features, name),
  remove_feature: (model, { name }) => (model.features = model.features.filter((other) => other !== name)),
  set_feature: (model, { keys, name, value }) => model.change(keys, ({ values }) => ({ values: [...values, [name, value]] })),
};
