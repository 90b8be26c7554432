// A board's controls as the browser's own. Each maker gives an element, and a function that shows a newer node in it.

import { element } from "../core/surface.js";

/**
 * @typedef {Record<string, any>} Node gnnviz/notebook/tree.py makes them
 * @typedef {(message: {name: string, value?: unknown}) => void} Send
 * @typedef {{root: HTMLElement, show: (node: Node) => void, destroy?: () => void}} Part
 */

/** @param {HTMLElement} parent @param {string} tag @param {string[]} labels */
function fill(parent, tag, labels) {
  if (labels.length === parent.children.length && labels.every((label, index) => parent.children[index].textContent === label)) return;
  parent.replaceChildren(...labels.map((label) => element(tag, "", label)));
}

/** @type {Record<string, (first: Node, send: Send) => Part>} */
export const CONTROLS = {
  menu({ name, label }, send) {
    const root = Object.assign(document.createElement("select"), { ariaLabel: label });
    root.onchange = () => send({ name, value: root.selectedIndex });
    return {
      root,
      show({ labels, value }) {
        fill(root, "option", labels);
        root.selectedIndex = value;
      },
    };
  },

  buttons({ name, label }, send) {
    const root = Object.assign(element("span", "cell-buttons"), { role: "group", ariaLabel: label });
    return {
      root,
      show({ labels, value }) {
        fill(root, "button", labels);
        for (const [index, button] of [...root.children].entries()) {
          Object.assign(button, { ariaPressed: String(index === value), onclick: () => send({ name, value: index }) });
        }
      },
    };
  },

  slider({ name, label }, send) {
    const [root, shown] = [element("label", "cell-field", label), element("b", "")];
    const input = Object.assign(document.createElement("input"), { type: "range", ariaLabel: label });
    root.append(input, shown);
    input.oninput = () => send({ name, value: input.valueAsNumber });
    return {
      root,
      show({ low, high, step, value, labels }) {
        Object.assign(input, { min: low, max: high, step });
        if (!input.matches(":active")) input.value = value;
        shown.textContent = labels?.[value] ?? String(value);
      },
    };
  },

  input({ name, label, kind }, send) {
    const root = element("label", "cell-field", kind === "search" ? "" : label);
    const input = Object.assign(document.createElement("input"), { type: kind, ariaLabel: label, placeholder: label, step: "any" });
    const list = Object.assign(document.createElement("datalist"), { id: `list-${name}` });
    input.setAttribute("list", list.id);
    root.append(input, list);
    input.onchange = () => {
      const typed = kind === "number" ? input.valueAsNumber : input.value;
      if (!Number.isNaN(typed)) send({ name, value: kind === "checkbox" ? input.checked : typed });
      if (list.children.length) input.value = "";
    };
    return {
      root,
      show({ value, labels }) {
        fill(list, "option", labels ?? []);
        if (kind === "checkbox") input.checked = value;
        else if (!input.matches(":focus")) input.value = value ?? "";
      },
    };
  },

  button({ name, label }, send) {
    const root = Object.assign(document.createElement("button"), { textContent: label, onclick: () => send({ name }) });
    return { root, show: ({ disabled }) => Object.assign(root, { disabled }) };
  },
};
