// Collections, formatting, trait objects, threads, and panics that run destructors.
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{mpsc, Arc, Mutex};
use std::thread;

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {} {}", self.0, thread::panicking());
    }
}

trait Shape: std::fmt::Debug {
    fn area(&self) -> f64;
}

#[derive(Debug)]
struct Square(f64);

#[derive(Debug)]
enum Round {
    Circle { radius: f32 },
    Point,
}

impl Shape for Square {
    fn area(&self) -> f64 {
        self.0 * self.0
    }
}

impl Shape for Round {
    fn area(&self) -> f64 {
        match self {
            Round::Circle { radius } => f64::from(radius.powi(2)) * std::f64::consts::PI,
            Round::Point => panic!("{:?} has no area", self),
        }
    }
}

fn report(attempt: impl FnOnce() -> u128) {
    match panic::catch_unwind(AssertUnwindSafe(attempt)) {
        Ok(value) => println!("gave {value:#x}"),
        Err(cause) => println!("caught {:?} {:?}", cause.downcast_ref::<String>(), cause.downcast_ref::<&str>()),
    }
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let zero = std::env::args().count() - 1;

    let mut counts: HashMap<String, usize> = HashMap::new();
    for word in "the quick brown fox jumps over the lazy dog and the cat".split(' ') {
        *counts.entry(word.to_uppercase()).or_default() += 1;
    }
    println!("{:?}", counts.into_iter().collect::<BTreeMap<_, _>>());
    let mut queue: VecDeque<i64> = (1..20).map(|n| n * n % 17 - 8).collect();
    queue.rotate_left(5);
    println!("{queue:+03?}");

    let shapes: Vec<Box<dyn Shape>> =
        vec![Box::new(Square(1.5)), Box::new(Round::Circle { radius: 2.0 }), Box::new(Round::Point)];
    report(|| {
        let _outer = Noisy("outer");
        for shape in &shapes {
            let _inner = Noisy("inner");
            println!("{shape:?} {:>8.3}", shape.area());
        }
        0
    });
    report(|| [1u128, 2, 3][zero + 3]);
    report(|| u128::MAX / zero as u128);
    report(|| (u128::MAX / (zero as u128 + 7)).rotate_left(9));

    let total = Arc::new(Mutex::new(0));
    let (sender, receiver) = mpsc::channel();
    let workers: Vec<_> = (0..3u64)
        .map(|id| {
            let (total, sender) = (Arc::clone(&total), sender.clone());
            thread::spawn(move || {
                *total.lock().unwrap() += (0..1000).map(|n| n * id).sum::<u64>();
                sender.send(id).unwrap();
                assert!(id != 1);
            })
        })
        .collect();
    drop(sender);
    let failed: Vec<bool> = workers.into_iter().map(|worker| worker.join().is_err()).collect();
    println!("{failed:?} {} {}", total.lock().unwrap(), receiver.iter().sum::<u64>());
}
