import { expect, it } from "vitest";
import shop from "shop-a";

it("labels a time", () => {
  expect(shop.label(1000)).toBe("1s");
});
