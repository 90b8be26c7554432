// @ts-nocheck
// The epoch slider and its play button. Where its host can show an epoch at once, the page is told only now and then.
// Otherwise it asks for one frame at a time, so that a slow page drops frames and never lags.

import { element } from "../core/surface.js";

/**
 * @typedef {object} Scene
 * @property {string} identity the run
 * @property {number[]} epochs the slider's stops
 * @property {number} place the stop that is shown
 * @property {boolean} live the last stop follows training
 * @property {number} [best] the best epoch
 * @property {boolean} playing a replay was under way on the page before
 * @property {boolean} [brisk] it plays as fast as a film, unless the user slows it
 * @property {boolean} waiting the frame is still being worked out, so the page wants to be asked again
 * @property {number} answered the number of the last request that the page has seen
 */

const FRAME_MS = 240;
const BRISK_MS = 24;
const SCREEN_MS = 16;
const SETTLE_MS = 250;
const TELL_MS = 1500;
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
    this.speed = Object.assign(element("button", "gv-home gv-speed", "slow"), { title: "Play slowly" });
    this.speed.onclick = () => ((this.slow = !this.slow), this.proceed());
    host.replaceChildren(this.button, this.slider, this.label, this.speed, this.home);
    this.host = host;
    this.playing = false;
    /** The stop that the user has moved to and that hasn't been asked for yet. @type {number | null} */
    this.wanted = null;
    /** The request on its way. @type {number | null} */
    this.asked = null;
    this.sentAt = this.movedAt = this.dueAt = this.timer = 0;
    this.slow = this.held = false;
    this.button.onclick = () => this.toggle();
    this.slider.oninput = () => ((this.playing = false), this.move(Number(this.slider.value), true));
    this.slider.onchange = () => ((this.held = false), this.proceed());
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
    this.sentAt = this.dueAt = performance.now();
    this.move(this.playing && (place === this.homePlace() || place === this.scene.epochs.length - 1) ? 0 : place, this.playing);
  }

  /** @param {number} place @param {boolean} [held] more moves follow, so the page needn't hear of this one */
  move(place, held = false) {
    this.slider.value = String((this.wanted = place));
    [this.held, this.movedAt] = [held, performance.now()];
    // A step waits for the screen's next frame, so it is late. The next one makes up for that.
    const pace = this.scene.brisk && !this.slow ? BRISK_MS : FRAME_MS;
    this.dueAt = held && this.playing ? Math.max(this.dueAt + pace, this.movedAt) : this.movedAt + pace;
    this.proceed();
  }

  /** Do whatever comes next: wait for an answer, ask for the wanted stop, ask again, or play on. */
  proceed() {
    const { epochs, live, waiting } = this.scene;
    const [place, last] = [Number(this.slider.value), epochs.length - 1];
    const later = (delay, act) => (this.timer = setTimeout(act, delay));
    clearTimeout(this.timer);
    if (place === last && this.playing) [this.playing, this.wanted] = [false, place];
    const shown = this.host.showEpoch?.(this.asked === null && this.wanted === null ? null : place) ?? "unknown";
    const now = performance.now();
    if (shown === "shown") this.host.dataset.epoch = String(epochs[place]);
    if (shown !== "unknown" && this.playing && !waiting) {
      if (this.asked === null && this.wanted !== null && (!this.held || now - this.sentAt > TELL_MS)) this.tell(place);
      clearTimeout(this.timer);
      // A step is taken between frames, once the last one has been painted, so that the next frame can show it.
      const step = () => requestAnimationFrame(() => setTimeout(() => this.playing && this.step(place)));
      if (shown !== "shown") later(BRISK_MS, () => this.proceed());
      else if (this.dueAt - now > SCREEN_MS) later(this.dueAt - now - SCREEN_MS, step);
      else step();
    } else if (shown !== "unknown" && this.held && this.wanted !== null && place !== last && now < this.movedAt + SETTLE_MS) {
      later(shown === "shown" ? this.movedAt + SETTLE_MS - now : BRISK_MS, () => this.proceed());
    } else if (this.asked !== null) {
      later(LOST_MS, () => ((this.asked = null), this.proceed()));
    } else if (this.wanted !== null) {
      this.tell(place);
    } else if (waiting) {
      later(ASK_AGAIN_MS, () => this.send({}));
    } else if (this.playing) {
      later(this.sentAt + FRAME_MS - performance.now(), () => this.move(place + 1));
    }
    this.button.ariaLabel = this.button.title = this.playing ? "Pause the replay" : "Play the epochs";
    this.button.dataset.playing = String(this.playing);
    this.button.disabled = this.slider.disabled = last < 1;
    this.label.textContent = this.slider.ariaValueText = `epoch ${epochs[place]}`;
    Object.assign(this.speed, { hidden: !this.scene.brisk || last < 1, ariaPressed: String(this.slow) });
    this.home.textContent = live ? "live" : this.scene.best === undefined ? "last" : "best";
    this.home.title = live ? "Follow the training" : `Go to the ${this.home.textContent} epoch`;
    this.home.ariaPressed = String(place === this.homePlace());
  }

  /** Play on from a place, unless the slider has left it meanwhile. @param {number} place */
  step(place) {
    if (Number(this.slider.value) === place) this.move(place + 1, true);
  }

  /** @param {number} place */
  tell(place) {
    this.wanted = null;
    this.send({ epoch: place === this.homePlace() ? null : this.scene.epochs[place], playing: this.playing });
  }

  /** @param {object} request */
  send(request) {
    this.sentAt = performance.now();
    this.asked = Math.max(Date.now(), this.scene.answered + 1);
    this.emit({ ...request, number: this.asked });
    this.timer = setTimeout(() => ((this.asked = null), this.proceed()), LOST_MS);
  }

  destroy() {
    this.playing = false;
    clearTimeout(this.timer);
  }
}
