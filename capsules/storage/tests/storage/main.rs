//! The storage capsule, through system calls and the console.

mod audits;
mod background;
mod credits;
mod dates;
mod in_debt;
mod lifetime;
mod museum_day;
mod release_1;
mod resetting;
mod rig;
mod technician;
mod values;
