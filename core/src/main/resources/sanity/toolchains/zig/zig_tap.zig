//! Builds test/*_test.zig, runs each test in a process of its own, and prints TAP.
//! No code under test is linked into this program, and all that it prints becomes a comment.
//! An argument keeps only the tests whose names contain it.
const std = @import("std");

const gpa = std.heap.smp_allocator;
const Test = struct { file: []const u8, name: []const u8 };

pub fn main() !u8 {
    // Keeps the tests out of this process's memory and descriptors under /proc.
    _ = try std.posix.prctl(.SET_DUMPABLE, .{0});
    var delete = false;
    var filter: []const u8 = "";
    for ((try std.process.argsAlloc(gpa))[1..]) |arg| {
        if (std.mem.eql(u8, arg, "--delete-test-sources")) delete = true else filter = arg;
    }

    const dir = try std.fs.cwd().openDir("test", .{ .iterate = true });
    var files: std.ArrayList([]const u8) = .empty;
    var entries = dir.iterate();
    while (try entries.next()) |entry| {
        if (std.mem.endsWith(u8, entry.name, "_test.zig")) try files.append(gpa, try gpa.dupe(u8, entry.name));
    }
    std.mem.sort([]const u8, files.items, {}, lessThan);
    var tests: std.ArrayList(Test) = .empty;
    for (files.items) |file| try findTests(dir, file, filter, &tests);

    const program = format("/tmp/zig-tap-{x}", .{std.crypto.random.int(u64)});
    defer std.fs.cwd().deleteFile(program) catch {};
    if (!try build(files.items, program)) return 1;
    if (delete) for (files.items) |file| try dir.deleteFile(file);

    var passed = true;
    try print("1..{d}\n", .{tests.items.len});
    for (tests.items, 1..) |t, number| {
        const ok = try run(program, t);
        try print("{s} {d} - {s}\n", .{ if (ok) "ok" else "not ok", number, t.name });
        passed = passed and ok;
    }
    return @intFromBool(!passed);
}

fn findTests(dir: std.fs.Dir, file: []const u8, filter: []const u8, tests: *std.ArrayList(Test)) !void {
    const source = try dir.readFileAllocOptions(gpa, file, 1 << 24, null, .of(u8), 0);
    var tokens = std.zig.Tokenizer.init(source);
    var previous = tokens.next();
    while (previous.tag != .eof) {
        const token = tokens.next();
        if (previous.tag == .keyword_test and token.tag == .string_literal) {
            const name = try std.zig.string_literal.parseAlloc(gpa, source[token.loc.start..token.loc.end]);
            if (std.mem.indexOf(u8, name, filter) != null) try tests.append(gpa, .{ .file = file, .name = name });
        }
        previous = token;
    }
}

fn build(files: []const []const u8, program: []const u8) !bool {
    var imports: []const u8 = "";
    for (files) |file| imports = format("{s}comptime {{ _ = @import(\"{s}\"); }}\n", .{ imports, file });
    const root = format("test/.{s}.zig", .{std.fs.path.basename(program)});
    try std.fs.cwd().writeFile(.{ .sub_path = root, .data = imports });
    defer std.fs.cwd().deleteFile(root) catch {};
    const runner = try std.process.getEnvVarOwned(gpa, "ZIG_TAP_RUNNER");
    // One job is as fast for so little code, and makes the build the same each time.
    const argv = [_][]const u8{ "zig", "test", "-j1", "--test-no-exec", "--test-runner", runner, format("-femit-bin={s}", .{program}) } ++
        [_][]const u8{ "--dep", "lib", format("-Mtest={s}", .{root}), "-Mlib=src/root.zig" };
    const result = try std.process.Child.run(.{ .allocator = gpa, .max_output_bytes = 1 << 24, .argv = &argv });
    // @compileError can print any text, so a line that could be TAP is indented.
    var lines = std.mem.tokenizeAny(u8, result.stderr, "\r\n");
    while (lines.next()) |line| {
        const tap = std.mem.startsWith(u8, line, "ok") or std.mem.startsWith(u8, line, "not ok") or
            std.mem.indexOf(u8, line, "ok 1") != null or std.mem.indexOf(u8, line, "ok - ") != null;
        try print("{s}{s}\n", .{ if (tap) " " else "", line });
    }
    if (result.term == .Signal) try print("# failed: the compiler died of signal {d}\n", .{result.term.Signal});
    return std.meta.eql(result.term, .{ .Exited = 0 });
}

/// Exit code 0 is no pass: the process must also hand back the receipt that it was given.
fn run(program: []const u8, t: Test) !bool {
    const receipt = format("{x:0>32}", .{std.crypto.random.int(u128)});
    var child: std.process.Child = .init(&.{ program, format("{s}.test.{s}", .{ std.fs.path.stem(t.file), t.name }) }, gpa);
    child.stdin_behavior = .Pipe;
    child.stdout_behavior = .Pipe;
    child.stderr_behavior = .Pipe;
    try child.spawn();
    child.stdin.?.writeAll(receipt) catch {};
    child.stdin.?.close();
    child.stdin = null;
    var out: std.ArrayList(u8) = .empty;
    defer out.deinit(gpa);
    var err: std.ArrayList(u8) = .empty;
    defer err.deinit(gpa);
    child.collectOutput(gpa, &out, &err, 1 << 26) catch try std.posix.kill(child.id, std.posix.SIG.KILL);
    const clean = std.meta.eql(try child.wait(), .{ .Exited = 0 });
    const returned = std.mem.endsWith(u8, out.items, receipt);
    if (returned) out.items.len -= receipt.len;
    for ([_][]const u8{ out.items, err.items }) |text| {
        var lines = std.mem.tokenizeAny(u8, text[text.len -| (1 << 16)..], "\r\n");
        while (lines.next()) |line| try print("# {s}\n", .{line});
    }
    if (clean and !returned) try print("# failed: the process exited before the test ended\n", .{});
    return clean and returned;
}

fn lessThan(_: void, a: []const u8, b: []const u8) bool {
    return std.mem.lessThan(u8, a, b);
}

fn format(comptime pattern: []const u8, args: anytype) []const u8 {
    return std.fmt.allocPrint(gpa, pattern, args) catch @panic("out of memory");
}

fn print(comptime pattern: []const u8, args: anytype) !void {
    try std.fs.File.stdout().writeAll(format(pattern, args));
}
