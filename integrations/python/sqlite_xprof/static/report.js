// Draws each chart of the page from the JSON inside it.
for (const chart of document.querySelectorAll(".xprof .chart")) {
  const { data, layout } = JSON.parse(chart.querySelector("script").textContent);
  Plotly.newPlot(chart.querySelector("div"), data, layout, {
    responsive: true,
    displaylogo: false,
    // Only these: Plotly's other buttons include one that uploads the chart.
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
    toImageButtonOptions: { filename: chart.dataset.chart, scale: 2 },
  });
}
