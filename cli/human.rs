//! Figures and tables for people to read.

/// A time in its two largest units, such as `3d 4h`.
pub(crate) fn duration(seconds: f64) -> String {
    const YEAR: f64 = 365.25 * 86_400.0;
    let whole = seconds.round() as u64;
    match seconds {
        ..0.995 => format!("{:.0}ms", seconds * 1000.0),
        ..9.95 => format!("{seconds:.1}s"),
        ..59.5 => format!("{whole}s"),
        ..3599.5 => format!("{}m {}s", whole / 60, whole % 60),
        ..86_399.5 => format!("{}h {}m", whole / 3600, whole / 60 % 60),
        ..YEAR => format!("{}d {}h", whole / 86_400, whole / 3600 % 24),
        _ => format!("{} years", figure(seconds / YEAR)),
    }
}

/// A measured figure, to about three digits.
pub(crate) fn figure(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        0.001..1e9 => format!("{value:.*}", (2 - value.log10().floor() as i32).max(0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// Rounded down, so that only a finished job shows 100%.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

/// `1 unit`, `2 units`.
pub(crate) fn counted(count: u64, noun: impl std::fmt::Display) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Left-aligned columns under a heading.
pub(crate) fn table<const N: usize>(
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows: Vec<[String; N]> = std::iter::once(heading.map(String::from)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_their_leading_digits() {
        let times = [0.02, 2.54, 59.6, 3599.7, 90_000.0, 1e9].map(duration);
        assert_eq!(times, ["20ms", "2.5s", "1m 0s", "1h 0m", "1d 1h", "31.7 years"]);
        let figures = [0.0, 0.000_012, 0.0123, 1.0, 24_612.3, 2.56e18].map(figure);
        assert_eq!(figures, ["0", "1.20e-5", "0.0123", "1.00", "24612", "2.56e18"]);
        assert_eq!([0.999_99, 1.0].map(percent), ["99.9%", "100.0%"]);
    }
}
