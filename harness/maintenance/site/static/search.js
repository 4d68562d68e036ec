// Pagefind finds the records that hold every word. A pasted error also has words of its own, so each is asked for apart.
import * as pagefind from "../pagefind/pagefind.js";

// Closes each word, as in records.py.
const END = "zq";
const MOST_WORDS = 30;
const MOST_SHOWN = 10;
// The share of the words, by weight, that a record must hold to be shown, and to be called a match.
const NEAR = 0.4;
const MATCH = 0.7;
// Errors of every kind have these.
const EMPTY = /^(\d.*|.{1,2}|\w*error|exception|module|object|attribute|has|cannot|import|name|named|from|the|tensorflow)$/;

// Each gives what holds a missing name, and the name.
const MISSING = [
  /(?<holder>\w+)'(?: object)? has no attribute '(?<name>\w+)/,
  /cannot import name '(?<name>\w+)' from '(?:\w+\.)*(?<holder>\w+)/,
  /no module named '(?:\w+\.)*(?<holder>\w+)\.(?<name>\w+)/,
  /^\s*(?:\w+\.)*(?<holder>\w+)\.(?<name>\w+)\s*$/,
];
const SHORT = new Map([["tensorflow", "tf"], ["numpy", "np"]]);

function partsOf(text) {
  return (text.match(/[\p{L}\p{N}_]+/gu) ?? []).map((word) => word.replaceAll("_", ""));
}

function termsOf(text) {
  // A traceback's frames say where, and its last exception says what.
  const raised = [...text.matchAll(/\b\w*(Error|Exception): /g)].pop();
  const said = text.slice(raised?.index ?? 0).toLowerCase().replace(/[\u2018\u2019]/g, "'");
  if (/^\s*v?\d+(\.\d+)+\s*$/.test(said)) return { words: [said.match(/[\d.]+/)[0].replaceAll(".", "v")] };
  const parts = partsOf(said).slice(0, MOST_WORDS);
  const words = parts.filter((word) => !EMPTY.test(word));
  const missing = MISSING.map((pattern) => said.match(pattern)?.groups).find(Boolean);
  // Keywords come in any order, but a page has an error only if it has the words side by side. Numbers vary.
  const pairs = parts
    .slice(1)
    .map((word, at) => [parts[at], word])
    .filter((pair) => !pair.some((word) => /^\d/.test(word)) && !pair.every((word) => EMPTY.test(word)));
  return {
    words: [...words, ...(raised || /'\w.*'/.test(said) ? pairs.map((pair) => pair.join(END)) : [])],
    gone: missing && ["gone", ...partsOf(`${SHORT.get(missing.holder) ?? missing.holder} ${missing.name}`)].join(END),
  };
}

async function holding(word) {
  return (await pagefind.search(`"${word}${END}"`)).results;
}

async function ranked({ words, gone }) {
  const everything = (await pagefind.search(null)).results.length;
  const found = new Map();
  let total = 0;
  for (const results of await Promise.all([...new Set(words)].map(holding))) {
    // A word that is nowhere is likely the user's own name for something, and counts as a fairly common one would.
    const weight = Math.log(1 + everything / (results.length || everything / 10));
    total += weight;
    for (const result of results) {
      const row = found.get(result.id) ?? { result, weight: 0, score: 0 };
      found.set(result.id, { result, weight: row.weight + weight, score: row.score + result.words.length });
    }
  }
  const rows = new Map([...found].map(([id, row]) => [id, { ...row, share: row.weight / total }]));
  for (const result of gone ? await holding(gone) : []) rows.set(result.id, { result, share: 1, score: Number.MAX_VALUE });
  return [...rows.values()].filter((row) => row.share >= NEAR).sort((a, b) => b.share - a.share || b.score - a.score);
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

async function item({ result, share }) {
  const { meta } = await result.data();
  const row = element("li", "");
  row.append(Object.assign(element("a", meta.title), { href: meta.link }));
  row.append(element("p", meta.answer + (share < MATCH ? " (only a partial match)" : "")));
  return row;
}

const status = document.getElementById("status");
const query = new URLSearchParams(location.search).get("q") ?? "";
document.getElementById("question").value = query;
status.textContent = query && "Searching...";
if (query) {
  const rows = await ranked(termsOf(query));
  document.getElementById("found").append(...(await Promise.all(rows.slice(0, MOST_SHOWN).map(item))));
  status.textContent = rows.length
    ? "Closest first. These share words with your text, which does not prove that it is the same bug."
    : "Nothing matches. To measure your own case: tensorbisect bisect SCRIPT";
}
