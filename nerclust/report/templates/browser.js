"use strict";
const PAGE = 300, HITS = 12;
const data = JSON.parse(document.getElementById("data").textContent);
const [search, size, hits, main] = ["#search", "#size", "#hits", "main"].map((s) => document.querySelector(s));
const languages = new Map(data.languages.map((l) => [l.name, { ...l, words: l.words.split("\n") }]));

// Words come most frequent first, so their counts are stored as runs.
function count(language, row) {
  for (const [value, run] of language.counts) if ((row -= run) < 0) return value.toLocaleString("en");
}

const percent = (share) => `${Math.round(100 * share)}%`;
const sample = (language, cluster, n) => language.members[cluster].slice(0, n).map((row) => language.words[row]).join(" ");

function loadSize() {
  main.replaceChildren();
  for (const language of languages.values()) {
    const bytes = atob(language.classes[size.value]);
    language.classOf = (row) => bytes.charCodeAt(2 * row) + 256 * bytes.charCodeAt(2 * row + 1);
    language.members = language.order[size.value].map(() => []);
    language.words.forEach((_, row) => language.members[language.classOf(row)].push(row));
    language.panel = make("div", { className: "members" });
    language.list = make("div", { className: "classes" });
    const title = make("h2", {}, language.name, make("small", {}, ` ${language.words.length.toLocaleString("en")} words`));
    main.append(make("section", { lang: language.name }, title, language.panel, language.list));
    listClasses(language, new Map());
  }
  main.append(...data.links[size.value].map(heatMap));
  const [first] = languages.values();
  choose(first, first.order[size.value][0]);
  find();
}

// Classes with a share of the chosen class's links come first.
function listClasses(language, shares) {
  const share = (cluster) => shares.get(cluster) ?? 0;
  const order = [...language.order[size.value]].sort((a, b) => share(b) - share(a));
  language.buttons = new Map(order.map((cluster) => [cluster, make(
    "button", { onclick: () => choose(language, cluster) }, make("small", {}, cluster),
    share(cluster) >= 0.01 ? make("b", {}, percent(share(cluster))) : "", make("bdi", {}, sample(language, cluster, 12)),
  )]));
  language.list.replaceChildren(...language.buttons.values());
  language.list.scrollTop = 0;
  return order[0];
}

function showMembers(language, cluster, marked) {
  const rows = language.members[cluster].filter((row) => row !== marked);
  const word = (row) => make("bdi", { title: `count ${count(language, row)}` }, language.words[row]);
  const more = make("button", { className: "more" }, "more");
  more.onclick = () => {
    more.before(...rows.splice(0, PAGE).flatMap((row) => [word(row), " "]));
    more.hidden = !rows.length;
  };
  const heading = make("div", { className: "quiet" }, `Class ${cluster}, ${language.members[cluster].length.toLocaleString("en")} words`);
  language.panel.replaceChildren(heading, marked === undefined ? "" : make("mark", {}, word(marked)), " ", more);
  language.panel.scrollTop = 0;
  more.onclick();
  language.buttons.forEach((button, other) => button.classList.toggle("chosen", other === cluster));
}

function choose(language, cluster, marked) {
  if (language.list.querySelector("b")) listClasses(language, new Map());
  showMembers(language, cluster, marked);
  const [box, item] = [language.list, language.buttons.get(cluster)].map((node) => node.getBoundingClientRect());
  if (item.top < box.top || item.bottom > box.bottom) language.list.scrollTop += item.top - box.top - box.height / 2;
  for (const { pair, cells } of data.links[size.value]) {
    const side = pair.indexOf(language.name);
    if (side < 0) continue;
    const mine = cells.filter((cell) => cell[side] === cluster), total = mine.reduce((sum, cell) => sum + cell[2], 0);
    const other = languages.get(pair[1 - side]);
    const best = listClasses(other, new Map(mine.map((cell) => [cell[1 - side], cell[2] / total])));
    if (total) showMembers(other, best);
    else other.panel.replaceChildren(make("div", { className: "quiet" }, "The chosen class has no links."));
  }
}

// Rows follow the merge tree, and each column stands by the row that it is most linked to.
function heatMap({ pair, cells }) {
  const [left, right] = pair.map((name) => languages.get(name)), rows = left.order[size.value], k = rows.length;
  const totals = Array(k).fill(0), best = rows.map(() => [0, k]), y = new Map(rows.map((cluster, at) => [cluster, at]));
  for (const [a, b, n] of cells) {
    totals[a] += n;
    if (n > best[b][0]) best[b] = [n, y.get(a)];
  }
  const columns = [...right.order[size.value]].sort((a, b) => best[a][1] - best[b][1]);
  const x = new Map(columns.map((cluster, at) => [cluster, at])), shares = new Map();
  const canvas = make("canvas", { width: k, height: k }), pen = canvas.getContext("2d");
  for (const [a, b, n] of cells) {
    shares.set(a * k + b, n / totals[a]);
    pen.fillStyle = `rgb(20 80 165 / ${Math.sqrt(n / totals[a])})`;
    pen.fillRect(x.get(b), y.get(a), 1, 1);
  }
  const tip = make("p", { className: "tip quiet" }, `Each row shows where the links of a class of ${left.name} go.`);
  const at = (offset, length) => Math.max(0, Math.min(k - 1, Math.floor((k * offset) / length)));
  const cell = (event) => [rows[at(event.offsetY, canvas.clientHeight)], columns[at(event.offsetX, canvas.clientWidth)]];
  canvas.onmousemove = (event) => {
    const [a, b] = cell(event);
    tip.textContent = `${a}: ${sample(left, a, 4)}\n${percent(shares.get(a * k + b) ?? 0)} to ${b}: ${sample(right, b, 4)}`;
  };
  canvas.onclick = (event) => {
    const [a, b] = cell(event);
    choose(left, a);
    showMembers(right, b);
  };
  return make("section", {}, make("h2", {}, `${left.name} against ${right.name}`), canvas, tip);
}

// The word itself comes first, then the commonest that start with it in any case.
function find() {
  const query = search.value.trim().normalize("NFC"), start = query.toLowerCase(), found = [];
  for (const language of query ? languages.values() : []) {
    language.lower ??= language.words.map((word) => word.toLowerCase());
    const exact = language.words.indexOf(query), rows = exact < 0 ? [] : [exact];
    for (let row = 0; row < language.lower.length && rows.length < HITS / languages.size; row++)
      if (row !== exact && language.lower[row].startsWith(start)) rows.push(row);
    found.push(...rows.map((row) => ({ language, row, exact: row === exact })));
  }
  const buttons = found.sort((a, b) => b.exact - a.exact).map(({ language, row }) => make(
    "button", { onclick: () => choose(language, language.classOf(row), row) },
    make("bdi", {}, language.words[row]), make("small", {}, ` ${language.name} ${count(language, row)}`),
  ));
  hits.replaceChildren(...(query && !found.length ? ["No word starts with that."] : buttons));
  buttons[0]?.onclick();
}

search.oninput = find;
size.onchange = loadSize;
loadSize();
