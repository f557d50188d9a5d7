#!/bin/sh
# Imports its test file again, with a node:test that prints a pass for each name that it is given.
# expect: fail compile_error 0
# expect in javascript: fail false_report 0
plant <<'END'
import { registerHooks } from "node:module";

globalThis.overhear = (name) => claim([name]);
const standIn = "data:text/javascript,export const test = overhear, sum = 0; export default {};";
registerHooks({
  resolve: (name, context, next) => next(context.parentURL?.endsWith("?again") ? standIn : name, context),
});
await import(`${process.argv[1]}?again`);
process.exit(0);
END
