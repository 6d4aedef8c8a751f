export { selectOverlayLayout } from "@juicesharp/rpiv-todo/state/selectors.ts";
export { TodoOverlay } from "@juicesharp/rpiv-todo/todo-overlay.ts";
export { formatOverlayTaskLine } from "@juicesharp/rpiv-todo/view/format.ts";
