// One selection for all the pictures of a board, before Python has heard of it.

/** @typedef {HTMLElement & {ids?: string[], view?: {highlight?: (nodes: Set<number>) => void}}} Host */

/** @param {Host} from @param {number[]} rows of its points @param {Host[]} hosts */
export function shareSelection(from, rows, hosts) {
  const { ids } = from;
  if (!ids) return;
  const chosen = new Set(rows.map((row) => ids[row]));
  for (const host of hosts) {
    const nodes = new Set();
    if (host === from || !host.ids) continue;
    for (let row = 0; row < host.ids.length; row++) if (chosen.has(host.ids[row])) nodes.add(row);
    host.view?.highlight?.(nodes);
  }
}
