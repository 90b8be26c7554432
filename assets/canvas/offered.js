// @ts-nocheck
// Fetches and saves a file that the server has offered. gnnviz/ui/downloads.py is the other half.

import { save } from "./core/download.js";

/** How each fetch ended, by address: empty, or what went wrong. A component may mount again meanwhile. @type {Map<string, Promise<string>>} */
const outcomes = new Map();

/** @param {string} url @param {string} name */
async function download(url, name) {
  const response = await fetch(new URL(`../../${url}`, import.meta.url));
  if (!response.ok) return response.status === 409 ? response.text() : `The download failed (${response.status}). Try again.`;
  save(await response.blob(), name);
  return "";
}

/** @param {{data: {url: string, name: string}, setStateValue: Function}} component */
export async function render({ data: { url, name }, setStateValue }) {
  if (!outcomes.has(url)) outcomes.set(url, download(url, name).catch(() => "The download was cut off. Try again."));
  setStateValue("event", { url, fault: await outcomes.get(url) });
}
