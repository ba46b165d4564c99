// Users' names only ever go into the page as textContent.
const COLORS = ['#1f6fd0', '#d9730d', '#1a8a4a', '#c2271a', '#7a4fc0', '#8a5a44', '#c2409a', '#5b6572'];

function add(parent, tag, attributes = {}, text = '') {
  const inSvg = tag === 'svg' || parent instanceof SVGElement;
  const element = inSvg ? document.createElementNS('http://www.w3.org/2000/svg', tag)
                        : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function addTable(title, rows, firstClass = () => '') {
  if (!rows.length) return;
  add(document.body, 'h2', {}, title);
  const table = add(document.body, 'table');
  for (const cells of rows) {
    const row = add(table, 'tr');
    cells.forEach((cell, n) => add(row, 'td', {class: n ? '' : firstClass(cells)}, cell));
  }
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(factor => factor * power >= least * 0.999);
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

// Returns the svg, its scales, and a function that draws a line.
function addPlot(parent, title, xLabel, xRange, yRange) {
  const figure = add(parent, 'figure'), caption = add(figure, 'figcaption');
  add(caption, 'b', {}, title);
  const svg = add(figure, 'svg', {viewBox: '0 0 520 220', role: 'img', 'aria-label': title});
  const x = value => 62 + 444 * (value - xRange[0]) / (xRange[1] - xRange[0]);
  const y = value => 186 - 172 * (value - yRange[0]) / (yRange[1] - yRange[0]);
  for (const [[low, high], isX] of [[xRange, true], [yRange, false]]) {
    const step = roundStep((high - low) / 6);
    for (let n = Math.ceil(low / step); n * step <= high + 1e-9 * step; n++) {
      const at = (isX ? x : y)(n * step), label = String(Number((n * step).toPrecision(10)));
      add(svg, 'path', {d: isX ? `M${at},14V186` : `M62,${at}H506`, stroke: '#e3e6ea'});
      add(svg, 'text', isX ? {x: at, y: 200, 'text-anchor': 'middle'}
                           : {x: 56, y: at + 4, 'text-anchor': 'end'}, label);
    }
  }
  add(svg, 'text', {x: 284, y: 215, 'text-anchor': 'middle'}, xLabel);
  // An inner svg clips what leaves the axes.
  const inside = add(svg, 'svg', {x: 62, y: 12, width: 444, height: 176, viewBox: '62 12 444 176'});
  const line = (xs, ys, style) => add(inside, 'path', {fill: 'none', 'stroke-width': 1.5, ...style,
    d: ys.map((value, n) => value === null ? ''
      : `${n && ys[n - 1] !== null ? 'L' : 'M'}${x(xs[n]).toFixed(1)},${y(value).toFixed(1)}`).join('')});
  return {svg, caption, x, line};
}

const withUnit = (name, unit) => unit ? `${name}, ${unit}` : name;

document.title = data.name;
add(document.body, 'h1', {}, data.name);
add(document.body, 'p', {class: 'quiet'}, data.about);
if (data.verdict) add(document.body, 'p', {id: 'verdict', class: data.passed ? 'pass' : 'fail'}, data.verdict);
addTable('Expectations', data.checks.map(each => [each.passed ? 'pass' : 'FAIL', each.name, each.detail]),
         cells => cells[0].toLowerCase());
