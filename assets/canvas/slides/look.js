// @ts-nocheck
// What a slide's panels and its bar share: their style sheet, and the theme that the presenter chose.

const sheet = new CSSStyleSheet();
// A lecture file has the style already, and no folder to fetch it from.
if (!import.meta.url.startsWith("data:")) sheet.replaceSync(await (await fetch(new URL("slide.css", import.meta.url))).text());

/** @param {HTMLElement} host */
export function dress(host) {
  const root = /** @type {ShadowRoot} */ (host.getRootNode());
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

/** The page's own style takes it from there. @param {string} theme */
export function wear(theme) {
  document.documentElement.dataset.slideTheme = theme;
}
