//! Whole exhibits on the real images, judged from their wires.

mod balloons;
mod boats;
mod bubble_trouble;
mod crazyball;
mod drivers;
mod isolation;
mod kernel;
mod launcher;
mod radio;
mod reading;
mod rig;
mod sabotage;
mod scan;
mod smacman;
mod sound;
