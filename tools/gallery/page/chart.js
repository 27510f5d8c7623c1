// Plays by day, as bars. The pointer or the arrow keys read off any one day.

/** @import { DayPlays } from "./protocol.js" */
import { element, setText, shape } from "./dom.js";
import { read } from "./server.js";
import { counted, isoDay, longDay, number, shortDay } from "./words.js";

/** @typedef {{ date: Date, plays: number }} Day */

const SPANS = { "2 weeks": 14, Month: 30, Quarter: 91, Year: 365 };
const HEIGHT = 170;
const MARGIN = { top: 8, bottom: 22, left: 40 };
const REFRESH_MS = 5000;
const compact = new Intl.NumberFormat([], { notation: "compact" }).format;

/** Call the result's `show` as often as you like. It asks the server only when that is due. */
export function createChart() {
  let span = SPANS.Month;
  /** @type {string[] | null} */
  let boards = null;
  /** @type {Day[]} */
  let days = [];
  /** @type {number | null} The day that is being read off. */
  let cursor = null;
  let asked = { query: "", at: 0 };

  const [scope, figure, caption] = [
    element("span", { class: "muted" }),
    element("strong"),
    element("span"),
  ];
  const readout = element("p", { class: "readout" }, figure, " ", caption);
  const picture = shape("svg", { height: HEIGHT, "aria-hidden": "true" });
  const plot = element(
    "div",
    {
      class: "plot",
      tabindex: "0",
      role: "group",
      "aria-label": "Chart. The arrow keys read each day.",
    },
    picture,
  );
  const spans = element("select", { "aria-label": "Period" });
  for (const [name, length] of Object.entries(SPANS)) {
    spans.add(new Option(name, String(length), false, length === span));
  }
  const root = element(
    "div",
    { class: "chart" },
    element("header", {}, element("h2", {}, "Plays by day ", scope), spans),
    readout,
    plot,
  );

  async function load() {
    const now = new Date();
    const dates = Array.from(
      { length: span },
      (_, n) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + 1 - span + n),
    );
    const selection = { boards, from: isoDay(dates[0]) };
    const query = JSON.stringify(selection);
    if (query === asked.query && Date.now() < asked.at + REFRESH_MS) return;
    asked = { query, at: Date.now() };
    /** @type {DayPlays[] | null} The page says elsewhere that it has lost the server. */
    const answer = await read("api/plays", selection).catch(() => null);
    if (answer === null || query !== asked.query) return;
    const plays = new Map(answer.map((day) => [day.date, day.plays]));
    days = dates.map((date) => ({ date, plays: plays.get(isoDay(date)) ?? 0 }));
    draw();
  }

  function draw() {
    picture.replaceChildren(...drawBars(days, plot.clientWidth));
    point(cursor);
  }

  /** @param {number | null} index */
  function point(index) {
    cursor =
      index === null || days.length === 0 ? null : Math.max(0, Math.min(index, days.length - 1));
    picture
      .querySelectorAll(".bar")
      .forEach((bar, n) => bar.classList.toggle("pointed", n === cursor));
    const total = days.reduce((sum, day) => sum + day.plays, 0);
    setText(figure, counted(cursor === null ? total : days[cursor].plays, "play"));
    if (cursor === null)
      setText(caption, `in ${span} days · ${number(Math.round(total / span))} a day`);
    else
      setText(
        caption,
        cursor === days.length - 1 ? "so far today" : `on ${longDay(days[cursor].date)}`,
      );
  }

  spans.onchange = () => {
    span = Number(spans.value);
    load();
  };
  plot.onpointermove = plot.onpointerdown = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    point(Math.floor(((clientX - left - MARGIN.left) / (width - MARGIN.left)) * days.length));
  };
  plot.onpointerleave = ({ pointerType }) => pointerType === "touch" || point(null);
  plot.onfocus = () => (readout.ariaLive = "polite");
  plot.onblur = () => {
    readout.ariaLive = "off";
    point(null);
  };
  plot.onkeydown = (event) => {
    const at = cursor ?? days.length;
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: days.length }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    point(next);
  };
  new ResizeObserver(draw).observe(plot);

  return {
    root,
    /** @type {(ids: string[] | null, whose: string) => void} Null is every board. */
    show(ids, whose) {
      boards = ids?.toSorted() ?? null;
      setText(scope, whose);
      load();
    },
  };
}

/** @type {(days: Day[], width: number) => SVGElement[]} */
function drawBars(days, width) {
  if (days.length === 0 || width <= MARGIN.left) return [];
  const most = Math.max(...days.map((day) => day.plays), 3);
  const step = roundStep(most / 4);
  const lines = Math.ceil(most / step);
  const floor = HEIGHT - MARGIN.bottom;
  const y = (/** @type {number} */ plays) =>
    floor - ((floor - MARGIN.top) * plays) / (lines * step);
  const pitch = (width - MARGIN.left) / days.length;
  const gap = pitch > 3 ? pitch / 4 : 0;

  const grid = Array.from({ length: lines + 1 }, (_, n) => [
    shape("line", { x1: MARGIN.left, x2: width, y1: y(n * step), y2: y(n * step) }),
    shape(
      "text",
      { x: MARGIN.left - 8, y: y(n * step) + 4, "text-anchor": "end" },
      compact(n * step),
    ),
  ]);
  const bars = days.map(({ plays }, n) => {
    const top = plays > 0 ? Math.min(y(plays), floor - 1) : floor;
    const box = {
      x: MARGIN.left + n * pitch + gap / 2,
      width: pitch - gap,
      y: top,
      height: floor - top,
    };
    return shape("rect", {
      class: n === days.length - 1 ? "bar today" : "bar",
      rx: Math.min(gap, 2),
      ...box,
    });
  });
  // Whole weeks apart, counted back from today.
  const every = 7 * Math.ceil(70 / (7 * pitch));
  const dates = days.flatMap(({ date }, n) => {
    const [ago, x] = [days.length - 1 - n, MARGIN.left + (n + 0.5) * pitch];
    if (ago % every !== 0) return [];
    const place = ago === 0 ? { x: width, "text-anchor": "end" } : { x, "text-anchor": "middle" };
    return shape("text", { ...place, y: HEIGHT - 4 }, ago === 0 ? "Today" : shortDay(date));
  });
  return [...grid.flat(), ...bars, ...dates];
}

/** @param {number} least Returns 1, 2 or 5 times a power of ten. */
function roundStep(least) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
