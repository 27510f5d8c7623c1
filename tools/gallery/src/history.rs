//! The SQLite file in which boards outlast the gallery's own restarts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::Error;
use crate::board::Board;
use crate::view::Id;

/// `TKGH`, by which the file is known to be ours.
const APPLICATION_ID: i32 = 0x544B_4748;
const VERSION: i32 = 1;
const SCHEMA: &str = "
    CREATE TABLE facts (
        board TEXT NOT NULL,
        kind  TEXT NOT NULL,
        key   TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (board, kind, key)
    ) STRICT, WITHOUT ROWID;
    CREATE VIEW plays_by_day AS
        SELECT board, key AS date, json_extract(value, '$.total') AS plays
        FROM facts WHERE kind = 'day';
";

/// New values by board, kind and key. `None` removes the row.
pub type Changes = BTreeMap<(Id, &'static str, String), Option<String>>;

pub struct History {
    connection: Connection,
    path: PathBuf,
    /// They wait here while the file cannot be written.
    unsaved: Changes,
}

impl History {
    /// Makes the file if there is none. A file that this release cannot read is left as it is.
    pub fn open(path: &Path) -> Result<(Self, BTreeMap<Id, Board>), Error> {
        let failed = |source| Error::History { path: path.to_owned(), source };
        let connection = Connection::open(path).map_err(failed)?;
        let header = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version";
        let header = connection.query_row(header, [], |row| <(i32, i32, i32)>::try_from(row));
        match header.map_err(failed)? {
            (0, 0, 0) => {
                let create = format!(
                    "BEGIN; {SCHEMA} PRAGMA application_id = {APPLICATION_ID};
                    PRAGMA user_version = {VERSION}; COMMIT;"
                );
                connection.execute_batch(&create).map_err(failed)?;
            }
            (APPLICATION_ID, VERSION, _) => {}
            (APPLICATION_ID, VERSION.., _) => return Err(Error::NewerHistory(path.to_owned())),
            _ => return Err(Error::NotAHistory(path.to_owned())),
        }
        let boards = load(&connection).map_err(failed)?;
        let boards = boards.ok_or_else(|| Error::NotAHistory(path.to_owned()))?;
        // Another program may then read the file while the gallery writes to it.
        let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;";
        connection.execute_batch(settings).map_err(failed)?;
        Ok((Self { connection, path: path.to_owned(), unsaved: Changes::new() }, boards))
    }

    /// Writes all or nothing. What cannot be written is tried again at the next call.
    pub fn save(&mut self, changes: Changes) -> Result<(), Error> {
        self.unsaved.extend(changes);
        if !self.unsaved.is_empty() {
            self.write().map_err(|source| Error::History { path: self.path.clone(), source })?;
            self.unsaved.clear();
        }
        Ok(())
    }

    fn write(&mut self) -> rusqlite::Result<()> {
        let batch = self.connection.transaction()?;
        for ((id, kind, key), value) in &self.unsaved {
            let id = id.to_string();
            match value {
                Some(value) => batch
                    .prepare_cached("REPLACE INTO facts VALUES (?, ?, ?, ?)")?
                    .execute((id, kind, key, value))?,
                None => batch
                    .prepare_cached("DELETE FROM facts WHERE (board, kind, key) = (?, ?, ?)")?
                    .execute((id, kind, key))?,
            };
        }
        batch.commit()
    }
}

/// `None` if a row is not as the gallery wrote it.
fn load(connection: &Connection) -> rusqlite::Result<Option<BTreeMap<Id, Board>>> {
    let mut boards = BTreeMap::<Id, Board>::new();
    let mut query = connection.prepare("SELECT board, kind, key, value FROM facts")?;
    for row in query.query_map([], |row| <(String, String, String, String)>::try_from(row))? {
        let (id, kind, key, value) = row?;
        let Ok(id) = id.parse() else { return Ok(None) };
        let rows = boards.entry(id).or_default().stored().into_iter().find(|it| it.0 == kind);
        if rows.and_then(|(_, rows)| rows.load(&key, &value)).is_none() {
            return Ok(None);
        }
    }
    boards.values_mut().for_each(Board::after_loading);
    Ok(Some(boards))
}

/// Adds what has changed in a board since the last call.
pub fn collect(id: Id, board: &mut Board, changes: &mut Changes) {
    board.before_saving();
    for (kind, rows) in board.stored() {
        changes.extend(rows.take_unsaved().into_iter().map(|(key, row)| ((id, kind, key), row)));
    }
}

/// Adds the removal of all that a board has.
pub fn erase(id: Id, mut board: Board, changes: &mut Changes) {
    for (kind, rows) in board.stored() {
        rows.clear();
        changes.extend(rows.take_unsaved().into_iter().map(|(key, _)| ((id, kind, key), None)));
    }
}
