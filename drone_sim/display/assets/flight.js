addTable('Events', data.events.map((event, n) => [`${n + 1}`, `${event.time} s`, event.name, event.message]));

if (data.times.length) {
  add(document.body, 'h2', {}, 'Replay');
  const canvas = add(document.body, 'canvas', {width: 1760, height: 720});
  const controls = add(document.body, 'div', {class: 'controls'});
  const play = add(controls, 'button', {}, 'Play');
  const slider = add(controls, 'input', {type: 'range', max: data.times.length - 1, value: 0,
                                         'aria-label': 'Time'});
  const clock = add(controls, 'output'), followLabel = add(controls, 'label', {}, 'Follow ');
  const draw = addReplay(canvas, add(followLabel, 'input', {type: 'checkbox'}));

  const plots = add(document.body, 'div', {class: 'plots'});
  const cursors = data.plots.map(({title, unit, series}) => {
    const plot = addPlot(plots, withUnit(title, unit), 'time, s', extent([data.times], 0),
                         extent(series.map(each => each.values), 0.06));
    const mark = (time, stroke, text) => {
      const line = add(plot.svg, 'path', {d: `M${plot.x(time)},14V186`, stroke, class: 'mark',
                                          'stroke-dasharray': '3 3'});
      add(line, 'title', {}, text);
    };
    data.events.forEach((event, n) => {
      mark(event.time, '#8a94a1', event.name);
      if (n < 30) add(plot.svg, 'text', {x: plot.x(event.time), y: 10, 'text-anchor': 'middle'}, n + 1);
    });
    for (const check of data.checks) {
      if (!check.passed && check.time !== null) mark(check.time, '#c2271a', check.name);
    }
    for (const {time, name, message} of data.firmware) {
      if (name === 'mode' && time > 0) mark(time, '#7a4fc0', `mode ${message}`);
    }
    series.forEach(({name, values}, n) => {
      // An estimate is dashed, in the colour of its truth.
      const truth = series.findIndex(other => `estimate.${other.name}` === name);
      const color = COLORS[(truth < 0 ? n : truth) % COLORS.length];
      plot.line(data.times, values, {stroke: color, ...truth < 0 ? {} : {'stroke-dasharray': '5 4'}});
      if (truth < 0) add(plot.caption, 'span', {style: `color: ${color}`}, name);
    });
    if (series.some(each => each.name.startsWith('estimate.'))) {
      add(plot.caption, 'span', {class: 'quiet'}, `dashed: ${data.autopilot}'s estimate`);
    }
    const cursor = add(plot.svg, 'path', {stroke: '#1d232b'});
    return time => cursor.setAttribute('d', `M${plot.x(time)},14V186`);
  });

  const show = () => {
    const index = Number(slider.value);
    clock.textContent = `${data.times[index].toFixed(2)} s`;
    draw(index);
    cursors.forEach(move => move(data.times[index]));
  };
  let zero = null;  // the browser's time at which the flight began, while it plays
  const pause = () => { zero = null; play.textContent = 'Play'; };
  const frame = () => {
    if (zero === null) return;
    const next = data.times.findIndex(time => time >= (performance.now() - zero) / 1000);
    slider.value = next < 0 ? slider.max : next;
    show();
    if (next < 0) pause(); else requestAnimationFrame(frame);
  };
  play.onclick = () => {
    if (zero !== null) return pause();
    zero = performance.now() - 1000 * (slider.value === slider.max ? 0 : data.times[slider.value]);
    play.textContent = 'Pause';
    frame();
  };
  slider.oninput = () => { pause(); show(); };
  show();
}

addTable(`Modes and messages of ${data.autopilot}`,
         data.firmware.map(each => [`${each.time.toFixed(2)} s`, each.name, each.message]));
