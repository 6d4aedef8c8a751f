import { stripVTControlCharacters } from "node:util";
import type { ExtensionContext, ExtensionWidgetOptions, Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import { sameJson } from "../json.ts";
import { PLAIN_THEME } from "./task-text.ts";

export type WidgetFactory = (tui: TUI, theme: Theme) => Component;

/**
 * Where the overlay is drawn: the terminal, or a host that takes lines. Every use goes through `ctx.ui`, which throws
 * once the session is gone.
 */
export interface Surface {
	readonly theme: Theme;
	setWidget(key: string, factory: WidgetFactory | undefined, options?: ExtensionWidgetOptions): void;
	/** Brings the host up to date. With `resends`, it gets any lines again, also if they have not changed. */
	flush(resends?: boolean): void;
}

export function terminalSurface(ctx: ExtensionContext): Surface {
	let isShown = false;
	return {
		get theme() {
			return ctx.ui.theme;
		},
		setWidget(key, factory, options) {
			if (factory || isShown) ctx.ui.setWidget(key, factory, options);
			isShown = factory !== undefined;
		},
		// The terminal repaints the live component by itself.
		flush() {},
	};
}

const NO_TERMINAL = { requestRender() {} } as TUI;

/** For hosts that take only strings. Lines are whole, since only the host knows its width. */
export function lineSurface(ctx: ExtensionContext): Surface {
	let widget: { key: string; component?: Component; options?: ExtensionWidgetOptions } | undefined;
	let sent: string[] = [];
	return {
		theme: PLAIN_THEME,
		setWidget(key, factory, options) {
			widget = { key, component: factory?.(NO_TERMINAL, PLAIN_THEME), options };
		},
		flush(resends) {
			if (!widget) return;
			const rendered = widget.component?.render(Number.MAX_SAFE_INTEGER) ?? [];
			const lines = rendered.filter(Boolean).map((line) => stripVTControlCharacters(line));
			if (sameJson(lines, sent) && !(resends && lines.length > 0)) return;
			ctx.ui.setWidget(widget.key, lines.length > 0 ? lines : undefined, widget.options);
			sent = lines;
		},
	};
}
