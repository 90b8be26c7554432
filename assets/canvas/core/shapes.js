// The shapes that tell kinds of node apart. The first is the disc.

/**
 * @typedef {object} Kinds
 * @property {string[]} names
 * @property {ArrayLike<number>} index each node's entry of names
 * @property {string[]} ids each node's id within its kind, as it was typed
 *
 * @typedef {[number, number][]} Corners
 */

/** @param {number} count @param {number[]} radii of the corners, in turn @param {number} [turn] of the first from the top, in corners @returns {Corners} */
function polygon(count, radii, turn = 0) {
  return Array.from({ length: count }, (_, i) => {
    const [angle, radius] = [(2 * Math.PI * (i + turn)) / count, radii[i % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

/** @type {Corners} */
const PLUS = [[-0.45, -1.1], [0.45, -1.1], [0.45, -0.45], [1.1, -0.45], [1.1, 0.45], [0.45, 0.45], [0.45, 1.1], [-0.45, 1.1], [-0.45, 0.45], [-1.1, 0.45], [-1.1, -0.45], [-0.45, -0.45]];

/** Each about as large as a disc of radius 1. @type {(Corners | null)[]} */
const SHAPES = [
  null,
  polygon(4, [1.25], 0.5),
  polygon(3, [1.4]),
  polygon(4, [1.3, 1.05]),
  polygon(3, [1.4], 0.5),
  PLUS,
  polygon(10, [1.4, 0.7]),
  polygon(5, [1.15]),
];

/** The last shape stands for all further kinds. @param {number} kind */
const cornersOf = (kind) => SHAPES[Math.min(kind, SHAPES.length - 1)];

/** What each shape stands for. @param {string[]} names of the kinds */
export function shapeNames(names) {
  const own = SHAPES.length - 1;
  return names.length <= SHAPES.length ? names : [...names.slice(0, own), `${names.length - own} other kinds`];
}

/** Whether the nodes' colours stand for their kinds too. @param {{kinds?: Kinds, fill: {title?: string, names?: string[]}}} scene */
export const coloursKinds = ({ kinds, fill }) => Boolean(kinds) && fill.title === "kind" && String(fill.names) === String(kinds?.names);

/** Begin a path of a kind's shape. @param {CanvasRenderingContext2D} context @param {number} kind @param {number} x @param {number} y @param {number} radius */
export function traceShape(context, kind, x, y, radius) {
  const corners = cornersOf(kind);
  context.beginPath();
  if (!corners) return context.arc(x, y, radius, 0, 2 * Math.PI);
  for (const [across, down] of corners) context.lineTo(x + across * radius, y + down * radius);
  context.closePath();
}

/** A kind's shape as a `clip-path` of CSS. @param {number} kind */
export function clipPath(kind) {
  const corners = cornersOf(kind)?.map((corner) => corner.map((along) => `${(50 + 36 * along).toFixed(0)}%`).join(" "));
  return corners ? `polygon(${corners.join(",")})` : "circle(36%)";
}
