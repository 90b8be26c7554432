// Where each kind of scene is drawn. gnnviz/figures/types.py lists the kinds and their fields.

/** The kinds that aren't in scenes/. @type {Record<string, string>} */
const FOLDERS = { editor: "editor", panels: "slides", presenter: "slides" };
/** Importing a module again would wait its turn behind whatever the page is doing. @type {Record<string, Promise<any>>} */
const loaded = {};

/**
 * Loads the module whose default export draws scenes of a kind.
 * @param {string} kind
 * @returns {Promise<{default: new (host: HTMLElement, emit: (event: object) => void) => object}>}
 */
export function moduleOf(kind) {
  loaded[kind] ??= import(`./${FOLDERS[kind] ?? "scenes"}/${kind}.js`);
  return loaded[kind];
}
