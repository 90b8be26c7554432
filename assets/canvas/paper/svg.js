// @ts-nocheck
// Stands in for a canvas's context and writes SVG, so that the code that draws a view on screen also draws its file.
// It has the part of Canvas 2D that the views use, and keeps to SVG 1.1, which every editor and converter reads.

const NAMESPACE = "http://www.w3.org/2000/svg";
const NOT_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;
const STATE = {
  ...{ fillStyle: "#000", strokeStyle: "#000", globalAlpha: 1, globalCompositeOperation: "source-over" },
  ...{ lineWidth: 1, lineCap: "butt", lineJoin: "miter", dashes: [] },
  ...{ font: "10px sans-serif", textAlign: "start", textBaseline: "alphabetic" },
  ...{ matrix: new DOMMatrix(), group: null },
};

/** A real context, which measures text and reads colours. */
const real = document.createElement("canvas").getContext("2d");
const rounded = (value) => Math.round(100 * value) / 100;

/** @param {string} text */
export const xmlSafe = (text) => text.replace(NOT_XML, "\uFFFD");

/** Attributes that are undefined are left out. @param {string} tag @param {object} [attributes] @param {...(Node | string)} children */
export function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS(NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, typeof value === "number" ? String(rounded(value)) : value);
  }
  made.append(...children.map((child) => (typeof child === "string" ? xmlSafe(child) : child)));
  return made;
}

/** Like a Path2D, whose steps can't be read back. */
class Path {
  steps = [];
  /** x and y, in turn, of points that bound it. @type {number[]} */
  corners = [];
  /** Its attributes, for as long as it is one whole circle. @type {object | null} */
  circle = null;

  /** A canvas ignores a step with a number that isn't finite. @param {string} letter @param {number[]} numbers @param {number[]} [corners] */
  step(letter, numbers, corners = numbers) {
    if (!numbers.every(Number.isFinite)) return;
    this.steps.push(letter + numbers.map(rounded).join(" "));
    this.corners.push(...corners);
    this.circle = null;
  }

  moveTo(x, y) {
    this.step("M", [x, y]);
  }

  lineTo(x, y) {
    this.step(this.steps.length ? "L" : "M", [x, y]);
  }

  quadraticCurveTo(...points) {
    this.step("Q", points);
  }

  bezierCurveTo(...points) {
    this.step("C", points);
  }

  closePath() {
    if (this.steps.length) this.step("Z", []);
  }

  rect(x, y, width, height) {
    this.moveTo(x, y);
    for (const corner of [[x + width, y], [x + width, y + height], [x, y + height]]) this.lineTo(...corner);
    this.closePath();
  }

  roundRect(x, y, width, height, radius) {
    const [right, bottom] = [x + width, y + height];
    const turn = (...end) => this.step("A", [radius, radius, 0, 0, 1, ...end], end);
    this.moveTo(x + radius, y);
    (this.lineTo(right - radius, y), turn(right, y + radius));
    (this.lineTo(right, bottom - radius), turn(right - radius, bottom));
    (this.lineTo(x + radius, bottom), turn(x, bottom - radius));
    (this.lineTo(x, y + radius), turn(x + radius, y));
  }

  /** Only whole circles. */
  arc(x, y, radius) {
    const alone = !this.steps.length;
    this.ellipse(x, y, radius, radius);
    if (alone) this.circle = { cx: x, cy: y, r: radius };
  }

  /** Only whole ones, upright. */
  ellipse(x, y, across, up) {
    if (!Number.isFinite(x + y + across + up)) return;
    this.lineTo(x + across, y);
    for (const side of [-1, 1]) this.step("A", [across, up, 0, 0, 1, x + side * across, y], [x + side * across, y + side * up]);
  }
}

let clips = 0;

export class SvgContext {
  constructor() {
    this.root = svgElement("g");
    Object.assign(this, STATE, { group: this.root });
    this.saved = [];
    this.path = new Path();
    /** Around all that has been drawn, clipped or not. */
    this.bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const name of ["moveTo", "lineTo", "closePath", "rect", "roundRect", "arc", "ellipse"]) this[name] = (...numbers) => this.path[name](...numbers);
  }

  newPath() {
    return new Path();
  }

  beginPath() {
    this.path = new Path();
  }

  save() {
    this.saved.push(Object.fromEntries(Object.keys(STATE).map((name) => [name, this[name]])));
  }

  restore() {
    Object.assign(this, this.saved.pop());
  }

  translate(x, y) {
    this.matrix = this.matrix.translate(x, y);
  }

  rotate(radians) {
    this.matrix = this.matrix.rotate((180 * radians) / Math.PI);
  }

  setLineDash(dashes) {
    this.dashes = dashes;
  }

  clip() {
    const id = `clip${++clips}`;
    const inner = svgElement("g", { "clip-path": `url(#${id})` });
    this.group.append(svgElement("clipPath", { id }, svgElement("path", { d: this.path.steps.join(""), transform: this.transform() })), inner);
    this.group = inner;
  }

  fill(path = this.path) {
    this.filled = { path, steps: path.steps.length, shape: this.shape(path, this.paint("fill", this.fillStyle)) };
  }

  /** The outline of what has just been filled joins it, so that a node is one object in an editor. */
  stroke(path = this.path) {
    const { filled } = this;
    if (filled?.path !== path || filled.steps !== path.steps.length) return void this.shape(path, { fill: "none", ...this.pen() });
    for (const { name, value } of svgElement("g", this.pen()).attributes) filled.shape?.setAttribute(name, value);
    this.filled = null;
  }

  fillRect(x, y, width, height) {
    this.box(x, y, width, height, this.paint("fill", this.fillStyle));
  }

  strokeRect(x, y, width, height) {
    this.box(x, y, width, height, { fill: "none", ...this.pen() });
  }

  measureText(text) {
    real.font = this.font;
    return real.measureText(text);
  }

  fillText(text, x, y, most) {
    this.text(text, x, y, most, this.paint("fill", this.fillStyle));
  }

  /** A halo, under the same words. */
  strokeText(text, x, y, most) {
    this.text(text, x, y, most, { fill: "none", "aria-hidden": "true", ...this.pen() });
  }

  /** Text wider than `most` is set smaller. The baseline is moved by hand, since few editors know `dominant-baseline`. */
  text(text, x, y, most = Infinity, paint) {
    const [, weight, pixels, family] = /^(?:(\d+) )?([\d.]+)px (.*)$/.exec(this.font);
    const natural = this.measureText(text).width;
    const [width, size] = [Math.min(natural, most), pixels * Math.min(1, most / natural)];
    const [anchor, share] = { center: ["middle", 0.5], right: ["end", 1] }[this.textAlign] ?? [undefined, 0];
    if (this.textBaseline === "middle") y += 0.33 * size;
    const font = { "font-family": family, "font-size": size, "font-weight": weight >= 600 ? "bold" : undefined };
    const corners = [x - share * width, y - size, x + (1 - share) * width, y + 0.3 * size];
    if (text) this.add("text", { x, y, "text-anchor": anchor, ...font, ...paint }, corners)?.append(xmlSafe(text));
  }

  box(x, y, width, height, paint) {
    const place = { x: Math.min(x, x + width), y: Math.min(y, y + height), width: Math.abs(width), height: Math.abs(height) };
    this.add("rect", { ...place, ...paint }, [x, y, x + width, y + height]);
  }

  /** @param {Path} path @param {object} paint */
  shape({ steps, corners, circle }, paint) {
    if (steps.length > 1) return this.add(circle ? "circle" : "path", { ...(circle ?? { d: steps.join("") }), ...paint }, corners);
  }

  /** @param {string} tag @param {object} attributes @param {number[]} corners */
  add(tag, attributes, corners) {
    if (!corners.every(Number.isFinite)) return;
    const [{ a, b, c, d, e, f }, { bounds }] = [this.matrix, this];
    for (let i = 0; i < corners.length; i += 2) {
      const [x, y] = [a * corners[i] + c * corners[i + 1] + e, b * corners[i] + d * corners[i + 1] + f];
      [bounds.left, bounds.right] = [Math.min(bounds.left, x), Math.max(bounds.right, x)];
      [bounds.top, bounds.bottom] = [Math.min(bounds.top, y), Math.max(bounds.bottom, y)];
    }
    const made = svgElement(tag, { ...attributes, transform: this.transform() });
    this.group[this.globalCompositeOperation === "destination-over" ? "prepend" : "append"](made);
    return made;
  }

  transform() {
    const { a, b, c, d, e, f, isIdentity } = this.matrix;
    return isIdentity ? undefined : `matrix(${[a, b, c, d, e, f].map(rounded).join(" ")})`;
  }

  /** A colour apart from its opacity. @param {"fill" | "stroke"} what @param {string} style */
  paint(what, style) {
    real.fillStyle = style;
    const read = real.fillStyle; // "#rrggbb" if it is opaque, and else "rgba(r, g, b, a)"
    const [red, green, blue, alpha = 1] = read.startsWith("#") ? [] : read.match(/[\d.]+/g).map(Number);
    const opacity = alpha * this.globalAlpha;
    return { [what]: red === undefined ? read : `rgb(${red},${green},${blue})`, [`${what}-opacity`]: opacity < 1 ? opacity : undefined };
  }

  pen() {
    return {
      ...this.paint("stroke", this.strokeStyle),
      "stroke-width": this.lineWidth,
      "stroke-linecap": this.lineCap === "butt" ? undefined : this.lineCap,
      "stroke-linejoin": this.lineJoin === "miter" ? undefined : this.lineJoin,
      "stroke-dasharray": this.dashes.join(" ") || undefined,
    };
  }
}
