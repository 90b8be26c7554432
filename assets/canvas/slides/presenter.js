// @ts-nocheck
// The bar under a slide, and the keys of a presentation. It keeps what the presenter wants and asks for all of it each
// time, so that quick presses add up, however slow the page is to answer.

import { buttons, iconButton, overview, slider } from "./presenter-parts.js";
import { dress, wear } from "./look.js";
import { element } from "../core/surface.js";

/**
 * @typedef {object} Scene
 * @property {string} deck its title
 * @property {{id: string, title: string, about: string}[]} slides
 * @property {number} place
 * @property {import("./presenter-parts.js").Control[]} controls
 * @property {string} theme
 * @property {boolean} lab the slide has a page to open
 * @property {boolean} [alone] there is no app to leave for
 * @property {string} notice
 * @property {boolean} waiting the slide is being prepared, so the page wants to be asked again
 * @property {number} answered the number of the last request that the page has seen
 */

const ASK_AGAIN_MS = 250;
const LOST_MS = 2000;
const CARDS_IN_A_ROW = 4; // as in slide.css

export default class Presenter {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    dress(host);
    this.host = host;
    this.emit = emit;
    /** What was asked for and hasn't been answered yet. @type {{number: number, leave?: string} | null} */
    this.asked = null;
    /** The controls that were moved since the last answer. @type {Record<string, number>} */
    this.chosen = {};
    this.playing = false;
    this.sentAt = this.timer = this.place = this.number = 0;
    this.controls = element("div", "slide-controls");
    this.soFar = element("div", "slide-so-far");
    this.notice = Object.assign(element("div", "slide-notice"), { role: "alert", onclick: () => (this.notice.hidden = true) });
    this.blank = Object.assign(element("div", "slide-blank"), { hidden: true, onclick: () => (this.blank.hidden = true) });
    this.lab = iconButton("lab", "Open in the lab", () => this.ask("lab"), "Open in the lab");
    this.back = iconButton("back", "Previous slide", () => this.go(this.place - 1));
    this.count = iconButton("overview", "All slides", () => this.survey(true), " ");
    this.next = iconButton("next", "Next slide", () => this.go(this.place + 1));
    this.exit = iconButton("exit", "Exit the presentation", () => this.ask("exit"), "Exit");
    const tools = element("nav", "slide-tools");
    tools.append(
      ...[this.lab, this.back, this.count, this.next],
      iconButton("theme", "Light or dark", () => this.switchTheme()),
      iconButton("screen", "Full screen", fullScreen),
      this.exit,
    );
    host.replaceChildren(this.controls, tools, this.soFar, this.notice, this.blank);
    this.listening = new AbortController();
    const first = { capture: true, signal: this.listening.signal };
    addEventListener("keydown", (event) => this.press(event), first);
    // Some browsers click the focused button when the space bar comes up.
    addEventListener("keyup", (event) => event.key === " " && !typing(event) && event.preventDefault(), first);
  }

  /** @param {Scene} scene */
  update(scene) {
    if (scene.place !== this.scene?.place) [this.chosen, this.playing] = [{}, false];
    if (scene.notice !== this.scene?.notice) Object.assign(this.notice, { textContent: scene.notice, hidden: !scene.notice });
    this.scene = scene;
    this.exit.hidden = this.lab.hidden = Boolean(scene.alone);
    if (scene.answered >= this.asked?.number) this.asked = null;
    if (!this.asked) [this.place, this.theme, this.chosen] = [scene.place, scene.theme, {}];
    const layout = JSON.stringify([scene.place, scene.controls.map(({ name, labels }) => [name, labels])]);
    if (layout !== this.layout) {
      this.layout = layout;
      this.widgets = scene.controls.map((control) => {
        const choose = (chosen) => this.choose(control, chosen);
        return control.kind === "slider" ? slider(control, choose, () => this.toggle()) : buttons(control, choose);
      });
      this.controls.replaceChildren(...this.widgets.map(({ root }) => root));
    }
    this.host.dataset.drawn = "true";
    this.proceed();
  }

  /** Show what is wanted, and set the timer for whatever comes next. */
  proceed() {
    const { slides, controls, lab, waiting } = this.scene;
    const later = (delay, act) => (this.timer = setTimeout(act, delay));
    const played = this.control("slider");
    clearTimeout(this.timer);
    if (!played || this.at(played) === played.labels.length - 1) this.playing = false;
    if (this.asked) later(LOST_MS, () => this.ask(this.asked.leave));
    else if (waiting) later(ASK_AGAIN_MS, () => this.ask());
    else if (this.playing) later(this.sentAt + 1000 * played.pace - performance.now(), () => this.move(played, this.at(played) + 1));
    wear(this.theme);
    controls.forEach((control, index) => this.widgets[index].show(this.at(control), this.playing));
    this.count.lastChild.textContent = `${this.place + 1} / ${slides.length}`;
    this.soFar.style.width = `${(100 * (this.place + 1)) / slides.length}%`;
    [this.lab.disabled, this.back.disabled, this.next.disabled] = [!lab, this.place === 0, this.place === slides.length - 1];
    Object.assign(this.host.dataset, { settled: String(!this.asked), playing: String(this.playing) });
  }

  /** @param {string} [leave] for the lab, or for good */
  ask(leave) {
    const { slides, place, answered } = this.scene;
    this.sentAt = performance.now();
    this.number = Math.max(this.number, answered) + 1;
    this.asked = { number: this.number, leave };
    this.emit({ ...this.asked, place: this.place, theme: this.theme, slide: slides[place].id, chosen: { ...this.chosen } });
    this.proceed();
  }

  /** @param {number} place */
  go(place) {
    const before = this.place;
    this.place = Math.max(0, Math.min(this.scene.slides.length - 1, place));
    this.overview?.show(this.place, false);
    if (this.place === before) return;
    this.playing = false;
    this.ask();
  }

  /** @param {string} kind */
  control(kind) {
    return this.scene.controls.find((control) => control.kind === kind);
  }

  /** @param {import("./presenter-parts.js").Control} control */
  at(control) {
    return this.chosen[control.name] ?? control.chosen;
  }

  /** @param {import("./presenter-parts.js").Control} control @param {number} chosen */
  move(control, chosen) {
    this.chosen[control.name] = chosen;
    this.ask();
  }

  /** @param {import("./presenter-parts.js").Control | undefined} control @param {number} chosen */
  choose(control, chosen) {
    this.playing = false;
    if (control && chosen in control.labels) this.move(control, chosen);
    else this.proceed();
  }

  /** @param {number} stops */
  nudge(stops) {
    const control = this.control("slider");
    if (control) this.choose(control, this.at(control) + stops);
  }

  /** Playing from the end starts over. */
  toggle() {
    const control = this.control("slider");
    if (!control) return;
    this.playing = !this.playing;
    if (this.playing) this.move(control, (this.at(control) + 1) % control.labels.length);
    else this.proceed();
  }

  switchTheme() {
    this.theme = this.theme === "dark" ? "light" : "dark";
    this.ask();
  }

  /** @param {boolean} open */
  survey(open) {
    this.overview?.root.remove();
    this.overview = open ? overview(this.scene.deck, this.scene.slides, (place) => (this.survey(false), this.go(place))) : null;
    if (!open) return;
    this.host.append(this.overview.root);
    this.overview.show(this.place, false);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.scene || event.ctrlKey || event.metaKey || event.altKey || typing(event)) return;
    const by = (slides) => () => this.go(this.place + slides);
    const row = this.overview ? CARDS_IN_A_ROW : 1;
    const blank = () => (this.blank.hidden = !this.blank.hidden);
    const acts = {
      ...{ arrowright: by(1), arrowdown: by(row), pagedown: by(1), arrowleft: by(-1), arrowup: by(-row), pageup: by(-1) },
      home: () => this.go(0),
      end: () => this.go(Infinity),
      " ": () => (this.overview ? this.survey(false) : this.toggle()),
      ...{ "-": () => this.nudge(-1), "+": () => this.nudge(1), "=": () => this.nudge(1) },
      o: () => this.survey(!this.overview),
      escape: () => this.survey(!this.overview),
      ...{ b: blank, ".": blank }, // a clicker's "black screen" button sends one of these
      l: () => this.ask("lab"),
      d: () => this.switchTheme(),
      f: fullScreen,
    };
    const act = /^[1-9]$/.test(event.key) ? () => this.choose(this.control("buttons"), Number(event.key) - 1) : acts[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    (this.blank.hidden ? act : blank)();
  }

  destroy() {
    clearTimeout(this.timer);
    this.listening.abort();
  }
}

function fullScreen() {
  return document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
}

/** Whether the key is meant for a field of text. @param {KeyboardEvent} event */
function typing(event) {
  return /** @type {Element} */ (event.composedPath()[0]).matches?.('textarea, input:not([type="range"])');
}
