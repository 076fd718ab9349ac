// Brings the page's timelines to life as they come into sight. Data only ever becomes text.

const timelines = JSON.parse(document.getElementById("timelines").textContent);

// opening is the stretch round a violation: its story, as far as single calls can be told apart.
function opening(data, at) {
  const v = data.violations?.find(v => v.at === at) ?? data.violations?.[0];
  if (!v) return null;
  const kept = data.windows?.find(([from, to]) => from <= v.at && v.at <= to);
  const ends = Float64Array.from(data.spans ?? [], s => s[0] + s[1]).filter(end => end <= v.at).sort();
  const length = Math.max(1000, v.at - Math.max(v.since, kept?.[0] ?? 0, ends.at(-200) ?? 0));
  return [v.at - length, v.at + length / 3];
}

function describe(data, t, y, slack) {
  const lane = data.order[Math.floor((y - TOP) / laneHeight(data))], parts = [`${(t / 1e6).toFixed(4)} s`];
  const near = (from, to) => from - slack <= t && t <= to + slack;
  const span = data.spans?.findLast(s => s[2] === lane && near(s[0], s[0] + s[1]));
  if (span) {
    const lock = data.locks[span[4]];
    parts.push(`${data.lanes[lane].name} ${KINDS[span[3]].verb}${lock ? ` (${lock})` : ""} for ${duration(span[1])}`);
  }
  const bin = y > lanesEnd(data) && data.bins?.[Math.floor(t / data.binWidth)];
  if (bin) parts.push(`${Math.round(bin[0] * 1e6 / data.binWidth)} a second${bin[0] ? `, median ${duration(bin[1])}, p99 ${duration(bin[2])}` : ""}`);
  return [...parts, ...(data.faults ?? []).filter(f => near(f.from, f.to)).map(f => f.text || f.name)].join("  ·  ");
}

function start(element) {
  if (element.firstChild) return;
  element.append(document.getElementById("timeline").content.cloneNode(true));
  const data = timelines[element.dataset.index], canvas = element.querySelector("canvas"), view = {};
  const home = opening(data, Number(element.parentElement.dataset.at));
  const length = () => view.to - view.from, perPixel = () => length() / (canvas.clientWidth - LEFT);
  const timeAt = event => view.from + (event.offsetX - LEFT) * perPixel();
  const paint = () => {
    if (canvas.clientWidth <= LEFT) return;
    draw(canvas, data, view);
    element.dataset.view = `${Math.round(view.from)}-${Math.round(view.to)}`;
  };
  const show = (from, to) => {
    const end = data.end * 1.02, size = Math.min(end, Math.max(50, to - from)); // The margin sets off a last event.
    view.from = Math.max(0, Math.min(from, end - size));
    view.to = view.from + size;
    paint();
  };
  const zoom = (by, at = view.from + length() / 2) => show(at - (at - view.from) * by, at + (view.to - at) * by);
  const move = by => show(view.from + by, view.to + by);
  const actions = {in: () => zoom(0.5), out: () => zoom(2), all: () => show(0, Infinity), home: () => show(...home ?? [0, Infinity])};
  const keys = {"+": actions.in, "-": actions.out, ArrowLeft: () => move(-length() / 5), ArrowRight: () => move(length() / 5)};

  for (const button of element.querySelectorAll("button")) button.onclick = actions[button.dataset.do];
  element.querySelector("[data-do=home]").hidden = !home;
  canvas.onkeydown = event => keys[event.key]?.();
  canvas.ondblclick = event => zoom(0.25, timeAt(event));
  canvas.addEventListener("wheel", event => {
    if (!event.ctrlKey && !event.metaKey) return; // The wheel alone scrolls the page.
    event.preventDefault();
    zoom(Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100))), timeAt(event));
  }, {passive: false});
  let grabbed;
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    grabbed = timeAt(event);
  };
  canvas.onpointermove = event => {
    if (canvas.hasPointerCapture(event.pointerId)) move(grabbed - timeAt(event));
    element.querySelector(".readout").textContent = event.offsetX < LEFT ? "" : describe(data, timeAt(event), event.offsetY, perPixel());
  };
  addEventListener("resize", paint);
  element.closest("details")?.addEventListener("toggle", paint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  actions.home();
}

const inSight = new IntersectionObserver(entries => entries.forEach(e => e.isIntersecting && start(e.target)), {rootMargin: "600px"});
for (const element of document.querySelectorAll(".timeline")) inSight.observe(element);
// The first few are drawn at once, so that the page does not jump as it opens.
[...document.querySelectorAll(".finding .timeline, [open] .timeline")].slice(0, 3).forEach(start);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // A page that is framed or not secure has no clipboard.
    }
  };
}
