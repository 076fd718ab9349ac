// Draws a timeline on a canvas. Times are in microseconds; see timeline.go for the data.

const KINDS = [
  {colour: "wait", verb: "waits"}, {colour: "hold", verb: "holds"}, {colour: "read", verb: "holds to read"},
  {colour: "release", verb: "releases"}, {colour: "error", verb: "makes a call that fails"},
];
const MOST_DRAWN = 4000; // More spans than this would run together, and look like one long hold.
const LEFT = 96, TOP = 52, CHART = 70, CHART_GAP = 26, AXIS = 22;

function duration(us) {
  const [unit, size] = us >= 1e6 ? ["s", 1e6] : us >= 1e3 ? ["ms", 1e3] : ["µs", 1];
  return `${+(us / size).toPrecision(3)} ${unit}`;
}

const laneHeight = data => Math.max(12, Math.min(24, Math.floor(320 / data.lanes.length)));
const lanesEnd = data => TOP + data.lanes.length * laneHeight(data);

// draw paints the stretch of data from view.from to view.to.
function draw(canvas, data, view) {
  const width = canvas.clientWidth, bottom = lanesEnd(data) + (data.bins ? 2 * (CHART + CHART_GAP) : 0);
  canvas.style.height = `${bottom + AXIS}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = (bottom + AXIS) * devicePixelRatio;
  const g = canvas.getContext("2d"), style = getComputedStyle(canvas), colours = {};
  g.scale(devicePixelRatio, devicePixelRatio);
  g.font = "11px system-ui, sans-serif";
  g.textBaseline = "middle";
  const pen = {
    g, width, bottom, view,
    x: t => LEFT + (t - view.from) / (view.to - view.from) * (width - LEFT),
    top: lane => TOP + data.order.indexOf(lane) * laneHeight(data),
    use(name, alpha = 1) {
      g.fillStyle = g.strokeStyle = colours[name] ??= style.getPropertyValue(`--${name}`);
      g.globalAlpha = alpha;
    },
    box(from, to, y, height, least = 1) {
      if (to < view.from || from > view.to) return;
      const left = Math.max(LEFT, pen.x(from));
      g.fillRect(left, y, Math.max(least, Math.min(width, pen.x(to)) - left), height);
    },
    text(text, x, y, align = "left") {
      g.textAlign = align;
      g.fillText(text, x, y);
    },
  };
  drawAxis(pen);
  drawLanes(pen, data);
  drawFaults(pen, data);
  if (data.bins) drawCharts(pen, data);
  drawViolations(pen, data);
}

function drawAxis(pen) {
  const {from, to} = pen.view, rough = (to - from) / (pen.width / 130), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(n => n * power >= rough);
  const digits = Math.max(0, 6 - Math.floor(Math.log10(step) + 1e-9));
  for (let t = Math.ceil(from / step) * step; t <= to; t += step) {
    pen.use("rule", 0.7);
    pen.box(t, t, TOP, pen.bottom - TOP + 4);
    pen.use("faint");
    if (pen.x(t) < pen.width - 24) pen.text(`${(t / 1e6).toFixed(digits)} s`, pen.x(t), pen.bottom + 14, "center");
  }
}

// gaps lists the stretches that have sums in place of single calls.
function gaps(data) {
  const edges = [0, ...(data.windows ?? []).flat(), data.end], list = [];
  for (let i = 0; i < edges.length; i += 2) if (edges[i] < edges[i + 1]) list.push([edges[i], edges[i + 1]]);
  return list;
}

function drawLanes(pen, data) {
  const height = laneHeight(data) - 3, tops = data.lanes.map((_, i) => pen.top(i) + 1);
  pen.use("ink");
  data.lanes.forEach(({name}, i) => pen.text(name.length > 13 ? `${name.slice(0, 12)}…` : name, LEFT - 8, tops[i] + height / 2, "right"));
  const spans = (data.spans ?? []).filter(s => s[0] <= pen.view.to && s[0] + s[1] >= pen.view.from);
  if (spans.length > MOST_DRAWN) return drawSums(pen, data, [[0, data.end]], tops, height);
  // Holds are often less than a pixel wide, so they come last, and are widened where there is room.
  const least = spans.length < 300 ? 4 : 0.7;
  for (const kind of [0, 3, 4, 2, 1]) {
    pen.use(KINDS[kind].colour);
    for (const [from, length, lane, k] of spans) if (k === kind) pen.box(from, from + length, tops[lane], height, least);
  }
  if (data.lanes[0].held) drawSums(pen, data, gaps(data), tops, height);
}

function drawSums(pen, data, stretches, tops, height) {
  for (const [from, to] of stretches) {
    if (to < pen.view.from || from > pen.view.to) continue;
    pen.use("card");
    pen.box(from, to, TOP, lanesEnd(data) - TOP, 0);
    pen.use("faint", 0.6);
    for (let x = Math.max(LEFT, pen.x(from)); x < Math.min(pen.width, pen.x(to)); x += 4) pen.g.fillRect(x, TOP - 3, 1, 3);
    for (let bin = Math.floor(from / data.binWidth); bin * data.binWidth < to; bin++) {
      const start = Math.max(from, bin * data.binWidth), end = Math.min(to, (bin + 1) * data.binWidth);
      const pixels = pen.x(end) - Math.max(LEFT, pen.x(start)) + 0.7; // An overlap hides the seams.
      data.lanes.forEach((lane, i) => {
        const held = lane.held[bin] / 9 * height, busy = Math.min(height, held + lane.waited[bin] / 9 * height);
        pen.use("wait");
        pen.box(start, end, tops[i] + height - busy, busy, pixels);
        pen.use("hold");
        pen.box(start, end, tops[i] + height - held, held, pixels);
      });
    }
  }
}

function drawFaults(pen, data) {
  const free = [0, 0]; // where each row of labels has room again
  for (const f of data.faults ?? []) {
    if (f.to < pen.view.from || f.from > pen.view.to) continue;
    pen.use("fault", 0.11);
    pen.box(f.from, f.to, TOP - 32, pen.bottom - TOP + 32);
    pen.use("fault");
    pen.box(f.from, f.from, TOP - 32, pen.bottom - TOP + 32);
    pen.box(f.from, f.to, f.lane < 0 ? TOP - 34 : pen.top(f.lane) + laneHeight(data) - 3, 3, 3);
    const x = Math.max(LEFT, pen.x(f.from)) + 4, label = f.lane < 0 ? f.name : `${f.name} ${data.lanes[f.lane].name}`;
    const row = free.findIndex(edge => edge <= x);
    if (row < 0) continue;
    pen.use("inconclusive");
    pen.text(label, x, TOP - 23 + 13 * row);
    free[row] = x + pen.g.measureText(label).width + 6;
  }
}

function drawCharts(pen, data) {
  const {g, view} = pen, first = Math.floor(view.from / data.binWidth);
  const bins = data.bins.slice(first, Math.ceil(view.to / data.binWidth));
  const chart = (row, title, low, high, lines) => {
    const top = lanesEnd(data) + CHART_GAP + row * (CHART + CHART_GAP);
    pen.use("rule");
    pen.box(view.from, view.to, top + CHART, 1);
    pen.use("faint");
    pen.text(high, LEFT - 8, top + 4, "right");
    pen.text(low, LEFT - 8, top + CHART - 4, "right");
    pen.use("ink");
    pen.text(title, LEFT + 4, top - 10);
    g.lineWidth = 1.5;
    for (const [colour, share] of lines) {
      pen.use(colour);
      g.beginPath();
      bins.forEach((bin, i) => {
        if (!isFinite(share(bin))) return; // Nothing succeeded, so there is no latency.
        const y = top + CHART * (1 - share(bin)), x = edge => Math.max(LEFT, pen.x((first + i + edge) * data.binWidth));
        g[i > 0 && isFinite(share(bins[i - 1])) ? "lineTo" : "moveTo"](x(0), y);
        g.lineTo(x(1), y);
      });
      g.stroke();
    }
  };
  const most = Math.max(1, ...bins.map(b => b[0]));
  chart(0, "Throughput: successful calls a second, without releases", "0", `${Math.round(most * 1e6 / data.binWidth)}`, [["hold", b => b[0] / most]]);
  const busy = data.bins.filter(b => b[0]), low = Math.min(1e3, ...busy.map(b => b[1])), high = Math.max(2 * low, ...busy.map(b => b[2]));
  const share = us => Math.log(us / low) / Math.log(high / low);
  chart(1, "Latency, on a log scale: median in blue, 99th percentile in grey", duration(low), duration(high), [["release", b => share(b[2])], ["accent", b => share(b[1])]]);
}

function drawViolations(pen, data) {
  let free = -Infinity;
  pen.use("fail");
  pen.g.font = "bold 12px system-ui, sans-serif";
  for (const v of (data.violations ?? []).toSorted((a, b) => a.at - b.at)) {
    if (v.at < pen.view.from || v.at > pen.view.to) continue;
    const label = `${v.guarantee} broken`, size = pen.g.measureText(label).width, x = Math.min(pen.x(v.at) - size / 2, pen.width - size);
    pen.g.fillRect(pen.x(v.at) - 2, 15, 2, pen.bottom - 15);
    if (x < free) continue;
    pen.text(label, x, 7);
    free = x + size + 8;
  }
}
