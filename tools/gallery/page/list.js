// The list of exhibits: its order, its search, and which are selected.
//
// A row lasts as long as its board, and moves only when its place changes. So an update disturbs
// neither the focus nor the scroll, and costs little however long the list is.

/** @import { Board, Health } from "./protocol.js" */
import { byId, element, setText } from "./dom.js";
import { badge } from "./marks.js";
import { HEALTHS } from "./protocol.js";
import {
  HEALTH_WORDS,
  counted,
  isoDay,
  moment,
  number,
  playsOn,
  situationOf,
  subtitleOf,
  titleOf,
} from "./words.js";

/** @typedef {ReturnType<typeof createRow>} Row */

const alphabet = new Intl.Collator([], { numeric: true }).compare;

/** @type {(a: Board, b: Board) => number} */
const troubledFirst = (a, b) =>
  HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health) ||
  alphabet(a.exhibit, b.exhibit) ||
  alphabet(a.node, b.node) ||
  alphabet(a.id, b.id);

/** @param {string} text Search takes no notice of case or accents. */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * @param {() => void} onChange The selection or the filter has changed.
 * @param {(id: string) => void} onOpen
 */
export function createList(onChange, onOpen) {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const all = /** @type {HTMLInputElement} */ (byId("all"));
  /** @type {Map<string, Row>} */
  const byBoard = new Map();
  /** @type {Row[]} In the order of the page. */
  let rows = [];
  /** @type {Health | null} */
  let only = null;
  /** @type {Row | undefined} Where a range that is selected with Shift begins. */
  let lastTicked;

  const shown = () => rows.filter((row) => !row.root.hidden);
  const selected = () => rows.filter((row) => row.tick.checked);

  function refresh() {
    const words = folded(search.value).split(/\s+/);
    for (const row of rows) {
      const matches = words.every((word) => row.searchable.includes(word));
      const isHidden = !matches || (only !== null && row.board.health !== only);
      if (row.root.hidden !== isHidden) row.root.hidden = isHidden;
    }
    const [visible, ticked] = [shown(), selected()];
    const unseen = ticked.filter((row) => row.root.hidden).length;
    all.checked = visible.length > 0 && ticked.length - unseen === visible.length;
    all.indeterminate = !all.checked && ticked.length > unseen;
    setText(
      byId("shown"),
      visible.length < rows.length ? `${number(visible.length)} of ${number(rows.length)}` : "",
    );
    const note = unseen > 0 ? ` (${number(unseen)} not shown)` : "";
    setText(
      byId("selected"),
      ticked.length > 0 ? `${number(ticked.length)} selected${note}` : "None selected",
    );
    byId("clear").hidden = ticked.length === 0;
    byId("orders").classList.toggle("idle", ticked.length === 0);
    byId("nothing").hidden = visible.length > 0;
    onChange();
  }

  /** @type {(some: Row[], isSelected: boolean) => void} */
  function select(some, isSelected) {
    for (const row of some) row.tick.checked = isSelected;
    refresh();
  }

  /** @param {Board} board */
  function addRow(board) {
    const row = createRow(board);
    row.open.onclick = () => onOpen(board.id);
    row.tick.onclick = ({ shiftKey }) => {
      const visible = shown();
      const here = visible.indexOf(row);
      const from =
        shiftKey && lastTicked && visible.includes(lastTicked) ? visible.indexOf(lastTicked) : here;
      lastTicked = row;
      select(visible.slice(Math.min(from, here), Math.max(from, here) + 1), row.tick.checked);
    };
    row.root.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const visible = shown();
      visible[visible.indexOf(row) + step]?.[event.target === row.tick ? "tick" : "open"].focus();
    };
    byBoard.set(board.id, row);
    return row;
  }

  search.oninput = refresh;
  all.onchange = () => select(shown(), all.checked);
  byId("clear").onclick = () => {
    select(rows, false);
    all.focus();
  };
  byId("everything").onclick = () => {
    [search.value, only] = ["", null];
    refresh();
    search.focus();
  };

  return {
    boards: () => rows.map((row) => row.board),
    selection: () => selected().map((row) => row.board),
    only: () => only,

    /** @param {Health} health */
    toggleOnly(health) {
      only = only === health ? null : health;
      refresh();
    },

    /** @type {(boards: Board[], isComplete: boolean) => void} */
    update(boards, isComplete) {
      const [focused, today] = [document.activeElement, isoDay(new Date())];
      const present = new Set(boards.map((board) => board.id));
      for (const [id, row] of isComplete ? byBoard : []) {
        if (!present.has(id) && byBoard.delete(id)) row.root.remove();
      }
      for (const board of boards) {
        const row = byBoard.get(board.id) ?? addRow(board);
        if (troubledFirst(row.board, board) !== 0) row.root.remove();
        row.show(board, today);
      }
      rows = [...byBoard.values()].sort((a, b) => troubledFirst(a.board, b.board));
      rows.reduceRight((/** @type {Node | null} */ next, { root }) => {
        return root.isConnected ? root : byId("rows").insertBefore(root, next);
      }, null);
      refresh();
      if (focused instanceof HTMLElement && focused !== document.activeElement) {
        focused.focus({ preventScroll: true });
      }
    },
  };
}

/** @param {Board} first */
function createRow(first) {
  const tick = element("input", { type: "checkbox" });
  const [title, subtitle] = [element("bdi"), element("small")];
  const open = element("button", { class: "name", "aria-haspopup": "dialog" }, title, subtitle);
  const since = element("small");
  const [situation, plays] = [
    element("p", { class: "situation" }),
    element("span", { class: "plays" }),
  ];
  const state = element("div", { class: "state" });
  const root = element(
    "li",
    { class: "row" },
    element("label", { class: "tick" }, tick),
    open,
    state,
    situation,
    plays,
  );
  const row = {
    root,
    tick,
    open,
    board: first,
    searchable: "",
    /** @type {(board: Board, today: string) => void} */
    show(board, today) {
      const [word, why] = [HEALTH_WORDS[board.health], situationOf(board)];
      if (root.dataset.health !== board.health) {
        root.dataset.health = board.health;
        state.replaceChildren(badge(board.health), since);
      }
      tick.ariaLabel = `Select ${titleOf(board)}, ${subtitleOf(board)}`;
      setText(title, titleOf(board));
      setText(subtitle, subtitleOf(board));
      setText(since, `since ${moment(board.since)}`);
      setText(situation, why);
      setText(
        plays,
        playsOn(board, today) > 0 ? `${counted(playsOn(board, today), "play")} today` : "",
      );
      row.board = board;
      row.searchable = folded(
        [board.exhibit, board.node, board.id, word, why, ...board.games].join(" "),
      );
    },
  };
  return row;
}
