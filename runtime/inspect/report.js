// Draws the HTML report from its data. Text from the run goes into the page only as text nodes.
"use strict";
const byId = id => document.getElementById(id);
// Characters that change the direction of text are shown as escapes, so that no name can pass for another.
const parse = json => JSON.parse(json.replace(/[\u202a-\u202e\u2066-\u2069]/g,
                                              character => `\\\\u${character.charCodeAt(0).toString(16)}`));
const run = parse(byId("run").textContent);

const TIERS = [["interpreted", "#d98e32"], ["warm", "#7fb3e3"], ["hot", "#2a76c0"], ["native", "#8a8a8a"]];
const AREAS = [["Eden", "#7cc47f"], ["survivors", "#e6c34a"], ["old", "#2a76c0"], ["metaspace", "#9a6fc4"],
               ["direct", "#8a8a8a"]];
const STACKING = [3, 4, 2, 1, 0];
const PAUSES = [["young pause", "#d98e32"], ["full pause", "#cc3b3b"]];
const VIEWS = [["source", "Source"], ["bytecode", "Bytecode"], ["inlining", "Inlining"], ["ir", "IR"],
               ["c", "libgccjit"], ["assembly", "Assembly"]];
const MOST_ROWS = 200;

const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const largest = numbers => numbers.reduce((most, number) => Math.max(most, number), 0);
const time = ms => ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;

function size(bytes) {
    const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
    return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KB", "MB", "GB"][power]}`;
}

function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

function shape(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.append(...children);
    return made;
}

const link = (text, onclick, title = text) => element("button", {onclick, title}, text);
const shortName = method => method.split("(")[0].split(".").slice(-2).join(".");
const note = text => element("p", {className: "note", title: text}, text);
const legend = keys =>
    keys.flatMap(([name, colour]) => [element("span", {className: "key", style: `background:${colour}`}), name]);
const bar = (percentages, keys) => element("div", {className: "bar"}, ...percentages.map((width, index) =>
    element("span", {style: `width:${width}%;background:${keys[index][1]}`})));

// A column is [title, value, show]. A click on a title sorts by it.
function showTable(place, rows, columns, sortBy) {
    const value = columns[sortBy][1];
    const compare = (a, b) => typeof a === "string" ? a.localeCompare(b) : b - a;
    const shown = [...rows].sort((a, b) => compare(value(a), value(b))).slice(0, MOST_ROWS);
    const titles = columns.map(([title], index) => element("th", {},
        link(title + (index === sortBy ? " ▾" : ""), () => showTable(place, rows, columns, index))));
    const cells = row => columns.map(([, value, show = String]) => element("td", {}, show(value(row), row)));
    place.replaceChildren(element("table", {}, element("tr", {}, ...titles),
                                  ...shown.map(row => element("tr", {}, ...cells(row)))));
}

function showTotals() {
    document.title = byId("command").textContent = run.command || "Dewar report";
    byId("options").textContent = `${run.vm} ${run.options}`;
    const totals = [[time(run.ms), "run time"], [run.classes, "classes loaded"],
                    [run.code.length, `compiled bodies, ${size(sum(run.code.map(body => body.size)))}`],
                    [run.young.count, `young collections, ${time(run.young.ms)}`],
                    [run.full.count, `full collections, ${time(run.full.ms)}`],
                    [time(largest(run.pauses.map(pause => pause.ms))), "longest pause"]];
    byId("totals").append(...totals.map(([figure, what]) => element("div", {}, element("b", {}, figure), what)));
}

function showProfile() {
    const own = method => sum(method.own_ms), most = largest(run.profile.map(own)) || 1;
    const tierBar = (_, method) => bar(method.own_ms.map(ms => 100 * ms / most), TIERS);
    byId("tiers").append(...legend(TIERS.map(([name, colour], tier) =>
        [`${name} ${time(sum(run.profile.map(method => method.own_ms[tier])))}`, colour])));
    showTable(byId("profile"), run.profile, [
        ["method", method => method.name, name => link(shortName(name), () => searchFor(name), name)],
        ["own", own, time], ["by tier", own, tierBar], ["with callees", method => method.total_ms, time]], 1);
}

function showMemory() {
    const width = 700, left = 62, right = width - 8, heapBottom = 175, pauseTop = 192, pauseBottom = 232;
    const x = ms => (left + (right - left) * ms / run.ms).toFixed(1);
    const height = (point, layers) => sum(STACKING.slice(0, layers).map(area => point[area + 1]));
    const mostBytes = largest(run.memory.map(point => height(point, STACKING.length)));
    const mostPause = largest(run.pauses.map(pause => pause.ms));
    const y = bytes => (heapBottom - (heapBottom - 10) * bytes / mostBytes).toFixed(1);
    const label = (x, y, anchor, text) => shape("text", {x, y, class: "axis", "text-anchor": anchor}, text);
    const chart = shape("svg", {viewBox: `0 0 ${width} 252`, role: "img", "aria-label": "Memory in use over time"});
    for (let layers = STACKING.length; layers > 0; layers--) {
        const outline = run.memory.map(point => `${x(point[0])},${y(height(point, layers))}`).join(" ");
        const [name, fill] = AREAS[STACKING[layers - 1]];
        const points = `${x(run.memory[0][0])},${heapBottom} ${outline} ${x(run.memory.at(-1)[0])},${heapBottom}`;
        chart.append(shape("polygon", {points, fill}, shape("title", {}, name)));
    }
    for (const pause of run.pauses) {
        const top = pauseBottom - (pauseBottom - pauseTop) * pause.ms / mostPause;
        chart.append(shape("path", {d: `M${x(pause.start_ms)} ${pauseBottom}V${top}`, stroke: PAUSES[+pause.full][1],
                                    "stroke-width": 2}, shape("title", {}, `${pause.cause}: ${time(pause.ms)}`)));
    }
    chart.append(shape("path", {d: `M${left} ${pauseBottom}H${right}`, stroke: "#888"}),
                 label(left - 4, pauseTop + 8, "end", time(mostPause)),
                 ...[0, 0.5, 1].map(part => label(left - 4, y(mostBytes * part), "end", size(mostBytes * part))),
                 ...["start", "middle", "end"].map((anchor, i) => label(x(run.ms * i / 2), 248, anchor, time(run.ms * i / 2))));
    byId("areas").append(...legend([...AREAS, ...PAUSES]));
    byId("memory").append(chart);
}

async function inflate(base64) {
    const bytes = Uint8Array.from(atob(base64), character => character.charCodeAt(0));
    return parse(await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text());
}

// A place is [scope, bci, line], and either of the last two may be missing. Its keys name it in any inlined copy.
function keysOf([scope, bci, line], scopes) {
    const method = scopes[scope].method;
    return [...Number.isInteger(bci) ? [`@${bci} ${method}`] : [], ...line ? [`:${line} ${method}`] : []];
}

// The place itself, then the calls that it was inlined at.
function placeChain(place, scopes) {
    const chain = [];
    for (; place; place = scopes[place[0]].call)
        chain.push(place);
    return chain;
}

function placeText([scope, bci, line], scopes) {
    return shortName(scopes[scope].method) + (Number.isInteger(bci) ? ` at ${bci}` : "") + (line ? `, line ${line}` : "");
}

// Marks what the chosen bytecode or source line became, with all that was inlined there; and, in the views that list
// a method once for all its copies, the lines that the chosen one came from.
function choose(chosen, lines) {
    const origins = new Set(chosen.keys);
    const isMarked = line => line.keys.includes(chosen.keys[0]) || line.isListing && origins.has(line.keys[0]);
    const firsts = new Map([[chosen.node.parentNode, chosen.node]]);
    for (const line of lines) {
        if (line.node.classList.toggle("chosen", isMarked(line)) && !firsts.has(line.node.parentNode))
            firsts.set(line.node.parentNode, line.node);
    }
    for (const [view, first] of firsts) {
        if (first.offsetTop < view.scrollTop || first.offsetTop + first.offsetHeight > view.scrollTop + view.clientHeight)
            view.scrollTop = first.offsetTop - view.clientHeight / 3;
    }
    const hasCode = lines.some(line => !line.isListing && isMarked(line));
    byId("chosen").textContent = chosen.node.title + (hasCode ? "" : ". No code is known to come from it.");
}

// The time that was sampled at each key, with what was inlined there.
function timesByKey({views, scopes, assembly_ms}) {
    const times = new Map();
    for (const [index, ms] of assembly_ms) {
        const place = views.assembly[index].slice(1);
        for (const key of new Set(place.length ? placeChain(place, scopes).flatMap(place => keysOf(place, scopes)) : []))
            times.set(key, (times.get(key) ?? 0) + ms);
    }
    return times;
}

function showViews(details, bodyMs) {
    const {views, scopes} = details, lines = [], keyTimes = timesByKey(details), lineTimes = new Map(details.assembly_ms);
    const timeOf = (key, index, place) => key === "assembly" ? lineTimes.get(index)
        : place.length && (key === "source" || Number.isInteger(place[1])) ? keyTimes.get(keysOf(place, scopes)[0]) : 0;
    const showLine = (key, [text, ...place], index) => {
        const node = element("span", {}, text), isListing = key === "source" || key === "bytecode";
        if (bodyMs && (isListing || key === "assembly")) {
            const ms = timeOf(key, index, place);
            node.dataset.share = ms ? `${Math.round(100 * ms / bodyMs)}%` : "";
        }
        if (place.length) {
            const chain = isListing ? [place] : placeChain(place, scopes);
            const line = {node, isListing, keys: chain.flatMap(place => keysOf(place, scopes))};
            Object.assign(node, {className: "placed", onclick: () => choose(line, lines),
                                 title: chain.map(place => placeText(place, scopes)).join(" ← ")});
            lines.push(line);
        }
        return node;
    };
    byId("views").replaceChildren(...VIEWS.filter(([key]) => views[key].length).map(([key, title]) => {
        const view = element("pre", {className: key});
        views[key].forEach((line, index) => view.append(showLine(key, line, index)));
        return element("div", {}, element("h3", {}, title), view);
    }));
    byId("chosen").textContent = "Click a line to mark what belongs to it in the other views."
        + (bodyMs ? " The red figures are shares of this body's time." : "")
        + (views.ir.length ? "" : " A body has the IR and libgccjit's view only if it was compiled for a report or a dump.");
}

async function openBody(body) {
    const details = await inflate(body.details);
    const fold = (title, lines) => lines.length ? [element("details", {},
        element("summary", {}, `${title} (${lines.length})`), element("pre", {}, lines.join("\n")))] : [];
    const where = place => (place.method ? `, in ${place.method} at ${place.bci}` : "")
        + (place.line ? ` (line ${place.line})` : "");
    byId("method-name").textContent = body.name + ("loop_bci" in body ? ` from the loop at ${body.loop_bci}` : "");
    byId("method-state").textContent =
        `${body.tier}, ${body.origin}, ${size(body.size)}, compiled in ${time(body.compile_ms)}, ${body.state}`;
    byId("method-notes").replaceChildren(
        ...fold("Inlined methods", body.inlined), ...fold("Facts that it rests on", details.facts),
        ...fold("Vectorised loops", body.vectorized.map(loop => `${loop.vector_bytes} bytes at a time${where(loop)}`)),
        ...fold("Exits to the interpreter", body.exits.map(exit => `${exit.count} times for ${exit.reason}${where(exit)}`)));
    showViews(details, body.ms);
    byId("method").hidden = false;
}

function showCode() {
    const words = byId("search").value.toLowerCase().split(" ").filter(Boolean);
    const matches = text => words.every(word => text.includes(word));
    const withCallers = byId("callers").checked;
    const found = run.code.filter(body => withCallers ? body.searched.some(matches) : matches(body.searched[0]));
    byId("matches").textContent = `${found.length} of ${run.code.length}`
        + (found.length > MOST_ROWS ? `, showing the first ${MOST_ROWS}` : "");
    showTable(byId("code"), found, [
        ["method", body => body.name, (name, body) => link(name, () => openBody(body))],
        ["time", body => body.ms, time], ["tier", body => body.tier + ("loop_bci" in body ? " loop" : "")],
        ["origin", body => body.origin], ["state", body => body.state.split(":")[0]], ["size", body => body.size, size],
        ["compile time", body => body.compile_ms, time], ["inlined", body => body.inlined.length],
        ["vector loops", body => body.vectorized.length], ["exits", body => sum(body.exits.map(exit => exit.count))]], 1);
}

function searchFor(name) {
    byId("search").value = name;
    byId("callers").checked = true;
    showCode();
    const busiest = run.code.filter(body => body.name === name || body.inlined.includes(name))
        .sort((a, b) => (a.method_ms[name] ?? 0) - (b.method_ms[name] ?? 0) || (a.name === name) - (b.name === name)).at(-1);
    byId("method").hidden = true;
    if (busiest)
        openBody(busiest);
    byId("search").scrollIntoView({behavior: "smooth"});
}

function showStack(thread) {
    const line = frame => `${TIERS[frame.tier][0].padEnd(11)} pc ${String(frame.pc ?? "-").padEnd(5)} ${frame.place}`;
    byId("stack").replaceChildren(note(`${thread.name}: ${thread.state}, at ${time(thread.seen_ms)}`),
                                  element("pre", {}, thread.frames.map(line).join("\n") || "No Java frames"));
}

function showThreads() {
    const most = largest(run.threads.map(thread => thread.allocated)) || 1;
    showTable(byId("threads"), run.threads, [
        ["thread", thread => thread.name, (name, thread) => link(name, () => showStack(thread))],
        ["CPU", thread => thread.cpu_ms, time], ["allocated", thread => thread.allocated, size],
        ["share", thread => thread.allocated, bytes => bar([100 * bytes / most], [AREAS[0]])],
        ["TLAB size", thread => thread.tlab, size]], 1);
    showStack(run.threads.reduce((busiest, thread) => thread.cpu_ms > busiest.cpu_ms ? thread : busiest));
}

// The sampler's profile has whole stacks, and each body the time of its own instructions.
const profiled = new Map(run.profile.map(method => [method.name, method]));
for (const body of run.code) {
    body.searched = [body.name, ...body.inlined].map(name => name.toLowerCase());
    body.ms = sum(Object.values(body.method_ms));
    for (const [name, ms] of Object.entries(body.method_ms)) {
        if (!profiled.has(name))
            run.profile.push(profiled.set(name, {name, own_ms: TIERS.map(() => 0), total_ms: 0}).get(name));
        const method = profiled.get(name);
        method.own_ms[TIERS.findIndex(([tier]) => tier === body.tier)] += ms;
        method.total_ms = Math.max(method.total_ms, sum(method.own_ms));
    }
}
byId("search").oninput = byId("callers").onchange = showCode;
showTotals();
showProfile();
showMemory();
showCode();
showThreads();
