// The library's text is a property, not an import, so that it needs no address in a notebook or a replay.
function loadLibrary(source) {
  const module = {exports: {}}
  new Function("module", "exports", source)(module, module.exports)
  return module.exports
}

const minus = (a, b) => a.map((value, axis) => value - b[axis])
const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0)

// The direction, in the cluster's own frame, that faces the viewer.
function facing(viewer) {
  const [x, y, z, w] = viewer.getView().slice(4, 8)
  return [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]
}

export function render({model}) {
  const stage = h("div", {className: "atoms", role: "img", tabIndex: 0, ariaLabel: "The cluster. Arrow keys turn it."})
  const note = h("p", {className: "note", hidden: true})
  let viewer, normal, reach = 0, picked = -1

  function draw() {
    const {positions = [], bonds = [], colours, radii, notes} = model.structure
    const neighbours = positions.map(() => [])
    for (const [i, j] of bonds) neighbours[i].push(j), neighbours[j].push(i)
    const depths = positions.map((position) => dot(position, normal))
    const [back, front] = [Math.min(...depths), Math.max(...depths)]
    const lit = new Set(picked < 0 ? positions.keys() : [picked, ...neighbours[picked]])
    const shown = [...positions.keys()].filter(
      (i) => depths[i] <= front - model.cut * (front - back) + 1e-6 || (picked >= 0 && lit.has(i)),
    )
    const places = new Map(shown.map((i, place) => [i, place]))
    const atoms = shown.map((i, place) => {
      const [x, y, z] = positions[i]
      const joined = lit.has(i) ? neighbours[i].filter((j) => places.has(j) && lit.has(j)) : []
      const color = i === picked ? "#d55e00" : lit.has(i) ? colours[i] : "#aab3bf"
      const radius = i === picked ? 0.33 : lit.has(i) ? radii[i] : 0.08
      return {
        x, y, z, index: place, serial: i, elem: "Ar",
        bonds: joined.map((j) => places.get(j)), bondOrder: joined.map(() => 1),
        style: {sphere: {radius, color}, stick: {radius: 0.025, color: "#a3adba", caps: false}},
      }
    })
    viewer.removeAllModels()
    viewer.addModel().addAtoms(atoms)
    viewer.setClickable({}, true, () => {})
    note.hidden = picked < 0
    note.textContent = picked < 0 ? "" : notes[picked]
    frame(Math.max(1, ...positions.map((position) => Math.hypot(...position))) + 0.35)
    viewer.render()
  }

  // The camera is the user's. It moves only if the cluster's size changes much, and keeps their zoom.
  function frame(radius) {
    if (Math.abs(radius - reach) < 0.12 * radius) return
    const narrowing = Math.min(1, stage.clientWidth / stage.clientHeight) || 1
    const distance = reach ? (viewer.getPerceivedDistance() * radius) / reach : (5.6 * radius) / narrowing
    viewer.setPerceivedDistance(distance)
    reach = radius
  }

  function start() {
    const library = (window.interplay3Dmol ??= loadLibrary(model.library))
    viewer = library.createViewer(stage, {backgroundAlpha: 0, disableFog: true, upscale: false, antialias: true})
    viewer.setZoomLimits(2, 600)
    viewer.setSlab(-100, 100)
    viewer.rotate(20, "x").rotate(25, "y")
    normal = facing(viewer)
    model.on("structure", () => ((picked = -1), draw()))
    model.on("cut", () => ((normal = facing(viewer)), draw()))
    draw()
  }

  stage.onkeydown = (event) => {
    const turn = {ArrowLeft: [-10, "vy"], ArrowRight: [10, "vy"], ArrowUp: [-10, "vx"], ArrowDown: [10, "vx"]}[event.key]
    if (!turn) return
    event.preventDefault()
    viewer?.rotate(...turn)
  }

  let pressedAt = [0, 0]
  stage.onpointerdown = (event) => (pressedAt = [event.x, event.y])
  stage.onpointerup = (event) => { // the library swallows the click of a finger
    if (!viewer || Math.hypot(...minus([event.x, event.y], pressedAt)) > 4) return
    const {left, top, width, height} = stage.getBoundingClientRect()
    const [hit] = viewer.targetedObjects((2 * (event.x - left)) / width - 1, 1 - (2 * (event.y - top)) / height, {})
    picked = hit && hit.clickable.serial !== picked ? hit.clickable.serial : -1
    draw()
  }

  // The viewer needs a size, and the rest of the page should not wait for it.
  const observer = new ResizeObserver(() => {
    if (!stage.clientHeight) return
    observer.disconnect()
    setTimeout(() => {
      if (!new OffscreenCanvas(1, 1).getContext("webgl2")) {
        Object.assign(note, {hidden: false, textContent: "The 3D view needs WebGL, which this browser has off."})
      } else start()
    })
  })
  observer.observe(stage)
  const keys = model.own_legend.map(([label, colours]) =>
    h("div", {}, h("i", {style: `background: linear-gradient(to right, ${colours}, ${colours.slice(-7)})`}), label),
  )
  return h("div", {}, stage, note, h("div", {className: "keys"}, ...keys))
}
