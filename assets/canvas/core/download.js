// @ts-nocheck
// The two buttons with which a figure is saved.

// A PNG has at least this many pixels along its longer side, which is 300 to the inch over eight inches.
const PNG_SIDE = 2400;
const LEAST_PNG_SCALE = 3;
const MOST_PNG_SIDE = 16000; // what browsers allow a canvas

let viewOnPaper;

/** @param {(host: HTMLElement & {view: object}) => Promise<string>} svgOf */
export function printWith(svgOf) {
  viewOnPaper = svgOf;
}

/** @param {HTMLElement & {describe?: () => string}} host names the file @param {(host: HTMLElement) => Promise<string>} [svgOf] */
export function downloadButtons(host, svgOf = viewOnPaper) {
  const strip = Object.assign(document.createElement("div"), { className: "gv-tools gv-download" });
  for (const format of ["SVG", "PNG"]) {
    const title = `Download as ${format}`;
    const onclick = async () => {
      const name = fileName(host.describe?.() ?? host.dataset.name);
      save(await figureFile(host, format, svgOf), `${name}.${format.toLowerCase()}`);
    };
    strip.append(Object.assign(document.createElement("button"), { textContent: format, title, ariaLabel: title, onclick }));
  }
  return strip;
}

/** @param {HTMLElement} host @param {string} format "SVG" or "PNG" @param {(host: HTMLElement) => Promise<string>} [svgOf] @returns {Promise<Blob>} */
export async function figureFile(host, format, svgOf = viewOnPaper) {
  const svg = new Blob([await svgOf(host)], { type: "image/svg+xml" });
  return format === "SVG" ? svg : rasterised(svg);
}

/** Letters and digits of any script, joined by hyphens, with no word twice in a row. @param {string} words */
function fileName(words) {
  const parts = (words.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["figure"]).filter((part, i, all) => part !== all[i - 1] || /\d/.test(part));
  const name = [...parts.join("-")];
  return (name.length > 80 ? [...name.slice(0, 44), "-", ...name.slice(-35)] : name).join("");
}

/** @param {Blob} svg @returns {Promise<Blob>} */
async function rasterised(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const side = Math.max(image.width, image.height);
  const scale = Math.min(MOST_PNG_SIDE / side, Math.max(LEAST_PNG_SCALE, Math.ceil(PNG_SIDE / side)));
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width * scale, height: image.height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

/** @param {Blob} content @param {string} name */
export function save(content, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
