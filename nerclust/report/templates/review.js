"use strict";
const ROWS = 50, SHEET = 20000, CONTEXT = 30;
const KINDS = new Map(Object.entries({ PER: "Person", PERSON: "Person", LOC: "Place", ORG: "Organisation", MISC: "Other name" }));
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent), documents = data.documents.map(loaded), types = data.types;
const usualType = types.find((type) => /^(PER|NAME|NOM|PATIENT)/i.test(type)) ?? types[0];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const undoable = []; // for each decision, the marks that its documents had before
let groups = groupsOf(documents), savedAfter, lastChoice;
let sheet = 0, places = [], at = 0; // the sheet that is shown, and the places of the chosen words

// A long document is shown in several sheets, which end at a line or a word where they can.
const sheets = documents.flatMap((doc) => {
  const parts = [];
  for (let start = 0, end; !parts.length || start < doc.text.length; start = end) {
    const tail = doc.text.slice(start + SHEET, start + 1.1 * SHEET), cut = tail.indexOf("\n") + 1 || tail.indexOf(" ") + 1;
    end = Math.min(start + SHEET + cut, doc.text.length);
    if (doc.text.codePointAt(end - 1) > 0xffff) end++;
    parts.push({ doc, start, end, part: parts.length + 1 });
  }
  return parts;
});

// Words keep their list and their order, so that nothing moves under the hand.
const keysWhere = (test, order) => [...groups.values()].filter(test).sort(order).map((group) => group.first.key);
const lists = {
  left: keysWhere((g) => g.hidden < g.count, (a, b) => b.left - a.left),
  unsure: keysWhere((g) => g.hidden === g.count && g.sure < data.sure, (a, b) => a.sure - b.sure),
  sure: keysWhere((g) => g.hidden === g.count && g.sure >= data.sure, (a, b) => a.sure - b.sure),
  added: [],
};
const listed = new Set(groups.keys());
let list = Object.keys(lists).find((name) => lists[name].length) ?? "left", firstRow = 0;
const keysIn = (name) => lists[name].filter((key) => groups.has(key));
const typeOf = (place) => (place.hidden ? place.type : groups.get(place.key)?.type ?? (types.includes(place.type) ? place.type : usualType));

function row(key) {
  const { first, count, hidden, decided } = groups.get(key), { doc, start, end, words } = first;
  const state = hidden === count ? "hidden" : hidden ? `${hidden} hidden` : "visible";
  const mark = make("mark", { className: hidden === count ? "" : "left" }, make("bdi", {}, words.slice(0, 100)));
  if (hidden === count) mark.style.background = colourOf(typeOf(first));
  const context = make("small", { dir: "auto" }, doc.text.slice(Math.max(start - CONTEXT, 0), Math.min(end, start + 100) + CONTEXT));
  const button = (label, hides) => make("button", {
    ariaLabel: `${label} ${words}`, ariaPressed: decided === count && hidden === (hides ? count : 0),
    onclick: () => { if (places[at]?.key !== key) choose(first); decide(hides, true) },
  }, label);
  return make("li", { className: key === places[at]?.key ? "chosen" : "" },
    make("button", { className: "words", onclick: () => choose(first) }, mark, ` ${counted(count, "place")}, ${state}`, context),
    button("Hide", true), button("Leave", false));
}

function showList() {
  const buttons = () => [...$("rows").querySelectorAll("button")], focused = buttons().indexOf(document.activeElement), keys = keysIn(list);
  for (const name in lists) {
    $(name).ariaPressed = name === list;
    $(name).lastChild.textContent = keysIn(name).length.toLocaleString("en");
  }
  if (firstRow >= keys.length) firstRow = 0;
  $("advice").textContent = keys.length ? $(list).title : "There is nothing in this list.";
  $("rows").replaceChildren(...keys.slice(firstRow, firstRow + ROWS).map(row));
  $("earlier").hidden = !firstRow;
  $("later").hidden = firstRow + ROWS >= keys.length;
  buttons()[focused]?.focus();
}

function showSheet() {
  if (!sheets.length) return;
  const { doc, start, end, part } = sheets[sheet], here = places[at]?.doc === doc ? places[at] : {};
  const piece = (from, to) => doc.text.slice(Math.max(from, start), Math.min(to, end)).replace(/\r(?!\n)|[\f\x85\u2028\u2029]/g, "\n");
  const nodes = new DocumentFragment();
  let done = start;
  for (const mark of doc.marks.filter((mark) => mark.end > start && mark.start < end)) {
    const node = make("mark", { className: mark.hidden ? "hidden" : mark.decided ? "kept" : "left" }, make("span", {}, piece(mark.start, mark.end)));
    node.dataset.type = mark.type;
    if (mark.hidden) node.style.background = colourOf(mark.type);
    node.onclick = () => node.isConnected && choose({ ...mark, doc }); // unless the click ended a selection
    nodes.append(piece(done, mark.start), node);
    done = mark.end;
  }
  nodes.append(piece(done, end));
  $("text").replaceChildren(nodes);
  $("number").value = doc.number + 1;
  $("name").textContent = doc.name + (end - start < doc.text.length ? ` (part ${part})` : "");
  $("back").disabled = !sheet;
  $("forward").disabled = sheet === sheets.length - 1;
  CSS.highlights?.clear();
  if (here.start < end && here.end > start) point(here.start - start, Math.min(here.end, end) - start);
}

// Highlight a part of the sheet, and bring it into view.
function point(start, end) {
  const walker = document.createTreeWalker($("text"), NodeFilter.SHOW_TEXT), chosen = new Range();
  for (let done = 0, node; (node = walker.nextNode()) && done < end; done += node.length) {
    if (done <= Math.max(start, 0)) chosen.setStart(node, Math.min(Math.max(start, 0) - done, node.length));
    chosen.setEnd(node, Math.min(end - done, node.length));
  }
  CSS.highlights?.set("chosen", new Highlight(chosen));
  const [box, item] = [$("text"), chosen].map((one) => one.getBoundingClientRect());
  if (item.top < box.top || item.bottom > box.bottom) $("text").scrollTop += item.top - box.top - box.height / 3;
}

function show() {
  $("choice").disabled = !places.length;
  $("words").textContent = places[at]?.words.slice(0, 60) ?? "Select words in the text, or click on a marked one.";
  $("place").textContent = places.length ? `place ${at + 1} of ${places.length.toLocaleString("en")}` : "";
  $("undo").disabled = !undoable.length;
  $("state").textContent = isUnsaved() ? "You have changes that are not saved." : "";
  showList();
  showSheet();
}

function choose(place, type = typeOf(place)) {
  const others = placesOf(documents, place.words).filter((one) => one.doc !== place.doc || one.end <= place.start || one.start >= place.end);
  places = [...others, place].sort((a, b) => a.doc.number - b.doc.number || a.start - b.start);
  $("type").value = lastChoice = type;
  goTo(places.indexOf(place));
}

function goTo(number) {
  at = (number + places.length) % places.length;
  sheet = sheets.findIndex(({ doc, end }) => doc === places[at].doc && end > places[at].start);
  show();
}

function turnTo(number) {
  if (!sheets[number]) return;
  [sheet, places] = [number, []];
  $("text").scrollTop = 0;
  show();
}

function decide(hidden, everywhere) {
  if (!places.length) return;
  const current = places[at], type = $("type").value, before = new Map();
  // Leaving words must not uncover other names, which unmarked mentions may overlap.
  const meant = places.filter((place) => place === current || (everywhere && (hidden || "hidden" in place)));
  for (const [doc, own] of Map.groupBy(meant, (place) => place.doc)) {
    before.set(doc, doc.marks);
    doc.marks = overlaid(doc, own.map((place) => Object.assign(place, { type, hidden, decided: true })).map(({ doc, ...mark }) => mark));
  }
  undoable.push(before);
  changed();
}

function undo() {
  for (const [doc, marks] of undoable.pop() ?? []) doc.marks = marks;
  places = [];
  changed();
}

function changed() {
  groups = groupsOf(documents);
  for (const key of groups.keys()) if (!listed.has(key)) listed.add(key), lists.added.push(key);
  $("next-step").hidden = true;
  show();
}

function chooseSelection() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.containsNode($("text"), true)) return;
  const { doc, start } = sheets[sheet], selected = selection.getRangeAt(0);
  const offset = (node, index) => {
    const before = new Range();
    before.selectNodeContents($("text"));
    const side = before.comparePoint(node, index);
    if (!side) before.setEnd(node, index);
    return side < 0 ? start : start + before.toString().length;
  };
  const place = range(doc.text, offset(selected.startContainer, selected.startOffset), offset(selected.endContainer, selected.endOffset));
  selection.removeAllRanges();
  if (place.words) choose({ ...doc.marks.find((mark) => mark.start === place.start && mark.end === place.end), ...place, doc });
}

// Choose the next place that has the words of the search box.
function find() {
  const words = $("find").value.trim(), found = words ? placesOf(documents, words, true) : [];
  const { doc, start } = places[at] ?? { ...sheets[sheet], start: sheets[sheet]?.start - 1 };
  $("missing").textContent = words && !found.length ? "Not found" : "";
  if (!found.length) return;
  choose(found.find((one) => one.doc.number > doc.number || (one.doc === doc && one.start > start)) ?? found[0]);
  $("text").focus();
}

function chooseRow(step) {
  const keys = keysIn(list), now = keys.indexOf(places[at]?.key), number = now < 0 ? firstRow : now + step;
  if (!keys[number]) return;
  firstRow = number - (number % ROWS);
  choose(groups.get(keys[number]).first);
  $("rows").querySelector(".chosen").scrollIntoView({ block: "nearest" });
}

function listTypes() {
  types.forEach(colourOf);
  const options = types.map((type) => new Option(KINDS.has(type) ? `${KINDS.get(type)} (${type})` : type, type));
  $("type").replaceChildren(...options, new Option("Another kind…", ""));
}

function chooseType() {
  if ($("type").value) return void (lastChoice = $("type").value);
  const name = (prompt("What is this kind called? For example: JOB") ?? "").toUpperCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("_") ?? "";
  if (/\p{L}/u.test(name) && name !== "O") lastChoice = types.find((type) => type.toUpperCase() === name) ?? name;
  if (!types.includes(lastChoice)) types.push(lastChoice);
  listTypes();
  $("type").value = lastChoice;
}

const isUnsaved = () => undoable.at(-1) !== savedAfter;

// Each file has the time in its name, or else the browser would rename it and the command would take an older one.
function save() {
  const used = new Set([...data.found, ...documents.flatMap((doc) => doc.marks.filter((mark) => mark.hidden).map((mark) => mark.type))]);
  const labelled = [...used].sort(), time = new Date().toLocaleString("sv").replace(" ", "-").replaceAll(":", "");
  const file = new Blob(documents.map((doc) => saved(doc, labelled)), { type: "application/octet-stream" });
  const link = make("a", { href: URL.createObjectURL(file), download: `reviewed-${time}.jsonl` });
  link.click();
  for (const node of document.querySelectorAll(".file")) node.textContent = link.download;
  savedAfter = undoable.at(-1);
  $("next-step").hidden = false;
  show();
}

function showRows(name, first) {
  [list, firstRow] = [name, first];
  showList();
  $("scroller").scrollTop = 0;
}

const clicks = {
  "hide-all": () => decide(true, true), "hide-one": () => decide(true, false),
  "leave-all": () => decide(false, true), "leave-one": () => decide(false, false),
  previous: () => goTo(at - 1), next: () => goTo(at + 1), back: () => turnTo(sheet - 1), forward: () => turnTo(sheet + 1),
  earlier: () => showRows(list, firstRow - ROWS), later: () => showRows(list, firstRow + ROWS), undo, save,
};
for (const name in lists) clicks[name] = () => showRows(name, 0);
for (const id in clicks) $(id).onclick = clicks[id];
const shortcuts = { j: () => chooseRow(1), k: () => chooseRow(-1), f: () => { $("find").focus(); $("find").select() } };
for (const button of document.querySelectorAll("[data-key]")) shortcuts[button.dataset.key] = () => button.click();

onkeydown = (event) => {
  const letter = event.key.toLowerCase(), isTyping = event.target.matches("select, input:not([type=checkbox])");
  const action = event.ctrlKey || event.metaKey ? { s: save, z: !isTyping && undo }[letter]
    : !isTyping && !event.altKey && shortcuts[event.shiftKey ? letter.toUpperCase() : letter];
  if (action) event.preventDefault(), action();
};
onbeforeunload = (event) => { if (isUnsaved()) event.preventDefault() };
$("text").onpointerdown = () => document.addEventListener("pointerup", chooseSelection, { once: true });
$("text").onkeyup = (event) => { if (event.key === "Shift") chooseSelection() };
$("find").onkeydown = (event) => { if (event.key === "Enter") find() };
$("number").onchange = () => turnTo(sheets.findIndex(({ doc }) => doc.number === $("number").value - 1));
$("type").onchange = chooseType;
listTypes();
show();
