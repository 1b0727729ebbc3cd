// Plays a clip beside its source. The data is in metres with Z up, and names its arrays by their places.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const CHANNELS = ["position", "quaternion", "scale"];
const COLOURS = { source: 0x9aa3ad, result: 0x6f9bd8, prop: 0xe08a2e };

function array(place, Kind = Float32Array) {
  return new Kind(Uint8Array.from(atob(data.arrays[place]), (letter) => letter.charCodeAt(0)).buffer);
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function skinned(part, colour) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(array(part.vertices), 3));
  geometry.setAttribute("skinIndex", new THREE.BufferAttribute(array(part.joints, Uint16Array), 4));
  geometry.setAttribute("skinWeight", new THREE.BufferAttribute(array(part.weights), 4));
  geometry.setIndex(new THREE.BufferAttribute(array(part.triangles, Uint32Array), 1));
  const color = part.isProp ? COLOURS.prop : colour;
  const material = new THREE.MeshLambertMaterial({ color, flatShading: true, side: THREE.DoubleSide });
  const mesh = new THREE.SkinnedMesh(geometry, material);
  mesh.normalizeSkinWeights();
  return Object.assign(mesh, { frustumCulled: false, castShadow: true });
}

function character(figure, colour) {
  const group = new THREE.Group();
  const bones = figure.bind.map((channels, joint) => {
    const bone = Object.assign(new THREE.Bone(), { name: `joint${joint}` });
    CHANNELS.forEach((name, index) => bone[name].fromArray(array(channels[index])));
    return bone;
  });
  figure.parents.forEach((parent, joint) => (bones[parent] ?? group).add(bones[joint]));
  group.updateMatrixWorld(true);
  const skeleton = new THREE.Skeleton(bones);
  for (const mesh of figure.parts.map((part) => skinned(part, colour))) {
    mesh.bind(skeleton, new THREE.Matrix4());
    group.add(mesh);
  }
  group.rotation.x = -Math.PI / 2;
  return { group, bones };
}

function animation(side) {
  const times = Array.from({ length: side.keys }, (_, key) => (side.duration * key) / Math.max(side.keys - 1, 1));
  const tracks = side.channels.flatMap((channels, joint) =>
    CHANNELS.map((name, index) => {
      const values = array(channels[index]);
      const [Track, width] = index === 1 ? [THREE.QuaternionKeyframeTrack, 4] : [THREE.VectorKeyframeTrack, 3];
      return new Track(`joint${joint}.${name}`, times.slice(0, values.length / width), values);
    }),
  );
  return new THREE.AnimationClip("", side.duration + 1, tracks); // longer, so that its last key does not wrap
}

// One half of the stage. The camera and the light stay, and the world moves under the hips.
class View {
  constructor(colour) {
    this.colour = colour;
    this.characters = new Map();
    this.world = new THREE.Group();
    this.sun = Object.assign(new THREE.DirectionalLight(0xffffff, 2), { castShadow: true });
    this.sun.position.set(2, 6, 3);
    this.sun.shadow.normalBias = 0.04;
    this.sun.shadow.mapSize.set(1024, 1024);
    const ground = new THREE.Mesh(new THREE.PlaneGeometry(200, 200), new THREE.ShadowMaterial({ opacity: 0.2 }));
    ground.rotation.x = -Math.PI / 2;
    ground.receiveShadow = true;
    this.grid = new THREE.GridHelper(20, 40, 0xc4c9d0, 0xc4c9d0);
    this.scene = Object.assign(new THREE.Scene(), { background: new THREE.Color(0xf1f3f6) });
    this.scene.add(this.world, this.sun, this.grid, ground, new THREE.HemisphereLight(0xffffff, 0x666666, 1.5));
  }

  show(side) {
    if (!this.characters.has(side.figure)) {
      this.characters.set(side.figure, character(data.figures[side.figure], this.colour));
    }
    const { group, bones } = this.characters.get(side.figure);
    this.mixer?.stopAllAction();
    this.world.clear().add(group);
    this.mixer = new THREE.AnimationMixer(group);
    this.mixer.clipAction(animation(side)).play();
    Object.assign(this, { side, bones });
  }

  goTo(seconds) {
    this.mixer.setTime(Math.min(seconds, this.side.duration));
    this.world.position.set(0, -this.side.floor, 0);
    const hips = this.bones[this.side.hips].getWorldPosition(new THREE.Vector3());
    // A clip that stays near the middle is seen from a still camera, which shows a slide best.
    const away = hips.clone().setY(0);
    away.setLength(Math.max(away.length() - 0.3 * this.side.stature, 0));
    this.world.position.sub(away);
    this.grid.position.set(-away.x % 0.5, 0, -away.z % 0.5);
  }
}

const canvas = document.querySelector("canvas");
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
renderer.setScissorTest(true);
const camera = new THREE.PerspectiveCamera(30);
const orbit = new THREE.OrbitControls(camera, canvas);
const views = [new View(COLOURS.source), new View(COLOURS.result)];
const state = { clip: null, seconds: 0, playing: true, then: 0, stature: 0 };

function frameTime() {
  const result = state.clip.sides[1];
  return result.duration / Math.max(result.frames - 1, 1);
}

function play(playing) {
  state.playing = playing;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function goToFrame(frame) {
  play(false);
  state.seconds = frame * frameTime();
  draw();
}

function draw() {
  const [source, result] = state.clip.sides;
  const inStep = byId("in-step").checked && result.duration > 0;
  views[0].goTo(inStep ? (state.seconds * source.duration) / result.duration : state.seconds);
  views[1].goTo(state.seconds);
  const frame = Math.min(Math.round(state.seconds / frameTime()) || 0, result.frames - 1);
  byId("moment").value = frame;
  byId("frame").textContent = `Frame ${frame} of ${result.frames - 1}`;
  const { clientWidth: width, clientHeight: height } = canvas;
  if (renderer.getSize(new THREE.Vector2()).distanceTo({ x: width, y: height })) {
    renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    camera.aspect = width / 2 / height;
    camera.updateProjectionMatrix();
  }
  views.forEach((view, index) => {
    const half = [(index * width) / 2, 0, width / 2 - 2, height];
    renderer.setViewport(...half);
    renderer.setScissor(...half);
    renderer.render(view.scene, camera);
  });
}

function choose(clip) {
  Object.assign(state, { clip, seconds: 0 });
  data.clips.forEach((own) => own.button.setAttribute("aria-current", own === clip));
  byId("name").textContent = clip.name;
  byId("moment").max = clip.sides[1].frames - 1;
  clip.sides.forEach((side, index) => {
    views[index].show(side);
    const facts = `${side.duration.toFixed(2)} s, ${side.speed.toFixed(2)} m/s`;
    byId("captions").children[index].textContent = `${index ? "Result" : "Source"}: ${facts}`;
  });
  const faults = clip.faults.map((fault) => {
    const button = element("button", `Frame ${fault.frame}. ${fault.text} (${fault.grade})`, fault.grade);
    return Object.assign(button, { onclick: () => goToFrame(fault.frame) });
  });
  byId("faults").replaceChildren(...(faults.length ? faults : ["Nothing is worse than in the source."]));
  const stature = Math.max(...clip.sides.map((side) => side.stature));
  if (Math.abs(stature - state.stature) > 0.1 * stature) {
    state.stature = stature;
    camera.position.set(1.9, 0.95, 2.7).multiplyScalar(stature);
    orbit.target.set(0, 0.52 * stature, 0);
    orbit.update();
  }
  draw();
}

for (const clip of data.clips) {
  const [source, result] = clip.sides;
  const speeds = Math.max(source.speed, result.speed) > 0.1 && `${source.speed.toFixed(2)} → ${result.speed.toFixed(2)} m/s`;
  clip.button = Object.assign(element("button", clip.name, clip.grade), { onclick: () => choose(clip) });
  clip.button.append(element("small", [clip.grade, clip.faults[0]?.text, speeds].filter(Boolean).join(" · ")));
  byId("clips").append(clip.button);
}
byId("notes").textContent = data.notes.join(" ");
byId("play").onclick = () => play(!state.playing);
byId("moment").oninput = (event) => goToFrame(Number(event.target.value));
byId("in-step").onchange = window.onresize = draw;
byId("filter").oninput = (event) => {
  const wanted = event.target.value.toLowerCase();
  data.clips.forEach((clip) => (clip.button.hidden = !clip.name.toLowerCase().includes(wanted)));
};
choose(data.clips[0]);
orbit.addEventListener("change", draw);
renderer.setAnimationLoop((now) => {
  const passed = Math.min((now - state.then) / 1000, 0.1);
  state.then = now;
  if (!state.playing) return;
  const [source, result] = state.clip.sides;
  const longest = byId("in-step").checked ? result.duration : Math.max(source.duration, result.duration);
  state.seconds = (state.seconds + passed * byId("pace").value) % (longest + (state.clip.loops && longest ? 0 : 0.4));
  draw();
});
