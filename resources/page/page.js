"use strict";
// Text from the trace reaches the document only as text nodes. core/page/page.cpp tells the format.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const root = document.documentElement;
const changes = ["", "added", "removed", "changed", "moved"];
const signs = ["", "+", "−", "~", "↕"];
const languages = {ir: "IR", mir: "MIR"};
const context = 3;
const shortestToFold = 40;
const rowsAtOnce = 1500;
const view = {fn: null, index: 0, states: [], unfolded: false, size: 16};

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function textOf(line) {
  const [shape, ...numbers] = data.lines[line];
  return data.shapes[shape].map((part, index) => part + (numbers[index] ?? "")).join("");
}

function renumbered(text, shifts) {
  return text.replace(/(?<=^|%)\d{1,9}(?!\d)/g,
    digits => Number(digits) + shifts.findLast(([from]) => from <= Number(digits))[1]);
}

// The rows of one step, and the state that it leaves.
function play(step, earlier) {
  const before = step.before?.map(textOf) ?? earlier.lines;
  const language = step.language ?? earlier.language;
  const rows = [];
  let at = 0;
  const add = (change, hasLeft, text, leftSpans, rightSpans) => rows.push({
    change,
    left: hasLeft ? {text: before[at++], spans: leftSpans, language: earlier.language} : null,
    right: text === null ? null : {text, spans: rightSpans, language},
  });
  for (const row of step.rows) {
    if (Array.isArray(row)) add(row[0], row[1], row[2] < 0 ? null : textOf(row[2]), row[3], row[4]);
    else if (row < 0) add(0, true, textOf(-row - 1));
    else for (let count = 0; count < row; ++count) add(0, true, renumbered(before[at], step.shifts));
  }
  return {rows, state: {language, lines: rows.filter(row => row.right).map(row => row.right.text)}};
}

// A step holds only what differs from the one before, so they are played in order, once.
function rowsAt(index) {
  const {fn: {steps}, states} = view;
  while (states.length <= index) states.push(play(steps[states.length - 1], states.at(-1)).state);
  return play(steps[index], states[index]).rows;
}

const tokens = new RegExp([
  /(?<comment>;.*|\/\/.*|^\s*#\s.*|\s#\s.*)/,
  /(?<label>^(?:[\w.$-]+|"[^"]*")(?=:)|^bb\.[\w.]+|%bb\.\d+|\.LBB\w+|(?<=label )%[\w.$-]+)/,
  /(?<string>"[^"]*")/,
  /(?<global>@(?:"[^"]*"|[\w.$-]+))/,
  /(?<local>[%$](?:"[^"]*"|[\w.$-]+))/,
  /(?<metadata>[!#][\w.]+|[a-z]+(?=: ))/,
  /(?<number>-?\b\d[\w.]*|\b(?:true|false|null|undef|poison|zeroinitializer)\b)/,
  /(?<type>(?<=:)[a-z_]\w*|\b(?:i\d+|void|ptr|half|bfloat|float|double|label|x)\b|(?<=\()[sp]\d+)/,
  /(?<word>[A-Za-z_.][\w.-]*)/,
].map(part => part.source).join("|"), "g");

// The class of each character.
function colours(text, language) {
  const classes = Array(text.length).fill("");
  let wantsOpcode = true;
  for (const match of text.matchAll(tokens)) {
    let kind = Object.keys(match.groups).find(name => match.groups[name] !== undefined);
    if (kind === "word") {
      const isOpcode = wantsOpcode && (language === "mir" ? /[A-Z]/.test(match[0]) : !match[0].endsWith("tail"));
      kind = isOpcode ? "opcode" : language in languages ? "keyword" : "local";
      wantsOpcode &&= !isOpcode;
    }
    classes.fill(kind === "local" ? "" : kind, match.index, match.index + match[0].length);
  }
  return classes;
}

function codeOf(text, language, spans = []) {
  const classes = colours(text, language);
  const marked = Array(text.length).fill(false);
  const bytes = spans.length ? new TextEncoder().encode(text) : null;
  const column = byte => new TextDecoder().decode(bytes.subarray(0, byte)).length;
  for (const [begin, end] of spans) marked.fill(true, column(begin), column(end));
  const pieces = document.createDocumentFragment();
  for (let at = 0, end = 0; at < text.length; at = end) {
    while (end < text.length && classes[end] === classes[at] && marked[end] === marked[at]) ++end;
    const piece = text.slice(at, end);
    pieces.append(marked[at] || classes[at] ? make(marked[at] ? "mark" : "span", classes[at], piece) : piece);
  }
  return pieces;
}

function cellOf(cell, change) {
  if (!cell) return make("td", "gap");
  const element = make("td", changes[change], codeOf(cell.text || " ", cell.language, cell.spans));
  element.dataset.sign = signs[change];
  return element;
}

// Long diffs come in instalments, since a browser takes seconds over a table of many thousand rows.
function tableRows(entries, sides) {
  const elements = entries.slice(0, rowsAtOnce).map(entry => {
    if (Array.isArray(entry)) return foldOf(entry, sides, `${entry.length} unchanged lines`);
    const change = sides.length === 2 ? entry.change : 0;
    return make("tr", change ? "change" : "", ...sides.map(side => cellOf(entry[side], change)));
  });
  const rest = entries.slice(rowsAtOnce);
  if (rest.length) elements.push(foldOf(rest, sides, `${rest.flat().length} more lines`));
  return elements;
}

function foldOf(entries, sides, text) {
  const cell = make("td", "fold", `⋯ ${text} ⋯`), row = make("tr", "", cell);
  cell.colSpan = sides.length;
  cell.tabIndex = 0;
  cell.onclick = () => row.replaceWith(...tableRows(entries, sides));
  cell.onkeydown = event => { if (event.key === "Enter") cell.click(); };
  return row;
}

// Each long run of unchanged rows becomes an array.
function folded(rows) {
  if (view.unfolded || rows.length < shortestToFold || !rows.some(row => row.change)) return rows;
  const entries = [];
  for (let at = 0, end = 0; at < rows.length; at = end) {
    while (end < rows.length && !rows[end].change) ++end;
    const from = at === 0 ? 0 : at + context, to = end === rows.length ? end : end - context;
    if (end === at) entries.push(rows[end++]);
    else if (to - from < context) entries.push(...rows.slice(at, end));
    else entries.push(...rows.slice(at, from), rows.slice(from, to), ...rows.slice(to, end));
  }
  return entries;
}

function showDiff(step) {
  const rows = rowsAt(view.index);
  const changed = step.language || rows.some(row => row.change);
  const columns = step.created ? {right: step.step === 0 ? "The input" : "Created by this step"}
    : step.deleted ? {left: "Its last state"}
    : step.failed ? {left: "As the pass found it"}
    : changed ? {left: "Before", right: "After"} : {right: "Unchanged"};
  const sides = Object.keys(columns);
  const shown = rows.filter(row => sides.some(side => row[side]));
  byId("diff").replaceChildren(
    make("thead", "", make("tr", "", ...sides.map(side => make("th", "", columns[side])))),
    make("tbody", "", ...tableRows(sides.length === 2 ? folded(shown) : shown, sides)));
}

function verdictOn(twin) {
  const [heading, text] = {
    agrees: ["✓ Agrees with LLVM", "gave the same code, and the reasons are its own."],
    differs: ["≠ Differs from LLVM", "gave other code, so its reasons may not be LLVM’s."],
    failed: ["✗ Not explained", "failed on this step."],
  }[twin.agreement];
  return make("p", "verdict", make("b", twin.agreement, heading), `Our twin ${twin.name} ${text} ${twin.note}`);
}

function showDecisions(step) {
  const language = view.fn.steps.slice(0, view.index + 1).findLast(each => each.language)?.language;
  const outcomes = {applied: "✓ Applied", refused: "✗ Refused", noted: "• Noted"};
  const list = document.createDocumentFragment();
  if (step.twin) list.append(verdictOn(step.twin));
  const rank = decision => Object.keys(outcomes).indexOf(decision.outcome);
  for (const decision of [...step.decisions ?? []].sort((first, second) => rank(first) - rank(second)))
    list.append(make("p", "", make("b", decision.outcome, outcomes[decision.outcome]), decision.reason, " ",
      make("small", "muted", decision.remark ? `LLVM’s remark ${decision.rule}` : decision.rule),
      make("code", "", codeOf(decision.instruction.trim(), language))));
  byId("decisions").replaceChildren(list);
  byId("decisions").scrollTop = 0;
}

function badgesOf(step, inWords) {
  const badges = (step.counts ?? []).flatMap((count, index) => count === 0 ? [] :
    make("small", changes[index + 1], signs[index + 1] + count + (inWords ? ` ${changes[index + 1]}` : "")));
  for (const fact of ["inserted", "skipped", "deleted", "failed"])
    if (step[fact]) badges.push(make("small", fact === "failed" ? fact : "muted", fact));
  if (step.language && !step.created)
    badges.push(make("small", "muted", `to ${languages[step.language] ?? "assembly"}`));
  if (step.twin && step.twin.agreement !== "agrees" && !inWords) badges.push(make("small", "differs", "≠"));
  if (step.decisions?.some(decision => !decision.remark) && !inWords) badges.push(make("small", "applied", "◆"));
  return badges;
}

function linkTo(fn, step, ...children) {
  const link = make("a", "", ...children);
  link.href = "#" + new URLSearchParams({function: fn.name, step: step.step});
  return link;
}

function show(fn, index) {
  if (fn !== view.fn) {
    view.states = [{lines: []}];
    byId("steps").replaceChildren(...fn.steps.map(step =>
      linkTo(fn, step, make("span", "muted", step.step), make("span", "pass", step.pass), ...badgesOf(step))));
    byId("functions").selectedIndex = data.functions.indexOf(fn);
    byId("name").textContent = byId("name").title = fn.name;
  }
  Object.assign(view, {fn, index});
  const step = fn.steps[index], link = byId("steps").children[index];
  byId("steps").querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "step");
  link.scrollIntoView({block: "nearest"});
  document.title = `${fn.name} · ${step.step} ${step.pass} · irstep`;
  byId("place").textContent = `${index + 1} of ${fn.steps.length}`;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === fn.steps.length - 1;
  byId("title").replaceChildren(make("span", "muted", step.step), make("span", "", step.pass), ...badgesOf(step, true));
  byId("title").title = step.parameters ?? "";
  byId("note").textContent = Object.hasOwn(data.notes, step.pass) ? data.notes[step.pass] : "";
  byId("output").textContent = step.failed ? data.failure?.message || data.failure?.summary : "";
  showDecisions(step);
  showDiff(step);
  byId("main").scrollTop = 0;
  byId("main").focus();
}

function go(fn, index) {
  if (!fn?.steps[index]) return;
  show(fn, index);
  // Safari refuses to rewrite the address more than a few times a second, as a held key would.
  try { history.replaceState(null, "", linkTo(fn, fn.steps[index]).hash); } catch {}
}

// A step that the page lacks left the function as the last one before it did.
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const fn = data.functions.find(each => each.name === wanted.get("function")) ?? data.functions[0];
  show(fn, Math.max(0, fn.steps.findLastIndex(step => step.step <= Number(wanted.get("step")))));
}

function scrollToChange(direction) {
  const mark = byId("main").getBoundingClientRect().top + 90;
  const distances = [...document.querySelectorAll("tr.change:first-child, tr:not(.change) + tr.change")]
    .map(row => row.getBoundingClientRect().top - mark).filter(distance => distance * direction > 2);
  byId("main").scrollBy(0, distances.at(direction > 0 ? 0 : -1) ?? 0);
}

function resize(pixels) {
  view.size = Math.min(40, Math.max(10, view.size + pixels));
  root.style.fontSize = `${view.size}px`;
}

const turn = by => go(data.functions[data.functions.indexOf(view.fn) + by], 0);
const commands = {
  next: () => go(view.fn, view.index + 1),
  previous: () => go(view.fn, view.index - 1),
  larger: () => resize(2),
  smaller: () => resize(-2),
  theme: () => { root.className = root.className === "dark" ? "light" : "dark"; },
  help: () => byId("keys").showModal(),
};
const keys = new Map(Object.entries({
  arrowright: commands.next, pagedown: commands.next,
  arrowleft: commands.previous, pageup: commands.previous,
  home: () => go(view.fn, 0), end: () => go(view.fn, view.fn.steps.length - 1),
  "]": () => turn(1), "[": () => turn(-1),
  n: () => scrollToChange(1), p: () => scrollToChange(-1),
  u: () => { view.unfolded = !view.unfolded; showDiff(view.fn.steps[view.index]); },
  s: () => { byId("steps").hidden = !byId("steps").hidden; },
  "+": commands.larger, "=": commands.larger, "-": commands.smaller,
  t: commands.theme, "?": commands.help,
}));

function showNotices() {
  if (data.failure) {
    const notice = make("p", "failure", data.failure.summary, " ");
    const fn = data.functions.find(each => each.steps.at(-1).failed);
    if (fn) notice.append(linkTo(fn, fn.steps.at(-1), `Go to step ${data.failure.step}`));
    byId("notices").append(notice);
  }
  if (data.leftOut)
    byId("notices").append(make("p", "muted",
      `This page has ${data.functions.length} of ${data.functions.length + data.leftOut} functions. The rest were past its limit.`));
}

root.className = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
byId("command").textContent = byId("command").title = `${data.command.trim()} · LLVM ${data.llvm}`;
byId("functions").append(...data.functions.map(fn => new Option(fn.name)));
byId(data.functions.length > 1 ? "name" : "functions").hidden = true;
byId("functions").onchange = event => go(data.functions[event.target.selectedIndex], 0);
for (const [id, command] of Object.entries(commands)) byId(id).onclick = command;
addEventListener("hashchange", followAddress);
addEventListener("keydown", event => {
  const command = keys.get(event.key.toLowerCase());
  // AltGr, which many layouts need for brackets, counts as Ctrl and Alt on Windows.
  const modified = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (!command || modified || event.target === byId("functions") || byId("keys").open) return;
  event.preventDefault();
  command();
});
showNotices();
followAddress();
