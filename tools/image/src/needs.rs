//! Compares what a game declares in its label with what a node has for it.

use tockade_abi::{
    Driver, DriverSet,
    need::{Kind, Need},
};
use tockade_config::{names, nucleo};

use crate::{Inventory, package::Tbf};

/// One thing that a game needs and would not get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// It follows the game's name, as in "needs a display".
    pub complaint: String,
    pub remedy: String,
    pub(crate) culprit: Culprit,
}

/// The part of the exhibit's file that is at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Culprit {
    App,
    Device(String),
    Drivers,
}

impl Shortfall {
    /// All of them as sentences, for a message that has named the game and has no line to point at.
    /// The first has no capital, and the last no full stop.
    pub fn explain(all: &[Self]) -> String {
        let each = all.iter().map(|it| format!("{}; {}", it.complaint, it.remedy));
        format!("it {}", Vec::from_iter(each).join(". It also "))
    }
}

/// The drivers of the devices that a game declares.
pub(crate) fn declared_drivers(game: &Tbf) -> DriverSet {
    game.needs().unwrap_or_default().iter().map(|need| need.kind.driver()).collect()
}

impl Inventory {
    /// An app with no label declares nothing, and so lacks nothing.
    pub fn shortfalls(&self, game: &Tbf) -> Vec<Shortfall> {
        let Some(canvas) = game.canvas else { return Vec::new() };
        let of_app = |complaint: &str, remedy: &str| Shortfall {
            complaint: complaint.into(),
            remedy: remedy.into(),
            culprit: Culprit::App,
        };
        let Some(needs) = game.needs() else {
            let complaint = "declares a kind of device that this release does not know";
            return vec![of_app(complaint, "use the release of `tockade` that built it")];
        };
        let needs: Vec<_> = needs.iter().filter(|need| !need.kind.is_optional()).collect();
        let draws = canvas != [0, 0];

        let mut all = Vec::new();
        if draws && !self.has_display {
            let remedy = "add a `hub75` or an `nt35510` to the node's `devices`";
            all.push(of_app("needs a display, and the node has none", remedy));
        }
        let declared: Vec<_> = needs.iter().flat_map(|need| names_in(need)).collect();
        let found = needs.iter().flat_map(|need| self.device_shortfalls(need, &declared));
        // A game may declare one device twice.
        for shortfall in found {
            if !all.contains(&shortfall) {
                all.push(shortfall);
            }
        }
        all.extend(self.withheld(&game.name, self.driver_uses(draws, &needs)));
        all
    }

    /// `declared` has the names of all the game's devices.
    fn device_shortfalls(&self, need: &Need, declared: &[String]) -> Vec<Shortfall> {
        let suits = |kind: &str| need.kind.names().contains(&kind);
        let kinds = names::either(need.kind.names().iter().map(quoted));
        let mut suitable =
            self.devices.iter().filter_map(|(name, kind)| suits(kind).then_some(name));
        if need.kind.is_sole() {
            let lack = suitable.next().is_none().then(|| Shortfall {
                complaint: format!("needs a device of kind {kinds}, and the node has none"),
                remedy: how_to_add(need.kind, &names_in(need)),
                culprit: Culprit::App,
            });
            return lack.into_iter().collect();
        }

        let (mut all, mut missing) = (Vec::new(), Vec::new());
        for name in names_in(need) {
            match self.devices.get(&name) {
                None => missing.push(name),
                Some(kind) if suits(kind) => {}
                Some(kind) => all.push(Shortfall {
                    complaint: format!("needs `{name}` to be of kind {kinds}, not `{kind}`"),
                    remedy: "change its `kind`, or its type in the game's `devices!`".into(),
                    culprit: Culprit::Device(name),
                }),
            }
        }
        if missing.is_empty() {
            return all;
        }
        let spare: Vec<_> = suitable.filter(|name| !declared.contains(name)).collect();
        let near_miss = missing.iter().find_map(|name| {
            Some((name, names::nearest(name, spare.iter().map(|name| name.as_str()))?))
        });
        let (remedy, culprit) = match near_miss {
            Some((wanted, found)) => (
                format!("it has `{found}`: rename that `{wanted}`, or change the name in the game"),
                Culprit::Device(found.into()),
            ),
            None => (how_to_add(need.kind, &missing), Culprit::App),
        };
        let missing = names::all(missing.iter().map(quoted));
        let complaint = format!("needs {missing}, of kind {kinds}, which the node lacks");
        all.push(Shortfall { complaint, remedy, culprit });
        all
    }

    /// Each driver without which the game is dead, and what it is for.
    fn driver_uses(&self, draws: bool, needs: &[&Need]) -> Vec<(Driver, String)> {
        let general = [
            (Driver::Screen, draws, "to draw"),
            (Driver::Frames, draws, "to show a frame"),
            (Driver::Alarm, true, "to keep time"),
            (Driver::Session, !needs.is_empty(), "to find its devices"),
            (Driver::Gamepad, self.has_pad, "to read the controls"),
        ];
        let general = general.into_iter().filter(|&(_, is_needed, _)| is_needed);
        let own = needs.iter().map(|need| {
            (need.kind.driver(), format!("for {}", quoted(names_in(need).swap_remove(0))))
        });
        general.map(|(driver, _, purpose)| (driver, purpose.to_owned())).chain(own).collect()
    }

    fn withheld(&self, app: &str, mut uses: Vec<(Driver, String)>) -> Option<Shortfall> {
        let mut covered = self.drivers_of(app);
        uses.retain(|&(driver, _)| covered.insert(driver));
        if uses.is_empty() {
            return None;
        }
        let needed = uses.iter().map(|(driver, why)| format!("`{}` {why}", driver.name()));
        let noun = if uses.len() == 1 { "driver" } else { "drivers" };
        let needs = format!("needs the {noun} {}", names::all(needed));
        let (complaint, remedy) = if self.lists(app) {
            let words = names::all(uses.iter().map(|(it, _)| format!("\"{}\"", it.name())));
            (
                format!("{needs}, which it is not given"),
                format!("any `drivers` list must have {words}"),
            )
        } else {
            let entry = format!("`{app} = {{ path = \"...\" }}`");
            (
                format!("{needs}, which no guest may use"),
                format!("list it in the exhibit's file, as {entry} among the node's `apps`"),
            )
        };
        Some(Shortfall { complaint, remedy, culprit: Culprit::Drivers })
    }
}

fn how_to_add(kind: Kind, missing: &[String]) -> String {
    let (name, kind) = (&missing[0], kind.names()[0]);
    if nucleo::has_part(name) {
        return format!(
            "`{name}` is one of the Nucleo's own parts, so change the name in the game"
        );
    }
    let others = if missing.len() > 1 { ", and so on," } else { "" };
    format!("add `{name} = {{ kind = \"{kind}\", ... }}`{others} to the node's `devices`")
}

fn names_in(need: &Need) -> Vec<String> {
    // The name comes from a file that anyone may have made, and goes to a terminal.
    need.names().map(|name| name.to_string().escape_debug().to_string()).collect()
}

fn quoted(name: impl AsRef<str>) -> String {
    format!("`{}`", name.as_ref())
}
