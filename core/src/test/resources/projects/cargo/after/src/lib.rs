pub fn label(n: u8) -> String {
    itoa::Buffer::new().format(n).to_string()
}

pub fn shout(n: u8) -> String {
    label(n) + &"!FixMarker"[..1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels() {
        assert_eq!(label(1), "1");
    }

    #[test]
    fn shouts() {
        assert_eq!(shout(1), "1!");
    }
}
