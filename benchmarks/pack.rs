// Four pointers and four ints, through bind's struct beside a hand-filled one. pack.py runs it.
use std::hint::black_box;
use std::time::Instant;

mod bound;

#[repr(C)]
struct ByHand(u64, u64, u64, u64, i32, i32, i32, i32);

#[repr(C, align(64))]
struct Buffer([u8; 48]);

type Way = fn(&mut Buffer, u64, u64, u64, u64, i32, i32, i32, i32);
const CALLS: i32 = 5000;

fn by_hand(out: &mut Buffer, a: u64, b: u64, c: u64, d: u64, e: i32, f: i32, g: i32, h: i32) {
    out.0 = unsafe { std::mem::transmute(ByHand(a, b, c, d, e, f, g, h)) };
}

fn bound(out: &mut Buffer, a: u64, b: u64, c: u64, d: u64, e: i32, f: i32, g: i32, h: i32) {
    out.0 = bound::k::Args { a, b, c, d, e, f, g, h }.to_bytes();
}

// Each way has a call of its own: the processor predicts one of a shared call's targets faster.
#[inline(never)]
fn seconds<const WAY: usize>(out: &mut Buffer) -> f64 {
    let (way, start) = (black_box([by_hand as Way, bound])[WAY], Instant::now());
    for n in 0..CALLS {
        way(out, 0x7f0000001000, 0x2000, 0x3000, 0x4000, n, -2, 3, 4);
    }
    start.elapsed().as_secs_f64() / f64::from(CALLS)
}

fn main() {
    let (mut first, mut second, mut best) = (Buffer([0; 48]), Buffer([0; 48]), [f64::MAX; 2]);
    for _ in 0..20000 {
        best[0] = best[0].min(seconds::<0>(&mut first));
        best[1] = best[1].min(seconds::<1>(&mut second));
    }
    assert_eq!(first.0, second.0);
    println!("{:e}\n{:e}", best[0], best[1]);
}
