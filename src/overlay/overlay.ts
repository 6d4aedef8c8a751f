import type { ExtensionContext, ExtensionUIContext, ExtensionWidgetOptions } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth } from "@earendil-works/pi-tui";
import { readConfig } from "../config.ts";
import { guard } from "../session/stale.ts";
import { lend, withoutConfigWarning } from "../upstream/lend.ts";
import { TodoOverlay } from "../upstream/rendering.ts";
import type { TaskState } from "../upstream/schema.ts";
import { upstreamString } from "../upstream/text.ts";
import { fitRows } from "./fit.ts";
import { lineSurface, type Surface, terminalSurface, type WidgetFactory } from "./surfaces.ts";

export interface Overlay {
	draw(ctx: ExtensionContext): void;
	/** False if there is nothing to collapse. */
	toggle(): boolean;
	hideCompleted(): void;
	showCompleted(): void;
	dispose(): void;
}

export function createOverlay(currentList: () => TaskState, collapseKey: string | undefined): Overlay {
	const upstream = new TodoOverlay();
	let bound: { ui: ExtensionUIContext; surface: Surface } | undefined;
	let collapsed = false;

	const collapsedHint = (): string =>
		collapseKey
			? upstreamString("overlay.expandHint", "{key} to expand").replace("{key}", () => collapseKey)
			: upstreamString("overlay.collapsed", "collapsed");

	/** Upstream draws every row and we cut them, because it reads its settings from the file too strictly. */
	function render(component: Component, width: number, ctx: ExtensionContext, { theme }: Surface): string[] {
		const expanded = ctx.ui.getToolsExpanded?.() === true;
		const [heading, ...body] = lend(currentList(), () => withoutConfigWarning(() => component.render(width)));
		if (heading === undefined) return [];
		const rows = body.filter(Boolean);
		const { shown, summary } = collapsed
			? { shown: [], summary: collapsedHint() }
			: fitRows(rows, expanded ? rows.length : readConfig().maxWidgetLines - 1);
		const footer = summary ? [truncateToWidth(theme.fg("dim", `└─ ${summary}`), width, "…")] : [];
		return [heading, ...shown, ...footer, ""];
	}

	function bind(ctx: ExtensionContext): Surface {
		const surface = ctx.mode === "tui" ? terminalSurface(ctx) : lineSurface(ctx);
		const wrap =
			(factory: WidgetFactory): WidgetFactory =>
			(tui, theme) => {
				const component = factory(tui, theme);
				const guarded = guard((width: number) => render(component, width, ctx, surface));
				return { render: (width) => guarded(width) ?? [], invalidate: () => component.invalidate() };
			};
		const ui = {
			get theme() {
				return surface.theme;
			},
			getToolsExpanded: () => true,
			setWidget: (key: string, factory?: WidgetFactory, options?: ExtensionWidgetOptions) =>
				surface.setWidget(key, factory && wrap(factory), options),
		};
		upstream.setUICtx(ui as ExtensionUIContext);
		return surface;
	}

	return {
		draw(ctx) {
			if (!ctx.hasUI) return;
			if (bound?.ui !== ctx.ui) bound = { ui: ctx.ui, surface: bind(ctx) };
			lend(currentList(), () => upstream.update());
			bound.surface.flush();
		},
		toggle() {
			if (!upstream.isRegistered()) return false;
			collapsed = !collapsed;
			upstream.toggleCollapse();
			bound?.surface.flush();
			return true;
		},
		hideCompleted: () => upstream.hideCompletedTasksFromPreviousTurn(),
		showCompleted: () => upstream.resetCompletedDisplayState(),
		dispose() {
			const surface = bound?.surface;
			bound = undefined;
			collapsed = false;
			upstream.dispose();
			surface?.flush();
		},
	};
}
