// The jobs that are under way or lately over, with each board's verdict.

/** @import { Job, Task } from "./protocol.js" */
import { attempt } from "./ask.js";
import { byId, element, setText } from "./dom.js";
import { mark } from "./marks.js";
import { act, read } from "./server.js";
import { counted, moment, number, shortId } from "./words.js";

const FINISHED_SHOWN = 3;
const DOWNLOAD_MS = 60_000;
/** @type {Task["stage"][]} What the keeper most needs to see comes first. */
const STAGES = ["failed", "working", "waiting", "queued", "skipped", "done"];

/** @type {Map<number, ReturnType<typeof createCard>>} */
const cards = new Map();
let showsAll = false;

export async function pollJobs() {
  /** @type {Job[]} The newest first. */
  const jobs = await read("api/jobs");
  for (const [id, card] of cards) {
    if (!jobs.some((job) => job.id === id) && !card.isNew && cards.delete(id)) card.root.remove();
  }
  const older = jobs.filter((job) => job.is_over).slice(FINISHED_SHOWN);
  byId("jobs").hidden = cards.size + jobs.length === 0;
  byId("older").hidden = older.length === 0;
  setText(byId("older"), showsAll ? "Show fewer" : `Show ${counted(older.length, "older job")}`);
  const updates = jobs.toReversed().map((job) => {
    const card = cardFor(job);
    card.root.hidden = !showsAll && older.includes(job) && !card.fold.open;
    card.isNew = false;
    return card.show(job);
  });
  await Promise.all(updates);
}

/** @param {Job} job One that this tab has just started. */
export function revealJob(job) {
  for (const other of cards.values()) other.fold.open &&= !other.isOver;
  const card = cardFor(job);
  [byId("jobs").hidden, card.fold.open] = [false, true];
  card.show(job);
  card.root.scrollIntoView({ block: "nearest" });
}

/** @param {string} name A backup needs the password, which a plain link cannot send. */
export function backupButton(name, text = "Download") {
  const button = element("button", { class: "quiet", title: name }, text);
  button.onclick = () =>
    attempt(async () => {
      const href = URL.createObjectURL(await act(`api/jobs/backups/${encodeURIComponent(name)}`));
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    });
  return button;
}

byId("older").onclick = () => {
  showsAll = !showsAll;
  attempt(pollJobs);
};

/** @param {Job} job */
function cardFor(job) {
  const card = cards.get(job.id) ?? createCard(job);
  cards.set(job.id, card);
  if (!card.root.isConnected) byId("job-list").prepend(card.root);
  return card;
}

/** @param {Job} job */
function createCard({ id, title, started }) {
  const [sign, tally] = [element("span"), element("small", { role: "status" })];
  const bar = element("progress", { max: "100", "aria-label": "Progress" });
  const cancel = element("button", { class: "quiet" }, "Cancel the rest");
  const list = element("ul", { class: "tasks", tabindex: "0", "aria-label": "Verdicts" });
  const heading = element(
    "summary",
    {},
    sign,
    element("b", {}, title),
    element("small", {}, moment(started)),
    tally,
  );
  const fold = element("details", {}, heading, list);
  const root = element(
    "li",
    { class: "job" },
    fold,
    element("div", { class: "meter" }, bar, cancel),
  );
  /** @type {Map<string, ReturnType<typeof createLine>>} */
  const lines = new Map();
  let hasVerdicts = false;

  /** @param {Job} job */
  function showTasks({ tasks, is_over }) {
    tasks.sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
    // A line is put in again only when its stage changes.
    tasks.reduceRight((/** @type {Node | null} */ next, task) => {
      const line = lines.get(task.board) ?? createLine(task);
      lines.set(task.board, line);
      line.show(task);
      return line.root.isConnected ? line.root : list.insertBefore(line.root, next);
    }, null);
    hasVerdicts = is_over;
  }

  async function loadTasks() {
    if (fold.open && !hasVerdicts) showTasks(await read(`api/jobs/${id}`));
  }

  cancel.onclick = () => attempt(() => act(`api/jobs/${id}/cancel`));
  // The next poll tries again, and says if the server is lost.
  fold.ontoggle = () => loadTasks().catch(() => {});
  const card = {
    root,
    fold,
    /** A list of jobs that was asked for before this one began does not have it. */
    isNew: true,
    isOver: false,
    /** @param {Job} job */
    async show(job) {
      const stage = stageOf(job);
      if (root.dataset.stage !== stage) sign.replaceChildren(mark((root.dataset.stage = stage)));
      setText(tally, tallyOf(job));
      [bar.value, bar.hidden, card.isOver] = [job.percent, job.is_over, job.is_over];
      cancel.hidden = job.is_over || job.is_cancelled;
      if (job.tasks.length > 0) showTasks(job);
      else await loadTasks();
    },
  };
  return card;
}

/** @type {(job: Job) => Task["stage"]} */
function stageOf({ is_over, failed, skipped }) {
  if (!is_over) return "working";
  return failed > 0 ? "failed" : skipped > 0 ? "skipped" : "done";
}

/** @param {Job} job */
function tallyOf({ boards, done, failed, skipped, waiting }) {
  const others = Object.entries({ failed, "left alone": skipped, waiting }).filter(
    ([, count]) => count > 0,
  );
  const parts = others.map(([word, count]) => `${number(count)} ${word}`);
  return [`${number(done)} of ${number(boards)} done`, ...parts].join(" · ");
}

/** @param {Task} first */
function createLine({ name, board }) {
  const [sign, text] = [element("span"), element("span")];
  const verdict = element("p", {}, text, " ");
  const root = element(
    "li",
    {},
    sign,
    element("div", {}, element("bdi", {}, name), " ", element("small", {}, shortId(board))),
    verdict,
  );
  return {
    root,
    /** @param {Task} task */
    show({ stage, percent, backup, text: words }) {
      if (root.dataset.stage !== stage) {
        root.remove();
        sign.replaceChildren(mark((root.dataset.stage = stage)));
        if (backup) verdict.append(backupButton(backup));
      }
      setText(text, percent === null ? words : `${words}: ${percent}%`);
    },
  };
}
