// A node's Uninstall button, and the list of its apps that the button opens.

/** @import { InstalledApp, Send } from "./protocol.js" */
import { element } from "./dom.js";
import { showFailure } from "./job.js";

const ADVICE = "A game's high scores are kept. To have a game back, install its TAB.";
const STICKY = "tockade loader uninstall --force removes a sticky app";

/** @param {Send} send */
export function createUninstaller(send) {
  const root = element("button", { class: "uninstall" }, "Uninstall…");
  const list = element("ul");
  const close = element("button", { autofocus: "" }, "Cancel");
  const dialog = element(
    "dialog",
    { class: "uninstaller", "aria-label": "Uninstall an app" },
    element("h2", {}, "Uninstall an app"),
    list,
    element("p", {}, ADVICE),
    close,
  );
  /** @type {InstalledApp[]} */
  let apps = [];

  /** @param {InstalledApp} app */
  function createRow({ name, sticky }) {
    const button = element(
      "button",
      { class: "action", "aria-label": `Uninstall ${name}` },
      "Uninstall",
    );
    button.onclick = () => {
      showFailure(null);
      send({ type: "uninstall", app: name });
      dialog.close();
    };
    const note = element("small", { title: STICKY }, "Sticky, so it stays");
    return element("li", {}, name, sticky ? note : button);
  }

  function fill() {
    list.replaceChildren(...apps.map(createRow));
    if (apps.length === 0) list.append(element("li", {}, "No apps are installed."));
  }

  root.onclick = () => {
    fill();
    // On the card, so that the dialog goes with the card when another exhibit is mounted.
    root.closest("section")?.append(dialog);
    dialog.showModal();
  };
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();

  return {
    root,
    /** @param {InstalledApp[]} now */
    show(now) {
      const isStale = dialog.open && JSON.stringify(now) !== JSON.stringify(apps);
      apps = now;
      if (isStale) fill();
    },
  };
}
