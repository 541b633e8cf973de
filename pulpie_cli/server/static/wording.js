// Rewords the server's messages, which speak of flags and commands, for a page that has controls.

const CONTROLS = {
  "--detail": "Detail",
  "--no-links": "No links",
  "--no-images": "No images",
  "--no-comments": "No comments",
  "--render": "Run scripts",
  "--ocr": "Read scans",
};
// One in the middle of a word is part of a URL or a file name.
const FLAG = /(?<![^\s(`])--[a-z][a-z-]*(?![\w/=-]|\.\w)/g;
const COMMAND_OR_ROUTE = /(`|[Rr]un:? |with:? )pulpie [a-z]| \/(api|openapi)\b/;

const isUsable = (text) => text.search(FLAG) < 0 && !COMMAND_OR_ROUTE.test(text);

/** Return a message with controls in place of flags, and without advice that needs a terminal. */
export function reword(message) {
  const named = message.replace(FLAG, (flag) => (CONTROLS[flag] ? `the option “${CONTROLS[flag]}”` : flag));
  const [cause, ...advice] = named.split(/(?<=[.?]) (?=[A-Z`]|--)/);
  const start = usablePart(cause) || cause.replace(FLAG, (flag) => `the server's ${flag.slice(2)} setting`);
  return [start, ...advice.map(usablePart)].filter(Boolean).join(" ");
}

/** Return a sentence up to its first clause that cannot be followed, which the rest may rest on. */
function usablePart(sentence) {
  const clauses = sentence.split(/(?=, or |; )/);
  const end = clauses.findIndex((clause) => !isUsable(clause));
  if (end < 0) return sentence;
  return end ? `${clauses.slice(0, end).join("")}.` : "";
}
