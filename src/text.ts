/** Shortens text for a message, between characters. */
export function clip(text: string, length: number): string {
	const characters = [...text.slice(0, 2 * length + 2)];
	return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/** Text within `bytes` of UTF-8. If it had to be cut, it ends with `ending`. */
export function clipBytes(text: string, bytes: number, ending: string): string {
	if (Buffer.byteLength(text) <= bytes) return text;
	const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength(ending)));
	return text.slice(0, read) + ending;
}

/** The first lines that fit in `bytes`, a line break after each included. */
export function linesWithin(lines: string[], bytes: number): string[] {
	let used = 0;
	const end = lines.findIndex((line) => {
		used += Buffer.byteLength(line) + 1;
		return used > bytes;
	});
	return end < 0 ? lines : lines.slice(0, end);
}

/** Text as it was meant, whatever its letter case, spacing and character width. */
export const fold = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
