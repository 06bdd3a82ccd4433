"use strict";
// What the review page knows. A document has marks, which are in order, never overlap and never change:
// a decision gives it a new list. Offsets count UTF-16 units here, and code points in the files.

const LETTER = /[\p{L}\p{N}]/u;
const SPACED = String.raw`(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{N}\p{M}]`;
const INSIDE_WORD = new RegExp(`(?<=${SPACED})${SPACED}`, "uy");

// `Berg` and `BERG` are the same words, but `berg` is not.
function keyOf(text) {
  const tidy = text.normalize("NFC").replace(/\s+/g, " ");
  return tidy === tidy.toLowerCase() ? tidy : tidy.toUpperCase();
}

// That part of a text, less the white space at its edges.
function range(text, start, end) {
  const covered = text.slice(start, end), words = covered.trim();
  start = end - covered.trimStart().length;
  return { start, end: start + words.length, words, key: keyOf(words) };
}

function loaded({ id, name, text, marks }, number) {
  let points = 0, units = 0;
  const unitAt = (point) => {
    for (; points < point; points++) units += text.codePointAt(units) > 0xffff ? 2 : 1;
    return units;
  };
  marks = marks.map(([from, to, type, weight, hidden]) => {
    const start = unitAt(from), end = unitAt(to), words = text.slice(start, end);
    return { start, end, words, key: keyOf(words), type, weight, hidden: Boolean(hidden) };
  });
  return { id, name, text, marks, number };
}

// A line in the `spans` format. `labelled_types` says that a document without spans truly has none.
function saved({ id, text, marks }, types) {
  let points = 0, units = 0;
  const pointAt = (unit) => {
    for (; units < unit; points++) units += text.codePointAt(units) > 0xffff ? 2 : 1;
    return points;
  };
  const entities = marks.filter((mark) => mark.hidden)
    .map(({ start, end, type, words }) => ({ start: pointAt(start), end: pointAt(end), type, text: words }));
  const line = `{"id":${id},${JSON.stringify({ text, entities, labelled_types: types }).slice(1)}\n`;
  return line.replace(/[\x85\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function isInsideWord(text, at) {
  INSIDE_WORD.lastIndex = at;
  return INSIDE_WORD.test(text);
}

// The marks with these words, and their other mentions that no hidden mark covers.
function placesOf(documents, words, inAnyCase = false) {
  const escaped = (form) => words.normalize(form).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const pattern = new RegExp(`${escaped("NFC")}|${escaped("NFD")}|${escaped("NFC").replaceAll("ß", "ss")}`, "giu"), key = keyOf(words);
  return documents.flatMap((doc) => {
    const { text, marks } = doc, places = marks.filter((mark) => mark.key === key);
    let next = 0;
    for (const { 0: found, index: start } of text.matchAll(pattern)) {
      const place = range(text, start, start + found.length);
      while (marks[next]?.end <= start) next++;
      const mark = marks[next], isCovered = mark?.start <= start && mark.end >= place.end;
      if (isCovered && (mark.key === key || (mark.hidden && !inAnyCase))) continue;
      if (inAnyCase || (place.key === key && !isInsideWord(text, start) && !isInsideWord(text, place.end))) places.push(place);
    }
    return places.sort((a, b) => a.start - b.start).map((place) => ({ ...place, doc }));
  });
}

// The marks with new ones put over them. Of an old mark, what the new ones do not cover stays as it was.
function overlaid({ text, marks }, added) {
  added = added.filter((mark, at) => !at || added[at - 1].end <= mark.start);
  const result = [...added];
  let next = 0;
  for (const mark of marks) {
    const keep = (start, end) => {
      const rest = range(text, start, Math.max(start, end));
      if (LETTER.test(rest.words)) result.push({ ...mark, ...rest });
    };
    while (added[next]?.end <= mark.start) next++;
    let done = mark.start;
    for (let at = next; added[at]?.start < mark.end; at++) {
      keep(done, added[at].start);
      done = added[at].end;
    }
    if (done === mark.start) result.push(mark);
    else keep(done, mark.end);
  }
  return result.sort((a, b) => a.start - b.start);
}

// The marks by their words, with counts.
function groupsOf(documents) {
  const groups = new Map();
  for (const doc of documents) for (const mark of doc.marks) {
    if (!groups.has(mark.key)) groups.set(mark.key, { first: { ...mark, doc }, count: 0, hidden: 0, decided: 0, left: 0, sure: 0 });
    const group = groups.get(mark.key), side = mark.hidden ? "sure" : "left";
    group.count++;
    group.hidden += mark.hidden;
    group.decided += Boolean(mark.decided);
    group[side] = Math.max(group[side], mark.weight ?? 0);
    if (mark.hidden) group.type ??= mark.type;
    else if (group.first.hidden) group.first = { ...mark, doc };
  }
  return groups;
}
