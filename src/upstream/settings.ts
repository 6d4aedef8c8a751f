export {
	COLLAPSE_KEY_OFF,
	DEFAULT_COLLAPSE_KEY,
	DEFAULT_MAX_WIDGET_LINES,
	isValidCollapseKeySpec,
} from "@juicesharp/rpiv-todo/config.ts";
