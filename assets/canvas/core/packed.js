// What a page that is one file holds. gnnviz/exports/single_page.py is the inverse.

import { decode, unpack } from "./decode.js";

/** The content, still encoded, and a function that decodes any part of it. */
export async function unpacked() {
  const packed = await decode({ $: "u1", base64: document.getElementById("packed")?.textContent });
  const buffer = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const start = new Uint8Array(buffer).indexOf(10) + 1;
  /** @type {Map<string, unknown>} */
  const arrays = new Map();
  const load = (/** @type {string} */ kind, /** @type {string} */ span) => {
    const [from, to] = span.split("-").map((end) => start + Number(end));
    const key = `${kind} ${span}`;
    if (!arrays.has(key)) arrays.set(key, unpack(kind, buffer.slice(from, to)));
    return arrays.get(key);
  };
  return { content: unpack("text", buffer.slice(0, start)), decoded: (/** @type {unknown} */ part) => decode(part, load) };
}
