"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PAGE_SIZE = 100;
const ADVICE = [
  "A workaround, or text that is lost or beyond repair",
  "Garbled text becomes right",
  "Only spaces and invisible characters",
  "Switch it on",
];
const HIDDEN = /((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]|^ +| +$)/u;
let limit = PAGE_SIZE;

// Strings become text nodes, so nothing that was scraped is ever parsed as HTML.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const tone = (verdict) => `v${data.verdicts.indexOf(verdict)}`;
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

function visible(text, isChanged) {
  return text.split(HIDDEN).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part[0] === " ") return isChanged ? "␣".repeat(part.length) : part;
    const code = part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return element("span", "hidden-character", `U+${code}`);
  });
}

// For each text, which of its characters are outside their longest common subsequence.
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

function textCell(characters, marks, tag) {
  const cell = element("td", "text");
  for (let start = 0, end = 0; start < characters.length; start = end) {
    while (end < characters.length && marks[end] === marks[start]) end++;
    const parts = visible(characters.slice(start, end).join(""), marks[start]);
    cell.append(...(marks[start] ? [element(tag, "", ...parts)] : parts));
  }
  return cell;
}

function link(url) {
  const node = element(/^https?:\/\//i.test(url) ? "a" : "span", "", ...visible(url));
  if (node.tagName === "A") Object.assign(node, { href: url, rel: "noreferrer noopener" });
  return node;
}

function exampleRow(example) {
  const [before, after] = [[...example.before], [...example.after]];
  const marks = differences(before, after);
  const where = element(
    "td",
    "where",
    element("b", "", ...visible(example.field || "the page")),
    element("div", "", ...visible(example.explanation)),
    link(example.url),
  );
  return element("tr", "", where, textCell(before, marks[0], "del"), textCell(after, marks[1], "ins"));
}

function groupCard(group, kind, index) {
  const counts = Object.entries(group.kinds).map(([name, count]) => `${number(count)} ${name}`);
  if (group.pages) counts.push(counted(group.pages, "page"));
  const heading = element(
    "summary",
    "",
    element("span", "verdict", group.verdict),
    element("b", "", ...visible(group.spider)),
    element("span", "", ...visible(group.host)),
    element("small", "", counts.join(" · ")),
  );
  const card = element("details", tone(group.verdict), heading);
  const examples = group.examples.filter((example) => !kind || example.kinds.includes(kind));
  if (examples.length) {
    const titles = ["Where and why", "Before", "After"].map((title) => element("th", "", title));
    card.append(element("table", "", element("tr", "", ...titles), ...examples.map(exampleRow)));
  }
  card.open = index < 10;
  return card;
}

function drawVerdicts(groups) {
  const worst = new Map();
  for (const group of groups) if (!worst.has(group.spider)) worst.set(group.spider, group.verdict);
  const verdicts = [...worst.values()];
  byId("verdicts").replaceChildren(
    ...data.verdicts.map((verdict, index) => {
      const count = element("b", "", counted(verdicts.filter((v) => v === verdict).length, "spider"));
      return element("div", `tile v${index}`, count, verdict, element("small", "", ADVICE[index]));
    }),
  );
}

function drawChart(groups) {
  const kinds = Object.keys(data.kinds);
  const totals = kinds.map((kind) => groups.reduce((sum, group) => sum + (group.kinds[kind] || 0), 0));
  const bars = kinds.map((kind, index) => {
    const bar = element("i");
    bar.style.width = `${(100 * totals[index]) / Math.max(1, ...totals)}%`;
    const parts = [element("span", "", kind), bar, element("span", "", number(totals[index]))];
    return element("div", `bar ${tone(data.verdict_of[kind])}`, ...parts);
  });
  byId("chart").replaceChildren(...(bars.length ? bars : ["Nothing changes."]));
}

function draw() {
  const [spider, host, kind] = ["spider", "host", "kind"].map((id) => byId(id).value);
  const groups = data.groups.filter(
    (group) =>
      (!spider || group.spider === spider) &&
      group.host.includes(host.trim().toLowerCase()) &&
      (!kind || group.kinds[kind]),
  );
  drawVerdicts(groups);
  drawChart(groups);
  const cards = groups.slice(0, limit).map((group, index) => groupCard(group, kind, index));
  byId("groups").replaceChildren(...(cards.length ? cards : ["Nothing matches these filters."]));
  byId("more").hidden = groups.length <= limit;
}

function offer(id, values) {
  byId(id).append(new Option("all", ""), ...values.map((value) => new Option(value, value)));
}

offer("spider", data.spiders.map((entry) => entry.spider).sort());
offer("kind", Object.keys(data.kinds));
byId("totals").textContent = [
  counted(data.spiders.length, "spider"),
  counted(new Set(data.groups.map((group) => group.host)).size, "host"),
  `${counted(data.lines, "line")} read`,
  ...(data.malformed ? [`${counted(data.malformed, "malformed line")} passed over`] : []),
].join(" · ");
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", () => {
  limit = PAGE_SIZE;
  draw();
});
byId("more").addEventListener("click", () => {
  limit += PAGE_SIZE;
  draw();
});
draw();
