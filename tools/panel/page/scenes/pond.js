// Draws the pond, in the bench's own units.

/** @import { Player } from "./dock.js" */
/** @import { Team } from "../protocol.js" */
import { shape } from "../dom.js";
import { TEAMS } from "../protocol.js";

/**
 * @typedef {object} Chart
 * @property {number[]} top_left
 * @property {number[]} bottom_right
 * @property {Record<Team, number[]>} goals
 * @property {number} goal_radius
 * @property {number} boat_radius
 * @property {number} reach
 * @property {number} spread_deg
 */

/**
 * @typedef {object} Boat
 * @property {string} node
 * @property {number} number
 * @property {Team} team
 * @property {number} x
 * @property {number} y
 * @property {number} heading_deg
 * @property {number} speed
 * @property {boolean} pumping
 * @property {boolean} on_target
 * @property {boolean} horn
 * @property {boolean} lamp
 */

/**
 * @typedef {object} Water
 * @property {Boat[]} boats
 * @property {Team | null} open_goal
 * @property {number} flow_red
 * @property {number} flow_blue
 * @property {Player[]} players
 * @property {number[]} free_boats
 */

/** The speed at which a wake is at its longest. */
const FAST = 10;

/** @param {Chart} chart */
export function createPond(chart) {
  const [[left, top], [right, bottom]] = [chart.top_left, chart.bottom_right];
  const [width, height] = [right - left, bottom - top];
  const goals = TEAMS.map((team) => createGoal(team, chart));
  const root = shape(
    "svg",
    { class: "pond", viewBox: `${left - 1} ${top - 1} ${width + 2} ${height + 2}` },
    shape("rect", {
      class: "bank",
      x: left - 0.5,
      y: top - 0.5,
      width: width + 1,
      height: height + 1,
      rx: 2,
    }),
    shape("image", {
      href: "scenes/water.svg",
      x: left,
      y: top,
      width,
      height,
      preserveAspectRatio: "none",
    }),
    // An inner picture, so that a goal's ring stops at the bank.
    shape(
      "svg",
      { x: left, y: top, width, height, viewBox: `${left} ${top} ${width} ${height}` },
      ...goals.map((goal) => goal.root),
    ),
  );
  root.setAttribute("aria-label", "Pond");
  /** @type {Map<string, ReturnType<typeof createBoat>>} */
  const afloat = new Map();

  return {
    root,
    /** @param {Water} water */
    show(water) {
      goals.forEach((goal) => goal.show(water));
      for (const [node, boat] of afloat) {
        if (water.boats.some((it) => it.node === node)) continue;
        boat.root.remove();
        afloat.delete(node);
      }
      for (const boat of water.boats) {
        const drawn = afloat.get(boat.node) ?? createBoat(boat, chart);
        if (!afloat.has(boat.node)) root.append(drawn.root);
        afloat.set(boat.node, drawn);
        drawn.show(boat);
        // A boat that has lost its helm is on no team.
        drawn.root.setAttribute("opacity", water.free_boats.includes(boat.number) ? "0.3" : "1");
      }
    },
  };
}

/**
 * @param {Team} team
 * @param {Chart} chart
 */
function createGoal(team, { goals, goal_radius: r, reach }) {
  const splash = shape("circle", { class: "splash", r });
  const root = shape(
    "g",
    { class: "goal", "data-team": team, role: "img", transform: `translate(${goals[team]})` },
    shape("circle", { class: "range", r: reach }),
    splash,
    shape("circle", { class: "buoy", r: r * 0.8, "stroke-width": r * 0.4 }),
    shape("circle", { class: "bands", r: r * 0.8, "stroke-width": r * 0.4, pathLength: 12 }),
    shape("circle", { class: "eye", r: r * 0.3 }),
    shape("text", { y: r + 2.4 }, "OPEN"),
  );
  let flow = Infinity;

  return {
    root,
    /** @param {Water} water */
    show(water) {
      const isOpen = water.open_goal === team;
      root.classList.toggle("open", isOpen);
      root.setAttribute("aria-label", `The ${team} goal, ${isOpen ? "open" : "shut"}`);
      if (water[`flow_${team}`] > flow) splash.animate({ scale: [1, 1.9], opacity: [1, 0] }, 300);
      flow = water[`flow_${team}`];
    },
  };
}

/**
 * @param {Boat} boat
 * @param {Chart} chart
 */
function createBoat({ node, number }, { boat_radius, goals, reach, spread_deg }) {
  const jets = [-0.6, -0.3, 0, 0.3, 0.6].map((share) =>
    shape("path", { d: `M${boat_radius} 0H${reach}`, transform: `rotate(${share * spread_deg})` }),
  );
  const jet = shape("g", { class: "jet" }, ...jets);
  const wake = shape("path", {
    class: "wake",
    d: "M0-.7-3.4-1.2-1.6-.4-2.6 0-1.6.4-3.4 1.2 0 .7z",
  });
  const turning = shape(
    "g",
    {},
    jet,
    shape(
      "g",
      { transform: `scale(${boat_radius})` },
      wake,
      shape("path", { class: "lamp-light", d: "M.9 0 3.6-1.1Q4.1 0 3.6 1.1z" }),
      shape("path", { class: "hull", d: "M1.25 0Q.7-.8-.3-.75L-1-.6V.6L-.3.75Q.7.8 1.25 0z" }),
      shape("path", { class: "nozzle", d: "M.6 0h.65" }),
      shape("circle", { class: "cabin", r: 0.5 }),
    ),
  );
  const root = shape(
    "g",
    { class: "boat", role: "img", "aria-label": node },
    shape("circle", { class: "horn", r: boat_radius * 1.8 }),
    turning,
    shape("text", { y: 0.5 }, String(number)),
  );

  return {
    root,
    /** @param {Boat} boat */
    show({ team, x, y, heading_deg, speed, pumping, on_target, horn, lamp }) {
      root.dataset.team = team;
      root.setAttribute("transform", `translate(${x.toFixed(2)} ${y.toFixed(2)})`);
      turning.setAttribute("transform", `rotate(${heading_deg.toFixed(1)})`);
      wake.setAttribute("transform", `scale(${(speed / FAST).toFixed(2)} 1)`);
      const toGoals = TEAMS.map((it) => Math.hypot(goals[it][0] - x, goals[it][1] - y));
      const carry = on_target ? Math.min(...toGoals) : reach;
      jet.setAttribute("transform", `scale(${(carry / reach).toFixed(2)})`);
      const states = { pumping, scoring: on_target, sounding: horn, shining: lamp };
      for (const [state, isOn] of Object.entries(states)) root.classList.toggle(state, isOn);
    },
  };
}
