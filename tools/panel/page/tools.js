// The masthead's tools: install a game, record a GIF, and save the play as a scenario.

/** @import { Exhibit } from "./protocol.js" */
import { showFailure } from "./job.js";
import { byId, setText } from "./dom.js";

/**
 * @param {Exhibit} exhibit
 * @param {AbortSignal} signal
 */
export function mountTools(exhibit, signal) {
  const installer = mountInstaller(exhibit, signal);
  const camera = mountCamera(exhibit, signal);
  byId("scenario").onclick = () => download("scenario", `${exhibit.name}-play.toml`);
  return { aimAt: installer.aimAt, tick: camera.tick };
}

/**
 * @param {Exhibit} exhibit
 * @param {AbortSignal} signal
 */
function mountInstaller({ nodes, main, max_tab_bytes }, signal) {
  const chooser = /** @type {HTMLInputElement} */ (byId("chooser"));
  const target = byId("drop");
  let node = main;

  /** @param {File[]} files */
  async function install(files) {
    const [file] = files;
    showFailure(null);
    if (files.length !== 1) return showFailure("Drop one .tab or .tbf file at a time.");
    if (file.size > max_tab_bytes) {
      const limit = `a TAB is at most ${max_tab_bytes >> 20} MiB`;
      return showFailure(`${file.name} is not installed: ${limit}.`);
    }
    // From here on the server tells every tab how it goes.
    await ask(`install/${node}/${encodeURIComponent(file.name)}`, file);
  }

  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    target.hidden = event.type !== "dragover";
    if (event.type === "drop") install([...event.dataTransfer.files]);
  }

  addEventListener("dragover", onDrag, { signal });
  addEventListener("drop", onDrag, { signal });
  target.ondragleave = onDrag;
  byId("install").onclick = () => chooser.click();
  chooser.onchange = () => {
    if (chooser.files?.length) install([...chooser.files]);
    // Or choosing the same file again, once it has been rebuilt, would be no change.
    chooser.value = "";
  };

  return {
    /** @param {number} place */
    aimAt(place) {
      node = place;
      const where = nodes.length > 1 ? ` on ${nodes[node].name}` : "";
      setText(target, `Drop a TAB to install it${where}`);
      byId("install").title = `Install a .tab or .tbf file${where}, or drop one on the page`;
    },
  };
}

/**
 * The server keeps the latest pictures, so recording is only remembering when it began.
 * @param {Exhibit} exhibit
 * @param {AbortSignal} signal
 */
function mountCamera({ name, longest_gif_s }, signal) {
  const button = /** @type {HTMLButtonElement} */ (byId("gif"));
  let nowMs = 0;
  /** @type {number | null} */
  let sinceMs = null;

  function show() {
    const seconds = sinceMs === null ? null : Math.floor((nowMs - sinceMs) / 1000);
    button.classList.toggle("recording", seconds !== null);
    setText(button, seconds === null ? "Record GIF" : `Stop ${seconds}/${longest_gif_s} s`);
  }

  async function stop() {
    const path = `gif/${sinceMs}`;
    sinceMs = null;
    button.disabled = true;
    setText(button, "Saving…");
    await download(path, `${name}.gif`);
    button.disabled = false;
  }

  button.hidden = longest_gif_s === null;
  button.onclick = () => (sinceMs === null ? ((sinceMs = nowMs), show()) : stop());
  signal.addEventListener("abort", () => ((sinceMs = null), show()));

  return {
    /** @param {number} ms The board's time. */
    tick(ms) {
      nowMs = ms;
      if (sinceMs !== null && nowMs - sinceMs >= 1000 * (longest_gif_s ?? 0)) stop();
      if (!button.disabled) show();
    },
  };
}

/**
 * @param {string} path
 * @param {string} fileName
 */
async function download(path, fileName) {
  showFailure(null);
  const file = await ask(path);
  if (!file) return;
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Gives the server's answer, or shows why there is none.
 * @param {string} path
 * @param {Blob} [body]
 */
async function ask(path, body) {
  try {
    const response = await fetch(path, { method: "POST", body });
    if (response.ok) return await response.blob();
    showFailure(await response.text());
  } catch {
    showFailure(body ? "That could not be sent. Is it a file?" : "The server did not answer.");
  }
}
