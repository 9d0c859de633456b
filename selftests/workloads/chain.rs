// SPDX-License-Identifier: GPL-2.0-only
//! main > a > b > hot

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

static mut SINK: u64 = 0;

fn note(value: u64) {
    unsafe { std::ptr::write_volatile(std::ptr::addr_of_mut!(SINK), value) }
}

#[inline(never)]
fn hot() {
    for round in 0..100_000 {
        note(round);
    }
}

#[inline(never)]
fn b() {
    hot();
    note(1);
}

#[inline(never)]
fn a() {
    b();
    note(2);
}

fn main() {
    let start = Instant::now();
    // With an argument, it runs a little of the standard library instead.
    if let Some(word) = std::env::args().nth(1) {
        let counts: BTreeMap<_, _> = word.char_indices().map(|(at, letter)| (letter, at as f64 / 3.0)).collect();
        return println!("{:#?}", counts);
    }
    while start.elapsed() < Duration::from_millis(600) {
        a();
    }
}
