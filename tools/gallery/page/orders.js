// The buttons that act on exhibits, and the questions that come before a job.

/** @import { Board, Job, Order } from "./protocol.js" */
import { ask, attempt, field } from "./ask.js";
import { byId, element, setText } from "./dom.js";
import { act } from "./server.js";
import { counted, titleOf } from "./words.js";

/** The server's limit. */
const MAX_TAB_MIB = 4;
const NAMES_LISTED = 6;
const WAITS = "It waits until no visitor is playing.";

/** @type {Record<string, (boards: Board[]) => Promise<Order | null>>} Null if the keeper backs out. */
const ORDERS = {
  Sleep: async () => ({ action: "sleep" }),
  Wake: async () => ({ action: "wake" }),
  "Restart…": askToRestart,
  "Volume…": (boards) => askForLevel("volume", boards),
  "Brightness…": (boards) => askForLevel("brightness", boards),
  "Games…": askAboutGame,
  "Back up": async () => ({ action: "backup" }),
  "Install…": askToInstall,
};

/**
 * @param {() => Board[]} targets
 * @param {(job: Job) => void} onStart
 */
export function createOrders(targets, onStart) {
  const buttons = Object.entries(ORDERS).map(([label, decide]) => {
    const button = element("button", { class: "button" }, label);
    button.onclick = () =>
      attempt(async () => {
        const boards = targets();
        const order = await decide(boards);
        if (order) onStart(await act("api/jobs", { ...order, boards: boards.map(({ id }) => id) }));
      });
    return button;
  });
  return element("fieldset", { class: "buttons", "aria-label": "Actions" }, ...buttons);
}

/** @param {Board[]} boards Names them, since a search may be hiding some. */
function named(boards) {
  const names = boards.slice(0, NAMES_LISTED).map((board) => `${titleOf(board)} (${board.node})`);
  const rest = boards.length - names.length;
  return element(
    "p",
    { class: "muted" },
    names.join(", "),
    rest > 0 ? ` and ${counted(rest, "other")}` : "",
  );
}

/** @param {Board[]} boards */
const these = (boards) => counted(boards.length, "exhibit");

/** @param {Board[]} boards */
async function askToRestart(boards) {
  const what = element("p", {}, `A restart keeps scores and counts. ${WAITS}`);
  const answers = [{ label: "Restart", isDestructive: true }];
  return (
    (await ask(`Restart ${these(boards)}?`, [named(boards), what], answers)) && {
      action: "restart",
    }
  );
}

/** @type {(action: "volume" | "brightness", boards: Board[]) => Promise<Order | null>} */
async function askForLevel(action, boards) {
  const value = String(boards[0][`${action}_percent`]);
  const min = action === "brightness" ? "10" : "0";
  const slider = element("input", { type: "range", min, max: "100", step: "5", value });
  const reading = element("output", {}, `${slider.value}%`);
  slider.oninput = () => setText(reading, `${slider.value}%`);
  const body = [named(boards), field("Share of each exhibit's own limit", slider, reading)];
  const answer = await ask(`Set the ${action} of ${these(boards)}`, body, [{ label: "Set" }]);
  return answer && { action, percent: slider.valueAsNumber };
}

/** @param {Board[]} boards */
async function askAboutGame(boards) {
  const games = [...new Set(boards.flatMap((board) => board.games))].sort();
  if (games.length === 0) throw new Error("No game is installed there.");
  const choice = element("select");
  for (const game of games) {
    const has = boards.filter((board) => board.games.includes(game)).length;
    const hides = boards.filter((board) => board.hidden.includes(game)).length;
    const note =
      boards.length > 1
        ? ` (on ${has}${hides ? `, hidden on ${hides}` : ""})`
        : hides
          ? " (hidden)"
          : "";
    choice.add(new Option(game + note, game));
  }
  const what = element(
    "p",
    {},
    "A hidden game stays installed, but is left out of the menu and the demos.",
  );
  const answer = await ask(
    `Games of ${these(boards)}`,
    [named(boards), field("Game", choice), what],
    [
      { label: "Hide", action: "hide" },
      { label: "Show", action: "show" },
      { label: "Remove…", action: "remove", isDestructive: true },
    ],
  );
  const game = choice.value;
  if (answer?.action === "remove") {
    const loss = element(
      "p",
      {},
      `To put the game back, you will need its TAB or a backup. ${WAITS}`,
    );
    const answers = [{ label: "Remove", isDestructive: true }];
    if (!(await ask(`Remove ${game} from ${these(boards)}?`, [named(boards), loss], answers)))
      return null;
  }
  return answer && { action: answer.action, game };
}

/** @param {Board[]} boards */
async function askToInstall(boards) {
  const file = await chooseFile();
  if (!file) return null;
  if (file.size > MAX_TAB_MIB * 2 ** 20) throw new Error(`A TAB is at most ${MAX_TAB_MIB} MiB.`);
  /** @type {{ upload: number, game: string }} */
  const { upload, game } = await act("api/jobs/uploads", file);
  const replaced = boards.filter((board) => board.games.includes(game)).length;
  const sentences = [
    replaced > 0 ? `It replaces the ${game} that is on ${counted(replaced, "exhibit")} now.` : "",
    boards.length > 1
      ? "It is tried on one exhibit first. If it fails there, it is taken off the menu or replaced by the old version, and the rest are left alone."
      : "It is tried for a few seconds, and if it fails it is taken off the menu or replaced by the old version.",
    WAITS,
  ];
  const body = [named(boards), element("p", {}, sentences.join(" "))];
  const answer = await ask(`Install ${game} on ${these(boards)}?`, body, [{ label: "Install" }]);
  return answer && { action: "install", upload };
}

/** @returns {Promise<File | undefined>} */
function chooseFile() {
  const chooser = /** @type {HTMLInputElement} */ (byId("chooser"));
  chooser.value = "";
  chooser.click();
  return new Promise((resolve) => {
    chooser.onchange = chooser.oncancel = () => resolve(chooser.files?.[0]);
  });
}
