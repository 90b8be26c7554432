// The frames that the browser holds: for a state of a board's controls, the scenes of its canvases.

import { warm } from "../core/decode.js";

/**
 * @typedef {Record<string, number>} State
 * @typedef {Record<string, object> | null} Frame encoded scenes by name, or null where only the page can work them out
 */

const MOST_CHARACTERS = 48e6;

/** The most recently used comes last. @type {Map<string, {frame: Frame, size: number}>} */
const held = new Map();
let heldCharacters = 0;

/** @param {string} subject @param {State} state */
export const keyOf = (subject, state) => `${subject} ${Object.entries(state).sort().join(" ")}`;

/** @param {string} key @returns {Frame | undefined} */
export function frameAt(key) {
  const found = held.get(key);
  if (found && held.delete(key)) held.set(key, found);
  return found?.frame;
}

/** @param {string} key @param {Frame} frame @param {number} size */
function hold(key, frame, size) {
  heldCharacters += size - (held.get(key)?.size ?? 0);
  held.set(key, { frame, size });
  for (const [oldest, { size }] of held) {
    if (heldCharacters <= MOST_CHARACTERS) break;
    held.delete(oldest);
    heldCharacters -= size;
  }
}

/** Forget which states would have taken a job, since it may have been done. */
export function forgetRefusals() {
  for (const [key, { frame }] of held) if (frame === null) held.delete(key);
}

/**
 * Fetch the frames of some states, which arrive one by one. Those that the server can't give are held as null.
 * @param {string} url @param {string} subject @param {State[]} states
 * @param {(key: string) => void} arrived @param {AbortSignal} [signal]
 */
export async function fetchFrames(url, subject, states, arrived, signal) {
  const keys = states.map((state) => keyOf(subject, state));
  try {
    const request = { method: "POST", body: JSON.stringify({ subject, states }), signal };
    const { ok, body } = await fetch(new URL(`../../../${url}`, import.meta.url), request);
    const reader = ok ? body?.pipeThrough(new TextDecoderStream()).getReader() : null;
    let rest = "";
    for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        const [key, frame] = [keys.shift() ?? "", JSON.parse(line)];
        await warm(line);
        hold(key, frame, frame ? line.length : 0);
        arrived(key);
      }
    }
  } catch {
    if (signal?.aborted) return;
  }
  for (const key of keys) {
    if (!held.has(key)) hold(key, null, 0);
    arrived(key);
  }
}
