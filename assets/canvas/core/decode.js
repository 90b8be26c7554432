// @ts-nocheck
// Turns an encoded scene back into typed arrays. gnnviz/figures/encoding.py is the inverse.

const TYPES = { f4: Float32Array, i4: Int32Array, u2: Uint16Array, u1: Uint8Array };
const MOST_FETCHED = 64;

/** Arrays by address. An address is a hash of the content, so an entry is never stale. @type {Map<string, Promise<any>>} */
const fetched = new Map();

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
      return unpack(kind, await response.arrayBuffer());
    });
  array.catch(() => fetched.delete(key));
  fetched.delete(key);
  fetched.set(key, array);
  if (fetched.size > MOST_FETCHED) fetched.delete(fetched.keys().next().value);
  return array;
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
