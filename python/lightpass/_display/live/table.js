// A scrolling table that asks the kernel for the rows near those in sight.
// The kernel has escaped all text in the markup that it sends.

const ROW_HEIGHT = 24; // pixels, as in live.css
const ROWS_AT_A_TIME = 8;
const KEY_MOVES = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };

const spacer = (rows) => `<tr aria-hidden="true" style="height:${rows * ROW_HEIGHT}px"></tr>`;

function render({ model, el }) {
  el.classList.add("lightpass-table", "tex2jax_ignore", "mathjax_ignore");
  el.innerHTML = `<div tabindex="0" data-lm-suppress-shortcuts="true"><table></table></div>`;
  const [scroller, table] = el.querySelectorAll("div, table");

  function set(trait, value) {
    model.set(trait, value);
    model.save_changes();
  }

  function showRows() {
    const { header, count, first, rows } = model.get("contents");
    const body = spacer(first) + rows.join("") + spacer(count - first - rows.length);
    table.innerHTML = `<thead>${header}</thead><tbody>${body}</tbody>`;
    [...table.tBodies[0].rows].slice(1, -1).forEach((row, k) => (row.dataset.row = first + k));
    markChosen();
  }

  function markChosen() {
    for (const row of table.querySelectorAll("[data-row]"))
      row.ariaSelected = String(+row.dataset.row === model.get("chosen"));
  }

  function revealChosen() {
    markChosen();
    if (model.get("chosen") === null) return;
    const row = table.querySelector("[aria-selected=true]");
    const top = row ? row.offsetTop : (model.get("chosen") + 1) * ROW_HEIGHT;
    const bottom = top + (row ? row.offsetHeight : ROW_HEIGHT);
    const lowest = Math.max(scroller.scrollTop, bottom - scroller.clientHeight);
    scroller.scrollTop = Math.min(lowest, top - ROW_HEIGHT);
  }

  scroller.onscroll = () => {
    const passed = Math.floor(scroller.scrollTop / ROW_HEIGHT / ROWS_AT_A_TIME);
    set("first", Math.max(passed - 1, 0) * ROWS_AT_A_TIME);
  };
  // Not on a click, which is lost if a frame arrives while the button is down.
  table.onpointerdown = ({ target }) => {
    const cell = target.closest("td, th");
    if (!cell) return;
    const { row } = cell.parentElement.dataset;
    const { light } = table.tHead.rows[0].cells[cell.cellIndex].dataset;
    if (row) set("chosen", +row);
    if (light) model.send({ light: +light });
  };
  scroller.onkeydown = (event) => {
    const { count } = model.get("contents");
    if (!(event.key in KEY_MOVES) || !count) return;
    event.preventDefault();
    const row = (model.get("chosen") ?? -1) + KEY_MOVES[event.key];
    set("chosen", Math.min(Math.max(row, 0), count - 1));
  };

  model.on("change:contents", showRows);
  model.on("change:chosen", revealChosen);
  showRows();
  const shownAgain = new ResizeObserver(revealChosen);
  shownAgain.observe(scroller);
  return () => shownAgain.disconnect();
}

export default { render };
