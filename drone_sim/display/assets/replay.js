const plus = (a, b, k = 1) => a.map((value, n) => value + k * b[n]);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const columns = points => Object.fromEntries([...'xyz'].map((name, n) => [name, points.map(at => at && at[n])]));

function placed(pose, point) {
  if (!pose) return point;
  const axis = pose.slice(3, 6);
  return plus(plus(pose.slice(0, 3), point), cross(axis, plus(cross(axis, point), point, pose[6])), 2);
}

function meshTrace(meshes, points) {
  const trace = {type: 'mesh3d', ...columns(points), i: [], j: [], k: [], facecolor: [], flatshading: true,
                 lighting: {ambient: 0.65, diffuse: 0.5, specular: 0, facenormalsepsilon: 0}};
  let first = 0;
  for (const {vertices, faces, color} of meshes) {
    const rgb = `rgb(${color.slice(0, 3).map(part => Math.round(40 + 215 * part))})`;
    for (const face of faces) {
      [...'ijk'].forEach((name, n) => trace[name].push(first + face[n]));
      trace.facecolor.push(rgb);
    }
    first += vertices.length;
  }
  return trace;
}

// Labels that would cover each other become one, such as "1, 2".
function grouped(events, isNear) {
  const groups = [];
  events.slice(0, 200).forEach((event, n) => {
    const last = groups[groups.length - 1];
    if (last && isNear(last.events[0], event)) last.events.push(event);
    else groups.push({first: n + 1, events: [event]});
  });
  return groups.map(({first, events: own}) => ({events: own, time: own[0].time,
    text: own.length === 1 ? `${first}` : `${first}${own.length === 2 ? ', ' : '–'}${first + own.length - 1}`}));
}

function sampleAt(time) {
  const index = data.times.findIndex(sampled => sampled >= time - 1e-9);
  return index < 0 ? data.times.length - 1 : index;
}

const vertices = meshes => meshes.flatMap(mesh => mesh.vertices);
const pathTrace = (color, width) => ({type: 'scatter3d', mode: 'lines', line: {color, width}});
const dotsTrace = (color, size, textposition) => ({type: 'scatter3d', mode: textposition ? 'markers+text' : 'markers',
  marker: {color, size}, textposition, textfont: {color, size: 14}});
const byAxis = valueOf => Object.fromEntries([...'xyz'].map((name, n) => [name, valueOf(n)]));
const firstCamera = () => ({eye: byAxis(n => data.replay.eye[n]), center: {x: 0, y: 0, z: 0.05}, up: {x: 0, y: 0, z: 1}});

// A layer is a trace, and a function from a sample's index to its points and any texts.
// Returns a function that draws a sample, within the ranges that `boxAt` gives for it.
function addScene(element, layers, fixedTraces, boxAt, camera, axis) {
  const box = boxAt(0), sides = box.map(([low, high]) => high - low);
  const axes = [...'xyz'].map((name, n) => [`${name}axis`, {range: box[n], title: {text: `${name}, m`}, ...axis}]);
  const traces = layers.map(({trace, at}) => ({...trace, ...columns(at(0).points), text: at(0).text}));
  element.ready = Promise.resolve().then(() => Plotly.newPlot(element, [...traces, ...fixedTraces], {
    ...baseLayout(), margin: {l: 0, r: 0, t: 0, b: 0}, showlegend: false, uirevision: 1,
    scene: {...Object.fromEntries(axes), hovermode: false, dragmode: 'turntable', camera,
            aspectmode: 'manual', aspectratio: byAxis(n => sides[n] / Math.max(...sides))},
  }, {...CONFIG, scrollZoom: false}));
  return index => {
    const now = layers.map(layer => layer.at(index));
    const ranges = boxAt(index).map((range, n) => [`scene.${'xyz'[n]}axis.range`, range]);
    Plotly.update(element, {...byAxis(n => now.map(({points}) => points.map(point => point && point[n]))),
                            text: now.map(({text}) => text)}, Object.fromEntries(ranges), layers.map((_, n) => n));
  };
}

// The vehicles whose poses `posesAt` gives. The first is the one that the rotors' conditions are of.
function vehicleLayers(replay, posesAt) {
  const onVehicle = (index, pose, piece, points) => points.map(
    point => placed(pose, placed(replay.pieces[piece].poses?.[index], point)));
  const rimColor = (rotor, vehicle, index) => !vehicle && rotor.conditions[index] === 'failed' ? data.failed_color : rotor.color;
  const rims = (color, width) => ({trace: pathTrace(color, width), at: index => ({
    points: posesAt(index).flatMap((pose, vehicle) => replay.rotors.filter(rotor => rimColor(rotor, vehicle, index) === color)
      .flatMap(rotor => [...onVehicle(index, pose, rotor.piece, rotor.rim), null]))})});
  return [
    {trace: meshTrace(posesAt(0).flatMap(() => replay.pieces.flatMap(piece => piece.meshes)), []), at: index => ({
      points: posesAt(index).flatMap(pose => replay.pieces.flatMap((piece, n) => onVehicle(index, pose, n, vertices(piece.meshes))))})},
    ...[...new Set(replay.rotors.map(rotor => rotor.color))].map(color => rims(color, 3)), rims(data.failed_color, 9)];
}

function conditionLayer(replay) {
  return {trace: dotsTrace(data.failed_color, 1, 'bottom right'), at(index) {
    const lines = replay.rotors.flatMap(({conditions}, n) => conditions[index] ? [`rotor ${n} ${conditions[index]}`] : []);
    if (!lines.length) return {points: [], text: []};
    return {points: [plus(replay.poses[index][0].slice(0, 3), [0, 0, -replay.size])], text: [lines.join('<br>')]};
  }};
}

function loadLayers({load, poses}) {
  if (!load) return [];
  return [
    // While there is no load, its mesh shrinks to a point.
    {trace: meshTrace(load.meshes, []), at: index => ({
      points: vertices(load.meshes).map(point => plus(load.positions[index], point, load.exists[index]))})},
    {trace: {...pathTrace(theme('ink'), 3), name: 'cable'}, at: index => ({
      points: load.has_cable[index] ? [placed(poses[index][0], load.hooks[index]), load.positions[index]] : []})}];
}

// It stays on the vehicle, however far that flies. Returns functions that draw it, and that turn it.
function addCloseUp(element, replay) {
  const drawn = [...replay.pieces.flatMap(piece => vertices(piece.meshes)), ...replay.rotors.flatMap(rotor => rotor.rim)];
  const reach = 1.2 * drawn.reduce((furthest, point) => Math.max(furthest, Math.hypot(...point)), replay.size);
  const seenFrom = ({eye, up}) => {
    const length = Math.hypot(eye.x, eye.y, eye.z);
    return {eye: byAxis(n => 1.1 * eye['xyz'[n]] / length), up, center: byAxis(() => 0)};
  };
  const draw = addScene(element, vehicleLayers(replay, index => [[0, 0, 0, ...replay.poses[index][0].slice(3)]]), [],
                        () => [0, 1, 2].map(() => [-reach, reach]), seenFrom(firstCamera()), {visible: false});
  return {draw, turn: camera => Plotly.relayout(element, {'scene.camera': seenFrom(camera)})};
}

// Returns functions that draw one sample, that zoom, and that go back to the first view.
function addReplay(parent, replay) {
  const element = add(parent, 'div', {id: 'replay'}), inset = add(parent, 'div', {id: 'close-up'});
  const track = replay.poses.map(poses => poses[0].slice(0, 3)), {ground, size} = replay;
  const sides = plus(replay.box[1], replay.box[0], -1), middle = plus(replay.box[0], sides, 0.5);
  const longest = Math.max(...sides), nearest = Math.min(1, 2.5 * size / Math.min(...sides));
  let zoom = 1, shown = 0, isDue = false;

  // Zooming draws the box's centre towards the vehicle, which so stays well inside.
  function boxAt(index) {
    const centre = plus(track[index], plus(middle, track[index], -1), Math.min(zoom, 1) ** 2);
    return centre.map((at, n) => [at - zoom * sides[n] / 2, at + zoom * sides[n] / 2]);
  }

  function groundAt(index) {
    const [[west, east], [south, north]] = boxAt(index);
    return {points: [[west, south], [east, south], [east, north], [west, north]].map(corner => [...corner, ground - 0.05 * size])};
  }

  function marksAt(index) {
    const placeOf = event => track[sampleAt(event.time)];
    const marks = grouped(data.events.filter(event => event.time <= data.times[index]),
                          (a, b) => Math.hypot(...plus(placeOf(a), placeOf(b), -1)) < 0.08 * zoom * longest);
    return {points: marks.map(mark => plus(placeOf(mark), [0, 0, 0.7 * size])), text: marks.map(mark => mark.text)};
  }

  const drawScene = addScene(element, [
    {trace: {type: 'mesh3d', i: [0, 0], j: [1, 2], k: [2, 3], color: GREY, opacity: 0.3}, at: groundAt},
    // A plumb line shows the height, except where it would be taken for a load's cable.
    {trace: pathTrace(GREY, 2), at: index => ({points: replay.load ? [] : [track[index], [...track[index].slice(0, 2), ground]]})},
    {trace: pathTrace(COLORS[6], 4), at: index => ({points: track.slice(0, index + 1)})},
    ...vehicleLayers(replay, index => replay.poses[index]), conditionLayer(replay), ...loadLayers(replay),
    ...replay.movers.map(({meshes, poses}) => ({
      trace: meshTrace(meshes, []), at: index => ({points: vertices(meshes).map(point => placed(poses[index], point))})})),
    {trace: dotsTrace(theme('ink'), 2, 'top left'), at: marksAt},
    // A dot stands for a vehicle that is too small to see.
    {trace: dotsTrace(COLORS[6], 5), at: index => ({
      points: zoom * longest > 60 * size ? replay.poses[index].map(pose => pose.slice(0, 3)) : []})},
  ], [{...pathTrace(GREY, 2), ...columns(track)},
      {...meshTrace(replay.world, vertices(replay.world)), name: 'world', opacity: replay.is_hidden ? 0.25 : 1}],
  boxAt, firstCamera(), {nticks: 6, gridcolor: theme('sky-line'), zeroline: false, showspikes: false, color: theme('quiet')});
  const closeUp = addCloseUp(inset, replay), ready = Promise.all([element.ready, inset.ready]);
  ready.then(() => {
    element.on('plotly_relayout', change => {
      if (change['scene.camera']) closeUp.turn(change['scene.camera']);
    });
    // Plotly keeps a turn only at the end of the drag, so each frame that is played would undo it.
    element.on('plotly_relayouting', change => { element.layout.scene.camera = change['scene.camera']; });
  });

  function draw(index) {
    shown = index;
    if (isDue) return;
    isDue = true;
    ready.then(() => requestAnimationFrame(() => {
      isDue = false;
      drawScene(shown);
      closeUp.draw(shown);
    }));
  }

  function zoomBy(factor) {
    zoom = Math.min(Math.max(zoom * factor, nearest), 30);
    draw(shown);
  }

  function resetView() {
    Plotly.relayout(element, {'scene.camera': firstCamera()});
    zoomBy(1 / zoom);
  }

  letPageScroll(element, distance => zoomBy(Math.exp(distance / 500)));
  return {draw, zoomBy, resetView};
}
