// @ts-nocheck
// The epoch slider and its play button. It asks for one frame at a time, so that a slow page drops frames and never lags.

import { element } from "../core/surface.js";

/**
 * @typedef {object} Scene
 * @property {string} identity the run
 * @property {number[]} epochs the slider's stops
 * @property {number} place the stop that is shown
 * @property {boolean} live the last stop follows training
 * @property {number} [best] the best epoch
 * @property {boolean} playing a replay was under way on the page before
 * @property {boolean} waiting the frame is still being worked out, so the page wants to be asked again
 * @property {number} answered the number of the last request that the page has seen
 */

const FRAME_MS = 240;
const ASK_AGAIN_MS = 130;
const LOST_MS = 2000;

export default class Timeline {
  /** @param {HTMLElement} host @param {import("../component.js").Emit} emit */
  constructor(host, emit) {
    this.emit = emit;
    this.button = element("button", "gv-play");
    this.slider = Object.assign(element("input", "gv-slider"), { type: "range", min: "0", ariaLabel: "Epoch" });
    this.label = element("span", "gv-epoch");
    this.home = element("button", "gv-home");
    host.replaceChildren(this.button, this.slider, this.label, this.home);
    this.host = host;
    this.playing = false;
    /** The stop that the user has moved to and that hasn't been asked for yet. @type {number | null} */
    this.wanted = null;
    /** The request on its way. @type {number | null} */
    this.asked = null;
    this.sentAt = this.timer = 0;
    this.button.onclick = () => this.toggle();
    this.slider.oninput = () => ((this.playing = false), this.move(Number(this.slider.value)));
    this.home.onclick = () => ((this.playing = false), this.move(this.homePlace()));
  }

  homePlace() {
    const { epochs, live, best } = this.scene;
    return live || !epochs.includes(best) ? epochs.length - 1 : epochs.indexOf(best);
  }

  /** @param {Scene} scene */
  update(scene) {
    if (scene.identity !== this.scene?.identity) [this.playing, this.wanted, this.asked] = [scene.playing, null, null];
    this.scene = scene;
    if (scene.answered === this.asked) this.asked = null;
    this.slider.max = String(scene.epochs.length - 1);
    if (this.asked === null && this.wanted === null) this.slider.value = String(scene.place);
    Object.assign(this.host.dataset, { drawn: "true", epoch: String(scene.epochs[scene.place]), waiting: String(scene.waiting) });
    this.proceed();
  }

  /** Playing from the end, or from the epoch that a page opens at, starts over. */
  toggle() {
    const place = Number(this.slider.value);
    this.playing = !this.playing;
    this.move(this.playing && (place === this.homePlace() || place === this.scene.epochs.length - 1) ? 0 : place);
  }

  /** @param {number} place */
  move(place) {
    this.slider.value = String((this.wanted = place));
    this.proceed();
  }

  /** Do whatever comes next: wait for an answer, ask for the wanted stop, ask again, or play on. */
  proceed() {
    const { epochs, live, waiting } = this.scene;
    const [place, last] = [Number(this.slider.value), epochs.length - 1];
    const later = (delay, act) => (this.timer = setTimeout(act, delay));
    clearTimeout(this.timer);
    if (place === last && this.playing) [this.playing, this.wanted] = [false, place];
    if (this.asked !== null) {
      later(LOST_MS, () => ((this.asked = null), this.proceed()));
    } else if (this.wanted !== null) {
      this.wanted = null;
      this.send({ epoch: place === this.homePlace() ? null : epochs[place], playing: this.playing });
    } else if (waiting) {
      later(ASK_AGAIN_MS, () => this.send({}));
    } else if (this.playing) {
      later(this.sentAt + FRAME_MS - performance.now(), () => this.move(place + 1));
    }
    this.button.ariaLabel = this.button.title = this.playing ? "Pause the replay" : "Play the epochs";
    this.button.dataset.playing = String(this.playing);
    this.button.disabled = this.slider.disabled = last < 1;
    this.label.textContent = this.slider.ariaValueText = `epoch ${epochs[place]}`;
    this.home.textContent = live ? "live" : this.scene.best === undefined ? "last" : "best";
    this.home.title = live ? "Follow the training" : `Go to the ${this.home.textContent} epoch`;
    this.home.ariaPressed = String(place === this.homePlace());
  }

  /** @param {object} request */
  send(request) {
    this.sentAt = performance.now();
    this.asked = Math.max(Date.now(), this.scene.answered + 1);
    this.emit({ ...request, number: this.asked });
    this.timer = setTimeout(() => ((this.asked = null), this.proceed()), LOST_MS);
  }

  destroy() {
    clearTimeout(this.timer);
  }
}
