// @ts-nocheck
// From a scene's coordinates to the screen: a fit of the whole scene, with the user's zoom and pan on top.

const MOST_ZOOM = 200;
const LEAST_ZOOM = 0.4;

/**
 * @typedef {object} Pose a camera as data, which holds for a canvas of any size
 * @property {number} zoom 1 fits the whole scene
 * @property {number} x how far right of the scene's centre it looks, as a share of the scene's longer side
 * @property {number} y how far above it
 * @property {number} yaw in radians, for scenes with depth
 * @property {number} pitch
 */

/** @type {Pose} */
const FIRST_POSE = { zoom: 1, x: 0, y: 0, yaw: 0.5, pitch: 0.35 };

export class Camera {
  constructor() {
    this.pose = FIRST_POSE;
    this.scale = 1; // of the fit alone
    this.side = 100; // the scene's longer side on screen, by the fit alone
    this.centre = { x: 0, y: 0 }; // in the scene
    this.middle = { x: 0, y: 0 }; // on screen
  }

  /** @returns {Pose} */
  get pose() {
    const { zoom, x, y, yaw, pitch } = this;
    return { zoom, x, y, yaw, pitch };
  }

  /** Whatever is missing, or isn't a number, is as it is at first. @param {Partial<Pose>} pose */
  set pose(pose) {
    for (const [name, first] of Object.entries(FIRST_POSE)) this[name] = Number.isFinite(pose[name]) ? pose[name] : first;
    this.zoom = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, this.zoom));
  }

  /** Where the scene's centre is on screen. */
  get origin() {
    return { x: this.middle.x - this.x * this.side * this.zoom, y: this.middle.y + this.y * this.side * this.zoom };
  }

  /** @param {number} dx @param {number} dy */
  turn(dx, dy) {
    this.yaw += dx / 150;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + dy / 150));
  }

  /**
   * Points around the origin, as seen from the camera's angle. `nearness` runs from −1 to 1, and `bounds` are corners
   * that don't depend on the yaw, so that the fit holds still while the scene spins.
   * @param {Float32Array} flat x and y of each point @param {Float32Array} depth
   */
  turned(flat, depth) {
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [Math.cos(this.yaw), Math.sin(this.yaw), Math.cos(this.pitch), Math.sin(this.pitch)];
    const positions = new Float32Array(flat.length);
    let [wide, high] = [1e-9, 1e-9];
    const towards = depth.map((z, i) => {
      const [x, y] = [flat[2 * i], flat[2 * i + 1]];
      const ahead = z * cosYaw - x * sinYaw;
      positions[2 * i] = x * cosYaw + z * sinYaw;
      positions[2 * i + 1] = y * cosPitch - ahead * sinPitch;
      wide = Math.max(wide, Math.hypot(x, z));
      high = Math.max(high, Math.abs(y * cosPitch) + Math.hypot(x, z) * Math.abs(sinPitch));
      return y * sinPitch + ahead * cosPitch;
    });
    return { positions, nearness: towards.map((z) => z / Math.hypot(wide, high)), bounds: Float32Array.of(-wide, -high, wide, high) };
  }

  /**
   * @param {Float32Array} positions x and y of each node, y upwards
   * @param {{left: number, top: number, right: number, bottom: number}} frame the part of the screen to fill
   */
  fit(positions, frame) {
    let [left, right, low, high] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let i = 0; i < positions.length; i += 2) {
      left = Math.min(left, positions[i]);
      right = Math.max(right, positions[i]);
      low = Math.min(low, positions[i + 1]);
      high = Math.max(high, positions[i + 1]);
    }
    const scale = Math.min((frame.right - frame.left) / (right - left), (frame.bottom - frame.top) / (high - low));
    this.scale = Number.isFinite(scale) && scale > 0 ? scale : 100;
    this.side = this.scale * Math.max(right - left, high - low, 0) || 100;
    this.centre = positions.length ? { x: (left + right) / 2, y: (low + high) / 2 } : { x: 0, y: 0 };
    this.middle = { x: (frame.left + frame.right) / 2, y: (frame.top + frame.bottom) / 2 };
  }

  /** @param {Float32Array} positions @returns {Float32Array} x and y on screen */
  project(positions) {
    const screen = new Float32Array(positions.length);
    const [scale, { origin }] = [this.scale * this.zoom, this];
    for (let i = 0; i < positions.length; i += 2) {
      screen[i] = origin.x + (positions[i] - this.centre.x) * scale;
      screen[i + 1] = origin.y - (positions[i + 1] - this.centre.y) * scale;
    }
    return screen;
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x -= dx / (this.side * this.zoom);
    this.y += dy / (this.side * this.zoom);
  }

  /** Zoom so that what is under a point of the screen stays there. @param {number} factor @param {{x: number, y: number}} at */
  zoomBy(factor, at = this.middle) {
    this.pan(this.middle.x - at.x, this.middle.y - at.y);
    this.pose = { ...this.pose, zoom: this.zoom * factor };
    this.pan(at.x - this.middle.x, at.y - this.middle.y);
  }

  reset() {
    this.zoom = 1;
    this.x = this.y = 0;
  }
}
