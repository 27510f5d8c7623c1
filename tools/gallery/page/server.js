// Requests to `tockade gallery`, and the password that actions may need.

import { ask, field } from "./ask.js";
import { element } from "./dom.js";
import { capitalised } from "./words.js";

const PATIENCE_MS = 10_000;
/** An action can carry a TAB of some megabytes. */
const ACTION_PATIENCE_MS = 120_000;

/** @type {Record<string, string>} It lasts until the tab is closed or reloaded. */
let credentials = {};

/**
 * @param {string} path
 * @param {object} [query] With one, the request is a POST.
 * @returns {Promise<any>}
 */
export async function read(path, query) {
  return answer(await send(path, query ? "POST" : "GET", query, PATIENCE_MS));
}

/**
 * Asks for the password for as long as the server wants another.
 * @param {string} path
 * @param {object} [body] A file, or JSON.
 * @returns {Promise<any>}
 */
export async function act(path, body, method = "POST") {
  for (let isRetry = false; ; isRetry = true) {
    // The server may refuse a large body before it has all gone, which a browser takes for no answer.
    const check = await send("api/password", "POST", undefined, PATIENCE_MS, credentials);
    if (check.status !== 401) {
      await answer(check);
      return answer(await send(path, method, body, ACTION_PATIENCE_MS, credentials));
    }
    credentials = await askForPassword(isRetry);
  }
}

/**
 * Calls `poll` now, and again `everyMs` after each call has ended.
 * @param {number} everyMs
 * @param {() => Promise<unknown>} poll
 */
export async function keepPolling(everyMs, poll) {
  for (;;) {
    await poll();
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
}

/** @param {boolean} wasWrong */
async function askForPassword(wasWrong) {
  const input = element("input", {
    type: "password",
    autocomplete: "current-password",
    required: "",
  });
  const why = wasWrong
    ? element("p", { class: "error", role: "alert" }, "That is not the password.")
    : element("p", {}, "Anyone may look at this page, but an action needs the gallery's password.");
  if (!(await ask("Password", [why, field("Password", input)], [{ label: "Go on" }]))) {
    throw new DOMException("No password was given.", "AbortError");
  }
  const bytes = new TextEncoder().encode(`:${input.value}`);
  return { Authorization: `Basic ${btoa(String.fromCharCode(...bytes))}` };
}

/**
 * @param {string} path
 * @param {string} method
 * @param {object | undefined} content
 * @param {number} patienceMs
 * @param {Record<string, string>} headers
 */
function send(path, method, content, patienceMs, headers = {}) {
  const isFile = content instanceof Blob;
  return fetch(path, {
    method,
    body: isFile ? content : JSON.stringify(content),
    headers: {
      ...headers,
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
    },
    cache: "no-store",
    signal: AbortSignal.timeout(patienceMs),
  }).catch(() => {
    throw new Error("The gallery's server does not answer.");
  });
}

/** @param {Response} response */
async function answer(response) {
  if (!response.ok) throw new Error(capitalised(await response.text()) || response.statusText);
  if (response.headers.has("Content-Disposition")) return response.blob();
  return response.status === 204 ? null : response.json();
}
