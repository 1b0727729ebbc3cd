// Other programs' view of a file. Takes one request as JSON on each line of its input, and answers with one line.
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// The loaders expect a browser, and would decode pictures.
globalThis.self = globalThis;
globalThis.window = { innerWidth: 1, innerHeight: 1, URL };
globalThis.ProgressEvent = class {};
THREE.TextureLoader.prototype.load = () => new THREE.Texture();
console.warn = () => {};

async function load(file) {
  const bytes = new Uint8Array(fs.readFileSync(file)).buffer;
  if (/\.bvh$/i.test(file)) {
    const { skeleton, clip } = new BVHLoader().parse(fs.readFileSync(file, "utf8"));
    return { scene: new THREE.Group().add(skeleton.bones[0]), animations: [clip] };
  }
  if (/\.fbx$/i.test(file)) {
    const scene = new FBXLoader().parse(bytes, "");
    return { scene: new THREE.Group().add(scene), animations: scene.animations };
  }
  const withoutPictures = () => ({ name: "none", loadTexture: async () => new THREE.Texture() });
  return new GLTFLoader().register(withoutPictures).parseAsync(bytes, "");
}

function skinPoints(scene) {
  const points = [];
  scene.traverse((mesh) => {
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
      points.push(mesh.getVertexPosition(i, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld).toArray());
    }
  });
  return points;
}

// Each named node's place in the world, when a clip of one file plays on the nodes of another.
async function play({ skeleton, file, clip, times, skin }) {
  const { scene } = await load(skeleton);
  const mixer = new THREE.AnimationMixer(scene);
  const clips = (await load(file)).animations;
  const chosen = clips.find((own) => own.name === clip) ?? clips.find((own) => own.tracks.length);
  const action = chosen && mixer.clipAction(chosen).play();
  const found = { nodes: {}, skin: [], shapeKeys: {}, duration: chosen?.duration ?? 0 };
  for (const time of times) {
    if (action) {
      action.time = time;
      mixer.update(0);
    }
    scene.updateMatrixWorld(true);
    const places = {};
    scene.traverse((node) => {
      const name = node.userData.originalName ?? node.userData.name ?? node.name;
      if (node.isBone || !places[name]) places[name] = node.getWorldPosition(new THREE.Vector3()).toArray();
    });
    for (const [name, place] of Object.entries(places)) (found.nodes[name] ??= []).push(place);
    scene.traverse((mesh) => {
      for (const [name, index] of Object.entries(mesh.morphTargetDictionary ?? {})) {
        (found.shapeKeys[name] ??= []).push(mesh.morphTargetInfluences[index]);
      }
    });
    if (skin) found.skin.push(skinPoints(scene));
  }
  return found;
}

async function validate({ file }) {
  const beside = async (uri) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri))));
  const options = { externalResourceFunction: beside, maxIssues: 0 };
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), options);
  return report.issues.messages.filter((message) => message.severity === 0).map((message) => message.code);
}

// What a VRM player takes from a .vrma: rotations against a T-pose, the hips' path, expressions and gaze.
async function vrma({ file, times }) {
  const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
  const [own] = (await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "")).userData.vrmAnimations;
  const sampled = (track) => times.map((time) => [...track.createInterpolant().evaluate(time)]);
  const each = (tracks) => Object.fromEntries([...tracks].map(([name, track]) => [name, sampled(track)]));
  return {
    rotations: each(own.humanoidTracks.rotation),
    hips: each(own.humanoidTracks.translation).hips,
    expressions: each([...own.expressionTracks.preset, ...own.expressionTracks.custom]),
    gaze: own.lookAtTrack && sampled(own.lookAtTrack),
  };
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = await { play, validate, vrma }[request.job](request).then(
    (result) => ({ result }),
    (error) => ({ error: String(error.stack ?? error) }),
  );
  process.stdout.write(JSON.stringify(answer) + "\n");
}
