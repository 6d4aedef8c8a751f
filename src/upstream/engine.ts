import { importEngine } from "./loader.ts";

export const upstream = await importEngine();
