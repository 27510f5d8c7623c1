// Plays a game's preview: the file that `tockade build --web` writes.

/** @import { Devices } from "./controls.js" */
import { byId, element } from "../dom.js";
import { createMatrix } from "../matrix.js";
import { createControls } from "./controls.js";
import { Crash, startGame } from "./game.js";
import { createPlayer } from "./sound.js";

/**
 * What src/preview puts in the file. The module and the tracks are in Base64.
 * @typedef {object} Contents
 * @property {[number, number]} size
 * @property {Devices} devices
 * @property {string} module
 * @property {number} sampleRate
 * @property {Record<string, string>} tracks
 */

const STEP_MS = 20;
/** As on the board, a longer stall is not caught up, or the game would leap past the player. */
const MOST_STEPS_A_FRAME = 5;
const POLL_MS = 4;

/** @param {string} base64 */
const decode = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** @type {Contents} */
const contents = JSON.parse(byId("game").textContent ?? "");
const [columns, rows] = contents.size;
const { signal } = new AbortController();
const notice = byId("notice");
notice.hidden = true;

const matrix = createMatrix("LED panel", columns, rows, signal);
byId("stage").append(matrix.root);
document.body.style.setProperty("--aspect", String(columns / rows));
const controls = createControls(contents.devices, signal);
const tracks = Object.entries(contents.tracks);
const player = await createPlayer(
  byId("mute"),
  new Map(tracks.map(([number, packed]) => [Number(number), decode(packed)])),
  contents.sampleRate,
);
const module = await WebAssembly.compile(decode(contents.module));
await play().catch(showCrash);

async function play() {
  notice.hidden = true;
  controls.forgetPresses();
  const [seed] = crypto.getRandomValues(new BigUint64Array(1));
  const game = await startGame(module, seed, { controls, player, show: matrix.show });
  game.draw();
  let steppedToMs = performance.now();
  const timer = setInterval(() => {
    const due = Math.floor((performance.now() - steppedToMs) / STEP_MS);
    steppedToMs += due * STEP_MS;
    if (due === 0 || document.hidden) return;
    try {
      for (let step = 0; step < Math.min(due, MOST_STEPS_A_FRAME); step++) {
        game.step();
        player.advance(STEP_MS);
      }
      game.draw();
    } catch (error) {
      clearInterval(timer);
      showCrash(error);
    }
  }, POLL_MS);
}

/** @param {unknown} error */
function showCrash(error) {
  player.stop();
  const again = element("button", { class: "push wide" }, "Start again");
  again.onclick = () => play().catch(showCrash);
  const reason = error instanceof Crash ? error.message : String(error);
  notice.replaceChildren(element("h2", {}, "The game crashed"), element("pre", {}, reason), again);
  notice.hidden = false;
}
