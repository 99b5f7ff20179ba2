//! The likely sum of a population, from a random sample of it.

/// The standard errors within which 95% of a normal distribution lies.
const STANDARD_ERRORS: f64 = 1.96;

/// A figure, with the half-width of its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The most likely value.
    pub value: f64,
    /// How far the truth may lie to either side. `None` if the sample cannot tell: it is too
    /// small, it is all zeros, or a few of its values outweigh the rest.
    pub margin: Option<f64>,
}

impl Estimate {
    /// Fewer samples than this say too little about their spread.
    pub const FEWEST_SAMPLES: u64 = 100;

    /// The same estimate in another unit, or of a share.
    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, margin: self.margin.map(|margin| margin * factor) }
    }
}

/// Random draws from a population that has no negative values.
#[derive(Clone, Copy, Debug)]
pub struct Draws {
    /// How many members there are to draw from.
    pub population: u64,
    /// How many draws were made.
    pub drawn: u64,
    /// How many of those had a unit in them. The others have the value 0.
    pub samples: u64,
    /// How many members are known exactly. The margin shrinks to 0 as they come to be all.
    pub known: u64,
    /// The sum of the draws' values.
    pub sum: f64,
    /// The sum of their squares.
    pub squares: f64,
}

impl Draws {
    /// The sum of the whole population.
    pub fn estimate(self) -> Estimate {
        if self.known == self.population {
            return Estimate { value: self.sum, margin: Some(0.0) };
        }
        let value = self.population as f64 * self.sum / self.drawn as f64;
        Estimate { value, margin: self.relative_margin().map(|share| share * value) }
    }

    /// Values are skewed. A sample that misses the rare large ones has both a low mean and a low
    /// spread, so the textbook interval is narrowest just where it is most wrong. This one takes the
    /// error to be in proportion to the truth instead: if a mean is within a share e of the truth,
    /// then the truth is at most mean / (1 − e). That side is the wider, and serves for both.
    fn relative_margin(self) -> Option<f64> {
        if self.samples < Estimate::FEWEST_SAMPLES || self.sum <= 0.0 {
            return None;
        }
        let drawn = self.drawn as f64;
        let variance = (self.squares - self.sum * self.sum / drawn).max(0.0) / (drawn - 1.0);
        let error = STANDARD_ERRORS * (variance * drawn).sqrt() / self.sum;
        // Beyond this the interval would reach below 0. The sum then rests on some 15 values or
        // fewer, which say little of the rest, however little is left.
        let error = Some(error).filter(|&error| error < 0.5)?;
        let error = error * (1.0 - self.known as f64 / self.population as f64).sqrt();
        Some(error / (1.0 - error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(population: u64, values: &[f64]) -> Estimate {
        let drawn = values.len() as u64;
        let (sum, squares) = (values.iter().sum(), values.iter().map(|it| it * it).sum());
        Draws { population, drawn, samples: drawn, known: drawn, sum, squares }.estimate()
    }

    #[test]
    fn there_is_no_interval_from_few_samples_from_zeros_or_from_a_few_large_values() {
        let spread: Vec<f64> = (0..100).map(f64::from).collect();
        assert!(estimate(1000, &spread).margin.is_some());
        assert_eq!(estimate(1000, &spread[1..]), Estimate { value: 50_000.0, margin: None });
        let mut sparse = [0.0; 990];
        assert_eq!(estimate(1000, &sparse), Estimate { value: 0.0, margin: None });
        sparse[..3].fill(1.0);
        assert_eq!(estimate(1000, &sparse).margin, None);
        assert_eq!(estimate(990, &sparse), Estimate { value: 3.0, margin: Some(0.0) });
    }
}
