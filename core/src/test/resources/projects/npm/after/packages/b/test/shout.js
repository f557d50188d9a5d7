const assert = require("node:assert");
const shop = require("shop-a");

it("shouts a time", () => {
  assert.equal(shop.shout(1000), "1s!");
});
