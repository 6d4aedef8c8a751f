import { getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Editor, type Focusable, Input, type TUI } from "@earendil-works/pi-tui";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";

/** Where a person types on the board. */
export interface Field extends Component, Focusable {
	/** Shown above the field. */
	question?: string;
	onSubmit?(text: string): void;
}

export function lineField(label: string, prefill: string): Input {
	const input = new Input({ prompt: `${label}: ` });
	// The text is entered as a paste, because that leaves the cursor at its end.
	input.handleInput(`\u001b[200~${sanitizeTerminalText(prefill)}\u001b[201~`);
	return input;
}

export function linesField(label: string, prefill: string, tui: TUI, theme: Theme): Field {
	const borderColor = (text: string): string => theme.fg("accent", text);
	class LabelledEditor extends Editor {
		override render(width: number): string[] {
			return [`${label}:`, ...super.render(width)];
		}
	}
	const editor = new LabelledEditor(tui, { borderColor, selectList: getSelectListTheme() });
	editor.setText(sanitizeLines(prefill));
	return editor;
}
