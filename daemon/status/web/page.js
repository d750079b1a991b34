// Draws /status and /history, and asks for them again every few seconds. Text from the miner, which may
// come from a pool or a driver, only ever becomes a text node.
"use strict";

const REFRESH_MS = 2000, TIMEOUT_MS = 5000;

const THROTTLE_WORDS = {
  power_limit: "its power limit",
  temperature: "heat",
  hardware: "a hardware slowdown (heat or the power supply)",
  power_brake: "the power supply's brake signal",
  clock_setting: "a clock setting",
};
// Miners set these two on purpose, so they are shown with the card but are no problem.
const CHOSEN_THROTTLES = ["power_limit", "clock_setting"];

const byId = id => document.getElementById(id);
const known = value => value !== null && value !== undefined;
const joined = (parts, separator = ", ") => parts.filter(Boolean).join(separator);
const measure = (value, unit) => known(value) ? `${Math.round(value)}${unit}` : "";
const prefixed = (prefix, text) => text && prefix + text;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function rateText(rate, unit) {
  const prefixes = unit === "H/s" ? ["", "k", "M", "G", "T", "P"] : [""];
  let power = 0;
  for (; rate >= 1000 && power + 1 < prefixes.length; power++)
    rate /= 1000;
  return `${rate.toFixed(rate < 100 ? 2 : 1)}\u00a0${prefixes[power]}${unit}`;
}

function durationText(seconds) {
  const minutes = Math.floor(seconds / 60), hours = Math.floor(minutes / 60);
  if (minutes < 2)
    return `${Math.round(seconds)} s`;
  if (hours < 1)
    return `${minutes} min`;
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

function lostSharesText({shares, invalid}) {
  const counts = {...shares, invalid, accepted: 0};
  return joined(Object.entries(counts).map(([result, count]) => count && `${count} ${result}`));
}

const throttleText = reasons => joined(reasons.map(reason => THROTTLE_WORDS[reason] ?? reason), " and ");
const unwantedThrottles = device => (device.throttle_reasons ?? []).filter(r => !CHOSEN_THROTTLES.includes(r));

// Returns the class and the text of a device's badge.
function deviceBadge(device) {
  if (["benched", "unusable", "lost"].includes(device.state))
    return ["bad", device.state];
  if (device.state !== "mining")
    return [device.state === "hot" ? "warn" : "", device.state];
  if (device.throttled)
    return ["warn", "throttled"];
  return device.slow ? ["warn", "slow"] : ["good", "mining"];
}

// Both of these yield a class and a sentence for each problem.
function* deviceProblems(device) {
  const {label, state} = device, [severity] = deviceBadge(device);
  if (state !== "mining" && severity) {
    const wait = device.benched_seconds ? ` for ${durationText(device.benched_seconds)} more` : "";
    yield [severity, joined([`${label} is ${state === "hot" ? "paused to cool" : state}${wait}`, device.reason], ": ")];
  }
  if (device.throttled)
    yield ["warn", `${label} is slowed by ${throttleText(unwantedThrottles(device))}`];
  if (device.slow)
    yield ["warn", joined([`${label} is slow`, device.reason], ": ")];
  if (device.temperature_limit_unenforced)
    yield ["warn", `${label}'s temperature cannot be read, so its limit is not enforced`];
  if (device.invalid > 0.01 * device.solutions)
    yield ["warn", `${label} has computed wrong results (${device.invalid} so far); is it overclocked too far?`];
}

function* problems(status) {
  const {pool, shares} = status, lost = shares.rejected + shares.stale + shares.unanswered + shares.dropped;
  if (status.problem)
    yield ["bad", `Not mining: ${status.problem}`];
  for (const device of status.devices)
    yield* deviceProblems(device);
  if (pool.mining && pool.index > 0)
    yield ["warn", `Mining for a backup: pool ${pool.index + 1} of the config`];
  if (lost >= 5 && lost > 0.05 * (lost + shares.accepted))
    yield ["warn", `${lost} of ${lost + shares.accepted} shares were not accepted`];
}

function totalPanel(title, figure, detail) {
  return element("div", "panel", element("h2", "detail", title),
                 element("p", figure.length > 14 ? "figure long" : "figure", figure), element("p", "detail", detail));
}

function totalPanels(status) {
  const {pool, unit} = status;
  const partial = status.devices.some(device => device.rate > 0 && !known(device.watts));
  const address = `${pool.host.includes(":") ? `[${pool.host}]` : pool.host}:${pool.port}`;
  return [
    totalPanel("Hashrate", rateText(status.rate, unit),
               `${rateText(status.accepted_rate_last_hour, unit)} by accepted shares, last hour`),
    totalPanel("Shares accepted", String(status.shares.accepted), lostSharesText(status) || "none lost"),
    totalPanel("Power", prefixed(partial ? "over " : "", measure(status.watts, " W")) || "unknown",
               known(status.rate_per_watt) ? `${rateText(status.rate_per_watt, unit)} a watt` :
               partial ? "not every device reports it" : ""),
    totalPanel(pool.index ? "Backup pool" : "Pool", address, joined([
      !pool.tls ? "no TLS" : pool.tls_verified ? "TLS" : "TLS, not verified",
      pool.mining ? `difficulty ${Number(pool.difficulty.toPrecision(4))}` : "no job",
      known(pool.round_trip_seconds) && measure(1000 * pool.round_trip_seconds, "\u00a0ms"),
    ])),
  ];
}

function devicePanel(device, unit) {
  const [severity, badge] = deviceBadge(device);
  const rows = {
    "Temperature": joined([measure(device.celsius, " °C"), prefixed("memory ", measure(device.memory_celsius, " °C"))]),
    "Fan": measure(device.fan_percent, "%"),
    "Power": known(device.watts) && joined([measure(device.watts, " W"), measure(device.power_limit_watts, " W")], " of "),
    "Core clock": measure(device.core_mhz, " MHz"),
    "Memory clock": measure(device.memory_mhz, " MHz"),
    "Limited by": throttleText(device.throttle_reasons ?? []),
    "PCIe": joined([prefixed("gen ", measure(device.pcie_generation, "")), prefixed("x", measure(device.pcie_lanes, ""))], " "),
    "Layout": device.layout,
    "Shares": joined([`${device.shares.accepted} accepted`, lostSharesText(device)]),
  };
  const shown = Object.entries(rows).filter(([, value]) => value);
  return element("article", "panel",
                 element("div", "heading", element("h2", "", device.label), element("span", `badge ${severity}`, badge)),
                 element("p", "detail", joined([device.name, device.pci])),
                 element("p", "figure", rateText(device.rate, unit)),
                 element("dl", "", ...shown.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)])));
}

// The least round number that is not below `value`.
function roundCeiling(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find(factor => decade * factor >= value);
}

function drawChart({rates, step_seconds: step}, unit) {
  const top = roundCeiling(1.02 * Math.max(...rates, 0) || 1), drawn = rates.length > 1;
  const points = rates.map((rate, i) => `${1000 * i / (rates.length - 1)} ${100 - 100 * rate / top}`).join("L");
  const spans = texts => texts.map(text => element("span", "", text));
  byId("chart-line").setAttribute("d", drawn ? `M${points}` : "");
  byId("chart-area").setAttribute("d", drawn ? `M${points}V100H0Z` : "");
  byId("chart-rates").replaceChildren(...spans([rateText(top, unit), rateText(top / 2, unit), "0"]));
  byId("chart-times").replaceChildren(...spans([`${durationText(rates.length * step)} ago`, "now"]));
  byId("chart-note").textContent = drawn ? "" : "no figures yet";
}

function showHealth(severity, text, title) {
  byId("health").className = `badge ${severity}`;
  byId("health").textContent = text;
  document.title = `${byId("rig").textContent}: ${title}`;
}

function draw(status, history) {
  const found = [...problems(status)];
  byId("rig").textContent = status.rig ?? "adit";
  if (!status.healthy)
    showHealth("bad", "not mining", "not mining");
  else
    showHealth(found.length ? "warn" : "good", found.length ? "needs a look" : "mining", rateText(status.rate, status.unit));
  byId("subtitle").textContent = joined([status.coin, status.algo, `up ${durationText(status.uptime_seconds)}`], " · ");
  byId("problems").replaceChildren(...found.map(([severity, text]) => element("li", `notice ${severity}`, text)));
  byId("totals").replaceChildren(...totalPanels(status));
  byId("devices").replaceChildren(...status.devices.map(device => devicePanel(device, status.unit)));
  byId("versions").textContent = joined([`adit ${status.version} (${status.commit})`, prefixed("driver ", status.driver)], " · ");
  drawChart(history, status.unit);
  document.querySelector("main").hidden = false;
}

async function fetchJson(path) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), TIMEOUT_MS);
  const response = await fetch(path, {signal: controller.signal});
  if (!response.ok)
    throw new Error(await response.text());
  return response.json();
}

let lastAnswer = null;

async function refresh() {
  const answers = await Promise.all([fetchJson("status"), fetchJson("history")]).catch(() => null);
  setTimeout(refresh, REFRESH_MS);
  document.body.classList.toggle("stale", !answers);
  byId("offline").hidden = Boolean(answers);
  if (answers) {
    lastAnswer = new Date();
    draw(...answers);
  } else {
    showHealth("bad", "no answer", "no answer");
    byId("offline").textContent =
      "The miner does not answer." + (lastAnswer ? ` The figures below are from ${lastAnswer.toLocaleString()}.` : "");
  }
}

refresh();
