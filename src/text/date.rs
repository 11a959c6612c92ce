//! Dates as people write them in properties, and as we write them. Days are UTC days.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use crate::error::{Error, Result};

pub const DAY: i64 = 86_400;

/// Reads every spelling that has one meaning. `03/04/2026` has two, and is not read.
pub fn parse(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    let text = text.trim_end_matches(" UTC").trim_end_matches(" GMT");
    if let Ok(time) = text.replace(" +", "+").replace(" -", "-").parse() {
        return Some(time);
    }
    Offset::UTC.to_timestamp(text.parse().ok().or_else(|| spelled(text))?).ok()
}

fn spelled(text: &str) -> Option<DateTime> {
    const DAYS: [&str; 10] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        "%d %B %Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%b %d, %Y",
        "%d-%b-%Y",
        "%A, %B %d, %Y",
    ];
    let read = |day: &&str| {
        ["", " %H:%M", " %H:%M:%S", " %I:%M %p"]
            .iter()
            .find_map(|time| DateTime::strptime(format!("{day}{time}"), text).ok())
            .filter(|time| time.year() >= 1000)
    };
    DAYS.iter().find_map(read).or_else(|| match (read(&"%d/%m/%Y"), read(&"%m/%d/%Y")) {
        (Some(a), Some(b)) if a != b => None,
        (a, b) => a.or(b),
    })
}

/// The day that a file name such as `2026-05-11_title` starts with.
pub fn leading(name: &str) -> Option<Timestamp> {
    let day = name.get(..10).filter(|day| day.as_bytes()[4] == b'-')?;
    Offset::UTC.to_timestamp(day.parse::<Date>().ok()?.into()).ok()
}

/// A file stem or title without its leading day.
pub fn without_leading(name: &str) -> &str {
    let rest = leading(name).map(|_| name[10..].trim_start_matches(['_', '-', ' ', ':']));
    rest.filter(|rest| !rest.is_empty()).unwrap_or(name)
}

/// `2026-05-11`.
pub fn day(time: Timestamp) -> String {
    Offset::UTC.to_datetime(time).date().to_string()
}

pub fn from_seconds(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

/// The seconds in `90m`, `12h`, `7d`, `2w` or `1y`.
pub fn span(text: &str) -> Option<i64> {
    let (number, unit) = text.trim().split_at_checked(text.trim().len().checked_sub(1)?)?;
    let unit = match unit {
        "m" => 60,
        "h" => 3_600,
        "d" => DAY,
        "w" => 7 * DAY,
        "y" => 365 * DAY,
        _ => return None,
    };
    Some(i64::from(number.parse::<u32>().ok()?) * unit)
        .filter(|seconds| *seconds <= 1000 * 365 * DAY)
}

/// The second that `text` names, which is `into_day` past midnight if it names a whole day.
pub fn moment(text: &str, now: Timestamp, into_day: i64) -> Result<i64> {
    let today = now.as_second().div_euclid(DAY) * DAY;
    match (text, span(text), parse(text)) {
        ("today", ..) => Ok(today + into_day),
        ("yesterday", ..) => Ok(today - DAY + into_day),
        (_, Some(age), _) => Ok(now.as_second() - age),
        (_, _, Some(time)) => Ok(time.as_second() + if text.contains(':') { 0 } else { into_day }),
        _ => Err(Error::usage(format!("{text:?} is not a date"))
            .with_hint("write 2027-02-09, 2027-02-09T08:15:00Z, today, yesterday, or an age such as 12h, 7d or 2w")),
    }
}
