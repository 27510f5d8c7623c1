// The JSON of the server's API, as `src/view.rs` and `src/jobs/view.rs` define it. Times are seconds
// since 1970.

/**
 * @typedef {"down" | "attention" | "unknown" | "up" | "asleep"} Health
 * @typedef {"open" | "password" | "refused"} Access
 * @typedef {{ date: string, plays: number }} DayPlays
 *
 * @typedef {object} List
 * @property {number} revision
 * @property {boolean} complete If not, `boards` has only those that have changed.
 * @property {{ address: string, connected: boolean, since: number, problem: string | null }} broker
 * @property {Access} actions
 * @property {string} key
 * @property {string[]} problems
 * @property {Board[]} boards
 */

/**
 * @typedef {object} Board
 * @property {string} id
 * @property {string} exhibit
 * @property {string} node
 * @property {Health} health
 * @property {number} since
 * @property {{ text: string, dismissable: boolean }[]} reasons
 * @property {string} state
 * @property {string | null} app
 * @property {boolean} visitor_playing
 * @property {number} volume_percent
 * @property {number} brightness_percent
 * @property {boolean} obeys
 * @property {string[]} games
 * @property {string[]} hidden
 * @property {number} plays
 * @property {DayPlays | null} latest_day
 */

/**
 * @typedef {object} Records
 * @property {string} firmware
 * @property {string} address
 * @property {number | null} last_seen
 * @property {number} uptime_s
 * @property {number} powered_s
 * @property {Record<string, number>} boots
 * @property {App[]} apps
 * @property {{ game: string, rows: { initials: string, score: number }[] }[]} scores
 * @property {{ name: string, kind: string, count: number, installed: boolean }[]} wear
 * @property {Crash[]} crashes
 * @property {{ at: number, health: Health | null, text: string }[]} history
 *
 * @typedef {Board & Records} Details
 */

/**
 * @typedef {object} App
 * @property {string} name
 * @property {number} plays
 * @property {number} abandoned
 * @property {number} crashes
 * @property {boolean} game
 * @property {boolean} installed
 * @property {boolean} hidden
 * @property {boolean} set_aside
 */

/**
 * @typedef {object} Crash
 * @property {string | null} app Null is the kernel.
 * @property {string} cause
 * @property {number} times
 * @property {number | null} time
 * @property {number} heard
 * @property {number | null} pc
 * @property {string | null} source
 */

/**
 * @typedef {{ action: string, percent?: number, game?: string, upload?: number }} Order
 * @typedef {{ name: string, bytes: number, time: number }} BackupFile
 *
 * @typedef {object} Job
 * @property {number} id
 * @property {string} title
 * @property {number} started
 * @property {boolean} is_over
 * @property {boolean} is_cancelled
 * @property {number} percent
 * @property {number} boards
 * @property {number} done
 * @property {number} failed
 * @property {number} skipped
 * @property {number} waiting
 * @property {Task[]} tasks Empty in the list of all jobs.
 */

/**
 * @typedef {object} Task
 * @property {string} board
 * @property {string} name
 * @property {"queued" | "waiting" | "working" | "done" | "failed" | "skipped"} stage
 * @property {string} text
 * @property {number | null} percent
 * @property {string | null} backup
 */

/** @type {Health[]} The most troubled first. */
export const HEALTHS = ["down", "attention", "unknown", "up", "asleep"];
