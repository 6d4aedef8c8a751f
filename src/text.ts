/** Shortens text for a message, between characters. */
export function truncate(text: string, length: number): string {
	const characters = [...text.slice(0, 2 * length + 2)];
	return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/** Text within `bytes` of UTF-8. If it had to be cut, it ends with `ending`. */
export function truncateBytes(text: string, bytes: number, ending: string): string {
	if (Buffer.byteLength(text) <= bytes) return text;
	const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength(ending)));
	return text.slice(0, read) + ending;
}

/** Text as it was meant, whatever its letter case, spacing and character width. */
export const normalize = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
