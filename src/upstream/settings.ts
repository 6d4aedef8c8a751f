type UpstreamConfig = typeof import("@juicesharp/rpiv-todo/config.ts");

// Upstream's config module would double our start-up cost, so it loads only to check a key that a user has chosen.
export const DEFAULT_COLLAPSE_KEY = "ctrl+shift+t";
export const COLLAPSE_KEY_OFF = "off";
export const DEFAULT_MAX_WIDGET_LINES = 12;

// Cached, because the config is read after every change and `require` would resolve the path each time.
let upstreamConfig: UpstreamConfig | undefined;

export function isValidCollapseKeySpec(key: string): boolean {
	upstreamConfig ??= (require("./loader.ts") as typeof import("./loader.ts")).requireConfig();
	return upstreamConfig.isValidCollapseKeySpec(key);
}
