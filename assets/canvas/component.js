// @ts-nocheck
// Connects a view to Streamlit.

import { decode } from "./core/decode.js";
import { moduleOf } from "./kinds.js";
import "./paper/on-demand.js";
import { redrawWith, sceneFor, showEpoch } from "./previews/page.js";
import { shareSelection } from "./core/selection.js";

/**
 * @typedef {object} View
 * @property {(scene: any) => void} update
 * @property {() => void} destroy
 * @property {object} [pose] its camera as data, to get and to set
 * @typedef {(event: object) => void} Emit
 */

/** @type {Map<object, {host: HTMLElement & {view?: View}, kind?: string, sent?: string, posed?: string, received: number, shown: number, send: Function}>} */
const mounted = new Map();

/** Under quick edits Streamlit now and then mounts the editor anew. It is kept, with its tool and any drag under way. */
let parked = null;
const PARKED_MS = 500;

/** Events are sent as state, which unlike a trigger is never lost. The stamp makes each differ from the last. */
let stamp = Date.now();

/** A view reads its colours from its style, so that has to be there first. @param {HTMLElement} parentElement */
function styled(parentElement) {
  const link = parentElement.querySelector("link");
  if (link && !link.href) link.href = new URL("canvas.css", import.meta.url).href;
  return link && !link.sheet && new Promise((resolve) => link.addEventListener("load", resolve));
}

/** What a download is named after: the graph, the page, the figure and any epoch. @param {{name: string, subject: string}} data */
function describe({ name, subject }) {
  const epoch = [...mounted.values()].find(({ kind }) => kind === "timeline")?.host.dataset.epoch;
  const root = new URL("../..", import.meta.url).pathname;
  const [page, timed] = [location.pathname.slice(root.length), epoch && !name.startsWith("plot-")];
  const own = ["draw", "upload", "present"].includes(page); // these show a graph of their own, and not the one that is chosen
  return `${own ? "" : subject} ${page} ${name.replace(/^plot-/, "")} ${timed ? `epoch ${epoch}` : ""}`;
}

/** Called with every update. @param {{parentElement: HTMLElement, data: any, setStateValue: Function}} component */
export async function render({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement) && parked?.kind === data.scene.kind) {
    parentElement.querySelector(".gv")?.remove();
    parentElement.append(parked.host);
    mounted.set(parentElement, parked);
    parked = null;
  } else if (!mounted.has(parentElement)) {
    const host = parentElement.querySelector(".gv") ?? parentElement.appendChild(document.createElement("div"));
    host.className = "gv";
    mounted.set(parentElement, { host, received: 0, shown: 0, send: setStateValue });
  }
  const slot = mounted.get(parentElement);
  const { host } = slot;
  Object.assign(slot, { send: setStateValue, data, wanted: undefined });
  host.style.height = data.height;
  host.dataset.name = data.name;
  host.describe = () => describe(data);
  host.showEpoch = (place) => showEpoch(data.stamp?.view, place);
  await draw(parentElement);
}

redrawWith(() => mounted.keys().forEach(draw));

/** Show the server's scene, or a preview that is ahead of it. @param {HTMLElement} parentElement */
async function draw(parentElement) {
  const slot = mounted.get(parentElement);
  const { host, data } = slot;
  const wanted = (host.view && data.scene.kind !== "timeline" ? sceneFor(data) : data.scene) ?? slot.wanted;
  if (wanted === slot.wanted) return;
  slot.wanted = wanted;
  const ticket = ++slot.received;
  const [scene, module, ids] = await Promise.all([decode(wanted), moduleOf(wanted.kind), decode(data.ids), styled(parentElement)]);
  if (ticket < slot.shown || mounted.get(parentElement) !== slot) return; // overtaken or unmounted meanwhile
  slot.shown = ticket;
  host.ids = ids;
  // A page that polls sends mostly what it sent before, and drawing that again would take the processor from the work.
  const sent = getComputedStyle(host).color + JSON.stringify([wanted, data.camera]);
  if (sent === slot.sent) return;
  slot.sent = sent;
  if (slot.kind !== scene.kind) {
    host.view?.destroy();
    host.dataset.kind = scene.kind; // first, since the style that it selects sets the size that a view measures
    host.view = new module.default(host, (event) => {
      if (event.selection) shareSelection(host, event.selection, [...mounted.values()].map(({ host }) => host));
      // Streamlit redraws the page's frame when it sends, so a picture that has changed goes first.
      const send = () => slot.send("event", { ...event, stamp: ++stamp });
      if (event.selection) requestAnimationFrame(() => setTimeout(send));
      else send();
    });
    slot.kind = scene.kind;
  }
  host.view.update(scene);
  // A camera is taken over once, and is the user's from then on.
  const posed = JSON.stringify([scene.kind, scene.identity, data.camera]);
  if (data.camera && posed !== slot.posed && "pose" in host.view) host.view.pose = data.camera;
  slot.posed = posed;
  host.dataset.updates = String(Number(host.dataset.updates ?? 0) + 1);
}

/** The camera of each canvas that can be seen, by its name. */
export function cameras() {
  const hosts = [...mounted.values()].map(({ host }) => host).filter((host) => host.view && host.clientWidth);
  return Object.fromEntries(hosts.map((host) => [host.dataset.name, host.view.pose ?? {}]));
}

/** @param {HTMLElement} parentElement */
export function unmount(parentElement) {
  const slot = mounted.get(parentElement);
  mounted.delete(parentElement);
  if (slot?.kind !== "editor") return slot?.host.view?.destroy();
  parked = slot;
  setTimeout(() => {
    if (parked === slot) parked = null;
    if (![...mounted.values()].includes(slot)) slot.host.view.destroy();
  }, PARKED_MS);
}
