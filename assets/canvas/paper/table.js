// @ts-nocheck
// A table for paper. On screen it is HTML that scrolls and cuts names short; here it is drawn, with every row in full.

import { css } from "../core/surface.js";
import { channels, tint, written } from "../scenes/table.js";

const ROW = 22;
const PADDING = 6;
const BAR_WIDTH = 130;
const VECTOR_WIDTH = 380;
const DOT = 16;
const ACCENT = "#5b5bd6";

/** @param {import("../scenes/table.js").Column} column @param {number} row */
function wordsOf({ style, values, unit, texts }, row) {
  return style === "text" ? values[row] : style === "vector" ? "" : (texts?.[row] ?? written(values[row], unit));
}

/** Returns its box. @param {CanvasRenderingContext2D} context @param {import("../scenes/table.js").Scene} scene @param {import("../core/surface.js").Theme} theme */
export function paintTable(context, { columns, strong = [], signs }, theme) {
  const rows = Array.from(columns[0]?.values ?? [], (_, row) => row);
  const top = columns.some(({ heading }) => heading) ? ROW : 0;
  let left = 0;
  context.textBaseline = "middle";
  for (const column of columns) {
    const { heading, style, colors } = column;
    context.font = `${strong.length ? 600 : 400} 13px ${theme.font}`;
    const dot = style === "text" && colors ? DOT : 0;
    const widths = [heading, ...rows.map((row) => wordsOf(column, row))].map((words) => dot + context.measureText(words).width);
    const width = 2 * PADDING + Math.max({ bar: BAR_WIDTH, vector: VECTOR_WIDTH }[style] ?? 0, ...widths);
    const [textAlign, x] = { number: ["right", width - PADDING], heat: ["center", width / 2] }[style] ?? ["left", PADDING];
    Object.assign(context, { font: `12px ${theme.font}`, fillStyle: css(theme.ink, 0.75), textAlign });
    context.fillText(heading, left + x, ROW / 2);
    for (const row of rows) {
      const y = top + row * ROW;
      paintShapes(context, column, row, { left, top: y, width }, signs, theme);
      Object.assign(context, { font: `${strong.includes(row) ? 600 : 400} 13px ${theme.font}`, fillStyle: css(theme.ink), textAlign });
      context.fillText(wordsOf(column, row), left + x + (style === "bar" ? 5 : colors?.[row] ? dot : 0), y + ROW / 2);
    }
    left += width;
  }
  context.fillStyle = css(theme.ink, 0.35);
  for (const row of new Set([0, ...strong, rows.length])) context.fillRect(0, top + row * ROW - 0.4, left, 0.8);
  return { left: 0, top: -1, right: left, bottom: top + rows.length * ROW + 1 };
}

/**
 * What a cell has besides its words.
 * @param {CanvasRenderingContext2D} context @param {import("../scenes/table.js").Column} column @param {number} row
 * @param {{left: number, top: number, width: number}} cell @param {string[]} signs @param {import("../core/surface.js").Theme} theme
 */
function paintShapes(context, { style, values, shades, colors, full, middle = 0 }, row, { left, top, width }, signs, theme) {
  const [value, inner] = [values[row], width - 2 * PADDING];
  const band = (fillStyle, from, share) => Object.assign(context, { fillStyle }).fillRect(left + PADDING + from * inner, top + 3, share * inner, ROW - 6);
  if (style === "text" && colors?.[row]) {
    context.fillStyle = colors[row];
    context.beginPath();
    context.arc(left + PADDING + 5, top + ROW / 2, 5, 0, 2 * Math.PI);
    context.fill();
  } else if (style === "heat") {
    context.fillStyle = tint(((shades?.[row] ?? value) - middle) / (full - middle), signs);
    context.fillRect(left, top, width, ROW);
  } else if (style === "bar") {
    band(css(theme.ink, 0.05), 0, 1);
    context.globalAlpha = 0.45;
    band(colors?.[row] || ACCENT, 0, Math.max(0, Math.min(1, value / full || 0)));
    context.globalAlpha = 1;
  } else if (style === "vector") {
    channels(value, full).forEach(({ words, share }, channel) => {
      band(tint(share, signs), channel / value.length, 1 / value.length);
      Object.assign(context, { font: `12px ${theme.font}`, fillStyle: css(theme.ink), textAlign: "center" });
      context.fillText(words, left + PADDING + ((channel + 0.5) * inner) / value.length, top + ROW / 2);
    });
  }
}
