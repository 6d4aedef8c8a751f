// Imports every module of upstream that we use, except its schema. They must all be imported here, because jiti shares
// a module only among the imports that start from the same file.

export const requireConfig = (): typeof import("@juicesharp/rpiv-todo/config.ts") =>
	require("@juicesharp/rpiv-todo/config.ts");

/** One after another, since jiti returns a half-initialised module while another import of it is under way. */
export const importEngine = async () => ({
	i18n: await import("@juicesharp/rpiv-i18n"),
	tool: await import("@juicesharp/rpiv-todo/todo.ts"),
	overlay: await import("@juicesharp/rpiv-todo/todo-overlay.ts"),
	store: await import("@juicesharp/rpiv-todo/state/store.ts"),
	selectors: await import("@juicesharp/rpiv-todo/state/selectors.ts"),
	strings: await import("@juicesharp/rpiv-todo/state/i18n-bridge.ts"),
	sanitize: await import("@juicesharp/rpiv-todo/tool/sanitize.ts"),
	format: await import("@juicesharp/rpiv-todo/view/format.ts"),
});
