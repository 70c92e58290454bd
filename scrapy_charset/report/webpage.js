// The list of spiders, and its filters. They live in the address, so that Back undoes them.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const SPIDERS_AT_ONCE = 500;
const HOSTS_AT_ONCE = 10;

const groupsOf = new Map(data.spiders.map((row) => [row.spider, []]));
for (const group of data.groups) if (group.changes) groupsOf.get(group.spider).push(group);
const opened = new Set();
let shown = [];

const rank = (verdict) => data.verdicts.findIndex(({ name }) => name === verdict);
const tone = (verdict) => `v${rank(verdict)}`;
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const holds = (name, text) => name.toLowerCase().includes(text.trim().toLowerCase());
const shellWord = (word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

function filters() {
  const found = new URLSearchParams(location.hash.slice(1));
  const [verdict, kind] = [found.get("verdict"), found.get("kind")];
  return {
    text: found.get("text") || "",
    verdict: data.verdicts.some(({ label }) => label === verdict) ? verdict : "",
    kind: Object.hasOwn(data.kinds, kind) ? kind : "",
  };
}

function choose(changes, step = "pushState") {
  const chosen = Object.entries({ ...filters(), ...changes }).filter(([, value]) => value);
  history[step](null, "", `#${new URLSearchParams(chosen)}`);
  draw();
}

function toggle(className, name, value, ...children) {
  const button = element("button", className, ...children);
  const isChosen = filters()[name] === value;
  button.id = `${name}-${value.replaceAll(" ", "-")}`;
  button.setAttribute("aria-pressed", isChosen);
  button.addEventListener("click", () => {
    choose({ [name]: isChosen ? "" : value });
    byId(button.id).focus();
  });
  return button;
}

function appendInSteps(parent, values, step, noun, make) {
  parent.append(...values.slice(0, step).map(make));
  const rest = values.slice(step);
  if (!rest.length) return;
  const more = element("button", "more", `Show more (${counted(rest.length, noun)} left)`);
  more.addEventListener("click", () => {
    more.remove();
    appendInSteps(parent, rest, step * 2, noun, make);
  });
  parent.append(more);
}

function matchingGroups(row, { text, kind }) {
  const isNamed = holds(row.spider, text);
  return groupsOf.get(row.spider).filter((group) => (isNamed || holds(group.host, text)) && (!kind || group.kinds[kind]));
}

function exampleRow(example) {
  const where = element(
    "td",
    "where",
    element("b", "", isolated(example.field || example.kinds[0])),
    ...(example.guessed ? [element("span", "guessed", "guessed")] : []),
    element("div", "", isolated(example.explanation)),
    link(example.url),
  );
  if (!example.traceback) return element("tr", "", where, ...sides(example.before, example.after));
  const lines = example.traceback.split("\n").map((line) => element("div", "", ...visible(line)));
  const cells = [element("td"), element("td", "traceback", ...lines)];
  return element("tr", "", where, ...(example.explanation.startsWith("only without") ? cells.reverse() : cells));
}

function hostSection(group, kind) {
  const examples = group.examples.filter((example) => !kind || example.kinds.includes(kind));
  const counts = Object.entries(group.kinds).map(([name, count]) => `${number(count)} ${name}`);
  const sample = `Examples: ${examples.length} of ${number(kind ? group.kinds[kind] : group.changes)}`;
  const section = element(
    "section",
    "host",
    element("h2", "", isolated(group.host), element("small", "", counts.join(" · ")), element("small", "sample", sample)),
  );
  const titles = ["Where and why", "Without the plugin", "With it"].map((title) => element("th", "", title));
  if (examples.length) section.append(element("table", "", element("tr", "", ...titles), ...examples.map(exampleRow)));
  return section;
}

function spiderDetails(row, chosen) {
  const body = element("div", "beneath");
  if (row.advice) body.append(element("p", "advice", ...visible(row.advice)));
  body.append(...row.notes.map((note) => element("p", "note", ...visible(note))));
  const hosts = element("div");
  appendInSteps(hosts, matchingGroups(row, chosen), HOSTS_AT_ONCE, "host", (group) => hostSection(group, chosen.kind));
  body.append(hosts);
  const kind = chosen.kind && data.listing.includes("--list") ? ` --kind ${chosen.kind}` : "";
  const command = element("code", "", ...visible(`${data.listing} ${shellWord(row.spider)}${kind}`));
  body.append(element("p", "note", ...(row.changes ? ["To list them all: ", command] : ["There are no examples."])));
  return body;
}

function spiderRow(row, chosen) {
  const cells = [
    element("span", "", element("span", "verdict", data.verdicts[rank(row.verdict)].label)),
    element("b", "name", isolated(row.spider)),
    element("span", "reason", ...visible(row.reason)),
    element("span", "checked", row.checked),
  ];
  const details = element("details", `spider ${tone(row.verdict)}`, element("summary", "row", ...cells));
  const fill = () => details.children.length === 1 && details.append(spiderDetails(row, chosen));
  details.firstChild.addEventListener("click", fill);
  details.addEventListener("toggle", () => opened[details.open ? "add" : "delete"](row.spider));
  if (opened.has(row.spider)) {
    fill();
    details.open = true;
  }
  return details;
}

function drawVerdicts(rows) {
  const tiles = data.verdicts.map(({ name, label, meaning }) => {
    const count = number(rows.filter((row) => row.verdict === name).length);
    return toggle(`tile ${tone(name)}`, "verdict", label, element("b", "", count), label, element("small", "", meaning));
  });
  byId("verdicts").replaceChildren(...tiles);
}

function drawChart(rows) {
  const kinds = Object.keys(data.kinds);
  const totals = kinds.map((kind) => rows.reduce((sum, row) => sum + (row.kinds[kind] || 0), 0));
  const bars = kinds.map((kind, index) => {
    const { verdict, meaning } = data.legend[kind];
    const bar = element("i");
    bar.style.width = totals[index] ? `max(2px, ${(100 * totals[index]) / Math.max(...totals)}%)` : 0;
    const parts = [element("b", "", kind), element("small", "", meaning), element("span", "", bar), element("span", "total", number(totals[index]))];
    return toggle(`bar ${tone(verdict)}`, "kind", kind, ...parts);
  });
  byId("chart").replaceChildren(...bars);
  byId("legend").hidden = !bars.length;
}

// Filters choose among spiders. A verdict is the spider's own, whatever is chosen.
function draw() {
  const chosen = filters();
  const matching = data.spiders.filter(
    (row) => (!chosen.kind && holds(row.spider, chosen.text)) || matchingGroups(row, chosen).length,
  );
  shown = matching.filter((row) => !chosen.verdict || data.verdicts[rank(row.verdict)].label === chosen.verdict);
  drawVerdicts(matching);
  drawChart(shown);
  byId("spiders").replaceChildren(shown.length ? "" : element("p", "note", "No spider matches."));
  appendInSteps(byId("spiders"), shown, SPIDERS_AT_ONCE, "spider", (row) => spiderRow(row, chosen));
  for (const id of ["text", "kind"]) if (byId(id).value !== chosen[id]) byId(id).value = chosen[id];
  byId("totals").textContent = `${number(shown.length)} of ${counted(data.spiders.length, "spider")}`;
  byId("clear").disabled = !Object.values(chosen).some(Boolean);
  Object.assign(byId("copy"), { textContent: "Copy names", disabled: !shown.length });
  byId("names").hidden = true;
}

async function copyNames() {
  const names = shown.map((row) => row.spider).join("\n");
  try {
    await navigator.clipboard.writeText(names);
    byId("copy").textContent = `Copied ${counted(shown.length, "name")}`;
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    Object.assign(byId("names"), { value: names, hidden: false }).select();
  }
}

byId("notices").hidden = !data.notices.length;
byId("notices").lastChild.append(...data.notices.map((notice) => element("li", "", ...visible(notice))));
for (const limit of data.limits) {
  const [words, command] = limit.split(/(?=scrapy charset )/);
  byId("limits").append(element("p", "note", ...visible(words), command ? element("code", "", command) : ""));
}
byId("kind").append(new Option("Any kind", ""), ...Object.keys(data.kinds).map((kind) => new Option(kind, kind)));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("text").addEventListener("input", ({ target }) => choose({ text: target.value }, filters().text ? "replaceState" : "pushState"));
byId("kind").addEventListener("change", ({ target }) => choose({ kind: target.value }));
byId("clear").addEventListener("click", () => choose({ text: "", verdict: "", kind: "" }));
byId("copy").addEventListener("click", copyNames);
for (const event of ["popstate", "pageshow"]) addEventListener(event, draw);
draw();
