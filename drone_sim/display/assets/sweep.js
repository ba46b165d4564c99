if (data.effects.length) {
  add(document.body, 'h2', {}, 'What matters most');
  add(document.body, 'p', {class: 'quiet'}, 'The pass rate against each parameter, in the order of ' +
      'how much of the difference between passing and failing it explains by itself.');
  const plots = add(document.body, 'div', {class: 'plots'});
  for (const {name, unit, share, values, rates} of data.effects) {
    const plot = addPlot(plots, name, withUnit(name, unit), extent([values], 0.05), [-4, 104]);
    add(plot.caption, 'span', {}, `explains ${Math.round(100 * share)}%; pass rate in %`);
    plot.line(values, rates, {stroke: COLORS[0]});
    values.forEach((value, n) => plot.line([value, value], [rates[n], rates[n]],
      {stroke: COLORS[0], 'stroke-width': 7, 'stroke-linecap': 'round'}));
  }
}

add(document.body, 'h2', {}, 'Envelope');
add(document.body, 'p', {class: 'quiet'}, 'Light: all runs. Dark: the middle 90%, with the median. ' +
    'Red: some that failed. Runs that stopped short are left out.');
const envelopes = add(document.body, 'div', {class: 'plots'});
for (const {name, bands, failed} of data.envelopes) {
  const plot = addPlot(envelopes, `${name}, m`, 'time, s', extent([data.times], 0), extent(bands, 0.06));
  for (const [low, high, opacity] of [[bands[0], bands[4], 0.14], [bands[1], bands[3], 0.3]]) {
    const known = values => values.filter((_, n) => low[n] !== null), times = known(data.times);
    plot.line([...times, ...[...times].reverse()], [...known(low), ...known(high).reverse()],
              {fill: COLORS[0], opacity});
  }
  for (const values of failed) plot.line(data.times, values, {stroke: COLORS[3], opacity: 0.3, 'stroke-width': 0.8});
  plot.line(data.times, bands[2], {stroke: COLORS[0], 'stroke-width': 2});
}

addTable('The first failures', data.failures.map(([run, why]) => [`--row ${run}`, why]));
