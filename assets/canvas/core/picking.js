// @ts-nocheck
// Which nodes a pointer means.

/**
 * The node under a point, or −1. Small nodes are given a few pixels of grace.
 * @param {Float32Array} screen x and y of each node @param {Float32Array} radii @param {{x: number, y: number}} at
 */
export function nodeAt(screen, radii, at) {
  let [best, nearest] = [-1, Infinity];
  for (let node = 0; node < radii.length; node++) {
    const [dx, dy] = [screen[2 * node] - at.x, screen[2 * node + 1] - at.y];
    const squared = dx * dx + dy * dy;
    if (squared < nearest && squared <= (radii[node] + 5) ** 2) [best, nearest] = [node, squared];
  }
  return best;
}

/** The nodes inside an outline, by the even-odd rule. @param {Float32Array} screen @param {{x: number, y: number}[]} outline */
export function nodesInside(screen, outline) {
  const found = [];
  for (let node = 0; 2 * node < screen.length; node++) {
    const [x, y] = [screen[2 * node], screen[2 * node + 1]];
    let inside = false;
    for (let i = 0, j = outline.length - 1; i < outline.length; j = i++) {
      const [a, b] = [outline[i], outline[j]];
      if (a.y > y !== b.y > y && x < a.x + ((b.x - a.x) * (y - a.y)) / (b.y - a.y)) inside = !inside;
    }
    if (inside) found.push(node);
  }
  return found;
}
