// @ts-nocheck
// The pieces of the presenter's bar: its buttons, a slide's controls, and the overview of the deck.

import { element } from "../core/surface.js";

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string} label
 * @property {"buttons" | "slider"} kind
 * @property {string[]} labels of its options or stops
 * @property {number} chosen
 * @property {number} pace seconds for each stop while it plays
 *
 * @typedef {{root: HTMLElement, show: (chosen: number, playing: boolean) => void}} Widget
 */

const ICONS = {
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  overview: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  lab: "M9 3h6M10 3v6l-5.5 10a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9V3M7.5 15h9",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  screen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  exit: "M6 6l12 12M18 6L6 18",
};

const KEYS = [
  ["← →", "slides"],
  ["Space", "play"],
  ["− +", "slider"],
  ["1 2 3", "buttons"],
  ["O", "overview"],
  ["B", "blank"],
  ["L", "lab"],
  ["D", "light or dark"],
  ["F", "full screen"],
];

/** @param {keyof ICONS} icon @param {string} name @param {() => void} act @param {string} [words] */
export function iconButton(icon, name, act, words = "") {
  const button = /** @type {HTMLButtonElement} */ (element("button", ""));
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  if (words) button.append(element("span", "", words));
  return Object.assign(button, { title: name, ariaLabel: name, onclick: act });
}

/** @param {Control} control @param {(chosen: number) => void} choose @returns {Widget} */
export function buttons(control, choose) {
  const root = Object.assign(element("div", "slide-buttons"), { role: "group", ariaLabel: control.label });
  const all = control.labels.map((label, index) => Object.assign(element("button", "", label), { onclick: () => choose(index) }));
  root.append(...all);
  return { root, show: (chosen) => all.forEach((button, index) => (button.ariaPressed = String(index === chosen))) };
}

/** @param {Control} control @param {(chosen: number) => void} choose @param {() => void} toggle @returns {Widget} */
export function slider(control, choose, toggle) {
  const [root, label, value] = [element("div", "slide-slider"), element("span", "", control.label), element("b", "")];
  const last = control.labels.length - 1;
  const input = Object.assign(document.createElement("input"), { type: "range", min: "0", max: String(last), ariaLabel: control.label });
  const play = Object.assign(iconButton("play", "Play", toggle), { className: "slide-play" });
  input.oninput = () => choose(Number(input.value));
  label.append(value);
  root.append(play, input, label);
  return {
    root,
    show(chosen, playing) {
      input.value = String(chosen);
      input.style.setProperty("--share", `${(100 * chosen) / (last || 1)}%`);
      value.textContent = input.ariaValueText = control.labels[chosen];
      play.title = play.ariaLabel = playing ? "Pause" : "Play";
      play.querySelector("path").setAttribute("d", ICONS[playing ? "pause" : "play"]);
    },
  };
}

/** @param {string} title @param {{title: string, about: string}[]} slides @param {(place: number) => void} jump @returns {Widget} */
export function overview(title, slides, jump) {
  const root = Object.assign(element("div", "slide-overview"), { role: "dialog", ariaLabel: "All slides" });
  const [grid, keys] = [element("div", "slide-cards"), element("div", "slide-keys")];
  const cards = slides.map((slide, place) => {
    const card = Object.assign(element("button", ""), { onclick: () => jump(place) });
    card.append(element("b", "", String(place + 1)), element("strong", "", slide.title), element("span", "", slide.about));
    return grid.appendChild(card);
  });
  for (const [key, does] of KEYS) keys.appendChild(element("span", "")).append(element("kbd", "", key), does);
  root.append(element("h2", "", title), grid, keys);
  return {
    root,
    show(place) {
      cards.forEach((card, index) => (card.ariaCurrent = String(index === place)));
      cards[place].focus();
    },
  };
}
