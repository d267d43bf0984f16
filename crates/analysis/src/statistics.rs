//! Small sums that keep unknown apart from zero.

use std::hash::Hash;
use std::ops::Add;

use hashbrown::HashMap;
use jitlens_model::{Names, Symbol};
use serde::Serialize;

/// The sum of what is known. It is unknown if there are values and none of them is known.
pub fn sum_known<T: Add<Output = T> + Default>(values: impl IntoIterator<Item = Option<T>>) -> Option<T> {
    let mut values = values.into_iter().peekable();
    if values.peek().is_none() { Some(T::default()) } else { values.flatten().reduce(Add::add) }
}

/// The nearest-rank percentile, which is always a value that occurred. `per_mille` is 500 for the median.
pub fn percentile<T: Copy>(sorted: &[T], per_mille: impl Into<f64>) -> Option<T> {
    let millionths = (per_mille.into() * 1000.).round() as u64;
    sorted.get(((sorted.len() as u64 * millionths).div_ceil(1_000_000) as usize).saturating_sub(1)).copied()
}

/// Keeps the first `top` in that order, without sorting the rest.
pub fn keep_top<T>(rows: &mut Vec<T>, top: usize, order: impl Fn(&T, &T) -> std::cmp::Ordering) {
    if top < rows.len() {
        rows.select_nth_unstable_by(top, &order);
        rows.truncate(top);
    }
    rows.sort_unstable_by(order);
}

pub fn group<K: Hash + Eq, T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> HashMap<K, Vec<T>> {
    let mut groups = HashMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups
}

pub fn rows_of<'g, K: Hash + Eq, T>(groups: &'g HashMap<K, Vec<T>>, key: &K) -> &'g [T] {
    groups.get(key).map_or(&[], Vec::as_slice)
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Counted<'a> {
    pub name: &'a str,
    pub count: usize,
}

/// How often each symbol occurs, the most frequent first.
pub fn tally(names: &Names, symbols: impl IntoIterator<Item = Symbol>) -> Vec<Counted<'_>> {
    let mut counts = HashMap::<Symbol, usize>::new();
    symbols.into_iter().for_each(|symbol| *counts.entry(symbol).or_default() += 1);
    let mut counted: Vec<_> =
        counts.into_iter().map(|(symbol, count)| Counted { name: names.text(symbol), count }).collect();
    counted.sort_by_key(|counted| (std::cmp::Reverse(counted.count), counted.name));
    counted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_of_nothing_is_zero_and_of_unknowns_unknown() {
        assert_eq!(sum_known::<u32>([]), Some(0));
        assert_eq!(sum_known::<u32>([None, None]), None);
        assert_eq!(sum_known([Some(2), None, Some(3)]), Some(5));
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let values: Vec<u32> = (1..=10).collect();
        assert_eq!([500, 900, 901, 1000].map(|rank| percentile(&values, rank)), [5, 9, 10, 10].map(Some));
        assert_eq!(percentile::<u32>(&[], 500), None);
    }
}
