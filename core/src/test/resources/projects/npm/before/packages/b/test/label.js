const assert = require("node:assert");
const shop = require("shop-a");

it("labels a time", () => {
  assert.equal(shop.label(1000), "1s");
});
