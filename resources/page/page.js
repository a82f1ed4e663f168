"use strict";
// Text from the trace reaches the document only as text nodes. core/page/page.cpp tells the format.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const root = document.documentElement;
const changes = ["", "added", "removed", "changed", "moved"];
const signs = ["", "+", "−", "~", "↕"];
const languages = {ir: "IR", mir: "MIR", dag: "DAG"};
const context = 3;
const shortestToFold = 40;
const rowsAtOnce = 1500;
const outcomes = {applied: "✓ Applied", refused: "✗ Refused", noted: "• Noted"};
const narrow = matchMedia("(max-width: 900px)");
const short = matchMedia("(max-height: 500px)");
// `rewrite` counts from 1, and is 0 for the whole step. `inner` is to its rewrites what `states` is to the steps.
const view = {fn: null, index: 0, rewrite: 0, links: [], states: [], inner: [], unfolded: false, outcome: null};
// The diff on show. `cursor` is the row that N and P last went to, which left it scrolled by `top`.
const diff = {rows: [], sides: [], entries: [], cursor: -1, top: 0};

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function button(action, ...children) {
  const element = make("button", "", ...children);
  element.onclick = action;
  return element;
}

// Unlike arguments, of which a call takes only so many.
function fill(parent, children) {
  const all = document.createDocumentFragment();
  for (const child of children) all.append(child);
  parent.replaceChildren(all);
  return parent;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function textOf(line) {
  const [shape, ...numbers] = data.lines[line];
  return data.shapes[shape].map((part, index) => part + (numbers[index] ?? "")).join("");
}

function renumbered(text, shifts) {
  return text.replace(/(?<=^|%)\d{1,9}(?!\d)/g,
    digits => Number(digits) + shifts.findLast(([from]) => from <= Number(digits))[1]);
}

// The rows of one step or rewrite, and the state that it leaves.
function play(step, earlier) {
  const before = step.before?.map(textOf) ?? earlier.lines;
  const language = step.language ?? earlier.language;
  const rows = [];
  let at = 0;
  const add = (change, hasLeft, text, leftSpans, rightSpans) => rows.push({
    change,
    left: hasLeft ? {place: earlier.places?.[at], text: before[at++], spans: leftSpans, language: earlier.language} : null,
    right: text === null ? null : {text, spans: rightSpans, language},
  });
  for (const row of step.rows) {
    if (Array.isArray(row)) add(row[0], row[1], row[2] < 0 ? null : textOf(row[2]), row[3], row[4]);
    else if (row < 0) add(0, true, textOf(-row - 1));
    else for (let count = 0; count < row; ++count) add(0, true, renumbered(before[at], step.shifts));
  }
  for (let run = 0, first = 0; run < (step.places?.length ?? 0); first += step.places[run], run += 2)
    for (const row of rows.slice(first, first + step.places[run])) {
      const place = step.places[run + 1] ?? row.left.place, isOfLeft = Array.isArray(place);
      row.place = isOfLeft ? place[0] : place;
      if (row.right) row.right.place = isOfLeft ? -1 : place;
    }
  const right = rows.filter(row => row.right).map(row => row.right);
  return {rows, state: {language, lines: right.map(cell => cell.text), places: right.map(cell => cell.place)}};
}

// A step holds only what differs from the one before, so they are played in order, once.
function stateBefore(steps, states, index) {
  while (states.length <= index) states.push(play(steps[states.length - 1], states.at(-1)).state);
  return states[index];
}

const shownStep = () => view.fn?.steps[view.index];
const shownRewrite = () => shownStep().rewrites?.[view.rewrite - 1];

function shownRows() {
  const start = stateBefore(view.fn.steps, view.states, view.index);
  if (!view.rewrite) return play(shownStep(), start).rows;
  view.inner[0] = start;
  return play(shownRewrite(), stateBefore(shownStep().rewrites, view.inner, view.rewrite - 1)).rows;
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

function rowOf(entry) {
  if (Array.isArray(entry)) return foldOf(`${entry.length} unchanged lines`, () => instalment(entry, 0));
  const element = make("tr", entry.change ? "change" : "", ...diff.sides.map(side => cellOf(entry[side], entry.change)));
  element.row = entry;
  return entry.element = element;
}

// Long diffs come in instalments, since a browser takes seconds over a table of many thousand rows.
function instalment(entries, from) {
  const fold = (rest, where, start) => {
    if (!rest.length) return [];
    const rows = rest.flat(), changed = rows.filter(row => row.change).length;
    return [foldOf(`${rows.length} ${where} lines${changed ? `, ${changed} of them changed` : ""}`,
      () => instalment(rest, start))];
  };
  return [...fold(entries.slice(0, from), "earlier", Math.max(0, from - rowsAtOnce)),
    ...entries.slice(from, from + rowsAtOnce).map(rowOf), ...fold(entries.slice(from + rowsAtOnce), "more", 0)];
}

function foldOf(text, unfold) {
  const cell = make("td", "fold", `⋯ ${text} ⋯`), row = make("tr", "", cell);
  cell.colSpan = diff.sides.length;
  cell.tabIndex = 0;
  cell.onclick = () => row.replaceWith(...unfold());
  cell.onkeydown = event => { if (event.key === "Enter") cell.click(); };
  return row;
}

// Each long run of unchanged rows becomes an array.
function folded(rows) {
  if (view.unfolded || rows.length < shortestToFold || !rows.some(row => row.change)) return [...rows];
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
  const rows = shownRows();
  const changed = step.language || rows.some(row => row.change);
  const columns = step.created ? {right: step.step === 0 ? "The input" : "Created by this step"}
    : step.deleted ? {left: "Its last state"}
    : step.failed ? {left: "As the pass found it"}
    : changed ? {left: "Before", right: "After"} : {right: "Unchanged"};
  diff.sides = Object.keys(columns);
  diff.rows = rows.filter(row => diff.sides.some(side => row[side]));
  diff.rows.forEach((row, index) => Object.assign(row, {index, change: diff.sides.length === 2 ? row.change : 0}));
  fill(byId("headings"), diff.sides.map(side => make("b", "", columns[side])));
  byId("changes").hidden = !diff.rows.some(row => row.change);
  showSource();
  layOut(diff.rows.find(row => row.change) ?? diff.rows[0]);
}

function layOut(row) {
  diff.entries = folded(diff.rows);
  byId("diff").replaceChildren();
  if (row) goToRow(row);
}

const startsChange = row => row.change && !diff.rows[row.index - 1]?.change;

function goToRow(row) {
  if (!row.element?.isConnected) {
    const at = diff.entries.findIndex(entry => entry === row || Array.isArray(entry) && entry.includes(row));
    if (diff.entries[at] !== row) diff.entries = diff.entries.flatMap((entry, index) => index === at ? entry : [entry]);
    const place = diff.entries.indexOf(row), from = place < rowsAtOnce / 2 ? 0 : place - rowsAtOnce / 10;
    byId("diff").replaceChildren(make("tbody", "", ...instalment(diff.entries, from)));
  }
  const starts = diff.rows.filter(startsChange), passed = starts.filter(each => each.index <= row.index).length;
  byId("change").textContent = passed ? `Change ${passed} of ${starts.length}` : counted(starts.length, "change");
  byId("diff").querySelector(".current")?.classList.remove("current");
  if (row.change) row.element.classList.add("current");
  // Some lines of context stay above it, if there is room for them.
  const {top, bottom} = codeArea(), box = row.element.getBoundingClientRect();
  byId("code").scrollTop += box.top - top - Math.max(0, Math.min((bottom - top) / 3, bottom - top - 2 * box.height));
  Object.assign(diff, {cursor: row.index, top: byId("code").scrollTop});
  if (row.change) showPlace(row.place, false);
}

function codeArea() {
  return {top: byId("columns").getBoundingClientRect().bottom, bottom: byId("code").getBoundingClientRect().bottom};
}

// The row that the reader is at, and the last that is wholly in view.
function position() {
  const {top, bottom} = codeArea();
  const shown = diff.rows.filter(row => row.element?.isConnected);
  const first = shown.find(row => row.element.getBoundingClientRect().bottom > top) ?? shown.at(-1);
  const last = shown.findLast(row => row.element.getBoundingClientRect().bottom <= bottom + 1);
  return {at: byId("code").scrollTop === diff.top ? diff.cursor : first?.index, last: last?.index ?? -1};
}

// A change that is taller than the view is gone through a view at a time, so that no line is passed over.
function goToChange(direction) {
  const {at, last} = position();
  const row = direction > 0 ? diff.rows.find(row => row.index > at && row.change && (startsChange(row) || row.index > last))
    : diff.rows.findLast(row => row.index < at && startsChange(row));
  if (row) goToRow(row);
}

function toggleFolds() {
  const {at} = position();
  view.unfolded = !view.unfolded;
  layOut(diff.rows.find(row => row.change && row.index >= at) ?? diff.rows.findLast(row => row.change) ?? diff.rows[at]);
}

function showSource() {
  const lines = (view.fn.source ?? []).map(([file, number, text], place) => ({file, number, text, place}))
    .sort((first, second) => first.file.localeCompare(second.file) || first.number - second.number);
  const files = new Set(lines.map(line => line.file));
  const touched = new Set(diff.rows.filter(row => row.change).map(row => row.place));
  byId("source").hidden = !lines.length;
  byId("file").replaceChildren([...files].join(", "),
    make("small", "changed", lines.some(line => touched.has(line.place)) ? " · this step changed the code of the marked lines" : ""));
  fill(byId("lines"), lines.map(({file, number, text, place}, index) => {
    const element = make("p", "", make("span", "muted", files.size > 1 ? `${file}:${number}` : number), make("span", "", text));
    element.classList.toggle("touched", touched.has(place));
    element.classList.toggle("apart", index > 0 && lines[index - 1].number !== number - 1);
    element.dataset.place = place;
    element.onclick = () => {
      const rows = diff.rows.filter(row => row.place === place);
      if (rows.length) goToRow(rows.find(row => row.change) ?? rows[0]);
      showPlace(place, true);
    };
    return element;
  }));
}

// Brings a source line into view. Linking marks it and all its code.
function showPlace(place, links) {
  const list = byId("lines"), line = list.querySelector(`[data-place="${place}"]`);
  for (const element of document.querySelectorAll(".linked")) element.classList.remove("linked");
  if (!line) return;
  if (line.offsetTop < list.scrollTop || line.offsetTop + line.offsetHeight > list.scrollTop + list.clientHeight)
    list.scrollTop = line.offsetTop - list.clientHeight / 3;
  if (links)
    for (const element of [line, ...diff.rows.filter(row => row.place === place).map(row => row.element)])
      element?.classList.add("linked");
}

const verdicts = {
  agrees: ["✓ Agrees with LLVM", "gave the same code, and the reasons are its own."],
  differs: ["≠ Differs from LLVM", "gave other code, so its reasons may not be LLVM’s."],
  failed: ["✗ Not explained", "failed on this step."],
};

function verdictOn(twin, language) {
  return fill(make("p", "verdict"), [`Our twin ${twin.name} ${verdicts[twin.agreement][1]} ${twin.note}`,
    ...(twin.lines ?? []).map(([isOurs, line, spans]) =>
      make("code", "", make("b", "muted", isOurs ? "Ours" : "LLVM"), codeOf(textOf(line), language, spans)))]);
}

// `only` is the outcome to list, or null for all. A short screen lists none until `isAsked`.
function showDecisions(only, isAsked = false) {
  const {twin, decisions = []} = !view.rewrite ? shownStep()
    : {decisions: shownStep().decisions?.filter((_, index) => index === shownRewrite().decision)};
  const language = view.fn.steps.slice(0, view.index + 1).findLast(each => each.language)?.language;
  const groups = Object.keys(outcomes).map(outcome => [outcome, decisions.filter(each => each.outcome === outcome)])
    .filter(([, group]) => group.length);
  view.outcome = groups.some(([outcome]) => outcome === only) ? only : null;
  byId("main").classList.toggle("told", isAsked);
  const more = button(() => showDecisions(null, !isAsked), isAsked ? "▾ Details" : "▸ Details");
  more.id = "more";
  more.setAttribute("aria-expanded", isAsked);
  fill(byId("outcomes"), [...twin ? [make("b", twin.agreement, verdicts[twin.agreement][0])] : [],
    ...groups.map(([outcome, group]) => {
      const choice = button(() => toggleOutcome(outcome), make("span", outcome, `${outcomes[outcome][0]} ${group.length} ${outcome}`));
      choice.title = "List only these";
      choice.setAttribute("aria-pressed", outcome === view.outcome);
      return choice;
    }), ...short.matches && (twin || groups.length || byId("note").textContent) ? [more] : []]);
  fill(byId("decisions"), [...twin && !view.outcome ? [verdictOn(twin, language)] : [],
    ...groups.flatMap(([outcome, group]) => outcome === (view.outcome ?? outcome) ? group : []).map(decision =>
      make("p", "", make("b", decision.outcome, outcomes[decision.outcome]), decision.reason, " ",
        make("small", "muted", decision.remark ? `LLVM’s remark ${decision.rule}` : decision.rule),
        make("code", "", codeOf(decision.instruction.trim(), language))))]);
  byId("decisions").scrollTop = 0;
}

function toggleOutcome(outcome) {
  showDecisions(outcome === view.outcome ? null : outcome, outcome !== view.outcome);
  byId("code").focus();
}

function badgesOf(step, inWords) {
  const badges = (step.counts ?? []).flatMap((count, index) => count === 0 ? [] :
    make("small", changes[index + 1], signs[index + 1] + count + (inWords ? ` ${changes[index + 1]}` : "")));
  for (const fact of ["inserted", "skipped", "deleted", "failed"])
    if (step[fact]) badges.push(make("small", fact === "failed" ? fact : "muted", fact));
  if (step.language && !step.created)
    badges.push(make("small", "muted", `to ${languages[step.language] ?? "assembly"}`));
  if (step.doubt) badges.push(make("small", "doubtful", inWords ? "perhaps by another pass" : "?"));
  if (step.twin && step.twin.agreement !== "agrees" && !inWords) badges.push(make("small", "differs", "≠"));
  if (step.decisions?.some(decision => !decision.remark) && !inWords) badges.push(make("small", "applied", "◆"));
  return badges;
}

function linkTo(name, step, ...children) {
  const link = make("a", "", ...children);
  link.href = "#" + new URLSearchParams({function: name, step});
  return link;
}

function linkToRewrite(number, ...children) {
  const link = linkTo(view.fn.name, shownStep().step, ...children);
  if (number) link.hash += `&rewrite=${number}`;
  return link;
}

// While the view is inside a step, its rewrites are listed under it. Gives the link to what is on show.
function listRewrites() {
  const link = view.links[view.index];
  let list = byId("steps").querySelector("div");
  if (view.rewrite && list?.previousSibling === link) return list.children[view.rewrite - 1];
  list?.remove();
  view.inner = [];
  if (!view.rewrite) return link;
  list = fill(make("div", ""), shownStep().rewrites.map((rewrite, index) => linkToRewrite(index + 1, make("span", "muted", index + 1),
    make("span", "pass", "name" in rewrite ? textOf(rewrite.name) : "no name"),
    ...rewrite.stage ? [make("small", "muted", rewrite.stage)] : [], ...badgesOf(rewrite))));
  link.after(list);
  return list.children[view.rewrite - 1];
}

function caveatOn(rewrite) {
  if (!rewrite) {
    const count = shownStep().rewritesLeftOut;
    return ["muted", count ? `Left out, past the page’s limits: the ${counted(count, "rewrite")} of this step.` : ""];
  }
  if ("restores" in rewrite) return ["", `The code is again as it was before rewrite ${rewrite.restores + 1}, so the pass goes round.`];
  if (rewrite.halfDone) return ["", "The code is half done here: it is not valid until a later rewrite."];
  const isSound = "halfDone" in rewrite || rewrite === shownStep().rewrites.at(-1);
  return ["muted", isSound ? "" : "Between two rewrites, the code may be half done."];
}

function showOrigin(rewrite) {
  const count = shownStep().rewrites?.length;
  byId("inside").hidden = !count;
  byId("inside").textContent = rewrite ? "Step out" : `Step inside: ${counted(count, "rewrite")}`;
  byId("inside").title = rewrite ? "The whole step (O)" : "One rewrite at a time (I)";
  [byId("caveat").className, byId("caveat").textContent] = caveatOn(rewrite);
  byId("origin").hidden = !rewrite;
  if (!rewrite) return;
  const by = "by" in rewrite ? textOf(rewrite.by) : null;
  const calls = "stack" in rewrite ? textOf(rewrite.stack).split("\n").filter(Boolean) : [];
  byId("origin").className = calls.length ? "" : "bare";
  fill(byId("by"), by ? ["By ", make("code", "", by)] : ["No function of LLVM is known for this rewrite."]);
  fill(byId("stack"), calls.map(call => make("li", call === by ? "" : "muted", call === by ? make("b", "", call) : call)));
}

function showFrame(fn, name) {
  Object.assign(view, {fn, states: [{lines: []}], links: (fn?.steps ?? []).map(step =>
    linkTo(name, step.step, make("span", "muted", step.step), make("span", "pass", step.pass), ...badgesOf(step)))});
  fill(byId("steps"), view.links);
  byId("name").textContent = byId("name").title = name;
  byId("name").disabled = fn !== null && data.functions.length + data.leftOut.length === 1;
  byId("main").hidden = byId("place").parentElement.hidden = !fn;
  byId("missing").hidden = Boolean(fn);
}

function show(fn, index, number) {
  if (fn !== view.fn) showFrame(fn, fn.name);
  Object.assign(view, {index, rewrite: fn.steps[index].rewrites?.[number - 1] ? number : 0});
  const step = shownStep(), rewrite = shownRewrite(), link = listRewrites();
  byId("steps").querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "step");
  link.scrollIntoView({block: "nearest"});
  document.title = `${fn.name} · ${step.step} ${step.pass}${rewrite ? `, rewrite ${number}` : ""} · irstep`;
  byId("place").textContent = `${index + 1} of ${fn.steps.length}`;
  byId("previous").disabled = index === 0 && !rewrite;
  byId("next").disabled = index === fn.steps.length - 1 && (!rewrite || rewrite === step.rewrites.at(-1));
  byId("title").replaceChildren(make("span", "muted", step.step), make("span", "", step.pass),
    ...rewrite ? [make("span", "muted", `rewrite ${number} of ${step.rewrites.length}`)] : [], ...badgesOf(rewrite ?? step, true));
  byId("title").title = step.parameters ?? "";
  byId("doubt").textContent = step.doubt ?? "";
  byId("note").textContent = !rewrite && Object.hasOwn(data.notes, step.pass) ? data.notes[step.pass] : "";
  byId("output").textContent = step.failed && !rewrite ? data.failure?.message || data.failure?.summary : "";
  byId("about").scrollTop = 0;
  showOrigin(rewrite);
  showDecisions(null);
  showDiff(rewrite ?? step);
  byId("code").focus({preventScroll: true});
}

function showMissing(name) {
  showFrame(null, "Functions");
  document.title = "No such function · irstep";
  byId("missing").replaceChildren(make("h1", "", `This page does not have “${name}”`),
    make("p", "", data.leftOut.includes(name) ? "It was left out, as the page had reached its size limit. It can be exported by itself."
      : "It may have another name, or was not exported with this page."),
    button(() => openPicker(), `Choose from its ${counted(data.functions.length, "function")}`));
}

function go(fn, index, rewrite = 0) {
  if (!fn?.steps[index]) return;
  show(fn, index, rewrite);
  // Safari refuses to rewrite the address more than a few times a second, as a held key would.
  try { history.replaceState(null, "", linkToRewrite(view.rewrite).hash); } catch {}
}

// Before a step's first rewrite comes the whole step, and after its last the next step.
function move(by) {
  if (view.rewrite && view.rewrite + by <= shownStep()?.rewrites.length) go(view.fn, view.index, view.rewrite + by);
  else go(view.fn, view.index + by);
}

const goToRewrite = number => { if (shownStep()?.rewrites) go(view.fn, view.index, number); };

// A step that the page lacks left the function as the last one before it did.
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const name = wanted.get("function") ?? data.functions[0].name;
  const fn = data.functions.find(each => each.name === name);
  if (!fn) return showMissing(name);
  const number = Number(wanted.get("step")), index = Math.max(0, fn.steps.findLastIndex(step => step.step <= number));
  show(fn, index, fn.steps[index].step === number ? Number(wanted.get("rewrite")) : 0);
}

function listFunctions() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const links = names => names.filter(name => words.every(word => name.toLowerCase().includes(word)))
    .map(name => linkTo(name, 0, name));
  const present = links(data.functions.map(fn => fn.name)), absent = links(data.leftOut);
  const heading = absent.length ? `Left out, past the page’s size limit: ${absent.length}` : present.length ? "" : "No function matches.";
  fill(byId("functions"), [...present, make("p", "", heading), ...absent]);
  choose(!byId("filter").value && present.find(link => link.textContent === view.fn?.name) || present[0]);
}

const chosen = () => byId("functions").querySelector("[aria-current]");

function choose(link) {
  if (!link) return;
  chosen()?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  link.scrollIntoView({block: "nearest"});
}

function openPicker() {
  byId("filter").value = "";
  byId("picker").showModal();
  listFunctions();
}

function pickByKey(event) {
  const links = [...byId("functions").querySelectorAll("a")], by = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (by) choose(links[links.indexOf(chosen()) + by]);
  else if (event.key === "Enter") chosen()?.click();
  else if (event.key === "Escape") byId("picker").close();
  else return;
  event.preventDefault();
}

// Does what may move the rows, and keeps the reader's place.
function keepingPlace(action) {
  const row = view.fn && diff.rows[position().at];
  action();
  if (row) goToRow(row);
}

function resize(pixels) {
  const size = parseFloat(getComputedStyle(root).fontSize) + pixels;
  keepingPlace(() => { root.style.fontSize = `${Math.min(40, Math.max(10, size))}px`; });
}

function showSteps(shown) {
  keepingPlace(() => { byId("steps").hidden = !shown; });
  byId("place").setAttribute("aria-expanded", shown);
  byId("steps").querySelector("[aria-current]")?.scrollIntoView({block: "center"});
}

const turn = by => go(data.functions[data.functions.indexOf(view.fn) + by], 0);
const inFunction = command => () => { if (view.fn) command(); };
const commands = {
  name: openPicker,
  next: () => move(1),
  previous: () => move(-1),
  inside: () => goToRewrite(view.rewrite ? 0 : 1),
  place: () => showSteps(byId("steps").hidden),
  later: inFunction(() => goToChange(1)),
  earlier: inFunction(() => goToChange(-1)),
  larger: () => resize(2),
  smaller: () => resize(-2),
  theme: () => { root.className = root.className === "dark" ? "light" : "dark"; },
  help: () => byId("keys").showModal(),
};
const keys = new Map(Object.entries({
  arrowright: commands.next, pagedown: commands.next,
  arrowleft: commands.previous, pageup: commands.previous,
  home: () => view.rewrite ? goToRewrite(1) : go(view.fn, 0),
  end: () => view.rewrite ? goToRewrite(shownStep()?.rewrites.length) : go(view.fn, view.fn?.steps.length - 1),
  i: () => goToRewrite(view.rewrite || 1), o: () => goToRewrite(0), escape: () => goToRewrite(0),
  c: () => { byId("origin").open = !byId("origin").open; },
  "]": () => turn(1), "[": () => turn(-1), f: commands.name,
  n: commands.later, p: commands.earlier, u: inFunction(toggleFolds),
  r: inFunction(() => toggleOutcome("refused")), s: commands.place,
  "+": commands.larger, "=": commands.larger, "-": commands.smaller,
  t: commands.theme, "?": commands.help,
}));

function showNotices() {
  if (data.failure) {
    const notice = make("p", "failure", data.failure.summary, " ");
    const fn = data.functions.find(each => each.steps.at(-1).failed);
    if (fn) notice.append(linkTo(fn.name, data.failure.step, `Go to step ${data.failure.step}`));
    byId("notices").append(notice);
  }
  const list = () => {
    openPicker();
    byId("functions").querySelector("p").scrollIntoView();
  };
  if (data.leftOut.length)
    byId("notices").append(make("p", "muted",
      `This page has ${data.functions.length} of ${data.functions.length + data.leftOut.length} functions, as it reached its size limit. `,
      button(list, `List the ${data.leftOut.length} left out`)));
}

root.className = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
byId("command").textContent = byId("command").title =
  (data.command || "Imported from a log") + (data.llvm && ` · LLVM ${data.llvm}`);
byId("command").onclick = () => byId("command").classList.toggle("whole");
for (const [id, command] of Object.entries(commands)) byId(id).onclick = command;
byId("filter").oninput = listFunctions;
byId("filter").onkeydown = pickByKey;
byId("picker").onclose = () => byId("code").focus({preventScroll: true});
byId("picker").onclick = event => { if (event.target.matches("a, dialog")) byId("picker").close(); };
byId("steps").onclick = () => { if (narrow.matches) showSteps(false); };
byId("diff").onclick = event => showPlace(event.target.closest("tr")?.row?.place, true);
short.onchange = () => { if (view.fn) showDecisions(null); };
byId("source").open = !short.matches;
narrow.onchange = () => showSteps(!narrow.matches);
addEventListener("hashchange", followAddress);
addEventListener("keydown", event => {
  const command = keys.get(event.key.toLowerCase());
  // AltGr, which many layouts need for brackets, counts as Ctrl and Alt on Windows.
  const modified = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (!command || modified || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  command();
});
for (const key of document.querySelectorAll(".inner")) key.hidden = !data.functions.some(fn => fn.steps.some(step => step.rewrites));
showNotices();
showSteps(!narrow.matches);
followAddress();
