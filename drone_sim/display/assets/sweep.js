if (data.effects.length) {
  add(document.body, 'h2', {}, 'What matters most');
  for (const text of data.findings) add(document.body, 'p', {class: 'finding'}, text);
  add(document.body, 'p', {class: 'quiet'}, 'Each dot is a run, and each bar the pass rate of the runs that it spans. ' +
      'The parameters are in the order of how well each predicts a pass by itself. ' + PLOT_HELP);
  const plots = add(document.body, 'div', {class: 'plots'});
  for (const {name, unit, share, values, groups} of data.effects) {
    const dots = (passed, label, color) => {
      const rows = data.runs.map((_, n) => n).filter(n => data.runs_passed[n] === passed);
      // They are spread out by their numbers, so that those of a grid don't hide each other.
      return {name: label, x: rows.map(n => values[n]), y: rows.map(n => (passed ? 106 : -16) + 10 * (n * 0.618 % 1)),
              text: rows.map(n => `run ${data.runs[n]}`), mode: 'markers', hoverinfo: 'x+text',
              marker: {color, size: 5, opacity: 0.7, symbol: passed ? 'circle' : 'x'}};
    };
    addPlot(plots, name, withUnit(name, unit), [
      dots(true, 'passed', COLORS[2]), dots(false, 'failed', RED),
      line('pass rate, %', groups.flatMap(([low, high]) => [low, high, null]),
           groups.flatMap(([, , rate]) => [rate, rate, null]), COLORS[0],
           {mode: 'lines+markers', marker: {size: 4}, line: {width: 3}}),
    ], {remark: share === null ? '' : `explains ${Math.round(100 * share)}%`, hovermode: 'closest',
        yaxis: {range: [-20, 120], tickvals: [0, 50, 100]}});
  }
}

add(document.body, 'h2', {}, 'Envelope');
add(document.body, 'p', {class: 'quiet'}, 'Runs that stopped short are left out.');
const envelopes = add(document.body, 'div', {class: 'plots'});
for (const {name, bands, failed} of data.envelopes) {
  const band = (label, low, high, opacity) => [low, high].map((values, n) => line(label, data.times, values, COLORS[0], {
    line: {width: 0}, legendgroup: label, showlegend: n === 1, fill: n ? 'tonexty' : 'none',
    fillcolor: `rgba(47,127,224,${opacity})`}));
  addPlot(envelopes, `${name}, m`, 'time, s', [
    ...band('all runs', bands[0], bands[4], 0.16), ...band('the middle 90%', bands[1], bands[3], 0.3),
    line('some that failed', failed.flatMap(() => [...data.times, null]), failed.flatMap(values => [...values, null]), RED,
         {opacity: 0.4, line: {width: 0.8}, hoverinfo: 'skip'}),
    line('median', data.times, bands[2], COLORS[0], {line: {width: 2}})]);
}

addTable('The first failures, and the command that flies each again', data.failures.map(
  ({run, values, why}) => [`run ${run}`, `${values}${values && ': '}${why}`]),
).forEach((row, n) => add(row.lastChild, 'code', {}, data.failures[n].command));
