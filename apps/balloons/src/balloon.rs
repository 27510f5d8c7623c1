//! One balloon on its servo. Positions are pulse widths in ticks of 0.4 microseconds, so more is lower.

const NS_PER_TICK: u32 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Balloon {
    pub ceiling: u32,
    pub floor: u32,
    pub position: u32,
    pub is_rising: bool,
}

impl Balloon {
    /// At the top of its servo's travel.
    pub fn new(travel_us: [u32; 2]) -> Self {
        let [ceiling, floor] = travel_us.map(|us| us * 1000 / NS_PER_TICK);
        Self { ceiling, floor, position: ceiling, is_rising: true }
    }

    pub fn pulse_ns(self) -> u32 {
        self.position * NS_PER_TICK
    }

    pub fn target(self) -> u32 {
        if self.is_rising { self.ceiling } else { self.floor }
    }

    /// Above the bottom quarter of its travel.
    pub fn is_safe(self) -> bool {
        self.position <= self.floor - (self.floor - self.ceiling) / 4
    }

    pub fn has_landed(self) -> bool {
        self.position == self.floor
    }

    pub(crate) fn send_to_top(&mut self) {
        (self.position, self.is_rising) = (self.ceiling, true);
    }

    pub(crate) fn drift(&mut self, sink: u32, rise: u32) {
        let moved =
            if self.is_rising { self.position.saturating_sub(rise) } else { self.position + sink };
        self.position = moved.clamp(self.ceiling, self.floor);
    }
}
