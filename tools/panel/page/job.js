// The banners: what the server says of builds, installs and crashing games, and this tab's own
// last failure.

/** @import { Banner } from "./protocol.js" */
import { byId, element } from "./dom.js";

/** As long as the server shows a failure of its own. */
const FAILURE_SHOWN_MS = 60_000;

/** @type {Banner[]} */
let fromServer = [];
/** @type {Banner[]} Empty, or one failure. */
let own = [];
let ownTimer = 0;
/** @type {Map<string, ReturnType<typeof createRow>>} By their text. A dismissed row is hidden. */
let rows = new Map();

/** @param {Banner[]} banners All that the server has now. */
export function showBanners(banners) {
  // A failed install is told both to the tab that asked and to every tab.
  const isNew = (/** @type {Banner} */ { summary }) =>
    fromServer.every((old) => old.summary !== summary);
  const supersedes = (/** @type {Banner} */ banner) =>
    banner.summary === own[0]?.summary || (banner.stage === "done" && isNew(banner));
  if (banners.some(supersedes)) own = [];
  fromServer = banners;
  draw();
}

/** @param {string | null} summary What this tab could not do, or null to take that away. */
export function showFailure(summary) {
  clearTimeout(ownTimer);
  const isOwn = summary !== null && fromServer.every((banner) => banner.summary !== summary);
  own = isOwn ? [{ stage: "failed", summary, percent: null, detail: "" }] : [];
  if (isOwn) ownTimer = window.setTimeout(() => showFailure(null), FAILURE_SHOWN_MS);
  draw();
}

/** Rows are kept, so that an error can be scrolled and selected while another banner changes. */
function draw() {
  const [root, old] = [byId("job"), rows];
  rows = new Map();
  for (const banner of [...fromServer, ...own]) {
    const text = `${banner.summary}\n${banner.detail}`;
    const row = rows.get(text) ?? old.get(text) ?? createRow(banner);
    rows.set(text, row);
    row.showProgress(banner.percent);
    if (!row.root.isConnected) root.append(row.root);
  }
  old.forEach((row, text) => rows.has(text) || row.root.remove());
  root.hidden = [...rows.values()].every((row) => row.root.hidden);
}

/** @param {Banner} banner */
function createRow({ stage, summary, detail }) {
  const bar = element("progress", { max: "100", "aria-label": "Progress" });
  bar.hidden = stage !== "working";
  const close = element("button", { "aria-label": "Dismiss" }, "×");
  const root = element(
    "div",
    { class: "job", "data-stage": stage },
    element("p", {}, summary),
    bar,
    close,
    // A compiler's errors have columns to keep, but a crash's cause is at the end of a long line.
    element("pre", { tabindex: "0", class: / faulted: /.test(detail) ? "wrapped" : "" }, detail),
  );
  close.onclick = () => {
    root.hidden = true;
    draw();
  };
  return {
    root,
    /** @param {number | null} percent */
    showProgress(percent) {
      if (percent === null) bar.removeAttribute("value");
      else bar.value = percent;
    },
  };
}
