// Users' names only ever go into the page as textContent, and into a plot through `plain`.
const COLORS = ['#2f7fe0', '#e08000', '#22a058', '#9a6fe0', '#12a5b8', '#b08060', '#d050a8', '#8a94a1'];
const GREY = COLORS[7], RED = '#e0201a';
const theme = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
matchMedia('(prefers-color-scheme: dark)').onchange = () => location.reload();

const plain = text => String(text).replace(/[&<>]/g, letter => `&#${letter.charCodeAt(0)};`);
const withUnit = (name, unit) => unit ? `${name}, ${unit}` : name;
const short = (value, digits = 4) => String(Number(value.toPrecision(digits)));

function add(parent, tag, attributes = {}, text = '') {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// A short cell, such as a number, is never broken. Returns the table's rows.
function addTable(title, rows, {head, classes = []} = {}) {
  if (!rows.length) return [];
  add(document.body, 'h2', {}, title);
  const table = add(add(document.body, 'div', {class: 'table'}), 'table');
  if (head) { const row = add(table, 'tr'); head.forEach(cell => add(row, 'th', {}, cell)); }
  return rows.map((cells, n) => {
    const row = add(table, 'tr', {class: classes[n] || ''});
    cells.forEach((cell, column) => add(row, 'td', {class: column < cells.length - 1 && rows.every(
      other => /^(.{0,14}|\S{0,24})$/.test(other[column])) || /^[-+.\de]+$/.test(cell) ? 'whole' : ''}, cell));
    return row;
  });
}

function extent(arrays, margin) {
  let low = Infinity, high = -Infinity;
  for (const values of arrays) for (const value of values) {
    if (value !== null) { low = Math.min(low, value); high = Math.max(high, value); }
  }
  if (low > high) return [0, 1];
  const room = high - low > 1e-9 * Math.max(Math.abs(high), 1) ? margin * (high - low)
                                                               : Math.abs(high) / 100 || 1;
  return [low - room, high + room];
}

// The wheel and a finger scroll the page, until the element has been clicked or Ctrl is held.
function letPageScroll(element, onWheel) {
  let isChosen = false;
  // A drag ends on a cover over the whole page, so it is the place that counts.
  addEventListener('pointerup', ({clientX: x, clientY: y}) => {
    const {left, right, top, bottom} = element.getBoundingClientRect();
    isChosen = left <= x && x <= right && top <= y && y <= bottom;
  }, true);
  element.addEventListener('mouseleave', event => { isChosen &&= event.buttons > 0; });
  addEventListener('scroll', () => { isChosen = false; });
  for (const kind of ['wheel', 'touchstart', 'touchmove']) {
    element.addEventListener(kind, event => {
      const isOurs = isChosen || event.ctrlKey;
      if (!isOurs || (onWheel && kind === 'wheel')) event.stopPropagation();
      if (isOurs && onWheel && kind === 'wheel') { event.preventDefault(); onWheel(event.deltaY); }
    }, {capture: true, passive: false});
  }
}

const baseLayout = () => ({paper_bgcolor: 'rgba(0,0,0,0)', plot_bgcolor: 'rgba(0,0,0,0)',
                           font: {color: theme('ink'), family: 'system-ui, sans-serif', size: 12}});
const CONFIG = {responsive: true, displayModeBar: false, showTips: false};
const PLOT_HELP = 'Drag across a plot to zoom, or click it and scroll. A double click goes back. ' +
                  'Click a name to hide its line.';
const line = (name, x, y, color, more = {}) => ({
  name: plain(name), x, y, mode: 'lines', ...more, line: {color, width: 1.5, ...more.line}});

function addPlot(parent, title, xLabel, traces, {xaxis, yaxis, remark, ...layout} = {}) {
  const figure = add(parent, 'figure'), caption = add(figure, 'figcaption');
  add(caption, 'b', {}, title);
  if (remark) add(caption, 'span', {}, remark);
  const plot = add(figure, 'div', {role: 'img', 'aria-label': title});
  const axis = {gridcolor: theme('line'), zeroline: false, exponentformat: 'e', minexponent: 5, hoverformat: '.5~g'};
  letPageScroll(plot);
  // Drawn once the page has its layout, so that each knows its width.
  plot.ready = Promise.resolve().then(() => Plotly.newPlot(plot, traces, {
    ...baseLayout(), height: 280, margin: {l: 52, r: 8, t: 20, b: 40}, hovermode: 'x unified', showlegend: true,
    hoverlabel: {bgcolor: theme('paper'), namelength: -1},
    legend: {orientation: 'h', x: 0, y: -0.28, yanchor: 'top', itemdoubleclick: false},
    xaxis: {...axis, title: {text: plain(xLabel), standoff: 4}, ...xaxis}, yaxis: {...axis, ...yaxis}, ...layout,
  }, {...CONFIG, scrollZoom: true, doubleClick: 'reset'}));
  return plot;
}

document.title = data.name;
add(document.body, 'h1', {}, data.name);
for (const text of data.about) add(document.body, 'p', {class: 'quiet'}, text);
if (data.verdict) add(document.body, 'p', {id: 'verdict', class: data.passed ? 'pass' : 'fail'}, data.verdict);
function marginText({margin, time}) {
  if (margin === undefined) return '';
  if (margin === null) return time === null ? '' : 'only true or false';
  return margin < 0 ? `missed by ${short(-margin, 3)}` : `margin ${short(margin, 3)}`;
}
for (const text of data.notes || []) add(document.body, 'p', {class: 'note'}, text);
addTable('Expectations', data.checks.map(check => [
  check.passed ? 'pass' : 'FAIL', check.name, [marginText(check), check.detail].filter(Boolean).join('; ')]),
  {classes: data.checks.map(check => check.passed ? 'pass' : 'fail')},
).forEach((row, n) => {
  const {name, condition} = data.checks[n];
  if (!condition || condition === name) return;
  row.cells[1].className = '';  // However short the name, the condition may be broken.
  add(row.cells[1], 'div', {class: 'condition'}, condition);
});
