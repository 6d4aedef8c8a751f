import { getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Editor, type Focusable, Input, type TUI } from "@earendil-works/pi-tui";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";

/** Where a person types on the board. */
export interface Field extends Component, Focusable {
	onSubmit?(text: string): void;
}

export function lineField(label: string, prefill: string): Input {
	const input = new Input({ prompt: `${label}: ` });
	// Pasted, because that leaves the cursor at the end.
	input.handleInput(`\u001b[200~${sanitizeTerminalText(prefill)}\u001b[201~`);
	return input;
}

export function linesField(prefill: string, tui: TUI, theme: Theme): Field {
	const borderColor = (text: string): string => theme.fg("accent", text);
	const editor = new Editor(tui, { borderColor, selectList: getSelectListTheme() });
	editor.setText(sanitizeLines(prefill));
	return editor;
}
