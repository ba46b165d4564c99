const plus = (a, b, k = 1) => a.map((value, n) => value + k * b[n]);
const cross = (a, b) => [0, 1, 2].map(n => a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

function inWorld(pose, point) {
  const axis = pose.slice(3, 6);
  return plus(plus(pose.slice(0, 3), point), cross(axis, plus(cross(axis, point), point, pose[6])), 2);
}

// Returns a function that draws one sample. Dragging turns the view, and the wheel zooms.
function addReplay(canvas, follow) {
  const pen = canvas.getContext('2d'), track = data.poses.map(poses => poses[0].slice(0, 3));
  const ranges = [0, 1, 2].map(n => extent(
    [data.poses.flat().map(pose => pose[n]), n === 2 ? [data.ground] : []], 0));
  const middle = ranges.map(([low, high]) => (low + high) / 2);
  const span = Math.max(...ranges.map(([low, high]) => high - low)) + 4 * data.size;
  let bearing = -2.2, elevation = 0.42, zoom = 1, shown = 0;

  function draw(index) {
    shown = index;
    const reach = (follow.checked ? 9 * data.size : span) * zoom;
    const centre = follow.checked ? track[index] : middle;
    const back = [Math.cos(bearing) * Math.cos(elevation), Math.sin(bearing) * Math.cos(elevation),
                  Math.sin(elevation)];
    const right = [-Math.sin(bearing), Math.cos(bearing), 0], up = cross(back, right);
    const project = point => {
      const offset = plus(point, centre, -1), depth = 2.5 * reach - dot(offset, back);
      const scale = 2.1 * canvas.height / depth;
      return depth > 0.05 * reach && [canvas.width / 2 + scale * dot(offset, right),
                                      canvas.height / 2 - scale * dot(offset, up)];
    };
    const stroke = (points, color, width) => {
      pen.beginPath();
      points.map(project).forEach((at, n, all) => at && pen[all[n - 1] ? 'lineTo' : 'moveTo'](...at));
      Object.assign(pen, {strokeStyle: color, lineWidth: width}).stroke();
    };
    const label = (point, text, color) => {
      const at = project(point);
      if (at) Object.assign(pen, {fillStyle: color}).fillText(text, at[0] + 8, at[1] - 6);
    };

    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.font = '22px system-ui, sans-serif';
    const cell = roundStep(reach / 6), [x0, y0] = centre.map(value => cell * Math.round(value / cell));
    const marks = Array.from({length: 17}, (_, n) => cell * (n - 8));
    for (const a of marks) {
      stroke(marks.map(b => [x0 + a, y0 + b, data.ground]), '#d0d6de', 1.5);
      stroke(marks.map(b => [x0 + b, y0 + a, data.ground]), '#d0d6de', 1.5);
    }
    ['x', 'y'].forEach((name, n) => {
      const tip = [cell * (1 - n), cell * n, data.ground];
      stroke([[0, 0, data.ground], tip], '#5b6572', 2);
      label(tip, name, '#5b6572');
    });
    stroke(track, '#b9c3cf', 2);
    stroke(track.slice(0, index + 1), '#c2409a', 3);
    data.events.slice(0, 30).forEach((event, n) => {
      const sample = data.times.findIndex(time => time >= event.time);
      if (sample >= 0 && sample <= index) label(track[sample], `● ${n + 1}`, '#1d232b');
    });
    for (const pose of data.poses[index]) {
      stroke([pose.slice(0, 3), [pose[0], pose[1], data.ground]], '#9aa5b2', 1);
      stroke([[0, 0, 0], [1.2 * data.size, 0, 0]].map(point => inWorld(pose, point)), '#c2271a', 5);
      for (const rotor of data.rotors) {
        const side = cross(rotor.axis, Math.abs(rotor.axis[0]) < 0.7 ? [1, 0, 0] : [0, 1, 0]);
        const other = cross(rotor.axis, side), radius = rotor.radius / Math.hypot(...side);
        const rim = Array.from({length: 25}, (_, n) => plus(plus(rotor.position, side,
          radius * Math.cos(n * Math.PI / 12)), other, radius * Math.sin(n * Math.PI / 12)));
        stroke([[0, 0, 0], rotor.position].map(point => inWorld(pose, point)), '#1d232b', 4);
        stroke(rim.map(point => inWorld(pose, point)), COLORS[Number(rotor.spin === 'cw')], 3);
      }
    }
    Object.assign(pen, {fillStyle: '#5b6572'}).fillText(
      `Grid: ${Number(cell.toPrecision(3))} m. Drag to turn, scroll to zoom.`, 16, canvas.height - 16);
  }

  canvas.onpointermove = event => {
    if (!event.buttons) return;
    bearing -= event.movementX / 150;
    elevation = Math.min(Math.max(elevation + event.movementY / 150, 0), 1.55);
    draw(shown);
  };
  canvas.onwheel = event => {
    event.preventDefault();
    zoom *= Math.exp(event.deltaY / 800);
    draw(shown);
  };
  follow.onchange = () => draw(shown);
  return draw;
}
