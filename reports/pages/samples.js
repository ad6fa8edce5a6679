// Lists a case's samples in the dialog. All text goes in as text nodes.
const { cases, plans, show } = JSON.parse(document.getElementById("data").textContent);
const dialog = document.querySelector("dialog");
const more = document.getElementById("more");
const PAGE = 100;
let waiting = [];
// A contamination case has flags, and no answers.
let showsFlags = false;

async function unpack(name) {
  const [, task] = JSON.parse(name);
  const bytes = Uint8Array.from(atob(plans[name].rows), (character) => character.charCodeAt(0));
  const rows = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  return rows.map(([index, score, lost, about, question, expected, answer]) => (
    { task, index, score, lost, about, question, expected, answer, command: `${show[name]} ${index}` }
  ));
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function status({ score, lost }) {
  if (showsFlags) return lost ? "newly flagged" : score ? "not flagged" : "flagged";
  return lost ? `newly lost, now ${score}` : score === 1 ? "right" : score ? `partly right, ${score}` : "wrong";
}

function showMore() {
  for (const sample of waiting.splice(0, PAGE)) {
    const item = element("li", "");
    item.append(element("b", status(sample)), ` ${sample.task} #${sample.index}`, element("small", sample.about));
    if (sample.question) item.append(element("div", `asked: ${sample.question}`));
    item.append(element("div", `expected: ${sample.expected}`));
    if (!showsFlags) item.append(sample.answer ? element("pre", sample.answer) : element("div", "(an empty reply)"));
    item.append(element("code", sample.command));
    dialog.querySelector("ol").append(item);
  }
  more.hidden = !waiting.length;
}

async function showCase(id) {
  const { message, used, band: [first, step] } = cases[id];
  showsFlags = cases[id].flags;
  const names = cases[id].plans.filter((name) => name in plans);
  const samples = (await Promise.all(names.map(unpack))).flat();
  const own = samples.filter(({ index }) => (used === null || index < used) && index % step === first);
  waiting = own.sort((a, b) => b.lost - a.lost || a.score - b.score);
  const omitted = names.reduce((sum, name) => sum + plans[name].omitted, 0);
  dialog.querySelector("h2").textContent = id;
  dialog.querySelector("pre").textContent = message;
  dialog.querySelector(".note").textContent = omitted ? `${omitted} more are in samples.jsonl.` : "";
  dialog.querySelector("ol").replaceChildren();
  showMore();
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

more.addEventListener("click", showMore);

// The address names the open case, so that it can be shared.
function followAddress() {
  const id = decodeURIComponent(location.hash.slice(1));
  if (Object.hasOwn(cases, id)) showCase(id);
  else dialog.close();
}
addEventListener("hashchange", followAddress);
dialog.addEventListener("close", () => history.replaceState(null, "", location.pathname + location.search));
followAddress();
