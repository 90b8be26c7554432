// How close together a picture's nodes lie.

const MOST_NODES = 1000; // more are drawn as dots anyway

/** @type {WeakMap<Float32Array, number>} */
const gaps = new WeakMap();

/** The median distance from a node to its nearest other. @param {Float32Array} positions x and y of each node */
export function typicalGap(positions) {
  const count = positions.length / 2;
  if (count < 2 || count > MOST_NODES) return Infinity;
  if (!gaps.has(positions)) {
    const nearest = new Float32Array(count).fill(Infinity);
    for (let a = 0; a < count; a++) {
      for (let b = 0; b < a; b++) {
        const squared = (positions[2 * a] - positions[2 * b]) ** 2 + (positions[2 * a + 1] - positions[2 * b + 1]) ** 2;
        nearest[a] = Math.min(nearest[a], squared);
        nearest[b] = Math.min(nearest[b], squared);
      }
    }
    gaps.set(positions, Math.sqrt(nearest.sort()[count >> 1]));
  }
  return gaps.get(positions) ?? Infinity;
}

/**
 * Whether a line of text would lie on the centre of a node.
 * @param {{x: number, y: number, half: number}} box its middle, and half its width @param {Float32Array} screen x and y of each node
 */
export function coversNode({ x, y, half }, screen) {
  for (let i = 0; i < screen.length; i += 2) if (Math.abs(screen[i] - x) < half && Math.abs(screen[i + 1] - y) < 8) return true;
  return false;
}
