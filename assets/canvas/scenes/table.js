// @ts-nocheck
// A small table that can be updated many times a second: names, numbers, bars, shaded cells and whole vectors.

import { downloadButtons } from "../core/download.js";
import { brief, css, element, rgbOf } from "../core/surface.js";

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {"text" | "number" | "bar" | "heat" | "vector"} style
 * @property {ArrayLike<any>} values one for each row
 * @property {string[]} [colors] of a dot before the text, or of the bar
 * @property {number} [full] the value that fills a bar or saturates a cell
 * @property {ArrayLike<number>} [shades] what shades the cells, if not their values
 * @property {string[]} [texts] what each bar says, if not its value
 * @property {number} [middle] the value that leaves a cell blank; below it, cells turn blue
 * @property {"percent" | "times"} [unit]
 *
 * @typedef {object} Scene
 * @property {string} title
 * @property {Column[]} columns
 * @property {string[]} [keys] what a click on each row reports; an empty one makes the row plain
 * @property {boolean} [cells] a click on a cell after the first column reports its row and its column
 * @property {number[]} [strong] rows that sum up those above
 * @property {string} [note]
 * @property {string[]} signs the colours of negative and of positive values
 */

const MOST_WRITTEN = 8; // a longer vector shows its numbers on hover

/** @param {number} value @param {Column["unit"]} [unit] */
export function written(value, unit) {
  if (!Number.isFinite(value)) return "";
  if (unit === "percent") return `${(100 * value).toFixed(value > 0.99 && value < 0.9995 ? 1 : 0)}%`;
  return unit === "times" ? `${value.toFixed(value < 10 ? 2 : 0)}×` : brief(value);
}

/** @param {number} share from −1 to 1 @param {string[]} signs */
export const tint = (share, signs) => css(rgbOf(signs[share < 0 ? 0 : 1]), 0.75 * Math.min(1, Math.abs(share) || 0));

/** What each cell of a vector says, and how deeply it is shaded. @param {Float32Array} values @param {number} full */
export function channels(values, full) {
  return Array.from(values, (value) => {
    const short = Math.abs(value) < 100 ? value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−") : brief(value);
    return { words: values.length <= MOST_WRITTEN ? short : "", share: Math.sign(value) * Math.sqrt(Math.abs(value) / full) };
  });
}

/** @param {Float32Array} values @param {number} full @param {string[]} signs */
function strip(values, full, signs) {
  const made = element("div", "gv-vector");
  channels(values, full).forEach(({ words, share }, channel) => {
    const cell = made.appendChild(element("span", "", words));
    cell.title = `channel ${channel + 1}: ${brief(values[channel])}`;
    cell.style.background = tint(share, signs);
  });
  return made;
}

/** @param {Column} column @param {number} row @param {string[]} signs */
function cellOf({ style, values, shades = values, colors, full, middle = 0, unit, texts }, row, signs) {
  const [cell, value] = [element("td", `gv-cell-${style}`), values[row]];
  if (style === "vector") {
    cell.append(strip(value, full, signs));
  } else if (style === "text") {
    if (colors?.[row]) cell.appendChild(element("i", "gv-swatch gv-dot")).style.color = colors[row];
    cell.append((cell.title = value));
  } else if (style === "bar") {
    const bar = cell.appendChild(element("div", "gv-bar"));
    bar.style.setProperty("--share", `${100 * Math.min(1, value / full || 0)}%`);
    if (colors) bar.style.setProperty("--color", colors[row]);
    bar.append(element("span", "", texts?.[row] ?? written(value, unit)));
  } else {
    cell.textContent = written(value, unit);
    if (style === "heat") cell.style.background = tint((shades[row] - middle) / (full - middle), signs);
  }
  return cell;
}

export default class TableView {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.host = host;
    this.title = element("strong", "gv-table-title");
    this.table = element("table", "gv-table");
    this.note = element("div", "gv-table-note");
    const scroller = element("div", "gv-scroll");
    scroller.append(this.table);
    host.replaceChildren(this.title, scroller, this.note, downloadButtons(host));
    // Rows are replaced during training, perhaps between the two halves of a click, so the press is what counts.
    const choose = ({ target }) => {
      const [key, cell] = [target.closest("tr")?.dataset.key, target.closest("td")?.dataset.cell];
      if (key || cell) emit(cell ? { cell: cell.split(" ").map(Number) } : { key });
    };
    this.table.onpointerdown = (event) => event.button === 0 && event.pointerType === "mouse" && choose(event);
    this.table.onpointerup = (event) => event.pointerType !== "mouse" && choose(event);
    this.table.onkeydown = (event) => event.key === "Enter" && choose(event);
  }

  /** @param {Scene} scene */
  update(scene) {
    const { columns, keys, strong = [], signs } = (this.scene = scene);
    const head = element("tr", "");
    for (const { heading, style } of columns) head.appendChild(element("th", `gv-cell-${style}`, heading)).title = heading;
    const rows = Array.from(columns[0]?.values ?? [], (_, row) => {
      const line = element("tr", strong.includes(row) ? "gv-strong" : "");
      if (keys?.[row]) [line.dataset.key, line.tabIndex] = [keys[row], 0];
      line.append(...columns.map((column) => cellOf(column, row, signs)));
      for (const cell of scene.cells ? [...line.cells].slice(1) : []) [cell.dataset.cell, cell.tabIndex] = [`${row} ${cell.cellIndex}`, 0];
      return line;
    });
    this.table.replaceChildren(...(columns.some(({ heading }) => heading) ? [head] : []), ...rows);
    this.table.style.setProperty("--rows", String(this.table.children.length));
    this.title.textContent = scene.title;
    this.note.textContent = scene.note ?? "";
    this.host.dataset.drawn = "true";
  }

  destroy() {}
}
