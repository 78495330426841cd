// A list that is fetched, filtered as one types, and drawn again in another order about once a second.
const $ = (selector) => document.querySelector(selector);
let latest = 0;
let typing;
let task;

/** Gives null for a server error. */
async function ask(address, options) {
  const answer = await fetch(address, options);
  if (answer.status !== 401) return answer.ok ? answer.json() : null;
  location.assign("/login");
  return new Promise(() => {});
}

function rowOf({ task, picker }) {
  const row = $("#row").content.firstElementChild.cloneNode(true);
  for (const [index, text] of [task, picker ? "已分配" : "待分配", picker].entries())
    row.cells[index].textContent = text;
  return row;
}

async function loadTasks(source = "tasks") {
  const turn = source === "tasks" ? ++latest : latest;
  const tasks = await ask(`/api/${source}?${new URLSearchParams({ q: $("#filter").value })}`);
  if (turn !== latest) return;
  $("#list-failed").hidden = tasks !== null;
  $("tbody").replaceChildren(...(tasks ?? []).map(rowOf));
}

async function loadPickers() {
  $("#pickers").replaceChildren();
  $("#pickers-failed").hidden = true;
  const names = await ask("/api/pickers");
  $("#pickers-failed").hidden = names !== null;
  const option = (name) => Object.assign(document.createElement("div"), { role: "option", textContent: name });
  $("#pickers").replaceChildren(...(names ?? []).map(option));
}

function showPickers(isShown) {
  $("#pickers").hidden = !isShown;
  $("#picker").ariaExpanded = String(isShown);
}

const send = (what, fields) => ask(`/api/${what}`, { method: "POST", body: new URLSearchParams(fields) });
const taskOf = (button) => button.closest("tr").cells[0].textContent;

const buttons = {
  retry: (button) => (button.closest("dialog") ? loadPickers() : loadTasks()),
  cancel: (button) => send("cancel", { task: taskOf(button) }),
  close: () => $("#assigning").close(),
  assign(button) {
    task = taskOf(button);
    $("#assigning-title").textContent = `分配任务 ${task}`;
    $("#picker").textContent = "请选择";
    $("#send-failed").hidden = true;
    $("#assigning").showModal();
    loadPickers();
  },
  async confirm() {
    const isSaved = await send("assign", { task, picker: $("#picker").textContent });
    $("#send-failed").hidden = isSaved !== null;
    if (!isSaved) return;
    $("#assigning").close();
    $("#toast").textContent = "分配成功";
    setTimeout(() => $("#toast").replaceChildren(), 3000);
    loadTasks();
  },
};

document.addEventListener("click", ({ target }) => {
  if (target.role === "option") $("#picker").textContent = target.textContent;
  if (target.closest("#assigning")) showPickers(target.id === "picker" && $("#pickers").hidden);
  buttons[target.name]?.(target);
});

document.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(loadTasks, 300);
});

loadTasks();
setInterval(() => loadTasks("live"), 900);
