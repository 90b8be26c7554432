// @ts-nocheck
// Turns an encoded scene back into typed arrays. gnnviz/figures/encoding.py is the inverse.

const TYPES = { f4: Float32Array, i4: Int32Array, u2: Uint16Array, u1: Uint8Array };
const MOST_BYTES = 96 * 2 ** 20;
const FEWEST_KEPT = 16;

/** Arrays by address. An address is a hash of the content, so an entry is never stale. @type {Map<string, Promise<any>>} */
const fetched = new Map();
/** @type {Map<string, number>} */
const sizes = new Map();

/** @param {string} kind @param {ArrayBuffer} buffer */
export function unpack(kind, buffer) {
  return kind === "text" ? JSON.parse(new TextDecoder().decode(buffer)) : new TYPES[kind](buffer);
}

/** @param {string} kind @param {string} url relative to the app's root @returns {Promise<any>} */
function fetchOnce(kind, url) {
  const key = `${kind} ${url}`;
  const array =
    fetched.get(key) ??
    fetch(new URL(`../../../${url}`, import.meta.url)).then(async (response) => {
      if (!response.ok) throw new Error(`${url} answered ${response.status}`);
      const buffer = await response.arrayBuffer();
      sizes.set(key, buffer.byteLength);
      trim();
      return unpack(kind, buffer);
    });
  array.catch(() => fetched.delete(key));
  fetched.delete(key);
  fetched.set(key, array);
  return array;
}

function trim() {
  let total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  for (const key of fetched.keys()) {
    if (total <= MOST_BYTES || fetched.size <= FEWEST_KEPT) break;
    total -= sizes.get(key) ?? 0;
    fetched.delete(key);
    sizes.delete(key);
  }
}

/** Fetch the arrays that an encoded scene will need. @param {string} json without spaces */
export function warm(json) {
  return Promise.allSettled([...json.matchAll(/\{"\$":"(\w+)","url":"(gnnviz\/array\/\w+)"\}/g)].map(([, kind, url]) => fetchOnce(kind, url)));
}

/** @param {any} value @param {(kind: string, url: string) => any} [load] gets an array that isn't inline @returns {Promise<any>} */
export async function decode(value, load = fetchOnce) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.some((item) => typeof item === "object") ? Promise.all(value.map((item) => decode(item, load))) : value;
  if (value.$ && value.url) return load(value.$, value.url);
  if (value.$) {
    const text = atob(value.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return unpack(value.$, bytes.buffer);
  }
  const entries = Object.entries(value).map(async ([name, item]) => [name, await decode(item, load)]);
  return Object.fromEntries(await Promise.all(entries));
}
