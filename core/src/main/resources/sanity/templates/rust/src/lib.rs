mod sum;

pub use sum::sum;
