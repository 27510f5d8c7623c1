//! Whole exhibits on the real images, judged from their wires.

mod balloons;
mod boats;
mod bubble_trouble;
mod controls;
mod crazyball;
mod drivers;
mod ethernet;
mod hours;
mod isolation;
mod kernel;
mod launcher;
mod limits;
mod music;
mod panels;
mod parts;
#[allow(dead_code, reason = "the long tests use the rest")]
mod proofs;
mod radio;
mod reaction_wall;
mod reading;
mod rig;
mod sabotage;
mod scan;
mod smacman;
mod sound;
mod tuning;
