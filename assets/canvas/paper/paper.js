// @ts-nocheck
// A view as a figure for a paper: dark on white whatever the theme, cropped to its picture, under its whole legend.

import { graphLegend } from "../core/legend.js";
import { traceShape } from "../core/shapes.js";
import { paintTable } from "./table.js";
import { css, element } from "../core/surface.js";
import { SvgContext, svgElement } from "./svg.js";

/** A file can't use the page's own font. @type {import("../core/surface.js").Theme} */
export const PAPER = { ink: [27, 31, 42], paper: [255, 255, 255], font: "Helvetica, Arial, sans-serif", printed: true };

const MARGIN = 10;
const LINE = 19;
// A small panel is drawn at least this large, so that its axes have room for their titles.
const LEAST_WIDTH = 440;
const LEAST_HEIGHT = 290;
const MOST_ENTRIES = 60;
const RAMP_WIDTH = 120;

/** The text of an SVG file. @param {object} view a table, or any view that has a surface */
export function printed(view) {
  const [key, picture, foot] = [new SvgContext(), new SvgContext(), new SvgContext()];
  const box = view.surface ? paintView(picture, view) : paintTable(picture, view.scene, PAPER);
  const entries = entriesOf(view);
  const room = Math.max(box.right - box.left, LEAST_WIDTH);
  const above = paintKey(key, entries, room);
  const below = paintNote(foot, view.scene.note ?? "", room);
  const inner = Math.max(box.right - box.left, key.bounds.right, foot.bounds.right);
  const [width, height] = [inner, above + box.bottom - box.top + below].map((side) => Math.ceil(side + 2 * MARGIN));
  const placed = (context, id, x, y) => svgElement("g", { id, transform: `translate(${Math.round(MARGIN + x)} ${Math.round(MARGIN + y)})` }, context.root);
  const file = svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svgElement("title", {}, view.surface?.canvas.ariaLabel ?? view.scene.title),
    svgElement("rect", { id: "background", width, height, fill: "#fff" }),
    placed(picture, "picture", (inner - box.right - box.left) / 2, above - box.top),
    placed(key, "legend", 0, 0),
    placed(foot, "note", 0, above + box.bottom - box.top),
  );
  return new XMLSerializer().serializeToString(file);
}

/** Draws it, and returns the part that has anything on it. @param {SvgContext} context @param {object} view */
function paintView(context, view) {
  const { surface } = view;
  const { theme, width, height } = surface;
  const top = view.legend?.offsetHeight ?? 0;
  const frame = { left: 0, top, right: Math.max(width, LEAST_WIDTH), bottom: Math.max(height, top + LEAST_HEIGHT) };
  context.rect(0, top, frame.right, frame.bottom - top);
  context.clip();
  Object.assign(surface, { theme: PAPER, width: frame.right, height: frame.bottom });
  try {
    surface.draw(context);
  } finally {
    Object.assign(surface, { theme, width, height });
    surface.request(); // a view keeps the places that it last drew, for the pointer
  }
  const { bounds } = context;
  const [left, right] = [Math.max(0, bounds.left - 4), Math.min(frame.right, bounds.right + 4)];
  const [upper, bottom] = [Math.max(top, bounds.top - 4), Math.min(frame.bottom, bounds.bottom + 4)];
  return left < right && upper < bottom ? { left, top: upper, right, bottom } : frame;
}

/** A picture that borrows its neighbour's legend on screen needs its own on paper. @param {object} view @returns {HTMLElement[]} */
function entriesOf(view) {
  const { scene } = view;
  const fill = view.fill ?? scene.fill;
  if (!fill) return view.legend ? [...view.legend.children] : scene.title ? [element("strong", "", scene.title)] : [];
  const entries = graphLegend({ ...scene, fill, legend: true }, MOST_ENTRIES);
  if (scene.title && fill.title && !scene.title.includes(fill.title)) entries.splice(1, 0, element("span", "", `${fill.title}:`));
  return entries;
}

/** @param {SvgContext} context @param {string} text @param {number} room @returns {string[]} */
function wrapped(context, text, room) {
  const fits = (words) => context.measureText(words).width <= room;
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    // Text without spaces, such as Chinese, may break between any two characters.
    const pieces = fits(word) ? [word] : Array.from(new Intl.Segmenter().segment(word), ({ segment }) => segment);
    pieces.forEach((piece, index) => {
      const longer = `${lines.at(-1)}${index ? "" : " "}${piece}`;
      lines.push(lines.length && fits(longer) ? lines.pop() && longer : piece);
    });
  }
  return lines;
}

/** Entries of legend.js, in as many lines as they need. Returns their height. @param {SvgContext} context @param {HTMLElement[]} entries @param {number} room */
function paintKey(context, entries, room) {
  let [x, y] = [0, LINE / 2];
  context.textBaseline = "middle";
  for (const { swatch, ramp, words, textContent, tagName } of entries) {
    context.font = `${tagName === "STRONG" ? 600 : 400} 13px ${PAPER.font}`;
    const lines = ramp ? [ramp.high] : wrapped(context, words ?? textContent, room - 20);
    const lead = ramp ? context.measureText(ramp.low).width + RAMP_WIDTH + 10 : swatch ? (["line", "dashed"].includes(swatch.kind) ? 21 : 15) : 0;
    const width = lead + Math.max(0, ...lines.map((line) => context.measureText(line).width));
    if (x && x + width > room) [x, y] = [0, y + LINE];
    if (swatch) paintSwatch(context, swatch, x, y);
    ramp?.colors.forEach((color, i, { length }) => {
      context.fillStyle = color;
      // Each step reaches under the next, or a viewer would show the seams.
      context.fillRect(x + lead - 5 - RAMP_WIDTH * (1 - i / length), y - 5, (Math.min(2, length - i) * RAMP_WIDTH) / length, 10);
    });
    context.fillStyle = css(PAPER.ink);
    if (ramp) context.fillText(ramp.low, x, y);
    lines.forEach((line, i) => context.fillText(line, x + lead, (y += i ? LINE : 0)));
    x += width + 14;
  }
  return entries.length ? y + LINE / 2 + 4 : 0;
}

/** @param {SvgContext} context @param {{kind: string, color?: string, shape?: number}} swatch @param {number} x @param {number} y */
function paintSwatch(context, { kind, color = css(PAPER.ink), shape = 0 }, x, y) {
  const strokes = { line: [[0, 0, 16, 0]], dashed: [[0, 0, 16, 0]], cross: [[1, -4, 9, 4], [1, 4, 9, -4]] }[kind];
  Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: strokes?.length === 1 ? 2.5 : 1.5 });
  context.setLineDash(kind === "dashed" ? [6, 4] : []);
  context.beginPath();
  if (!strokes) traceShape(context, shape, x + 5, y, kind === "ring" ? 4.3 : 5);
  for (const [x0, y0, x1, y1] of strokes ?? []) (context.moveTo(x + x0, y + y0), context.lineTo(x + x1, y + y1));
  context[["dot", "shape"].includes(kind) ? "fill" : "stroke"]();
}

/** Returns its height. @param {SvgContext} context @param {string} note @param {number} room */
function paintNote(context, note, room) {
  Object.assign(context, { font: `12px ${PAPER.font}`, fillStyle: css(PAPER.ink, 0.75) });
  const lines = wrapped(context, note, room);
  lines.forEach((line, i) => context.fillText(line, 0, 16 * (i + 1)));
  return lines.length && 16 * lines.length + 4;
}
