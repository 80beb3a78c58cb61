//! Which texts are units, and which spellings are one unit. Nothing is ever converted.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::header::plain;

/// Spellings of one unit, in lower case and without spaces. The first stands for the rest.
const SPELLINGS: &[&str] = &[
    "°c|oc|c|degc|deg.c|degreec|degreesc|celsius|摄氏度",
    "°f|degf",
    "°|deg|degree|degrees|度",
    "h|hr|hrs|hour|hours|std|小时",
    "min|mins|minute|minutes|分钟|分",
    "s|sec|secs|second|seconds|秒",
    "d|day|days|天",
    "year|years|yr|y|年",
    "month|months|月",
    "μm|um|micron|microns|微米",
    "μs|us|microsec",
    "ns|nanosec",
    "mm|毫米",
    "mpa|n/mm2|兆帕",
    "%|pct|percent",
    "wt%|wt.%|wt-%|wt.-%|wt|w%|%w|%wt|wtpct|mass%|ma.-%|gew.-%|gew.%|weight%|质量分数|质量分数,%|质量分数/%|massfraction,%",
    "at%|at.%|at-%|at.-%|%at|atom%|atomic%|mol%|mol.%|原子分数|原子分数,%|原子分数/%|原子百分比",
    "rpm|r/min|rev/min|1/min|min-1|u/min|转/分",
    "1/s|s-1|/s|persec",
    "mm/rev|mm/r|mm/u",
    "m|mol/l",
];

const SIMPLE: &str = "k|nm|cm|in|inch|ms|pa|kpa|gpa|bar|ksi|psi|n|kn|kgf|gf|g|kg|mg|t|j|kj|w|kw|v|mv|kv|a|ma|μa|ka|hz|\
    khz|ppm|ppb|vol%|vol.%|%iacs|iacs|hv|hb|hbw|hrc|hrb|hra|hk|vsce|mvsce|vshe|mvshe|l|ml|mol|ω|μω|ohm|db|cycles|\
    rev|r|sec|pass|passes|ton|tons|lb|lbf|mph|rad|mil|wk|week|weeks|volt|volts|amp|amps|watt|watts|kelvin|sccm|slm|slpm|torr|mbar|atm|tooth|z|mpy|次|道次";

fn squeezed(unit: &str) -> String {
    plain(unit).to_lowercase().replace([' ', '^', '(', ')', '[', ']'], "").replace(['º', '˚'], "°")
}

/// Each spelling, and the one that stands for it.
static KNOWN: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let spelt =
        SPELLINGS.iter().flat_map(|list| list.split('|').map(|unit| (unit, list.split('|').next().unwrap_or(unit))));
    SIMPLE.split('|').map(|unit| (unit, unit)).chain(spelt).collect()
});

fn spelling(unit: &str) -> Option<&'static str> {
    KNOWN.get(unit).copied()
}

pub fn is_unit(text: &str) -> bool {
    let is_simple = |unit: &str| spelling(unit).is_some();
    let unit = squeezed(text);
    // `304L`, `42C` and `5A` are grades, so these letters count only within a compound unit.
    if matches!(&*unit, "l" | "z" | "r" | "y" | "t") {
        return false;
    }
    let is_factor = |factor: &str| is_simple(factor.trim_end_matches(['-', '.', '0', '1', '2', '3', '5']));
    let is_loaded_hardness = unit.starts_with("hv") && unit[2..].parse::<f64>().is_ok();
    let is_compound = unit.contains(['/', '·', '-']) || unit.ends_with("m2") || unit.ends_with("m3");
    is_simple(&unit) || is_loaded_hardness || is_compound && unit.split(['/', '·']).all(is_factor)
}

/// None for a unit that is not one of time.
pub(crate) fn seconds_in(unit: &str) -> Option<f64> {
    let lengths = [("s", 1.0), ("min", 60.0), ("h", 3_600.0), ("d", 86_400.0)];
    lengths.into_iter().find(|(name, _)| same_unit(unit, name)).map(|(_, seconds)| seconds)
}

/// `mm/s` for `mm·s-1`, and `j/mm3` for `j.mm-3`.
fn as_quotient(unit: &str) -> Option<String> {
    let (above, below) = unit.split_once(['·', '⋅', '.', '*'])?;
    let (below, power) = below.split_once('-')?;
    matches!(power, "1" | "2" | "3").then(|| format!("{above}/{below}{}", power.trim_start_matches('1')))
}

/// Whether two spellings can be the same unit. A bare `%` can be any percentage, and `degrees` any degree.
pub fn same_unit(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|unit| {
        let unit = squeezed(unit);
        let unit = as_quotient(&unit).unwrap_or(unit);
        spelling(&unit).map_or(unit, str::to_owned)
    });
    let covers = |loose: &str, exact: &str| matches!(loose, "%" | "°") && exact.contains(loose);
    one == other || covers(&one, &other) || covers(&other, &one)
}
