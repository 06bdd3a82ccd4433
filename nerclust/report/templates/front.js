"use strict";
const [text, status, result, copy] = ["text", "status", "result", "copy"].map(id => document.getElementById(id));
let asking = new AbortController();

function marked({text, entities = []}) {
  const letters = Array.from(text), open = [{node: new DocumentFragment(), end: letters.length}];
  let done = 0;
  const fillTo = end => { open.at(-1).node.append(letters.slice(done, end).join("")); done = end };
  const closeBefore = start => { while (open.length > 1 && open.at(-1).end <= start) { fillTo(open.at(-1).end); open.pop() } };
  for (const entity of entities) {
    closeBefore(entity.start);
    fillTo(entity.start);
    const mark = open.at(-1).node.appendChild(document.createElement("mark"));
    mark.style.background = colourOf(entity.type);
    mark.dataset.type = entity.type;
    if (entity.confidence !== undefined) mark.title = `${Math.round(100 * entity.confidence)}% sure`;
    open.push({node: mark, end: Math.min(entity.end, open.at(-1).end)});
  }
  closeBefore(letters.length);
  fillTo(letters.length);
  return open[0].node;
}

// A result belongs to one press of a button and one text, so any reply still on its way is given up.
function reset() {
  asking.abort();
  asking = new AbortController();
  result.replaceChildren();
  status.textContent = "";
  copy.disabled = true;
}

async function ask(route) {
  reset();
  const {signal} = asking;
  status.textContent = "Working…";
  try {
    const reply = await fetch(route, {method: "POST", body: JSON.stringify({documents: [{text: text.value}]}), signal});
    const {documents, detail} = await reply.json();
    signal.throwIfAborted();
    if (!reply.ok) throw new Error(detail);
    result.append(marked(documents[0]));
    const count = documents[0].entities?.length;
    status.textContent = route === "redact" ? "Redacted. Some names may be left, so read it through."
      : `Not redacted: ${count} ${count === 1 ? "entity" : "entities"}`;
    copy.disabled = route !== "redact";
  } catch (error) {
    if (!signal.aborted) status.textContent = `That failed: ${error.message}`;
  }
}

// `navigator.clipboard` is missing on a page that another machine serves without HTTPS.
copy.onclick = () => {
  getSelection().selectAllChildren(result);
  document.oncopy = event => { event.clipboardData.setData("text/plain", result.textContent); event.preventDefault() };
  status.textContent = document.execCommand("copy") ? "Copied. Some names may be left, so read it through." : "Press Ctrl+C to copy it.";
  document.oncopy = null;
};
text.oninput = reset;
for (const route of ["tag", "redact"]) document.getElementById(route).onclick = () => ask(route);
