const eventRows = addTable('Events', [
  ...data.events.map((event, n) => [`${n + 1}`, `${event.time} s`, [event.name, event.message].filter(Boolean).join(': ')]),
  ...data.unfired.map(name => ['', 'never fired', name]),
], {classes: [...data.events.map(() => ''), ...data.unfired.map(() => 'note')]}).slice(0, data.events.length);

function tracesOf(series) {
  return series.map(({name, values, fault}, n) => {
    if (fault) {
      const color = fault.startsWith('failed') ? data.failed_color : COLORS[n % COLORS.length];
      return line(`${name} (${fault})`, data.times, values, color, {line: {width: 3, dash: 'dot'}});
    }
    // An estimate is dashed, in the colour of its truth.
    const truth = series.findIndex(other => `estimate.${other.name}` === name);
    return line(name, data.times, values, COLORS[(truth < 0 ? n : truth) % COLORS.length],
                truth < 0 ? {} : {line: {dash: 'dash'}});
  });
}

function eventLabels(span, width) {
  return grouped(data.events, (a, b) => (b.time - a.time) / span * width < 34).map(({time, text, events}) => ({
    x: time, y: 1, yref: 'paper', yanchor: 'bottom', showarrow: false, text,
    hovertext: events.slice(0, 9).map(event => plain(`${event.time} s: ${event.name}`)).join('<br>')}));
}

if (data.replay) {
  add(document.body, 'h2', {}, 'Replay');
  const flight = add(document.body, 'div', {class: 'flight'}), stage = add(flight, 'div', {class: 'stage'});
  const replay = addReplay(add(stage, 'div', {class: 'views'}), data.replay);
  const controls = add(stage, 'div', {class: 'controls'}), play = add(controls, 'button', {}, 'Play');
  const slider = add(controls, 'input', {type: 'range', max: data.times.length - 1, value: 0, 'aria-label': 'Time'});
  const clock = add(controls, 'output');
  add(controls, 'button', {'aria-label': 'Zoom in'}, '+').onclick = () => replay.zoomBy(0.6);
  add(controls, 'button', {'aria-label': 'Zoom out'}, '−').onclick = () => replay.zoomBy(1 / 0.6);
  const back = add(controls, 'button', {}, 'Reset view'), latest = add(stage, 'p', {id: 'latest', class: 'quiet'});
  add(stage, 'p', {class: 'quiet'}, `Drag the replay to turn it. Its corner shows the vehicle from close by. ${PLOT_HELP}` +
      (data.replay.left_out ? ` ${data.replay.left_out} far obstacles are not drawn.` : ''));

  const whole = extent([data.times], 0), column = add(flight, 'div', {class: 'plots'});
  const shapes = () => [
    ...data.events.slice(0, 200).map(event => [event.time, GREY]),
    ...data.checks.filter(check => !check.passed && check.time !== null).map(check => [check.time, RED]),
    ...data.firmware.filter(mark => mark.name === 'mode' && mark.time > 0).map(mark => [mark.time, COLORS[3]]),
  ].map(([x, color]) => ({type: 'line', x0: x, x1: x, y0: 0, y1: 1, yref: 'paper', line: {color, width: 1, dash: 'dot'}}));
  const plots = data.plots.map(({title, unit, series}) => addPlot(column, withUnit(title, unit), 'time, s', tracesOf(series), {
    xaxis: {range: [...whole]}, shapes: shapes(),
    remark: series.some(line => line.name.startsWith('estimate.')) && `dashed: ${data.autopilot}'s estimate`}));
  const cursors = plots.map(plot => add(plot.parentNode, 'div', {class: 'cursor'}));

  let zero = null;  // the browser's time at which the flight began, while it plays
  let span = whole;
  function placeCursors() {
    const share = (data.times[slider.value] - span[0]) / (span[1] - span[0]);
    plots.forEach((plot, n) => {
      const area = plot.querySelector('.nsewdrag')?.getBoundingClientRect(), figure = plot.parentNode.getBoundingClientRect();
      cursors[n].hidden = !area || share < 0 || share > 1;
      if (area) Object.assign(cursors[n].style, {left: `${area.left - figure.left + share * area.width}px`,
                                                 top: `${area.top - figure.top}px`, height: `${area.height}px`});
    });
  }
  function show(index) {
    slider.value = index;
    const time = data.times[index], passed = data.events.filter(event => event.time <= time + 1e-9);
    clock.textContent = `${time.toFixed(2)} s`;
    latest.textContent = passed.length ? `Event ${passed.length}: ${passed[passed.length - 1].name}` : '\u00a0';
    replay.draw(index);
    placeCursors();
  }
  function shareSpan(range, more = {}) {
    span = [...range];
    for (const plot of plots) {
      Plotly.relayout(plot, {'xaxis.range': [...span], ...more, annotations: eventLabels(span[1] - span[0], plot.clientWidth - 60)});
    }
    placeCursors();
  }
  const pause = () => { zero = null; play.textContent = 'Play'; };
  function tick() {
    if (zero === null) return;
    show(sampleAt((performance.now() - zero) / 1000));
    if (slider.value === slider.max) pause(); else requestAnimationFrame(tick);
  }
  play.onclick = () => {
    if (zero !== null) return pause();
    zero = performance.now() - 1000 * data.times[slider.value === slider.max ? 0 : slider.value];
    play.textContent = 'Pause';
    tick();
  };
  slider.oninput = () => { pause(); show(Number(slider.value)); };
  back.onclick = () => { replay.resetView(); shareSpan(whole, {'yaxis.autorange': true}); };
  eventRows.forEach((row, n) => { row.onclick = () => { pause(); show(sampleAt(data.events[n].time)); }; });
  Promise.all(plots.map(plot => plot.ready)).then(() => {
    shareSpan(whole);
    for (const plot of plots) {
      plot.on('plotly_hover', ({points}) => { if (zero === null) show(points[0].pointIndex); });
      plot.on('plotly_afterplot', placeCursors);
      plot.on('plotly_relayout', change => {
        if (!change.annotations) shareSpan(plot.layout.xaxis.range);
      });
    }
    show(0);
  });
}

addTable(`Modes and messages of ${data.autopilot}`,
         data.firmware.map(mark => [`${mark.time.toFixed(2)} s`, mark.name, mark.message]));
