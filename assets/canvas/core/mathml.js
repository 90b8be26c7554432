// Sets an equation from the tree that gnnviz/exports/mathml.py makes. It may be a user's, so only MathML's own is let in.

/** @typedef {[string, Record<string, string>, Tree[] | string]} Tree */

const SPACE = "http://www.w3.org/1998/Math/MathML";
const TAGS = /^(math|m(i|n|o|text|space|row|style|frac|sqrt|root|sub|sup|subsup|over|under|underover|table|tr|td|padded|phantom))$/;
const ATTRIBUTES = /^(columnalign|display|displaystyle|scriptlevel|mathvariant|stretchy|fence|form|accent|minsize|maxsize|width|linethickness|[lr]space)$/;

/** @param {Tree} tree @returns {Element} */
export function typeset([tag, attributes, content]) {
  const made = document.createElementNS(SPACE, TAGS.test(tag) ? tag : "mrow");
  for (const [name, value] of Object.entries(attributes)) if (ATTRIBUTES.test(name)) made.setAttribute(name, value);
  // A plain bracket keeps its size, as in LaTeX.
  if (tag === "mo" && /^[()[\]|‖]$/.test(String(content)) && !attributes.fence && !attributes.minsize) made.setAttribute("stretchy", "false");
  made.append(...(typeof content === "string" ? [content] : content.map(typeset)));
  return made;
}
