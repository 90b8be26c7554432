// Connects a view to Streamlit. A scene of kind "x" is drawn by the default export of x.js.

import { decode } from "./decode.js";

/**
 * @typedef {object} View
 * @property {(scene: any) => void} update
 * @property {() => void} destroy
 * @typedef {(event: object) => void} Emit
 */

/** @type {WeakMap<object, {host: HTMLElement & {view?: View}, kind?: string, sent?: string, received: number, shown: number, send: Function}>} */
const mounted = new WeakMap();

/** Events are sent as state, which unlike a trigger is never lost. The stamp makes each differ from the last. */
let stamp = Date.now();

/** A view reads its colours from its style, so that has to be there first. @param {HTMLElement} parentElement */
function styled(parentElement) {
  const link = parentElement.querySelector("link");
  return link && !link.sheet && new Promise((resolve) => link.addEventListener("load", resolve));
}

/** Called with every update. @param {{parentElement: HTMLElement, data: any, setStateValue: Function}} component */
export async function render({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) {
    const host = parentElement.querySelector(".gv") ?? parentElement.appendChild(document.createElement("div"));
    host.className = "gv";
    mounted.set(parentElement, { host, received: 0, shown: 0, send: setStateValue });
  }
  const slot = mounted.get(parentElement);
  const { host } = slot;
  const ticket = ++slot.received;
  slot.send = setStateValue;
  host.style.height = data.height;
  host.dataset.name = data.name;
  const [scene, module] = await Promise.all([decode(data.scene), import(`./${data.scene.kind}.js`), styled(parentElement)]);
  if (ticket < slot.shown || mounted.get(parentElement) !== slot) return; // overtaken or unmounted meanwhile
  slot.shown = ticket;
  // A page that polls sends mostly what it sent before, and drawing that again would take the processor from the work.
  const sent = getComputedStyle(host).color + JSON.stringify(data.scene);
  if (sent === slot.sent) return;
  slot.sent = sent;
  if (slot.kind !== scene.kind) {
    host.view?.destroy();
    host.dataset.kind = scene.kind; // first, since the style that it selects sets the size that a view measures
    host.view = new module.default(host, (event) => slot.send("event", { ...event, stamp: ++stamp }));
    slot.kind = scene.kind;
  }
  host.view.update(scene);
  host.dataset.updates = String(Number(host.dataset.updates ?? 0) + 1);
}

/** @param {HTMLElement} parentElement */
export function unmount(parentElement) {
  mounted.get(parentElement)?.host.view?.destroy();
  mounted.delete(parentElement);
}
