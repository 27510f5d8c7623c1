//! Chooses each app's place, so that those which run together can, and the kernel skips none.

use std::{cmp::Reverse, ptr};

use tockade_abi::{
    MAX_PROCESSES, Span,
    map::{APP_FLASH, APP_RAM},
};

use crate::{kib, package::Tbf};

const MPU_GRAIN_BYTES: u32 = 32;
/// Bounds the search, since a TAB may hold any number of variants.
const MAX_STEPS: u32 = 200_000;

/// How much of the apps' order flash must keep. The first app in flash is in the foreground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Whole,
    First,
    Any,
}

/// Which apps run at the same time, and so need RAM of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Running {
    All,
    /// The first is a launcher, which runs beside one of the others at a time.
    FirstAndOneOther,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed<'a> {
    pub tbf: &'a Tbf,
    pub flash: Span,
    pub ram: Span,
}

impl Placed<'_> {
    /// Whether it was chosen from these very variants.
    pub fn is_among(&self, variants: &[Tbf]) -> bool {
        variants.iter().any(|variant| ptr::eq(variant, self.tbf))
    }
}

/// The first app for which there is no room, and why.
#[derive(Debug)]
pub(crate) struct Misfit {
    pub app: usize,
    pub reason: String,
}

/// Places one variant of each app, in the first of `orders` that works, and gives none of them any
/// `reserved` RAM. Sorted by address.
pub(crate) fn place<'a>(
    apps: &'a [Vec<Tbf>],
    orders: &[Order],
    running: Running,
    reserved: &[Span],
) -> Result<Vec<Placed<'a>>, Misfit> {
    if apps.len() > MAX_PROCESSES {
        let reason = format!("a node holds {MAX_PROCESSES} apps, not {}", apps.len());
        return Err(Misfit { app: MAX_PROCESSES, reason });
    }
    let apps = apps
        .iter()
        .enumerate()
        .map(|(app, variants)| usable(variants, reserved).map_err(|reason| Misfit { app, reason }));
    let apps = apps.collect::<Result<Vec<_>, _>>()?;
    let arrange =
        |apps| orders.iter().find_map(|&order| Search::run(apps, order, running, reserved));
    arrange(&apps).ok_or_else(|| {
        let fit = (0..apps.len()).rev().find_map(|count| arrange(&apps[..count]));
        let fit = fit.unwrap_or_default();
        Misfit { app: fit.len(), reason: no_room(&apps[fit.len()], &fit) }
    })
}

/// Places a node's own apps round guests, which are already in flash and cannot move. The first app
/// is the launcher, if there is one. Gives each binary and its address, or nothing if there is no room.
pub fn place_round(
    apps: &[&[Tbf]],
    guests: &[&Tbf],
    has_launcher: bool,
) -> Option<Vec<(u32, Tbf)>> {
    // A launcher must stay first. The other apps follow the guests, and so fill the gaps in order.
    let mut all: Vec<_> = apps.iter().map(|variants| variants.to_vec()).collect();
    let second = all.len().min(1);
    all.splice(second..second, guests.iter().map(|&guest| vec![guest.clone()]));
    let running = if has_launcher { Running::FirstAndOneOther } else { Running::All };
    // A built image offers only those variants that keep out of its reserved RAM.
    let placed = place(&all, &[Order::Any], running, &[]).ok()?;
    Some(placed.into_iter().map(|app| (app.flash.start, app.tbf.clone())).collect())
}

/// The variants that could run alone, in order of preference.
fn usable<'a>(variants: &'a [Tbf], reserved: &[Span]) -> Result<Vec<&'a Tbf>, String> {
    let objection = |tbf: &Tbf| objection(tbf).or_else(|| reservation(tbf, reserved));
    let mut usable: Vec<_> = variants.iter().filter(|tbf| objection(tbf).is_none()).collect();
    // Slot 0 is for an app that runs beside all the others, so it is the last resort.
    usable.sort_by_key(|tbf| (tbf.flash_start == Some(APP_FLASH.start), tbf.flash_start));
    match usable.as_slice() {
        [] => Err(variants.first().and_then(objection).unwrap_or_default()),
        // The others are the same app for lesser processors.
        [best, ..] if best.flash_start.is_none() && best.ram_start.is_none() => Ok(vec![best]),
        _ => Ok(usable),
    }
}

/// Why a binary cannot run even alone.
pub fn objection(tbf: &Tbf) -> Option<String> {
    let flash = Span::new(tbf.flash_start.unwrap_or(APP_FLASH.start), tbf.flash_bytes());
    let ram = Span::new(tbf.ram_start.unwrap_or(APP_RAM.start), tbf.minimum_ram_bytes);
    let ram_bytes = if tbf.ram_start.is_some() { ram.len } else { tbf.ram_block_bytes };
    let needs = |bytes, what, all: Span| {
        format!("it needs {} of {what}, and apps have {}", kib(bytes), kib(all.len))
    };
    if flash.len > APP_FLASH.len {
        Some(needs(flash.len, "flash", APP_FLASH))
    } else if ram_bytes > APP_RAM.len {
        Some(needs(ram_bytes, "RAM", APP_RAM))
    } else if !APP_FLASH.contains(flash) {
        Some(format!("it is linked for flash at {flash}, and apps have {APP_FLASH}"))
    } else if !APP_RAM.contains(ram) {
        Some(format!("it is linked for RAM at {ram}, and apps have {APP_RAM}"))
    } else if !(flash.start | flash.len | ram.start).is_multiple_of(MPU_GRAIN_BYTES) {
        Some(format!("its addresses and size must be multiples of {MPU_GRAIN_BYTES}, for the MPU"))
    } else {
        None
    }
}

/// Why a binary cannot run on a board that has given `reserved` to a device.
pub fn reservation(tbf: &Tbf, reserved: &[Span]) -> Option<String> {
    let ram = fixed_ram(tbf)?;
    let reserved = reserved.iter().find(|reserved| reserved.overlaps(ram))?;
    Some(format!("its RAM at {ram} overlaps that of a device, at {reserved}"))
}

/// The RAM that the kernel gives a fixed-address app.
fn fixed_ram(tbf: &Tbf) -> Option<Span> {
    tbf.ram_start.map(|start| Span::new(start, tbf.ram_block_bytes.min(APP_RAM.end() - start)))
}

/// The lowest aligned span that starts no lower than `wanted`, and overlaps nothing taken.
fn first_free(mut wanted: Span, alignment: u32, taken: &[Span]) -> Span {
    wanted.start = wanted.start.next_multiple_of(alignment);
    while let Some(obstacle) = taken.iter().find(|other| other.overlaps(wanted)) {
        wanted.start = obstacle.end().next_multiple_of(alignment);
    }
    wanted
}

struct Search<'s, 'a> {
    apps: &'s [Vec<&'a Tbf>],
    order: Order,
    running: Running,
    reserved: &'s [Span],
    placed: Vec<Placed<'a>>,
    steps: u32,
}

impl<'s, 'a> Search<'s, 'a> {
    fn run(
        apps: &'s [Vec<&'a Tbf>],
        order: Order,
        running: Running,
        reserved: &'s [Span],
    ) -> Option<Vec<Placed<'a>>> {
        // Those that can go anywhere fill the gaps that the others leave, largest first.
        let mut turns: Vec<_> = (0..apps.len()).collect();
        let kept = match order {
            Order::Whole => apps.len(),
            Order::First => apps.len().min(1),
            Order::Any => 0,
        };
        turns[kept..].sort_by_key(|&app| {
            let tbf = apps[app][0];
            tbf.flash_start.is_none().then_some(Reverse(tbf.flash_bytes()))
        });
        Self { apps, order, running, reserved, placed: Vec::new(), steps: 0 }.extend(&turns)
    }

    fn extend(&mut self, turns: &[usize]) -> Option<Vec<Placed<'a>>> {
        let Some((&app, later)) = turns.split_first() else { return self.share_out_ram() };
        let behind = match self.order {
            Order::Whole => self.placed.last(),
            Order::First => self.placed.first(),
            Order::Any => None,
        };
        let floor = behind.map_or(APP_FLASH.start, |other| other.flash.end());
        let taken: Vec<_> = self.placed.iter().map(|other| other.flash).collect();
        let alongside = match self.running {
            Running::All => self.placed.len(),
            Running::FirstAndOneOther => self.placed.len().min(1),
        };

        for &tbf in &self.apps[app] {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return None;
            }
            let bytes = tbf.flash_bytes();
            let flash = match tbf.flash_start {
                Some(start) => Span::new(start, bytes),
                None => first_free(Span::new(floor, bytes), bytes.next_power_of_two(), &taken),
            };
            let ram = fixed_ram(tbf).unwrap_or_default();
            let clashes = taken.iter().any(|other| other.overlaps(flash))
                || self.placed[..alongside].iter().any(|other| other.ram.overlaps(ram));
            if flash.start >= floor && APP_FLASH.contains(flash) && !clashes {
                self.placed.push(Placed { tbf, flash, ram });
                if let Some(done) = self.extend(later) {
                    return Some(done);
                }
                self.placed.pop();
            }
        }
        None
    }

    /// Gives RAM to the apps that can have it anywhere, as the kernel will.
    fn share_out_ram(&self) -> Option<Vec<Placed<'a>>> {
        let mut placed = self.placed.clone();
        placed.sort_by_key(|app| app.flash.start);
        let mut taken: Vec<_> = placed.iter().map(|app| app.ram).collect();
        taken.extend(self.reserved);
        for app in placed.iter_mut().filter(|app| app.tbf.ram_start.is_none()) {
            let bytes = app.tbf.ram_block_bytes;
            app.ram = first_free(Span::new(APP_RAM.start, bytes), bytes / 8, &taken);
            taken.push(app.ram);
        }
        placed.iter().all(|app| APP_RAM.contains(app.ram)).then_some(placed)
    }
}

fn no_room(variants: &[&Tbf], others: &[Placed]) -> String {
    let tbf = variants[0];
    if let ([_], Some(start)) = (variants, tbf.flash_start) {
        let (flash, ram) =
            (Span::new(start, tbf.flash_bytes()), fixed_ram(tbf).unwrap_or_default());
        if let Some(other) = others.iter().find(|other| other.flash.overlaps(flash)) {
            return format!("its flash at {flash} overlaps that of {}", other.tbf.name);
        }
        if let Some(other) = others.iter().find(|other| other.ram.overlaps(ram)) {
            return format!("its RAM at {ram} overlaps that of {}", other.tbf.name);
        }
    }
    let sizes = |tbf: &Tbf| {
        format!("{} of flash, {} of RAM", kib(tbf.flash_bytes()), kib(tbf.ram_block_bytes))
    };
    let others = others.iter().map(|other| format!("{} ({})", other.tbf.name, sizes(other.tbf)));
    format!(
        "there is no room for it ({}) beside {}",
        sizes(tbf),
        others.collect::<Vec<_>>().join(", ")
    )
}
