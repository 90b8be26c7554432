// A picture's nodes by keyboard: the arrows move among them, Enter selects, Escape clears, and + and − zoom.

/** @type {Record<string, number[]>} */
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The nearest node from a place in a direction, or −1. @param {Float32Array} screen @param {number[]} from @param {number[]} way */
function nodeToward(screen, [x, y], [dx, dy]) {
  let [best, least] = [-1, Number.POSITIVE_INFINITY];
  for (let node = 0; 2 * node < screen.length; node++) {
    const [right, down] = [screen[2 * node] - x, screen[2 * node + 1] - y];
    const [along, aside] = [right * dx + down * dy, Math.abs(right * dy - down * dx)];
    if (along > 0 && along + 2 * aside < least) [best, least] = [node, along + 2 * aside];
  }
  return best;
}

/** Keys count only if the picture was reached by keyboard, so that a click leaves them to the page. @param {any} view of a graph */
export function followKeys(view) {
  const { canvas, tip } = view.surface;
  let reached = false;
  Object.assign(canvas, { tabIndex: 0, ariaDescription: "The arrow keys move among the points, and Enter selects one." });
  tip.role = "status";
  canvas.onfocus = () => {
    reached = canvas.matches(":focus-visible");
  };
  canvas.onblur = () => view.hover(null);
  canvas.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const { screen, hovered, surface } = view;
    const place = (/** @type {number} */ node) => [screen[2 * node], screen[2 * node + 1]];
    if (!reached || !screen || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in WAYS) {
      const start = hovered >= 0 ? hovered : ([...view.selected][0] ?? -1);
      const node = nodeToward(screen, start < 0 ? [surface.width / 2, surface.height / 2] : place(start), WAYS[event.key]);
      if (node >= 0) view.hover({ x: place(node)[0], y: place(node)[1] }, node);
    } else if (event.key === "Enter" && hovered >= 0) view.select(new Set([...(event.shiftKey ? view.selected : []), hovered]));
    else if (event.key === "Escape") view.select(new Set());
    else if ("+=-".includes(event.key)) view.camera.zoomBy(event.key === "-" ? 1 / 1.5 : 1.5);
    else return;
    surface.request();
    event.preventDefault();
    event.stopPropagation();
  };
}
