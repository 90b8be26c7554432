// @ts-nocheck
// A replay's edge weights at one epoch, as arrows and as a table. gnnviz/exports/weight_deltas.py packs them.

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {string} unit what one weight is called
 * @property {string} meaning
 * @property {boolean} learned
 * @property {ArrayLike<number>} ends all sources, and then all targets
 * @property {number} full the weight that a byte of 255 stands for
 * @property {{name: string, changes: Uint8Array}[]} films the mean, and then each head
 */

const MOST_LISTED = 40;

/** Each message's weight as a share of `full`. @param {Layer} layer @param {number} film @param {number} place of the epoch */
export function sharesAt({ ends, films }, film, place) {
  const [{ changes }, count] = [films[film], ends.length / 2];
  const roots = new Uint8Array(count);
  for (let i = 0, end = Math.min(changes.length, (place + 1) * count); i < end; i++) roots[i % count] += changes[i];
  return Float32Array.from(roots, (root) => (root / 255) ** 2);
}

/**
 * The strongest `most` messages between nodes, with all loops and all that a few selected nodes receive.
 * @param {Layer} layer @param {Float32Array} shares @param {number[]} selected @param {number} most
 */
export function arrows({ ends }, shares, selected, most) {
  const count = shares.length;
  const strength = Uint8Array.from(shares, (share) => Math.max(1, Math.round(255 * share)));
  const between = [...shares.keys()].filter((edge) => ends[edge] !== ends[count + edge]);
  const kept = new Set(selected.length <= 5 ? selected : []);
  const priority = shares.map((share, edge) => share + 2 * kept.has(ends[count + edge]));
  for (const edge of between.sort((a, b) => priority[b] - priority[a]).slice(most)) strength[edge] = 0;
  const [shown, all] = [most, between.length].map((number) => number.toLocaleString("en"));
  const note = between.length > most ? `Showing the strongest ${shown} of ${all} messages` : undefined;
  return { edges: { ends, directed: true, messages: true, strength }, note };
}

/**
 * What one node receives, strongest first.
 * @param {Layer} layer @param {Float32Array} shares @param {number} node @param {import("../scenes/graph.js").Scene} graph
 * @param {boolean} part the graph has more nodes than are drawn
 * @returns {import("../scenes/table.js").Scene}
 */
export function received({ ends, full, unit }, shares, node, { names, fill }, part) {
  const all = [...shares.keys()].filter((edge) => ends[shares.length + edge] === node).sort((a, b) => shares[b] - shares[a]);
  const listed = all.slice(0, MOST_LISTED);
  const [sources, values] = [listed.map((edge) => ends[edge]), listed.map((edge) => Number((full * shares[edge]).toPrecision(2)))];
  const notes = [
    all.length > listed.length && `The strongest ${listed.length} of ${all.length}.`,
    all.length ? "Rounded." : "This page has no weights for this node.",
    all.length && part && "Only senders that are drawn.",
  ];
  return {
    title: `What node ${names[node]} receives`,
    columns: [
      { heading: "from", style: "text", values: sources.map((row) => names[row] + (row === node ? " (itself)" : "")), colors: sources.map((row) => fill.colors[fill.index[row]]) },
      { heading: unit, style: "bar", values, full: values[0] },
    ],
    keys: sources.map(String),
    note: notes.filter(Boolean).join(" "),
    signs: [],
  };
}
