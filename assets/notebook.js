// What anywidget loads. gnnviz/notebook/widget.py puts `packed` before it: the canvas's modules as text, and their style.
// A widget has no folder to import from, so each module gets an address of its own, which is written into those after it.

// @ts-expect-error `packed` is declared by the line that Python adds
const { sources, style } = /** @type {{sources: Record<string, string>, style: string}} */ (packed);

async function load() {
  /** @type {Record<string, string>} */
  const addresses = {};
  let last = "";
  for (const [name, source] of Object.entries(sources)) {
    const linked = source.replace(/(from |import |await import\()"([\w/-]+\.js)"/g, (whole, keyword, other) => (other in addresses ? `${keyword}"${addresses[other]}"` : whole));
    last = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
    addresses[name] = last;
  }
  return import(last);
}

/** @type {Promise<{mount: Function}> | undefined} */
let loading;

export default {
  /** @param {{model: object, el: HTMLElement}} widget */
  async render({ model, el }) {
    loading ??= load();
    return (await loading).mount(model, el, style);
  },
};
