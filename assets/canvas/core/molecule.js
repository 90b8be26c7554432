// What makes a graph look like molecules: atoms that suit their bonds' length, bond orders, and element symbols.

import { css, inkOn, newPath } from "./surface.js";

const LARGEST = 15;
const AROMATIC = 4;

/**
 * Each atom's radius: a share of its shortest bond on the screen. One without bonds is as large as the one before it.
 * @param {Float32Array} screen @param {ArrayLike<number>} ends
 */
export function atomRadii(screen, ends) {
  const radii = new Float32Array(screen.length / 2).fill(Infinity);
  const count = ends.length / 2;
  for (let edge = 0; edge < count; edge++) {
    const [a, b] = [ends[edge], ends[count + edge]];
    const radius = Math.min(LARGEST, 0.3 * Math.hypot(screen[2 * a] - screen[2 * b], screen[2 * a + 1] - screen[2 * b + 1]));
    if (a !== b) for (const atom of [a, b]) radii[atom] = Math.min(radii[atom], Math.max(radius, 1.5));
  }
  radii.forEach((radius, atom) => {
    if (radius === Infinity) radii[atom] = radii[atom - 1] ?? LARGEST / 2;
  });
  return radii;
}

/**
 * A line for each order of a bond. An aromatic one has a solid line and a dashed one.
 * @param {CanvasRenderingContext2D} context @param {import("./renderer.js").Frame} frame
 * @param {ArrayLike<number>} ends @param {ArrayLike<number>} orders
 */
export function paintBonds(context, { screen, radii, theme, unit }, ends, orders) {
  const [solid, dashed] = [newPath(context), newPath(context)];
  for (let edge = 0; edge < orders.length; edge++) {
    const [a, b] = [ends[edge], ends[orders.length + edge]];
    const [x, y, dx, dy] = [screen[2 * a], screen[2 * a + 1], screen[2 * b] - screen[2 * a], screen[2 * b + 1] - screen[2 * a + 1]];
    const lines = orders[edge] === AROMATIC ? 2 : orders[edge];
    const gap = Math.max(2, 0.45 * radii[a]) / (Math.hypot(dx, dy) || 1);
    for (let line = 0; line < lines; line++) {
      const aside = (line - (lines - 1) / 2) * gap;
      const path = orders[edge] === AROMATIC && line ? dashed : solid;
      path.moveTo(x + dy * aside, y - dx * aside);
      path.lineTo(x + dx + dy * aside, y + dy - dx * aside);
    }
  }
  Object.assign(context, { strokeStyle: css(theme.ink, 0.7), lineWidth: Math.max(0.8, unit / 8) });
  context.stroke(solid);
  context.setLineDash([3, 2]);
  context.stroke(dashed);
  context.setLineDash([]);
}

/**
 * A symbol inside each atom that is large enough. Of smaller ones, all but carbon are written over their place.
 * @param {CanvasRenderingContext2D} context @param {import("./renderer.js").Frame} frame @param {string[]} symbols
 */
export function paintSymbols(context, { screen, radii, colors, theme }, symbols) {
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 2.5, strokeStyle: css(theme.paper) });
  symbols.forEach((symbol, atom) => {
    const [x, y, inside] = [screen[2 * atom], screen[2 * atom + 1] + 0.5, radii[atom] >= 7];
    if (!inside && (symbol === "C" || radii[atom] < 2)) return;
    context.font = `600 ${inside ? Math.min(14, radii[atom] * (symbol.length > 2 ? 0.8 : 1.2)) : 9}px ${theme.font}`;
    context.fillStyle = inside ? inkOn(colors.subarray(3 * atom, 3 * atom + 3)) : css(theme.ink);
    if (!inside) context.strokeText(symbol, x, y);
    context.fillText(symbol, x, y);
  });
}
