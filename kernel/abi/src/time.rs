//! The time of day and the date, from 2026 to 2099.

use core::fmt;

pub const MINUTES_PER_DAY: u32 = 24 * 60;
pub const SECONDS_PER_DAY: u32 = 60 * MINUTES_PER_DAY;

/// Until 2100, every fourth year is a leap year.
const DAYS_PER_FOUR_YEARS: u32 = 4 * 365 + 1;
const EPOCH_YEAR: u32 = 1970;
/// Clock chips keep two digits of the year.
const CENTURY: u32 = 2000;

/// Seconds since 1970 began, without leap seconds. It is in UTC unless its name says that it is local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub u32);

impl Time {
    /// The start of 2026. A clock that reads earlier has not been set.
    pub const EARLIEST: Self = Self(1_767_225_600);
    /// The last second of 2099.
    pub const LATEST: Self = Self(4_102_444_799);

    /// From the year, month, day, hour, minute and second. `None` if there is no such time, or if it
    /// is out of range.
    pub fn from_calendar(fields: [u32; 6]) -> Option<Self> {
        let [year, month, day, hour, minute, second] = fields;
        let years = year.checked_sub(EPOCH_YEAR).filter(|_| year < CENTURY + 100)?;
        if [month, day, hour, minute, second].iter().any(|&field| field >= 60) {
            return None;
        }
        let in_earlier_months: u32 = (1..month).map(|month| days_in(year, month)).sum();
        let days = 365 * years + (years + 1) / 4 + in_earlier_months + day.checked_sub(1)?;
        let time = Self(days * SECONDS_PER_DAY + 3600 * hour + 60 * minute + second);
        // A day such as 30 February comes back as another.
        Some(time).filter(|time| *time >= Self::EARLIEST && time.calendar() == fields)
    }

    /// The year, month, day, hour, minute and second.
    pub fn calendar(self) -> [u32; 6] {
        let (mut year, mut month) = (EPOCH_YEAR + 4 * (self.day() / DAYS_PER_FOUR_YEARS), 1);
        let mut days = self.day() % DAYS_PER_FOUR_YEARS;
        while let Some(left) = days.checked_sub(days_in(year, month)) {
            (days, year, month) = (left, year + month / 12, month % 12 + 1);
        }
        [year, month, days + 1, self.0 / 3600 % 24, self.0 / 60 % 60, self.0 % 60]
    }

    /// From the same fields as a clock chip keeps them, in two digits of binary-coded decimal each.
    pub fn from_bcd(bcd: [u8; 6]) -> Option<Self> {
        let mut fields = bcd.map(|byte| u32::from(byte >> 4) * 10 + u32::from(byte & 0xF));
        fields[0] += CENTURY;
        Self::from_calendar(fields).filter(|time| time.to_bcd() == bcd)
    }

    pub fn to_bcd(self) -> [u8; 6] {
        self.calendar().map(|field| (field / 10 % 10 * 16 + field % 10) as u8)
    }

    /// Days since 1970 began.
    pub fn day(self) -> u32 {
        self.0 / SECONDS_PER_DAY
    }

    /// Monday is 0.
    pub fn weekday(self) -> u32 {
        // 1970 began on a Thursday.
        (self.day() + 3) % 7
    }

    /// Minutes since Monday began.
    pub fn minute_of_week(self) -> u32 {
        self.weekday() * MINUTES_PER_DAY + self.0 / 60 % MINUTES_PER_DAY
    }

    pub fn plus_seconds(self, seconds: i32) -> Self {
        Self(self.0.saturating_add_signed(seconds))
    }
}

/// As in `2027-03-28 09:05:00`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = ["", "-", "-", " ", ":", ":"].iter().zip(self.calendar());
        fields.try_for_each(|(before, field)| write!(f, "{before}{field:02}"))
    }
}

fn days_in(year: u32, month: u32) -> u32 {
    match month {
        2 => 28 + u32::from(year.is_multiple_of(4)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
