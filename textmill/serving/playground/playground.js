// A client of the REST API like any other. Model text enters the page only as text nodes.

import { attach, served } from "./editor.js";

const COMPLETIONS = 5, SAMPLES = 3, LABELS = 10, POLL_MS = 2000;
const SLIDERS = ["temperature", "top_k", "top_p", "max_words"];

const $ = (id) => document.getElementById(id);
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const normalized = (text) => text.toWellFormed().normalize("NFC");
let model;

function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is `textmill serve` still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  $("problem").hidden ||= Boolean(options);
  return response;
}

function complain(error) {
  $("problem").textContent = error.message;
  $("problem").hidden = false;
  return [];
}

async function predict(signature_name, instances) {
  const body = JSON.stringify({ signature_name, instances });
  const response = await ask("v1/models/textmill:predict", { method: "POST", body });
  const answered = Number(response.headers.get("Model-Version"));
  if (answered === model.version) return (await response.json()).predictions;
  const task = model.task;
  await followVersion();
  return model.task === task && model.version === answered ? (await response.json()).predictions : [];
}

async function followVersion() {
  const now = await (await ask("playground.json")).json();
  if (now.version === model?.version) return;
  model = now;
  const kind = model.classes.length ? `${model.noun} of ${model.classes.length} labels` : model.noun;
  $("about").textContent = `Version ${model.version} · ${kind} · ${model.parameters.toLocaleString("en")} parameters`;
  for (const main of document.querySelectorAll("main")) main.hidden = !model.actions.includes(main.dataset.action);
  $("problem").hidden = true;
  if (model.actions.includes("complete")) editor.refresh();
  if (model.actions.includes("classify")) classify();
}

// Complete

const editor = attach(
  $("draft"),
  (text, after) => served(".", ask)(text, after).then((found) => found.slice(0, COMPLETIONS), complain),
  (completions, chosen) => $("suggestions").replaceChildren(...completions.map((one, number) => {
    const parts = [element("bdi", [one.text.trim()]), element("small", [percent(one.probability)])];
    return element("button", parts, { onclick: () => editor.accept(number), ariaCurrent: number === chosen });
  })),
);

// Generate

function showSliders() {
  for (const output of document.querySelectorAll("output")) output.value = $(output.htmlFor[0]).value;
}

$("generate").addEventListener("input", showSliders);
$("generate").addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.target.querySelector("button");
  const prompt = normalized($("prompt").value);
  const seed = $("seed").value ? $("seed").valueAsNumber : Math.floor(Math.random() * 2e9);
  const settings = Object.fromEntries(SLIDERS.map((name) => [name, $(name).valueAsNumber]));
  const rows = Array.from({ length: settings.temperature ? SAMPLES : 1 }, (_, row) => (
    { ...settings, prompt, stop_at_end: $("stop_at_end").checked, seed: seed + row }
  ));
  const showWork = (busy) => {
    button.disabled = $("samples").ariaBusy = busy;
    $("working").hidden = !busy;
  };
  showWork(true);
  const samples = await predict("generate", rows).catch(complain);
  showWork(false);
  $("samples").replaceChildren(...samples.map((text) => (
    element("li", [element("b", [prompt]), text.slice(prompt.length)], { dir: "auto" })
  )));
});

// Classify

let classifying = false;

// One request at a time, so fast typing neither floods the server nor shows a stale answer.
async function classify() {
  if (classifying) return;
  classifying = true;
  let text, version, found;
  do {
    [text, version] = [$("document").value, model.version];
    [found] = await predict("serving_default", [{ text: normalized(text) }]).catch(complain);
  } while (text !== $("document").value || version !== model.version);
  classifying = false;
  const shares = found && text.trim() ? found.probabilities : [];
  const best = [...shares.entries()].sort((one, other) => other[1] - one[1]).slice(0, LABELS);
  $("no-labels").hidden = best.length > 0;
  $("labels").replaceChildren(...best.map(([place, share]) => element("li", [
    element("bdi", [model.classes[place]]),
    element("span", [percent(share)]),
    element("progress", [], { value: share, ariaHidden: "true" }),
  ])));
}

$("document").addEventListener("input", classify);

followVersion().then(() => {
  for (const name of SLIDERS) $(name).value = model.generate[name];
  $("stop_at_end").checked = model.generate.stop_at_end;
  showSliders();
  document.querySelector("main:not([hidden]) textarea")?.focus();
  setInterval(() => followVersion().catch(complain), POLL_MS);
}, complain);
