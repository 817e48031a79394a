// A slider beside a box, or a row of boxes. Only the user's own input is sent to the kernel.

const SLIDER_STEPS = 200;
const SHOWN_DIGITS = 3;

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const brief = (number) =>
  Math.abs(number) >= 10 ** SHOWN_DIGITS ? Math.round(number) : +number.toPrecision(SHOWN_DIGITS);

/** Returns 1, 2 or 5 times a power of ten, so that a slider stops on round numbers. */
function roundStep(span) {
  const wanted = span / SLIDER_STEPS;
  const power = 10 ** Math.floor(Math.log10(wanted));
  return +([5, 2, 1].find((digit) => digit * power <= wanted * 1.001) * power).toPrecision(1);
}

/** Returns a button that runs the value on in seconds, and from the start again at the end. */
function clockButton(model, send) {
  const button = make("button", { ariaLabel: "Play", ariaPressed: "false" });
  let request;
  function tick(now, before = now) {
    const time = model.get("value") + (now - before) / 1000;
    send(time > model.get("max") ? model.get("min") : time);
    request = button.isConnected && requestAnimationFrame((next) => tick(next, now));
  }
  button.onclick = () => {
    const plays = button.ariaPressed === "false";
    button.ariaPressed = String(plays);
    cancelAnimationFrame(request);
    if (plays) request = requestAnimationFrame(tick);
  };
  return button;
}

function render({ model, el }) {
  const isList = Array.isArray(model.get("value"));
  const numbers = () => [model.get("value")].flat();
  const label = make("span", { className: "widget-label" });
  const slider = make("input", { type: "range" });
  const boxes = numbers().map(() => make("input", { type: "number", placeholder: "∞" }));

  function send(value) {
    model.set("value", value);
    model.save_changes();
  }

  function show() {
    const [min, max, name] = ["min", "max", "description"].map((trait) => model.get(trait));
    label.textContent = label.title = slider.ariaLabel = name;
    Object.assign(slider, { min, max, step: model.get("step") ?? roundStep(max - min) });
    slider.value = numbers()[0] ?? max;
    boxes.forEach((box, k) => {
      box.ariaLabel = isList ? `${name} ${"xyzw"[k] ?? k}` : `${name} value`;
      box.step = model.get("step") ?? "any";
      box.value = numbers()[k] === null ? "" : brief(numbers()[k]);
    });
  }

  slider.oninput = () => send(slider.valueAsNumber);
  boxes.forEach((box, k) => {
    box.onchange = () => {
      if (!Number.isFinite(box.valueAsNumber)) return show();
      send(isList ? numbers().with(k, box.valueAsNumber) : box.valueAsNumber);
    };
    box.onkeyup = ({ key }) => key === "Enter" && box.onchange(); // JupyterLab stops the change
  });

  el.classList.add("lightpass-number");
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the slider's keys
  el.append(label, ...(isList ? [] : [slider]), ...boxes);
  if (model.get("is_clock")) label.after(clockButton(model, send));
  for (const trait of ["value", "min", "max", "description"]) model.on(`change:${trait}`, show);
  show();
}

export default { render };
