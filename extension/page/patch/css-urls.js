// Finds what CSS could make the browser load. It errs towards too much.

const ESCAPE = String.raw`\\(?:[\da-f]{1,6}(?:\r\n|\s)?|[^])`;
const TOKEN = new RegExp(
  [
    String.raw`/\*[^]*?(?:\*/|$)`,
    String.raw`"(?<double>(?:${ESCAPE}|[^"\\\n\r\f])*)"?`,
    String.raw`'(?<single>(?:${ESCAPE}|[^'\\\n\r\f])*)'?`,
    String.raw`(?<name>[@#]?(?:${ESCAPE}|[\w\u0080-\uffff-])+)`,
    String.raw`\S`,
  ].join('|'),
  'gi',
);
const BARE_URL = new RegExp(String.raw`\(\s*(?![\s"'])((?:${ESCAPE}|[^)\\])*)\)?`, 'yi');
/** A string there may reach image-set() by way of var(). */
const HOLDS_VALUES = /^(--|@|initial-value$|result$)/;
/** @type {Record<string, string>} */
const CLOSERS = { '(': ')', '[': ']', '{': '}' };

/** @param {string} text */
function unescaped(text) {
  return text.replace(new RegExp(ESCAPE, 'gi'), (written) => {
    const code = Number.parseInt(/^\\([\da-f]+)/i.exec(written)?.[1] ?? '', 16);
    return Number.isNaN(code) ? written.slice(1).replace(/[\n\r\f]/, '') : String.fromCodePoint(Math.min(code, 0xfffd));
  });
}

/**
 * @param {string} css A style sheet, or declarations.
 * @returns {string[]} As written, so they may be relative.
 */
export function urlsInCss(css) {
  const urls = [];
  const open = [];
  let lead = '';
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(css); token; token = TOKEN.exec(css)) {
    const { double, single, name } = token.groups ?? {};
    const [text, string] = [token[0], double ?? single];
    if (string !== undefined) {
      // One in brackets is a selector's.
      const isValue = open.at(-1) === ')' || (open.at(-1) !== ']' && HOLDS_VALUES.test(lead));
      if (isValue) urls.push(unescaped(string));
    } else if (name) {
      const word = unescaped(name).toLowerCase();
      lead ||= word;
      BARE_URL.lastIndex = TOKEN.lastIndex;
      const bare = word === 'url' && BARE_URL.exec(css);
      if (!bare) continue;
      urls.push(unescaped(bare[1]));
      TOKEN.lastIndex = BARE_URL.lastIndex;
    } else if (CLOSERS[text]) {
      open.push(CLOSERS[text]);
    } else if (text === open.at(-1)) {
      open.pop();
    }
    if (';{}'.includes(text)) lead = '';
  }
  return urls;
}
