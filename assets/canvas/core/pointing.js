// @ts-nocheck
// Tells the views of one graph which nodes the pointer is on in any of them, without a trip to the server.

/** @typedef {{scene?: {identity?: string}, surface: import("./surface.js").Surface}} View */

/** @type {Map<View, (nodes: number[]) => void>} */
const followers = new Map();

/** @param {View} view @param {(nodes: number[]) => void} take @returns {() => void} stops following */
export function follow(view, take) {
  followers.set(view, take);
  return () => (point(view, []), followers.delete(view));
}

/** @param {View} from @param {number[]} nodes */
export function point(from, nodes) {
  for (const [view, take] of followers) {
    if (view === from || view.scene?.identity !== from.scene?.identity) continue;
    take(nodes);
    view.surface.request();
  }
}
