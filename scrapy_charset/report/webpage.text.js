// Showing scraped text, and how two texts differ.
"use strict";
const HIDDEN = /((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]|^ +| +$)/u;
// A swap of so few characters may be one of look-alikes, such as Ð and Đ.
const LONGEST_SWAP = 3;
const MOST_CODE_POINTS = 12;

// Strings become text nodes, so nothing that was scraped is ever parsed as HTML.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const codePoint = (character) => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;

function visible(text, isChanged) {
  return text.split(HIDDEN).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part[0] === " ") return isChanged ? "␣".repeat(part.length) : part;
    return element("span", "hidden-character", codePoint(part));
  });
}

// Right-to-left text neither reorders its neighbours nor is reordered by them.
const isolated = (text) => element("bdi", "", ...visible(text));

function link(url) {
  const node = element(/^https?:\/\//i.test(url) ? "a" : "span", "", isolated(url));
  if (node.tagName === "A") Object.assign(node, { href: url, rel: "noreferrer noopener" });
  return node;
}

// A letter stays with its accents, which would be lost on their own.
const letters = (text) => text.match(/\P{M}\p{M}*|\p{M}+/gu) || [];

// For each text, which of its letters are outside their longest common subsequence.
function differences(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      lengths[i][j] = a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const marks = [a.map(() => true), b.map(() => true)];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) marks[0][i++] = marks[1][j++] = false;
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return marks;
}

function marked(text, marks, tag) {
  const block = element("div", "text");
  for (let start = 0, end = 0; start < text.length; start = end) {
    while (end < text.length && marks[end] === marks[start]) end++;
    const parts = visible(text.slice(start, end).join(""), marks[start]);
    block.append(...(marks[start] ? [element(tag, "", ...parts)] : parts));
  }
  return block;
}

function lookAlike(a, b) {
  const [old, now] = [a.join(""), b.join("")];
  if (!old || !now || /^[\0-\x7f]*$/.test(old + now)) return false;
  return old.normalize("NFKC") === now.normalize("NFKC") || (a.length === b.length && a.length <= LONGEST_SWAP);
}

function codePoints(changed) {
  const all = [...changed.join("")].map(codePoint);
  return element("div", "code-points", all.slice(0, MOST_CODE_POINTS).join(" "), all.length > MOST_CODE_POINTS ? " …" : "");
}

// The two cells of an example.
function sides(before, after) {
  const texts = [letters(before), letters(after)];
  const marks = differences(...texts);
  // Hidden characters and spaces show what they are already.
  const changed = texts.map((text, side) => text.filter((letter, at) => marks[side][at] && !HIDDEN.test(letter)));
  return ["del", "ins"].map((tag, side) => {
    const codes = lookAlike(...changed) ? [codePoints(changed[side])] : [];
    return element("td", "", marked(texts[side], marks[side], tag), ...codes);
  });
}
