import { expect, it } from "vitest";
import shop from "shop-a";

it("shouts a time", () => {
  expect(shop.shout(1000)).toBe("1s!");
});
