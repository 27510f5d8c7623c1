//! Whole exhibits on the real images, judged from their wires.

mod bubble_trouble;
mod drivers;
mod isolation;
mod rig;
mod sabotage;
mod scan;
