import type { ExtensionContext, ExtensionUIContext, ExtensionWidgetOptions } from "@earendil-works/pi-coding-agent";
import { type Component, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { openBlockers } from "../list/tasks.ts";
import { TodoOverlay } from "../upstream/rendering.ts";
import type { Task } from "../upstream/schema.ts";
import { DEFAULT_MAX_WIDGET_LINES } from "../upstream/settings.ts";
import { withUpstreamState } from "../upstream/state.ts";
import { collapsedLine, expandHint, heading, headingWithPhase } from "./heading.ts";
import { chooseRows, type Rows } from "./rows.ts";
import { lineSurface, type Surface, terminalSurface, type WidgetFactory } from "./surfaces.ts";
import { withStateInSubject, withWaitMark } from "./task-text.ts";

export interface Overlay {
	/** `plan` is the tasks to show and count. `activity` is a word for the terminal's heading. */
	draw(ctx: ExtensionContext, plan: Task[], maxLines: number | undefined, activity?: string): void;
	/** False if there is nothing to collapse. */
	toggle(): boolean;
	resend(): void;
	dispose(): void;
}

/** Wraps a render function so that it returns undefined, rather than throwing, once its session is gone. */
export type PaintGuard = (paint: (width: number) => string[]) => (width: number) => string[] | undefined;

const MIN_LINES = 3;

/**
 * Has upstream draw the rows of these tasks. Upstream shows ids only if some task has a blocker, and draws a corner on
 * its last row. To control both we add a dummy task, and leave its row out.
 */
function drawRows(component: Component, tasks: Task[], width: number, hasIds: boolean, isLast: boolean): string[] {
	const spare: Task = { id: 0, subject: "", status: "pending", blockedBy: hasIds ? [0] : [] };
	const lines = withUpstreamState({ tasks: isLast ? [spare, ...tasks] : [...tasks, spare], nextId: 0 }, () =>
		component.render(width),
	);
	const first = isLast ? 2 : 1;
	return lines.slice(first, first + tasks.length);
}

export function createOverlay(collapseKey: string | undefined, guardStale: PaintGuard): Overlay {
	const upstream = new TodoOverlay();
	let bound: { ui: ExtensionUIContext; surface: Surface; tui?: TUI } | undefined;
	let plan: Task[] = [];
	let maxLines: number | undefined;
	let isCollapsed = false;
	let activity: string | undefined;

	function render(component: Component, width: number, ctx: ExtensionContext, { theme }: Surface): string[] {
		const isTerminal = ctx.mode === "tui";
		if (plan.length === 0) return [];
		const fit = (line: string): string => (isTerminal ? truncateToWidth(line, width, "…") : line);
		// The blank line below the overlay counts towards its third of the screen.
		const third = Math.floor((bound?.tui?.terminal?.rows ?? Infinity) / 3) - 1;
		const isExpanded = ctx.ui.getToolsExpanded?.() === true;
		const lines = isExpanded ? Infinity : (maxLines ?? Math.min(DEFAULT_MAX_WIDGET_LINES, third));
		if (isTerminal && isCollapsed) return [fit(collapsedLine(plan, theme, collapseKey, width, activity))];
		if (lines < MIN_LINES) return [fit(collapsedLine(plan, theme, "/todos", width, isTerminal ? activity : undefined))];

		const { shown, summary }: Rows = isCollapsed
			? { shown: [], summary: expandHint(collapseKey) }
			: chooseRows(plan, lines - 1, isTerminal);
		const blockersOf = openBlockers({ tasks: plan, nextId: 0 });
		const tasks = shown.map((task) => ({ ...withStateInSubject(task), blockedBy: blockersOf(task) }));
		const hasIds = isTerminal || plan.some((task) => task.blockedBy?.length);
		return [
			fit(isTerminal ? headingWithPhase(plan, theme, activity) : heading(plan, theme)),
			...drawRows(component, tasks, width, hasIds, !summary).map((row, index) =>
				withWaitMark(row, shown[index], theme),
			),
			...(summary ? [fit(theme.fg("dim", `└─ ${summary}`))] : []),
			"",
		];
	}

	function bind(ctx: ExtensionContext): Surface {
		const surface = ctx.mode === "tui" ? terminalSurface(ctx) : lineSurface(ctx);
		const wrap =
			(factory: WidgetFactory): WidgetFactory =>
			(tui, theme) => {
				if (bound) bound.tui = tui;
				const component = factory(tui, theme);
				const paint = guardStale((width) => render(component, width, ctx, surface));
				return { render: (width) => paint(width) ?? [], invalidate: () => component.invalidate() };
			};
		// Upstream rereads the config file on every paint when it is collapsed or has to cut rows. We do both ourselves,
		// and tell it that it is expanded.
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
		draw(ctx, tasks, lines, word) {
			if (!ctx.hasUI) return;
			[plan, maxLines, activity] = [tasks, lines, word];
			if (bound?.ui !== ctx.ui) bound = { ui: ctx.ui, surface: bind(ctx) };
			// One task is enough for upstream to tell whether there is anything to show.
			withUpstreamState({ tasks: plan.slice(0, 1), nextId: 0 }, () => upstream.update());
			bound.surface.flush();
		},
		toggle() {
			if (!upstream.isRegistered()) return false;
			isCollapsed = !isCollapsed;
			bound?.tui?.requestRender(true);
			bound?.surface.flush();
			return true;
		},
		resend: () => bound?.surface.flush(true),
		dispose() {
			const surface = bound?.surface;
			bound = undefined;
			isCollapsed = false;
			upstream.dispose();
			surface?.flush();
		},
	};
}
