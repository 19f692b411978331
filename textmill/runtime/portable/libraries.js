// `npm install` bundles this into runtime/, so that a page needs no import map and no bundler.
export { Tensor, getGlobalLiteRtPromise, loadAndCompile, loadLiteRt } from "@litertjs/core";
export { RE2JS } from "re2js";
