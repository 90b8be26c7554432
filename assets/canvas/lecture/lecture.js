// A deck in one file. It answers the presenter's bar as the app's page would, from frames that were worked out beforehand.

import "../paper/on-demand.js";
import { typeset } from "../core/mathml.js";
import { unpacked } from "../core/packed.js";
import { element } from "../core/surface.js";
import PanelsView from "../slides/panels.js";
import Presenter from "../slides/presenter.js";

/**
 * @typedef {Record<string, string>} Standing each control's label where it stands
 *
 * @typedef {object} Frame
 * @property {Standing} at
 * @property {Standing} home where the sliders stand under these buttons until they are moved
 * @property {string[]} sentences
 * @property {import("../core/mathml.js").Tree} [equation]
 * @property {import("../slides/presenter-parts.js").Control[]} controls
 * @property {object[]} panels still encoded
 * @property {boolean[]} live whether a click on each would change the slide in the app
 *
 * @typedef {object} Lecture
 * @property {string} title
 * @property {{id: string, title: string, about: string}[]} summaries
 * @property {{first: Standing, frames: Frame[]}[]} slides
 */

const NOTICE_MS = 5000;
const NEEDS_APP = "In the gnnviz app, a click here works the slide out anew. This file holds only what its controls lead to.";

const { content, decoded } = await unpacked();
const lecture = /** @type {Lecture} */ (content);
const part = (/** @type {string} */ id) => /** @type {HTMLElement & {view?: object}} */ (document.getElementById(id));
/** What has been chosen on each slide. @type {Standing[]} */
const chosen = lecture.slides.map(() => ({}));
const state = { place: 0, theme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light", answered: 0, notice: "" };
let timer = 0;

/** The frame under the chosen buttons whose sliders stand as chosen, or else at home. */
function frame() {
  const [{ first, frames }, own] = [lecture.slides[state.place], chosen[state.place]];
  const fits = (/** @type {Frame} */ { at, home, controls }) =>
    controls.every(({ name, kind, labels }) => at[name] === (labels.includes(own[name]) ? own[name] : (kind === "buttons" ? first : home)[name]));
  return frames.find(fits) ?? frames[0];
}

async function show() {
  const [{ id, title }, shown, { place, theme }] = [lecture.summaries[state.place], frame(), state];
  const panels = await decoded(shown.panels);
  if (shown !== frame()) return;
  part("title").textContent = title;
  part("sentences").replaceChildren(...shown.sentences.map((sentence) => element("p", "", sentence)));
  part("equation").replaceChildren(...(shown.equation ? [typeset(shown.equation)] : []));
  pictures.update({ slide: id, theme, panels });
  bar.update({ ...state, deck: lecture.title, slides: lecture.summaries, controls: shown.controls, lab: false, waiting: false, alone: true });
  if (location.hash !== `#${id}` && (location.hash || place)) history.replaceState(null, "", `#${id}`);
}

/** @param {string} notice */
function tell(notice) {
  clearTimeout(timer);
  state.notice = notice;
  if (notice) timer = setTimeout(() => tell(""), NOTICE_MS);
  show();
}

/** @param {any} request see presenter.js */
function answer({ number, place, theme, slide, chosen: moved, leave }) {
  if (slide === lecture.summaries[state.place].id) {
    for (const { name, labels } of frame().controls) if (name in moved) chosen[state.place][name] = labels[moved[name]];
  }
  const notice = leave ? "The lab is a part of the gnnviz app, which this file doesn't hold." : place === state.place ? state.notice : "";
  Object.assign(state, { answered: number, place, theme });
  notice === state.notice ? show() : tell(notice);
}

function followAddress() {
  const asked = location.hash.slice(1);
  state.place = Math.max(0, lecture.summaries.findIndex(({ id }, place) => id === asked || String(place + 1) === asked));
  show();
}

const pictures = new PanelsView(part("panels"), (/** @type {any} */ { panel }) => frame().live[panel] && tell(NEEDS_APP));
const bar = new Presenter(part("presenter"), (request) => queueMicrotask(() => answer(request)));
part("opening").remove();
addEventListener("hashchange", followAddress);
followAddress();
