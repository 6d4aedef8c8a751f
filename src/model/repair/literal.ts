const PYTHON_TOKEN = /\s+|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.+-]+|,\s*(?=[\])}])|[,:()[\]{}]/gsy;
const PYTHON_ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00[\da-f]{6}|.)/gis;
const ESCAPES = new Map(Object.entries({ n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' }));
const JSON_SPELLINGS = new Map(Object.entries({ True: "true", False: "false", None: "null", "(": "[", ")": "]" }));

function unescapePython(sequence: string, code: string): string {
	return code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES.get(code) ?? sequence);
}

function toJson(token: string, offset: number, text: string): string {
	if (token[0] === "'" || token[0] === '"') {
		return JSON.stringify(token.slice(1, -1).replace(PYTHON_ESCAPE, unescapePython));
	}
	const isTrailingComma = token[0] === "," && /[\])}]/.test(text[offset + token.length] ?? "");
	return isTrailingComma ? "" : (JSON_SPELLINGS.get(token) ?? token);
}

/** What a code fence holds, if the text is one. */
export const unfenced = (text: string): string => /^```\w*\s(.*)```$/s.exec(text.trim())?.[1] ?? text;

/**
 * Parses text as JSON or as a Python literal, without evaluating anything. Returns undefined if it is neither. No
 * library fits: JSON5 lacks True, None and tuples, and jsonrepair would complete a value that was cut off.
 */
export function parseLiteral(sent: string): unknown {
	const text = unfenced(sent);
	for (const spell of [() => text, () => text.replace(PYTHON_TOKEN, toJson)]) {
		try {
			return JSON.parse(spell());
		} catch {
			// Try the next notation.
		}
	}
	return undefined;
}
