for (const {title, rows} of data.tables) addTable(title, rows);
for (const note of data.notes) add(document.body, 'p', {class: 'quiet'}, note);

add(document.body, 'h2', {}, 'Mean error, as the horizon grows');
const curves = add(document.body, 'div', {class: 'plots'});
for (const {title, unit, series} of data.curves) {
  // A model that tumbles would flatten the others, so it may leave the plot.
  const tops = series.map(each => extent([each.values], 0)[1]);
  const top = 1.06 * Math.min(Math.max(...tops), 1.5 * tops[tops.length - 1] || Infinity);
  const plot = addPlot(curves, withUnit(title, unit), 'horizon, s', extent([data.horizons], 0), [0, top]);
  series.forEach(({name, values}, n) => {
    const color = n === series.length - 1 ? '#8a94a1' : COLORS[n];
    plot.line(data.horizons, values, {stroke: color});
    add(plot.caption, 'span', {style: `color: ${color}`}, name);
  });
}

add(document.body, 'h2', {}, 'Some of the rollouts');
add(document.body, 'p', {class: 'quiet'}, data.source);
const traces = add(document.body, 'div', {class: 'plots'});
for (const {title, unit, logged, flown} of data.traces) {
  const plot = addPlot(traces, withUnit(title, unit), 'time, s', extent([data.times], 0), extent([logged], 0.4));
  plot.line(data.times, logged, {stroke: '#8a94a1'});
  flown.forEach((values, n) => plot.line(data.flown_times[n], values, {stroke: COLORS[0]}));
  add(plot.caption, 'span', {style: 'color: #8a94a1'}, 'logged');
  add(plot.caption, 'span', {style: `color: ${COLORS[0]}`}, 'simulated');
}
