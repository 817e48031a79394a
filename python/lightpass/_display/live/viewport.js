// Shows the kernel's latest picture under its gizmos, and turns the pointer and the keys into a
// camera pose, a dragged light or a click. widgets.py describes the traits.

const DEGREES_PER_PIXEL = 0.4;
const WHEEL_ZOOM_PER_PIXEL = 0.0015;
const PIXELS_PER_WHEEL_LINE = 32;
const ZOOM_LIMITS = [0.01, 100];
const CLICK_SLACK = 4; // pixels that a pointer may stray and still click
const KEY_PIXELS = 25;
const KEY_NUDGE = 5;
const KEY_ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_ZOOMS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };
const HOME = [0, 0, 1, 0, 0, 0];

const STAGE = `
  <div class="lightpass-stage" tabindex="0" data-lm-suppress-shortcuts="true">
    <img draggable="false" alt="The scene. The arrow keys orbit, or with Shift pan; + and - zoom.">
    <svg preserveAspectRatio="none"></svg>
    <div class="lightpass-badges"></div>
    <div class="lightpass-markers"></div>
  </div>`;

const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);

/** Draws an overlay: lines as SVG, and markers and badges as elements. */
class Gizmos {
  markers = new Map(); // by light; they outlive frames, so that one keeps the focus
  held = null; // the marker that follows the pointer, ahead of the kernel

  constructor(stage) {
    [, this.svg, this.badgeLayer, this.markerLayer] = stage.children;
  }

  show(overlay) {
    this.size = overlay.size;
    this.showLines(overlay);
    this.showMarkers(overlay);
    this.badgeLayer.replaceChildren(...overlay.badges.map((badge) => this.badge(badge)));
  }

  showLines({ size, lines, colors, chosen }) {
    const paths = new Map();
    const numbers = new Float32Array(lines.buffer.slice(lines.byteOffset), 0, lines.byteLength / 4);
    for (let k = 0; k < numbers.length; k += 6) {
      const [x, y, toX, toY, light, isHidden] = numbers.subarray(k, k + 6);
      const key = 2 * light + isHidden;
      paths.set(key, `${paths.get(key) ?? ""}M${x} ${y}L${toX} ${toY}`);
    }
    const markup = [...paths].map(([key, d]) => {
      const classes = `${key & 1 ? "is-hidden" : ""} ${key >> 1 === chosen ? "is-chosen" : ""}`;
      return `<path class="${classes}" stroke="${colors[key >> 1]}" d="${d}"/>`;
    });
    this.svg.setAttribute("viewBox", `-0.5 -0.5 ${size[0]} ${size[1]}`);
    this.svg.innerHTML = markup.join("");
  }

  showMarkers({ markers, colors, chosen }) {
    const gone = new Set(this.markers.keys());
    markers.forEach(([light, ...pixel], nearness) => {
      gone.delete(light);
      const marker = this.markers.get(light) ?? this.addMarker(light);
      marker.ariaPressed = String(light === chosen);
      marker.style.background = colors[light];
      marker.style.zIndex = light === chosen ? markers.length : nearness;
      if (marker !== this.held) this.place(marker, pixel);
    });
    for (const light of gone) {
      this.markers.get(light).remove();
      this.markers.delete(light);
    }
  }

  addMarker(light) {
    const marker = document.createElement("button");
    Object.assign(marker, { light, textContent: light, ariaLabel: `Light ${light}` });
    this.markers.set(light, marker);
    return this.markerLayer.appendChild(marker);
  }

  badge([column, row, ...tiers]) {
    const badge = document.createElement("div");
    for (const [name, color] of tiers) {
      const part = badge.appendChild(document.createElement("span"));
      [part.textContent, part.style.background] = [name, color];
    }
    this.place(badge, [column, row]);
    return badge;
  }

  place(element, pixel) {
    element.pixel = pixel;
    const [left, top] = pixel.map((at, axis) => `${(100 * (at + 0.5)) / this.size[axis]}%`);
    Object.assign(element.style, { left, top });
  }
}

function render({ model, el }) {
  el.innerHTML = STAGE;
  const stage = el.firstElementChild;
  const image = stage.firstElementChild;
  const gizmos = new Gizmos(stage);
  const picturePixels = (pixels) => (pixels * gizmos.size[0]) / stage.clientWidth;
  let gesture = null;

  function set(trait, value) {
    model.set(trait, value);
    model.save_changes();
  }

  function showPicture() {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("picture")]));
  }

  function showOverlay() {
    const overlay = model.get("overlay");
    stage.style.aspectRatio = overlay.size.join("/");
    gizmos.show(overlay);
  }

  function orbit(right, down) {
    const [yaw, pitch, ...rest] = model.get("pose");
    const tilted = clamp(pitch + down * DEGREES_PER_PIXEL, model.get("pitch_limits"));
    set("pose", [yaw - right * DEGREES_PER_PIXEL, tilted, ...rest]);
  }

  function pan(right, down) {
    const [across, along] = model.get("overlay").pan_steps;
    const moved = (at, k) => at - picturePixels(right * across[k] + down * along[k]);
    const pose = model.get("pose");
    set("pose", [...pose.slice(0, 3), ...pose.slice(3).map(moved)]);
  }

  function zoom(factor) {
    const pose = model.get("pose");
    set("pose", pose.with(2, clamp(pose[2] * factor, ZOOM_LIMITS)));
  }

  /** `serial` is the same throughout one drag. */
  function moveLight(marker, [right, down], serial, isUpright) {
    const moved = [marker.pixel[0] + picturePixels(right), marker.pixel[1] + picturePixels(down)];
    const pixel = moved.map((at, axis) => clamp(at, [0, gizmos.size[axis] - 1]));
    gizmos.place(marker, pixel);
    marker.pixel = gesture ? moved : pixel; // a drag may leave the picture and come back
    set("drag", { grip: [serial, marker.light, isUpright], pixel });
  }

  stage.onpointerdown = (event) => {
    if (!event.isPrimary) return;
    event.preventDefault(); // or a notebook takes Shift and a click to select cells
    const marker = event.button === 0 ? event.target.closest("button") : null;
    (marker ?? stage).focus({ preventScroll: true });
    stage.setPointerCapture(event.pointerId);
    gesture = { start: event, previous: event, marker, hasMoved: false };
    if (marker) model.send({ light: marker.light });
  };
  stage.onpointermove = (event) => {
    if (event.pointerId !== gesture?.start.pointerId) return;
    const { start, previous, marker } = gesture;
    const by = [event.clientX - previous.clientX, event.clientY - previous.clientY];
    if (!gesture.hasMoved && Math.hypot(...by) < CLICK_SLACK) return;
    Object.assign(gesture, { previous: event, hasMoved: true });
    gizmos.held = marker;
    model.set("is_moving", true);
    if (marker) moveLight(marker, by, start.timeStamp, event.shiftKey);
    else (start.button || start.shiftKey ? pan : orbit)(...by);
  };
  stage.onpointerup = stage.onpointercancel = (event) => {
    if (event.pointerId !== gesture?.start.pointerId) return;
    const { start, marker, hasMoved } = gesture;
    gesture = gizmos.held = null;
    if (hasMoved) {
      set("is_moving", false);
    } else if (!marker && start.button === 0 && event.type === "pointerup") {
      const { left, top } = stage.getBoundingClientRect();
      const pixel = [start.clientX - left, start.clientY - top].map(picturePixels);
      model.send({ pixel: pixel.map(Math.floor) });
    }
  };
  stage.onwheel = (event) => {
    if (!stage.matches(":focus-within")) return; // the page scrolls past
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_WHEEL_LINE : 1);
    zoom(Math.exp(-pixels * WHEEL_ZOOM_PER_PIXEL));
  };
  stage.onkeydown = (event) => {
    const [arrow, marker] = [KEY_ARROWS[event.key], event.target.closest("button")];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const scaled = (pixels) => arrow.map((sign) => sign * pixels);
    if (arrow && marker) moveLight(marker, scaled(KEY_NUDGE), event.timeStamp, event.shiftKey);
    else if (arrow) (event.shiftKey ? pan : orbit)(...scaled(KEY_PIXELS));
    else if (event.key in KEY_ZOOMS) zoom(KEY_ZOOMS[event.key]);
    else if (event.key === "Enter" && marker) model.send({ light: marker.light });
    else if (event.key === "Escape") event.target.blur();
    else return;
    event.preventDefault();
  };
  stage.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  stage.ondblclick = () => stage.matches(":focus") && set("pose", HOME);

  const page = document.documentElement.style;
  page.setProperty(model.get("still"), "none");
  model.on("change:picture", showPicture);
  model.on("change:overlay", showOverlay);
  showPicture();
  showOverlay();
  return () => {
    page.removeProperty(model.get("still"));
    URL.revokeObjectURL(image.src);
  };
}

export default { render };
