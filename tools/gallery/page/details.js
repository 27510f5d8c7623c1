// One board's sheet: its state, its actions, and all that it has reported.

/** @import { BackupFile, Details, Job } from "./protocol.js" */
import { ask, attempt } from "./ask.js";
import { createChart } from "./chart.js";
import { byId, element, setText } from "./dom.js";
import { badge } from "./marks.js";
import { createOrders } from "./orders.js";
import { backupsOf, crashesOf, factsOf, gamesOf, historyOf, scoresOf, wearOf } from "./records.js";
import { act, read } from "./server.js";
import { moment, situationOf, subtitleOf, titleOf } from "./words.js";

/** @param {(job: Job) => void} onStart */
export function createDetails(onStart) {
  const sheet = /** @type {HTMLDialogElement} */ (byId("details"));
  const body = byId("details-body");
  let id = "";
  /** @type {Details} */
  let board;

  const chart = createChart();
  const orders = createOrders(
    () => [board],
    (job) => {
      sheet.close();
      onStart(job);
    },
  );
  const dismiss = element("button", { class: "button" }, "I have seen this");
  const forget = element("button", { class: "button" }, "Forget this board…");
  const [state, crashes, games, scores, wear, backups, facts, history] = Array.from(
    { length: 8 },
    () => element("section"),
  );
  const standing = element("div", { class: "standing" }, state, dismiss, forget);
  body.append(standing, orders, chart.root, crashes, games, scores, wear, backups, facts, history);

  async function poll() {
    if (!sheet.open) return;
    /** @type {[Details, BackupFile[]]} */
    const [latest, files] = await Promise.all([
      read(`api/boards/${id}`),
      read(`api/jobs/backups?board=${id}`),
    ]);
    if (latest.id !== id) return;
    board = latest;
    setText(byId("details-name"), titleOf(board));
    standing.dataset.health = board.health;
    dismiss.hidden = !board.reasons.some((reason) => reason.dismissable);
    forget.hidden = board.health !== "down";
    fill(state, stateOf(board));
    fill(crashes, crashesOf(board));
    fill(games, gamesOf(board));
    fill(scores, scoresOf(board));
    fill(wear, wearOf(board));
    fill(backups, backupsOf(files));
    fill(facts, factsOf(board));
    fill(history, historyOf(board));
    body.hidden = false;
    chart.show([id], "");
  }

  dismiss.onclick = () => attempt(() => act(`api/boards/${id}/dismiss`).then(poll));
  forget.onclick = () =>
    attempt(async () => {
      const what = element(
        "p",
        {},
        "This deletes the board's history for good, and takes its plays out of every total. To keep those, first export ",
        element("a", { href: "csv/plays.csv", download: "" }, "the plays by day"),
        ".",
      );
      const answers = [{ label: "Forget", isDestructive: true }];
      if (!(await ask(`Forget ${titleOf(board)}?`, [what], answers))) return;
      await act(`api/boards/${id}`, undefined, "DELETE");
      sheet.close();
    });
  byId("details-close").onclick = () => sheet.close();
  // Its children fill the sheet, so only a click on the backdrop lands on the sheet itself.
  sheet.onclick = ({ target }) => {
    if (target === sheet) sheet.close();
  };

  return {
    orders,
    poll,
    /** @param {string} chosen */
    open(chosen) {
      [id, body.hidden] = [chosen, true];
      setText(byId("details-name"), "");
      sheet.showModal();
      attempt(poll);
    },
  };
}

/** @param {Details} board */
function stateOf(board) {
  const { health, since } = board;
  return [
    element(
      "p",
      {},
      badge(health),
      element("small", {}, `since ${moment(since)} · ${subtitleOf(board)}`),
    ),
    element("p", {}, situationOf(board)),
  ];
}

/**
 * Leaves a section alone unless it has changed, which keeps the focus and any selected text.
 * @param {HTMLElement} section
 * @param {Node[]} children
 */
function fill(section, children) {
  section.hidden = children.length === 0;
  const isSame = children.every((child, n) => child.isEqualNode(section.childNodes[n]));
  if (!isSame || children.length !== section.childNodes.length)
    section.replaceChildren(...children);
}
