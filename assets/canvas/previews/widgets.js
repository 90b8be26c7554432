// Reads where Streamlit's widgets stand, as assistive technology would. They show a change before the server hears of it.

/**
 * @typedef {object} Axis gnnviz/views/previews.py describes it
 * @property {string} name
 * @property {string} style
 * @property {number} count
 * @property {string[]} [labels]
 * @property {number} [low]
 * @property {number} [step]
 */

/** What changes in the page when a widget is moved. */
export const SIGNS = { subtree: true, childList: true, attributeFilter: ["value", "aria-activedescendant", "aria-checked", "data-selected"] };

/** A widget that has been replaced has a number after its key. @param {string} view @param {Axis} axis */
export function widgetOf(view, axis) {
  const key = `st-key-${view}-${axis.name}`;
  const own = (/** @type {string} */ name) => name === key || (name.startsWith(`${key}-`) && /^\d+$/.test(name.slice(key.length + 1)));
  return [...document.querySelectorAll(`[class*="${key}"]`)].find((each) => [...each.classList].some(own));
}

/** The entry of a menu that is under the pointer. The menu itself says so only some frames later. @type {Element | null} */
let hovered = null;

/** @param {Event} event of the pointer or a key @returns {boolean} whether that is another entry now */
export function point({ type, target }) {
  const before = hovered;
  hovered = type === "pointerover" && target instanceof Element ? target.closest('[role="option"]') : null;
  return hovered !== before;
}

/**
 * Its place in a state, or undefined if it is folded away, or being typed in. An open menu stands at the entry that is pointed at.
 * @param {string} view @param {Axis} axis
 */
export function standing(view, axis) {
  const widget = widgetOf(view, axis);
  const input = widget?.querySelector("input");
  if (axis.style === "slider" || axis.style === "number") return input ? Number(input.value) : undefined;
  const options = [...(widget?.querySelectorAll('[role="radio"], input[type="radio"]') ?? [])];
  const named = (/** @type {string} */ attribute) => document.getElementById(input?.getAttribute(attribute) ?? "");
  const pointed = (named("aria-controls")?.contains(hovered) ? hovered : named("aria-activedescendant"))?.textContent;
  const place = options.length
    ? options.findIndex((option) => option.matches('[aria-checked="true"], :checked'))
    : (axis.labels ?? []).indexOf(pointed ?? input?.value ?? "");
  return place < 0 ? undefined : place;
}

/** The places that it can take, those nearest to one first. @param {Axis} axis @param {number} from @param {number} most */
export function placesOf({ count, low = 0, step = 1 }, from, most) {
  const start = Math.max(0, Math.min(count - most, Math.round((from - low) / step - most / 2)));
  const places = Array.from({ length: Math.min(count, most) }, (_, index) => Number((low + (start + index) * step).toPrecision(12)));
  return places.sort((a, b) => Math.abs(a - from) - Math.abs(b - from));
}
