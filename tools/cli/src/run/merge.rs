//! Carries what a user installed and removed over to a new build of an exhibit's apps.

use std::{fmt, slice};

use tockade_abi::map::APP_FLASH;
use tockade_abi::{MAX_PROCESSES, Span, tbf};
use tockade_image::package::Tbf;
use tockade_image::{PlacedApp, place_round, reservation};

use super::store::Kept;

pub const ERASED: u8 = 0xFF;

/// A node's apps as they are built now.
pub struct Build<'a> {
    /// In order of address.
    pub apps: &'a [PlacedApp],
    pub has_launcher: bool,
    /// The apps that come from the user's folders. The build always wins for these.
    pub games: &'a [String],
    /// The app RAM that the node's devices have now.
    pub reserved_ram: &'a [Span],
    /// Finds the same build of an app for other slots.
    pub relink: &'a dyn Fn(&Tbf) -> Vec<Tbf>,
}

#[derive(Default)]
pub struct Merged {
    /// The bytes of `APP_FLASH` to boot.
    pub area: Vec<u8>,
    /// The next run's [`Kept::built`].
    pub built: Vec<u8>,
    /// The user's own apps that are still there.
    pub installed: Vec<String>,
    /// The exhibit's apps that the user took off.
    pub removed: Vec<String>,
    /// The user's own apps that have been taken off.
    pub set_aside: Vec<(Tbf, Cause)>,
}

/// Why one of the user's own apps has been taken off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Rebuilt,
    Unlisted,
    NoRoom,
    RamTaken,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rebuilt => "the exhibit has a new build of that name",
            Self::Unlisted => "the exhibit's file no longer lists that name",
            Self::NoRoom => "there is no room for it beside the exhibit's own apps",
            Self::RamTaken => "a device now has some of its slot's RAM",
        })
    }
}

impl Build<'_> {
    /// An installed app is linked for its slot and cannot move, so the build's apps go round it.
    /// Where the user and the build have both changed an app, the build wins.
    pub fn merge(&self, last: &Kept) -> Merged {
        let (old, mut kept) = (apps_in(&last.built), apps_in(&last.apps));
        // Those that must move come last, so that they take the slot of none that can stay.
        kept.sort_by_key(|app| self.has_lost_ram(app));
        let mut merged = Merged::default();
        let (removed, own): (Vec<_>, Vec<_>) = self.apps.iter().partition(|app| {
            let was_removed = find(&old, &app.name).is_some() && find(&kept, &app.name).is_none();
            was_removed && !self.games.contains(&app.name)
        });
        merged.removed = removed.iter().map(|app| app.name.clone()).collect();

        let mut guests = Vec::<Tbf>::new();
        let mut placed: Vec<_> = own.iter().map(|app| as_built(app)).collect();
        for app in &kept {
            let before = find(&old, &app.name);
            let now = self.apps.iter().find(|it| it.name == app.name);
            let is_build = self.games.iter().chain(&last.games).any(|game| *game == app.name)
                || before.is_some_and(|before| before.code() == app.code())
                || now.is_some_and(|now| has_variant(now, app));
            let cause = match (before, now) {
                _ if is_build => continue,
                (Some(_), None) => Cause::Unlisted,
                (_, Some(now)) if !before.is_some_and(|it| has_variant(now, it)) => Cause::Rebuilt,
                _ => {
                    let choices = self.binaries_for(app, &placed).into_iter();
                    let mut choices = choices.map(|it| [guests.clone(), vec![it]].concat());
                    match choices.find_map(|all| Some((self.arrange(&own, &all)?, all))) {
                        Some(arrangement) => {
                            (placed, guests) = arrangement;
                            continue;
                        }
                        None if self.has_lost_ram(app) => Cause::RamTaken,
                        None => Cause::NoRoom,
                    }
                }
            };
            merged.set_aside.push((app.clone(), cause));
        }
        merged.installed = guests.iter().map(|app| app.name.clone()).collect();

        for app in self.apps {
            let moved = find(&placed, &app.name).filter(|it| has_variant(app, it)).cloned();
            merged.built.extend(moved.unwrap_or_else(|| as_built(app)).bytes);
        }
        merged.built.resize(APP_FLASH.len as usize, ERASED);
        for app in placed.iter_mut().filter(|app| !self.games.contains(&app.name)) {
            // The user may have changed its flags, as with `tockade loader disable-app`.
            let is_same = |it: &&Tbf| span(it) == span(app) && it.code() == app.code();
            *app = kept.iter().find(is_same).unwrap_or(app).clone();
        }
        Merged { area: chain(placed), ..merged }
    }

    fn has_lost_ram(&self, app: &Tbf) -> bool {
        reservation(app, self.reserved_ram).is_some()
    }

    /// The app as it is or, if a device has taken its RAM, for each free slot where it could run.
    fn binaries_for(&self, app: &Tbf, placed: &[Tbf]) -> Vec<Tbf> {
        if !self.has_lost_ram(app) {
            return vec![app.clone()];
        }
        let ram = |tbf: &Tbf| Span::new(tbf.ram_start.unwrap_or_default(), tbf.ram_block_bytes);
        let clash = |one: &Tbf, other: &Tbf| {
            span(one).overlaps(span(other)) || !self.has_launcher && ram(one).overlaps(ram(other))
        };
        let others = || placed.iter().filter(|other| other.name != app.name);
        let mut binaries = (self.relink)(app);
        binaries.retain(|it| !self.has_lost_ram(it) && !others().any(|other| clash(it, other)));
        binaries
    }

    /// Gives every app a place, if there is room. A guest replaces the app of its name.
    fn arrange(&self, own: &[&PlacedApp], guests: &[Tbf]) -> Option<Vec<Tbf>> {
        let copy_of = |app: &PlacedApp| guests.iter().find(|it| it.name == app.name);
        let staying = || own.iter().filter(|app| copy_of(app).is_none());
        let is_in_the_way = |guest: &Tbf| staying().any(|app| app.flash.overlaps(span(guest)));
        if staying().count() + guests.len() <= MAX_PROCESSES && !guests.iter().any(is_in_the_way) {
            return Some(staying().map(|app| as_built(app)).chain(guests.to_vec()).collect());
        }
        let choices = own.iter().map(|app| copy_of(app).map_or(&app.variants[..], slice::from_ref));
        let is_extra = |guest: &&Tbf| own.iter().all(|app| app.name != guest.name);
        let extras: Vec<_> = guests.iter().filter(is_extra).collect();
        let placed = place_round(&Vec::from_iter(choices), &extras, self.has_launcher)?;
        Some(placed.into_iter().map(|(address, tbf)| at(address, tbf)).collect())
    }
}

/// Here every binary has a `flash_start`, even one that is position independent.
fn at(address: u32, tbf: Tbf) -> Tbf {
    Tbf { flash_start: Some(address), ..tbf }
}

fn span(app: &Tbf) -> Span {
    Span::new(app.flash_start.unwrap_or_default(), app.flash_bytes())
}

fn as_built(app: &PlacedApp) -> Tbf {
    let linked = app.variants.iter().find(|tbf| tbf.flash_start == Some(app.flash.start));
    at(app.flash.start, linked.unwrap_or(&app.variants[0]).clone())
}

fn has_variant(app: &PlacedApp, binary: &Tbf) -> bool {
    app.variants.iter().any(|variant| variant.code() == binary.code())
}

fn find<'a>(apps: &'a [Tbf], name: &str) -> Option<&'a Tbf> {
    apps.iter().find(|app| app.name == name)
}

fn apps_in(area: &[u8]) -> Vec<Tbf> {
    let (mut apps, mut chain) = (Vec::new(), area);
    while let Ok((entry, rest)) = tbf::split_first(chain) {
        let address = APP_FLASH.start + (area.len() - chain.len()) as u32;
        apps.extend(Tbf::parse(entry).map(|tbf| at(address, tbf)));
        chain = rest;
    }
    apps
}

fn chain(mut apps: Vec<Tbf>) -> Vec<u8> {
    apps.sort_by_key(|app| app.flash_start);
    let mut area = Vec::new();
    for app in apps {
        let offset = (span(&app).start - APP_FLASH.start) as usize;
        if offset > area.len() {
            area.extend(tbf::padding((offset - area.len()) as u32));
            area.resize(offset, ERASED);
        }
        area.extend(app.bytes);
    }
    area.resize(APP_FLASH.len as usize, ERASED);
    area
}

#[cfg(test)]
mod tests {
    use tockade_abi::map::{ETHERNET_RAM, SLOTS};

    use super::*;

    /// `word` is an app's letter, a version, and `!` if it is disabled.
    fn binary(word: &str, slot: usize) -> Tbf {
        let version = word.as_bytes()[1].into();
        let app = tockade_harness::Tbf::new(&word[..1]).in_slot(slot).with_record(200, &[version]);
        Tbf::parse(&tockade_harness::Tbf { enabled: !word.ends_with('!'), ..app }.bytes()).unwrap()
    }

    /// Each word is a slot, and `-` is an empty one.
    fn words(slots: &str) -> impl Iterator<Item = (usize, &str)> {
        slots.split(' ').enumerate().filter(|&(_, word)| word != "-")
    }

    fn area(slots: &str) -> Vec<u8> {
        chain(words(slots).map(|(slot, word)| binary(word, slot)).collect())
    }

    /// The app in slot 0 is the launcher, and `g` comes from a folder.
    fn merge(last: &Kept, new: &str) -> Merged {
        merge_beside(&[], last, new)
    }

    /// `u1` was built on this computer, and so can be had for any slot.
    fn merge_beside(reserved_ram: &[Span], last: &Kept, new: &str) -> Merged {
        let slots = |app: &Tbf| if app.name == "u" { 0..8 } else { 0..0 };
        let relink = &|app: &Tbf| slots(app).map(|slot| binary("u1", slot)).collect();
        let placed = |(slot, word): (usize, &str)| PlacedApp {
            name: word[..1].into(),
            flash: span(&binary(word, slot)),
            ram: SLOTS[slot].ram,
            elf: None,
            variants: (if slot == 0 { 0..1 } else { 0..8 }).map(|it| binary(word, it)).collect(),
        };
        let apps: Vec<_> = words(new).map(placed).collect();
        Build { apps: &apps, has_launcher: true, games: &games_in(new), reserved_ram, relink }
            .merge(last)
    }

    fn games_in(slots: &str) -> Vec<String> {
        slots.matches('g').map(String::from).collect()
    }

    fn kept(old: &str, apps: &str) -> Kept {
        Kept { built: area(old), apps: area(apps), storage: Vec::new(), games: games_in(old) }
    }

    fn notes(merged: &Merged) -> String {
        let notes = (merged.installed.iter().map(|name| format!("+{name}")))
            .chain(merged.removed.iter().map(|name| format!("-{name}")))
            .chain(merged.set_aside.iter().map(|(app, cause)| format!("{}:{cause:?}", app.name)));
        notes.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_new_build_runs_and_nothing_of_the_users_goes_unreported() {
        let (six, seven) = ("a1 b1 c1 d1 e1 f1", "a1 b1 c1 d1 e1 f1 h1");
        for (what, old, apps, new, expected, told) in [
            ("nothing changed", "a1 b1", "a1 b1! - u1", "a1 b1", "a1 b1! - u1", "+u"),
            ("a game was rebuilt", "a1 b1", "a1 b1 u1", "a1 b2", "a1 b2 u1", "+u"),
            ("a game was dropped", "a1 b1", "a1 b1 u1", "a1", "a1 - u1", "+u"),
            ("a game was added", "a1", "a1 u1 v1", "a1 b1", "a1 u1 v1 b1", "+u +v"),
            ("one was put first", "a1 b1", "a1 b1 u1", "a1 c1 b1", "a1 c1 u1 b1", "+u"),
            (
                "flash is full",
                six,
                &format!("{six} u1 v1"),
                seven,
                &format!("{six} u1 h1"),
                "+u v:NoRoom",
            ),
            ("the user removed one", "a1 b1", "a1 u1", "a2 b2", "a2 u1", "+u -b"),
            ("the user replaced one", "a1 b1", "a1 b7", "a2 b1", "a2 b7", "+b"),
            ("and the build moved it", "a1 b1", "a1 b7", "a1 c1 b1", "a1 b7 c1", "+b"),
            ("and the file dropped it", "a1 b1", "a1 b7", "a1", "a1", "b:Unlisted"),
            ("both replaced one", "a1 b1", "a1 - b7", "a1 b2", "a1 b2", "b:Rebuilt"),
            ("both made one change", "a1 b1", "a1 b2", "a1 b2", "a1 b2", ""),
            ("a swap was undone", "a1 g1", "a1 g2", "a1 g1", "a1 g1", ""),
            ("the game was removed", "a1 g1", "a1", "a1 g1", "a1 g1", ""),
            ("a swapped game was dropped", "a1 g1", "a1 g2 u1", "a1", "a1 - u1", "+u"),
        ] {
            let merged = merge(&kept(old, apps), new);
            assert_eq!(notes(&merged), told, "{what}");
            assert!(merged.area == area(expected), "{what}");
        }
    }

    #[test]
    fn a_game_whose_ram_a_new_device_takes_is_moved_or_else_named() {
        for (apps, expected, told) in [
            ("a1 b1 v1 u1 w1", "a1 b1 v1 - w1 u1", "+v +w +u"),
            ("a1 b1 u1 v1", "a1 b1 u1", "+u v:RamTaken"),
            ("a1 b1 v1 u1 w1 x1 - y1", "a1 b1 v1 - w1 x1 - y1", "+v +w +x +y u:RamTaken"),
        ] {
            let merged = merge_beside(&[ETHERNET_RAM], &kept("a1 b1", apps), "a1 b1");
            assert_eq!(notes(&merged), told);
            assert!(merged.area == area(expected), "{apps}");
        }
    }

    #[test]
    fn an_app_that_moved_aside_is_still_the_exhibits_own() {
        let Merged { built, area: apps, .. } = merge(&kept("a1", "a1 u1"), "a1 b1");
        let last = Kept { built, apps, ..kept("a1", "a1") };
        for (new, expected) in [("a1 b1", "a1 u1 b1"), ("a1 b2", "a1 u1 b2"), ("a1", "a1 u1")] {
            let merged = merge(&last, new);
            assert_eq!(notes(&merged), "+u", "{new}");
            assert!(merged.area == area(expected), "{new}");
        }
    }

    #[test]
    fn a_game_that_first_built_during_a_run_leaves_with_its_listing() {
        let merged = merge(&Kept { games: games_in("g"), ..kept("a1", "a1 g1") }, "a1");
        assert!(merged.area == area("a1") && notes(&merged).is_empty());
    }
}
