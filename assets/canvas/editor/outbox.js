// @ts-nocheck
// Steps on their way to the server. Each is numbered, and is sent again and again until a scene shows that it arrived.
// They wait in the tab's own storage, so that neither a reload nor a visit to another page loses one.

import { randomKey } from "./model.js";

const RESEND_MS = 2000;

/** @typedef {{sender: string, number: number, edits: import("./model.js").Edit[] | "undo" | "redo"}} Step */

export class Outbox {
  /** @param {string} draft @param {import("../component.js").Emit} emit */
  constructor(draft, emit) {
    this.draft = draft;
    this.emit = emit;
    this.sender = randomKey();
    this.count = 0;
    /** @type {Step[]} */
    this.steps = JSON.parse(sessionStorage.getItem(`gnnviz-draft-${draft}`) ?? "[]");
    this.send();
  }

  /** @param {Step["edits"]} edits */
  add(edits) {
    this.steps.push({ sender: this.sender, number: ++this.count, edits });
    this.send();
    this.store();
  }

  /** @param {Record<string, number>} received */
  confirm(received) {
    this.steps = this.steps.filter(({ sender, number }) => number > (received[sender] ?? 0));
    this.store();
  }

  /** The edits that are not yet in the server's drawing. */
  edits() {
    return this.steps.flatMap(({ edits }) => (Array.isArray(edits) ? edits : []));
  }

  store() {
    sessionStorage.setItem(`gnnviz-draft-${this.draft}`, JSON.stringify(this.steps));
  }

  /** A slow answer is given longer each time, since every sending makes the server begin its page again. @param {number} [patience] */
  send(patience = RESEND_MS) {
    this.close();
    if (!this.steps.length) return;
    this.emit({ draft: this.draft, steps: [...this.steps] });
    this.timer = setTimeout(() => this.send(Math.min(2 * patience, 10 * RESEND_MS)), patience);
  }

  close() {
    clearTimeout(this.timer);
  }
}
