//! The likely sum of a population, from a random sample of it.

/// A figure, with the half-width of its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The most likely value.
    pub value: f64,
    /// How far the truth may lie to either side.
    pub margin: f64,
}

impl Estimate {
    /// From `drawn` draws out of `population`, whose values have this sum and this sum of squares.
    /// The margin shrinks to 0 as the members that are `known` exactly come to be all of them.
    pub fn of_sum(population: u64, drawn: u64, known: u64, sum: f64, squares: f64) -> Self {
        if known == population {
            return Self { value: sum, margin: 0.0 };
        }
        let (population, drawn) = (population as f64, drawn as f64);
        let variance = (squares - sum * sum / drawn).max(0.0) / (drawn - 1.0);
        let error = (variance / drawn * (1.0 - known as f64 / population)).sqrt();
        Self { value: population * sum / drawn, margin: 1.96 * population * error }
    }
}
