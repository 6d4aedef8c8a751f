/** Shortens text to `length` characters, with an ellipsis. It never splits a surrogate pair. */
export function truncate(text: string, length: number): string {
	const characters = [...text.slice(0, 2 * length + 2)];
	return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/**
 * Shortens text to `bytes` of UTF-8, ending it with `ending` if it was cut. Pi's `truncateHead` will not do here, since
 * it cuts only between lines.
 */
export function truncateBytes(text: string, bytes: number, ending: string): string {
	if (Buffer.byteLength(text) <= bytes) return text;
	const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength(ending)));
	return text.slice(0, read) + ending;
}

/** Normalizes letter case, spacing and character width, for comparing what people have typed. */
export const normalize = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** Names the first `max` items and counts the rest, as in `a, b, +3`. */
export function nameFirst<T>(items: T[], max: number, nameOf: (item: T) => string): string {
	const rest = items.length > max ? [`+${items.length - max}`] : [];
	return [...items.slice(0, max).map((item) => nameOf(item)), ...rest].join(", ");
}

/** Lines that go above and below some other text. */
export interface LinesAround {
	above: string[];
	below: string[];
}
