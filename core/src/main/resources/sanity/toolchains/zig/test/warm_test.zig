test "warm" {}
