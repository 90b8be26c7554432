// @ts-nocheck
// The editor's buttons and boxes are described afresh after each edit, and laid over the elements that are already
// there, so that one in use keeps its focus and whatever is half typed in it.

import { element } from "../core/surface.js";

/**
 * @typedef {object} Control
 * @property {string} tag
 * @property {string} [key] tells it from its siblings; by default its place among them
 * @property {string} [className]
 * @property {string} [text]
 * @property {string} [value] of an input
 * @property {string} [color]
 * @property {Control[]} [children]
 * @property {object} [properties] set on the element as they are
 */

/** @param {string} tag @param {string} className @param {(Control | false | undefined)[]} children @param {string} [key] @returns {Control} */
export const group = (tag, className, children, key) => ({ tag, className, key, children: children.filter(Boolean) });

/** @param {string} text @param {string} [className] @param {string} [tag] @returns {Control} */
export const words = (text, className = "", tag = "span") => ({ tag, className, text });

/** @param {string | Control[]} content @param {string} title @param {() => void} onclick @param {object} [more] @returns {Control} */
export function button(content, title, onclick, more = {}) {
  const shown = typeof content === "string" ? { text: content } : { children: content };
  return { tag: "button", key: title, ...shown, properties: { title, ariaLabel: title, onclick, disabled: false, ...more } };
}

/** A box whose text counts on Enter or on leaving it. @param {string} label @param {string} value @param {(text: string) => void} changed @param {string} [placeholder] @returns {Control} */
export function input(label, value, changed, placeholder = "") {
  const onchange = ({ target }) => ((target.typing = false), changed(target.value.trim()));
  const oninput = ({ target }) => (target.typing = true);
  const onblur = ({ target }) => (target.typing = false);
  const onfocus = ({ target }) => target.select();
  return { tag: "input", value, properties: { ariaLabel: label, placeholder, onchange, oninput, onblur, onfocus, autocomplete: "off", spellcheck: false } };
}

/** @param {HTMLElement} parent @param {Control[]} controls */
export function show(parent, controls) {
  const keys = controls.map((control, place) => `${control.tag} ${control.key ?? place}`);
  const present = new Map();
  for (const child of [...parent.children]) {
    if (keys.includes(child.key)) present.set(child.key, child);
    else Object.assign(child, { onchange: null }).remove();
  }
  controls.forEach((control, place) => {
    const made = present.get(keys[place]) ?? Object.assign(element(control.tag, ""), { key: keys[place] });
    if (parent.children[place] !== made) parent.insertBefore(made, parent.children[place] ?? null);
    Object.assign(made, { className: control.className ?? "" }, control.properties);
    if (control.color) made.style.color = control.color;
    if (control.children) show(made, control.children);
    if (control.text !== undefined && made.textContent !== control.text) made.textContent = control.text;
    if (control.value !== undefined && !made.typing && made.value !== control.value) made.value = control.value;
  });
}
