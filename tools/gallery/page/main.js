// Joins the page's parts, and keeps them in step with the server.

/** @import { Access, List } from "./protocol.js" */
import { createChart } from "./chart.js";
import { createDetails } from "./details.js";
import { byId, element } from "./dom.js";
import { pollJobs, revealJob } from "./jobs.js";
import { createList } from "./list.js";
import { createOrders } from "./orders.js";
import { createOverview, showLostServer, showServer, showWelcome } from "./overview.js";
import { keepPolling, read } from "./server.js";
import { counted, isoDay, titleOf } from "./words.js";

const POLL_MS = 1000;

const chart = createChart();
const details = createDetails(revealJob);
const list = createList(showSelection, details.open);
const showOverview = createOverview(list.toggleOnly);
const orders = createOrders(list.selection, revealJob);
const refusal = element(
  "p",
  { class: "muted", hidden: "" },
  "Actions are off: others can reach this page, and the server has no password.",
);

/** @type {Access | null} Null while the server is lost. */
let access = null;
/** @type {{ revision: number, day: string } | null} What the list shows. */
let known = null;
let lastHeard = Date.now() / 1000;

function showSelection() {
  const chosen = list.selection();
  const mayAct = access === "open" || access === "password";
  [orders.disabled, details.orders.disabled] = [!mayAct || chosen.length === 0, !mayAct];
  refusal.hidden = access !== "refused";
  showOverview(list.boards(), list.only());
  if (chosen.length === 0) return chart.show(null, "all exhibits");
  const whose = chosen.length === 1 ? titleOf(chosen[0]) : counted(chosen.length, "exhibit");
  chart.show(
    chosen.map(({ id }) => id),
    whose,
  );
}

async function pollBoards() {
  // At midnight, every row's times and plays must be worded again.
  const day = isoDay(new Date());
  /** @type {List | null} */
  const news = await read(
    known?.day === day ? `api/boards?after=${known.revision}` : "api/boards",
  ).catch(() => null);
  [access, known] = [news?.actions ?? null, news && { revision: news.revision, day }];
  if (news === null) {
    showSelection();
    return showLostServer(lastHeard);
  }
  lastHeard = Date.now() / 1000;
  showServer(news);
  list.update(news.boards, news.complete);
  const isEmpty = list.boards().length === 0;
  [byId("welcome").hidden, byId("gallery").hidden] = [!isEmpty, isEmpty];
  if (isEmpty) showWelcome(news);
}

byId("orders").append(orders, refusal);
byId("plays").append(chart.root);
document.addEventListener("keydown", (event) => {
  if (
    event.key !== "/" ||
    (event.target instanceof Element && event.target.closest("dialog, #search"))
  )
    return;
  event.preventDefault();
  byId("search").focus();
});
keepPolling(POLL_MS, pollBoards);
// Only `pollBoards` tells of a lost server.
keepPolling(POLL_MS, () => Promise.allSettled([pollJobs(), details.poll()]));
