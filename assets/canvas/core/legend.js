// @ts-nocheck
// The key to a picture, as a strip of text above it. Entries also carry their swatch or ramp as data, for paper.js.

import { clipPath, coloursKinds, shapeNames } from "./shapes.js";
import { brief, element } from "./surface.js";

const MOST_ENTRIES = 12;

/** @param {string} kind a class of canvas.css @param {string} text @param {string} [color] */
export function entry(kind, text, color) {
  const swatch = element("i", `gv-swatch gv-${kind}`, kind === "cross" ? "✕" : "");
  if (color) swatch.style.color = color;
  const made = element("span", "gv-entry");
  made.append(swatch, element("span", "gv-name", text));
  return Object.assign(made, { swatch: { kind, color }, words: text });
}

/** @param {string[]} names of the kinds @param {string[]} [colors] theirs, if nodes are coloured by kind too @returns {HTMLElement[]} */
function kindEntries(names, colors) {
  return names.map((name, shape) => {
    const made = entry("shape", name, colors?.[shape]);
    made.firstChild.style.clipPath = clipPath(shape);
    made.swatch.shape = shape;
    return made;
  });
}

/** @param {import("../scenes/graph.js").Fill} fill @param {number} most @returns {HTMLElement[]} */
function fillEntries(fill, most) {
  if (fill.range) {
    const ramp = { colors: fill.colors.slice(0, -1), low: brief(fill.range[0]), high: brief(fill.range[1]) };
    const bar = element("i", "gv-ramp");
    bar.style.background = `linear-gradient(to right, ${ramp.colors.join(",")})`;
    const made = element("span", "gv-entry");
    made.append(ramp.low, bar, ramp.high);
    return [Object.assign(made, { ramp })];
  }
  const names = fill.names ?? [];
  const entries = names.slice(0, most).map((name, index) => entry("dot", name, fill.colors[index]));
  return names.length > most ? [...entries, element("span", "gv-dim", `and ${names.length - most} more`)] : entries;
}

/** @param {import("../scenes/graph.js").Scene} scene @param {number} [most] classes that are listed @returns {HTMLElement[]} */
export function graphLegend({ title, fill, kinds, edges, marks, links, legend }, most = MOST_ENTRIES) {
  const heading = title ?? fill.title;
  const entries = heading ? [element("strong", "gv-name", heading)] : [];
  if (legend === false) return entries;
  const byKind = coloursKinds({ kinds, fill }) && kinds.names.length <= most;
  entries.push(...(byKind ? kindEntries(kinds.names, fill.colors) : fillEntries(fill, most)));
  if (kinds && !byKind) entries.push(...kindEntries(shapeNames(kinds.names)));
  // Another kind of scene may have an array for its edges, whose fill is a method.
  if (edges?.fill?.names) entries.push(...edges.fill.names.map((name, index) => entry("line", name, edges.fill.colors[index])));
  if (marks?.ring) entries.push(entry("ring", marks.ring));
  if (marks?.cross) entries.push(entry("cross", marks.cross));
  if (links) entries.push(entry("dashed", links.name, links.color));
  return entries;
}

/** Replace the strip's entries only if they differ, as most updates leave them alone. @param {HTMLElement} strip @param {HTMLElement[]} entries */
export function showLegend(strip, entries) {
  const same = entries.length === strip.children.length && entries.every((made, i) => made.isEqualNode(strip.children[i]));
  if (!same) strip.replaceChildren(...entries);
}
