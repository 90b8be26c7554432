// @ts-nocheck
// The download buttons of a plotly figure. Streamlit draws the figure, just before this view, and exposes `window.Plotly`.

import { downloadButtons } from "../core/download.js";
import { PAPER } from "../paper/paper.js";
import { css } from "../core/surface.js";
import { xmlSafe } from "../paper/svg.js";

const INK = css(PAPER.ink);
const AXIS = { gridcolor: "#e6e8ee", zerolinecolor: "#c9cdd6", linecolor: "#c9cdd6", automargin: true, title: { standoff: 8 } };

/** The figure as it is zoomed now, with the theme's template and colours taken off. @param {HTMLElement} host */
async function plotOnPaper(host) {
  const plot = host.getRootNode().host.closest('[class*="st-key-around-plot-"]').querySelector(".js-plotly-plot");
  const { colorway } = plot.layout.template?.layout ?? {};
  const layout = {
    ...structuredClone(plot.layout),
    template: { layout: { colorway, xaxis: AXIS, yaxis: AXIS } },
    font: { family: PAPER.font, color: INK, size: 13 },
    margin: { l: 16, r: 16, t: plot.layout.title?.text ? 44 : 16, b: 16 },
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
  };
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  return xmlSafe(await window.Plotly.toImage({ data: plot.data, layout }, { format: "svg", imageDataOnly: true, ...size }));
}

export default class PlotView {
  /** @param {HTMLElement} host */
  constructor(host) {
    host.replaceChildren(downloadButtons(host, plotOnPaper));
    host.dataset.drawn = "true";
  }

  update() {}

  destroy() {}
}
