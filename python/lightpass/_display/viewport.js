// Shows the kernel's latest picture, and turns drags, the wheel and keys into a camera pose.
//
// The pose is absolute, and the widget protocol keeps one update in flight and merges the rest.
// So however slow a render is, the next one is of the newest pose.

const DEGREES_PER_PIXEL = 0.4;
const KEY_DEGREES = 10;
const KEY_ZOOM = 1.2;
const WHEEL_ZOOM_PER_PIXEL = 0.0015;
const PIXELS_PER_WHEEL_LINE = 32;
const ZOOM_LIMITS = [0.01, 100];

const KEY_MOVES = {
  ArrowLeft: [KEY_DEGREES, 0, 1],
  ArrowRight: [-KEY_DEGREES, 0, 1],
  ArrowUp: [0, -KEY_DEGREES, 1],
  ArrowDown: [0, KEY_DEGREES, 1],
  "+": [0, 0, KEY_ZOOM],
  "=": [0, 0, KEY_ZOOM],
  "-": [0, 0, 1 / KEY_ZOOM],
};

const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);

function render({ model, el }) {
  const image = Object.assign(document.createElement("img"), {
    className: "lightpass-viewport",
    alt: "The scene. Drag or use the arrow keys to orbit; scroll, + or - to zoom.",
    draggable: false,
    tabIndex: 0,
  });
  image.style.cssText = "display:block;width:100%;cursor:grab;touch-action:none";
  image.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
  el.append(image);

  function showPicture() {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("png")], { type: "image/png" }));
  }

  function setPose(pose) {
    model.set("pose", pose);
    model.save_changes();
  }

  function move(yawBy, pitchBy, zoomBy) {
    const [yaw, pitch, zoom] = model.get("pose");
    const pitchLimits = model.get("pitch_limits");
    setPose([yaw + yawBy, clamp(pitch + pitchBy, pitchLimits), clamp(zoom * zoomBy, ZOOM_LIMITS)]);
  }

  let previous;
  image.onpointerdown = (event) => {
    if (event.button !== 0) return;
    image.setPointerCapture(event.pointerId);
    previous = event;
  };
  image.onpointermove = (event) => {
    if (!image.hasPointerCapture(event.pointerId) || event.pointerId !== previous?.pointerId) return;
    const [right, down] = [event.clientX - previous.clientX, event.clientY - previous.clientY];
    previous = event;
    move(-right * DEGREES_PER_PIXEL, down * DEGREES_PER_PIXEL, 1);
  };
  image.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_WHEEL_LINE : 1);
    move(0, 0, Math.exp(-pixels * WHEEL_ZOOM_PER_PIXEL));
  };
  image.onkeydown = (event) => {
    if (!(event.key in KEY_MOVES) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(...KEY_MOVES[event.key]);
  };
  image.ondblclick = () => setPose([0, 0, 1]);

  model.on("change:png", showPicture);
  showPicture();
  return () => {
    model.off("change:png", showPicture);
    URL.revokeObjectURL(image.src);
  };
}

export default { render };
