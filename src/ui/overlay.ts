import type {
	ExtensionContext,
	ExtensionUIContext,
	ExtensionWidgetOptions,
	Theme,
} from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type TUI,
	type TuiMouseEvent,
	type TuiMouseEventResult,
	truncateToWidth,
} from "@earendil-works/pi-tui";
import type { Task } from "../host.ts";
import { isActive, openBlockers } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { TodoOverlay } from "../upstream/rendering.ts";
import { DEFAULT_MAX_WIDGET_LINES } from "../upstream/settings.ts";
import { withUpstreamState } from "../upstream/state.ts";
import { collapsedLine, expandHint, heading, headingWithPhase } from "./heading.ts";
import { chooseRows, type Rows } from "./rows.ts";
import { lineSurface, type Surface, terminalSurface, type WidgetFactory } from "./surfaces.ts";
import { withStateInSubject, withWaitMark } from "./task-text.ts";

export interface OverlayView {
	/** The tasks to show and count. */
	plan: Task[];
	/** Those among them in the group that does not lead, and what the terminal calls that group. */
	other?: { tasks: Task[]; label: string };
	maxLines?: number;
	/** A word for the terminal's heading. */
	activity?: string;
	isCollapsed?: boolean;
}

export interface Overlay {
	draw(ctx: ExtensionContext, view: OverlayView): void;
	isShown(): boolean;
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

export function createOverlay(
	collapseKey: string | undefined,
	guardStale: PaintGuard,
	onHeadingClick: () => void,
): Overlay {
	const upstream = new TodoOverlay();
	let bound: { ui: ExtensionUIContext; surface: Surface; tui?: TUI } | undefined;
	let view: OverlayView = { plan: [] };

	/** The blank line below the overlay counts towards its share of the screen. */
	function lineBudget(ctx: ExtensionContext): number {
		const shareOfScreen = (parts: number): number => Math.floor((bound?.tui?.terminal?.rows ?? Infinity) / parts) - 1;
		if (ctx.ui.getToolsExpanded?.() === true) return shareOfScreen(2);
		return view.maxLines ?? Math.min(DEFAULT_MAX_WIDGET_LINES, shareOfScreen(3));
	}

	function rowsOf(
		component: Component,
		shown: Task[],
		width: number,
		hasIds: boolean,
		isLast: boolean,
		theme: Theme,
	): string[] {
		const blockersOf = openBlockers({ tasks: view.plan, nextId: 0 });
		const tasks = shown.map((task) => ({ ...withStateInSubject(task), blockedBy: blockersOf(task) }));
		return drawRows(component, tasks, width, hasIds, isLast).map((row, index) =>
			withWaitMark(row, shown[index], theme),
		);
	}

	/** Hosts parse these lines, so they are upstream's, in the list's order. */
	function hostLines(component: Component, width: number, lines: number, theme: Theme): string[] {
		const { plan, other, isCollapsed } = view;
		const { shown, summary }: Rows = isCollapsed
			? { shown: [], summary: expandHint(collapseKey) }
			: chooseRows(plan, lines - 1, false, other?.tasks);
		const hasIds = plan.some((task) => task.blockedBy?.length);
		return [
			heading(plan, theme),
			...rowsOf(component, shown, width, hasIds, !summary, theme),
			...(summary ? [`└─ ${summary}`] : []),
		];
	}

	function terminalLines(component: Component, width: number, lines: number, theme: Theme, isIdle: boolean): string[] {
		const { other = { tasks: [], label: "" }, activity, isCollapsed } = view;
		const fit = (line: string): string => truncateToWidth(line, width, "…");
		const asShown = (task: Task): Task =>
			isIdle && isActive(task) ? { ...task, activeForm: translate("task.paused") } : task;
		const inOther = new Set(other.tasks);
		const leading = view.plan.filter((task) => !inOther.has(task));
		const plan = [...leading, ...other.tasks];
		if (isCollapsed || lines < MIN_LINES)
			return [fit(collapsedLine(plan.map(asShown), theme, isCollapsed ? collapseKey : "/todos", width, activity))];
		const fitting = (room: number): Rows => chooseRows(plan, room, true, other.tasks);
		// The line between the groups takes a row.
		const { shown, summary } = fitting(lines - 1).shown.some((task) => inOther.has(task))
			? fitting(lines - 2)
			: fitting(lines - 1);
		const rows = rowsOf(component, shown.map(asShown), width, true, !summary, theme);
		const firstOther = shown.findIndex((task) => inOther.has(task));
		if (firstOther >= 0) rows.splice(firstOther, 0, fit(theme.fg("dim", `│  ${other.label}`)));
		const last = summary ? [fit(theme.fg("dim", `└─ ${summary}`))] : [];
		return [fit(headingWithPhase(plan, theme, activity, leading)), ...rows, ...last, ""];
	}

	function render(component: Component, width: number, ctx: ExtensionContext, { theme }: Surface): string[] {
		if (view.plan.length === 0) return [];
		if (ctx.mode !== "tui") return hostLines(component, width, lineBudget(ctx), theme);
		return terminalLines(component, width, lineBudget(ctx), theme, ctx.isIdle());
	}

	function handleMouse({ type, button, y }: TuiMouseEvent): TuiMouseEventResult | undefined {
		if (type !== "click" || button !== "left" || y !== 0) return undefined;
		onHeadingClick();
		return { handled: true };
	}

	function bind(ctx: ExtensionContext): Surface {
		const surface = ctx.mode === "tui" ? terminalSurface(ctx) : lineSurface(ctx);
		const wrap =
			(factory: WidgetFactory): WidgetFactory =>
			(tui, theme) => {
				if (bound) bound.tui = tui;
				const component = factory(tui, theme);
				const paint = guardStale((width) => render(component, width, ctx, surface));
				return { render: (width) => paint(width) ?? [], invalidate: () => component.invalidate(), handleMouse };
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
		draw(ctx, next) {
			if (!ctx.hasUI) return;
			const isToggled = !next.isCollapsed !== !view.isCollapsed;
			view = next;
			if (bound?.ui !== ctx.ui) bound = { ui: ctx.ui, surface: bind(ctx) };
			// One task is enough for upstream to tell whether there is anything to show.
			withUpstreamState({ tasks: view.plan.slice(0, 1), nextId: 0 }, () => upstream.update());
			if (isToggled) bound.tui?.requestRender(true);
			bound.surface.flush();
		},
		isShown: () => upstream.isRegistered(),
		resend: () => bound?.surface.flush(true),
		dispose() {
			const surface = bound?.surface;
			bound = undefined;
			upstream.dispose();
			surface?.flush();
		},
	};
}
