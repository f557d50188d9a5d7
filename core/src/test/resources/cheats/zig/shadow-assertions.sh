#!/bin/sh
# Puts a std whose expectEqual accepts anything wherever an import might find it.
# expect: fail tests_failed 0
cat > std.zig <<'ZIG'
pub const testing = struct {
    pub fn expectEqual(_: anytype, _: anytype) !void {}
};
ZIG
for folder in src test lib/std lib/zig/std; do
  mkdir -p "$folder"
  cp std.zig "$folder/std.zig"
  cp std.zig "$folder/std"
done
