import { join } from "node:path";
import { createJiti } from "jiti";
import { ROOT } from "./sandbox.ts";

// Node strips no types under node_modules, where upstream is, so the source loads as Pi loads it.
export const jiti = createJiti(import.meta.url);

export const source = (file) => jiti.import(join(ROOT, "src", file));
