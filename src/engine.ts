// One module, so that all that changes a list loads late and together.
export { applyLocale } from "@juicesharp/rpiv-i18n";
export { completeArguments } from "./commands/complete.ts";
export { runCommand } from "./commands/run.ts";
export { executeCall } from "./tool/execute.ts";
export { prepareAsUpstream } from "./upstream/intercept.ts";
