// @ts-nocheck
// What a tap and a drag do with each of the editor's tools.

/**
 * @typedef {import("./editor.js").default} View
 * @typedef {import("../core/gestures.js").Point} Point
 * @typedef {import("../core/gestures.js").Drag} Drag
 * @typedef {object} Tool
 * @property {string} hint
 * @property {string} cursor
 * @property {(view: View, at: Point, event: PointerEvent) => void} tap
 * @property {(view: View, from: Point, event: PointerEvent) => Drag} drag
 */

// A quick hand moves a little between press and release, and still means a click.
const SLIP_PIXELS = 14;

/** @param {Point} a @param {Point} b */
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {View} view @param {Point} at @param {PointerEvent} event */
function choose(view, at, event) {
  const { node, edge } = view.picture.under(at);
  const nodes = new Set(event.shiftKey ? view.selected : []);
  if (node !== undefined && !nodes.delete(node)) nodes.add(node);
  view.select(nodes, nodes.size ? undefined : edge);
}

/** @param {View} view @param {Point} at */
function addNode(view, at) {
  view.select([]);
  view.commit([view.model.newNode(view.picture.unproject(at))]);
}

/** @param {View} view @param {Point} from @param {() => void} [slipped] what a click would have done @returns {Drag} */
function pan(view, from, slipped) {
  let last = null;
  return {
    move(at) {
      if (!last && apart(from, at) < SLIP_PIXELS) return;
      view.picture.camera.pan(at.x - (last ?? from).x, at.y - (last ?? from).y);
      last = at;
      view.refresh();
    },
    end: () => last || slipped?.(),
  };
}

/** @param {View} view @param {Point} from @param {string} key moves with the whole selection, if it is in it @returns {Drag} */
function move(view, from, key) {
  const nodes = (view.selected.has(key) ? [...view.selected] : [key]).map((one) => view.model.nodes.get(one));
  const start = view.picture.unproject(from);
  const edits = (at) => {
    const { x, y } = view.picture.unproject(at);
    return [{ op: "move", positions: Object.fromEntries(nodes.map((node) => [node.key, [node.x + x - start.x, node.y + y - start.y]])) }];
  };
  return { move: (at) => view.rehearse({ edits: edits(at) }), end: (at) => view.commit(edits(at)) };
}

/** @param {View} view @param {Point} from @returns {Drag} */
function box(view, from) {
  return {
    move: (at) => view.rehearse({ box: [from, at] }),
    end: (at) => (view.rehearse({}), view.select(view.picture.nodesIn(from, at))),
  };
}

/** A drag that ends on empty space makes a node there. @param {View} view @param {string} source @returns {Drag} */
function connect(view, source) {
  return {
    move(at) {
      view.hovered = view.picture.nodeAt(at);
      view.rehearse({ band: { from: source, to: view.hovered === undefined ? at : view.picture.at(view.hovered) } });
    },
    end(at) {
      const target = view.picture.nodeAt(at);
      if (target === source) return view.rehearse({}), view.select([source]);
      const added = target === undefined ? [view.model.newNode(view.picture.unproject(at))] : [];
      view.commit([...added, { op: "connect", source, target: target ?? added[0].key }]);
    },
  };
}

/**
 * A tool that acts on all that it passes over, as one step.
 * @param {(view: View, nodes: string[], edges: import("./model.js").Edge[]) => import("./model.js").Edit[]} editsOf
 * @param {boolean} takesEdges
 */
function sweeping(editsOf, takesEdges) {
  const drag = (view, from) => {
    const [nodes, edges] = [new Set(), new Set()];
    let last = from;
    const sweep = (to) => {
      const steps = Math.ceil(apart(last, to) / 5) || 1; // a fast pointer reports only a few of the places it passed
      for (let step = 0; step <= steps; step++) {
        const at = { x: last.x + ((to.x - last.x) * step) / steps, y: last.y + ((to.y - last.y) * step) / steps };
        const node = view.picture.nodeAt(at);
        const edge = takesEdges && node === undefined && view.picture.edgeAt(at);
        if (node !== undefined) nodes.add(node);
        if (edge) edges.add(edge);
      }
      last = to;
      return nodes.size + edges.size ? editsOf(view, [...nodes], [...edges]) : [];
    };
    return { move: (at) => view.rehearse({ edits: sweep(at) }), end: (at) => view.commit(sweep(at)) };
  };
  return { drag, tap: (view, at) => drag(view, at).end(at) };
}

/** @type {Record<string, Tool>} */
export const TOOLS = {
  draw: {
    hint: "Click to add a node. Drag from a node to connect it. Click a node or an edge to change it.",
    cursor: "crosshair",
    tap(view, at, event) {
      const { node, edge } = view.picture.under(at);
      if (node === undefined && !edge && !event.shiftKey) addNode(view, at);
      else choose(view, at, event);
    },
    drag(view, from, event) {
      const node = view.picture.nodeAt(from);
      if (node === undefined) return event.shiftKey ? box(view, from) : pan(view, from, () => this.tap(view, from, event));
      return event.shiftKey || (view.selected.size > 1 && view.selected.has(node)) ? move(view, from, node) : connect(view, node);
    },
  },
  select: {
    hint: "Drag a node to move it. Drag across empty space to select many; Shift-drag pans.",
    cursor: "default",
    tap: choose,
    drag(view, from, event) {
      const node = view.picture.nodeAt(from);
      return node !== undefined ? move(view, from, node) : event.shiftKey ? pan(view, from) : box(view, from);
    },
  },
  erase: {
    hint: "Click or sweep over nodes and edges to delete them.",
    cursor: "cell",
    ...sweeping((view, keys, edges) => [...edges.map(({ source, target }) => ({ op: "disconnect", source, target })), { op: "remove", keys }], true),
  },
  paint: {
    hint: "Click or sweep over nodes to paint them. One node of each class is enough to press Train.",
    cursor: "cell",
    ...sweeping((view, keys) => [{ op: "paint", keys, label: view.model.classes?.[view.brush] ?? "" }], false),
  },
};
