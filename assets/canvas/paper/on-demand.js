// Gives the download buttons their printer, which is loaded on the first click. A page imports this once.

import { printWith } from "../core/download.js";

printWith(async (host) => (await import("./paper.js")).printed(host.view));
