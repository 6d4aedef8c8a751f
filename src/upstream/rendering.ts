import { upstream } from "./engine.ts";

export const { selectOverlayLayout } = upstream.selectors;
export const { TodoOverlay } = upstream.overlay;
export const { formatOverlayTaskLine } = upstream.format;
