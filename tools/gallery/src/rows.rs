//! A map that remembers which of its rows have yet to be saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::mem;
use std::ops::Deref;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub struct Rows<K, V> {
    rows: BTreeMap<K, V>,
    unsaved: BTreeSet<K>,
}

impl<K, V> Default for Rows<K, V> {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), unsaved: BTreeSet::new() }
    }
}

impl<K, V> Deref for Rows<K, V> {
    type Target = BTreeMap<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

impl<K: Clone + Ord, V: PartialEq> Rows<K, V> {
    pub fn set(&mut self, key: K, row: V) {
        if self.rows.get(&key) != Some(&row) {
            self.unsaved.insert(key.clone());
            self.rows.insert(key, row);
        }
    }

    pub fn remove(&mut self, key: &K) {
        self.unsaved.extend(self.rows.remove_entry(key).map(|(key, _)| key));
    }

    /// `change` says whether it has changed the row.
    pub fn change_each(&mut self, mut change: impl FnMut(&K, &mut V) -> bool) {
        for (key, row) in &mut self.rows {
            if change(key, row) {
                self.unsaved.insert(key.clone());
            }
        }
    }

    /// While there are more than `limit` rows, removes the one of least `worth`.
    pub fn trim<W: Ord>(&mut self, limit: usize, worth: impl Fn(&K, &V) -> W) {
        while self.rows.len() > limit {
            let least = self.rows.iter().min_by_key(|(key, row)| worth(key, row));
            let Some(key) = least.map(|(key, _)| key.clone()) else { return };
            self.remove(&key);
        }
    }
}

/// Rows as the history holds them: a key as text, and a value as JSON.
pub trait Stored {
    /// `None` if the row cannot be read.
    fn load(&mut self, key: &str, json: &str) -> Option<()>;
    /// A row with no value has been removed.
    fn take_unsaved(&mut self) -> Vec<(String, Option<String>)>;
    fn clear(&mut self);
}

impl<K: Ord + Display + FromStr, V: Serialize + DeserializeOwned> Stored for Rows<K, V> {
    fn load(&mut self, key: &str, json: &str) -> Option<()> {
        self.rows.insert(key.parse().ok()?, serde_json::from_str(json).ok()?);
        Some(())
    }

    fn take_unsaved(&mut self) -> Vec<(String, Option<String>)> {
        let json = |row| serde_json::to_string(row).expect("a row is plain data");
        let keys = mem::take(&mut self.unsaved).into_iter();
        keys.map(|key| (key.to_string(), self.rows.get(&key).map(json))).collect()
    }

    fn clear(&mut self) {
        self.unsaved.extend(mem::take(&mut self.rows).into_keys());
    }
}
