// Long text gets a line of its own beside its row of numbers, so that a phone shows every column.
function addWideLine(row, side, text, fontWeight) {
  const wide = add(row.parentNode, 'tr', {class: row.className});
  add(wide, 'td', {colspan: row.cells.length}, text).style.fontWeight = fontWeight;
  row[side](wide);
  for (const cell of row.cells) Object.assign(cell.style, {width: 'auto', minWidth: 0, whiteSpace: 'nowrap'});
  for (const cell of (side === 'after' ? row : wide).cells) Object.assign(cell.style, {border: 0, paddingBottom: 0});
}

function addConstants({title, rows: [, ...rows], classes}) {
  const head = ['constant', 'stated', 'fitted, ± one sigma'];
  addTable(title, rows.map(row => row.slice(0, 3)), {head, classes}).forEach((row, n) => {
    const [, , fitted, sigma, unit, remark] = rows[n];
    const spread = fitted && sigma && `± ${sigma}`, measure = unit !== '1' && (spread ? unit : `in ${unit}`);
    addWideLine(row, 'after', [[spread, measure].filter(Boolean).join(' '), remark].filter(Boolean).join('; '), 400);
  });
}

function addScores({title, rows: [head, ...rows]}) {
  addTable(title, rows.map(row => row.slice(1)), {head: head.slice(1)}).forEach((row, n) => {
    row.parentNode.style.fontSize = 'min(15px, 3.3vw)';
    row.cells[0].style.fontWeight = 400;
    addWideLine(row, 'before', rows[n][0], 600);
  });
}

data.scores.forEach(addScores);
if (data.remarks.length) add(document.body, 'h2', {}, 'Notes');
for (const text of data.remarks) add(document.body, 'p', {class: 'quiet'}, text);
data.constants.forEach(addConstants);
for (const {title, rows: [head, ...rows]} of data.tables) addTable(title, rows, {head});

add(document.body, 'h2', {}, 'Mean error, as the horizon grows');
add(document.body, 'p', {class: 'quiet'}, PLOT_HELP);
const curves = add(document.body, 'div', {class: 'plots'});
for (const {title, unit, series} of data.curves) {
  // A model that tumbles would flatten the others, so it may leave the plot.
  const tops = series.map(line => extent([line.values], 0)[1]);
  const top = 1.06 * Math.min(Math.max(...tops), 1.5 * tops[tops.length - 1] || Infinity);
  addPlot(curves, withUnit(title, unit), 'horizon, s', series.map(({name, values}, n) => line(
    name, data.horizons, values, n === series.length - 1 ? GREY : COLORS[n])), {yaxis: {range: [0, top]}});
}

add(document.body, 'h2', {}, `${data.flown_times.length} of the rollouts`);
add(document.body, 'p', {class: 'quiet'}, `From ${data.source}. The simulation starts again from the logged state ` +
    `every ${short(data.horizons[data.horizons.length - 1])} s, at each dot, and flies with no controller.`);
const traces = add(document.body, 'div', {class: 'plots'}), broken = rows => rows.flatMap(row => [...row, null]);
for (const {title, unit, logged, flown} of data.traces) {
  const lines = [line('logged', data.times, logged, GREY, {line: {width: 3}})];
  for (const [n, {name, rollouts}] of data.groups.entries()) {
    const times = rollouts.map(index => data.flown_times[index]), values = rollouts.map(index => flown[index]);
    lines.push(line(name, broken(times), broken(values), COLORS[n], {legendgroup: name}),
               {x: times.map(row => row[0]), y: values.map(row => row[0]), mode: 'markers', legendgroup: name,
                showlegend: false, hoverinfo: 'skip', marker: {color: COLORS[n], size: 5}});
  }
  addPlot(traces, withUnit(title, unit), 'time, s', lines, {yaxis: {range: extent([logged], 0.4)}});
}
