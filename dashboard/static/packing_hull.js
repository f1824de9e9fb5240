// The hull test of the disc under the pointer. Where there is none, as on new data, it clears itself.
export default async ({discs, corners, hull, center, label}, {x, y, event_name}) => {
  if (event_name === "tap") await new Promise(requestAnimationFrame) // a finger that lifts also leaves
  const holds = (radius, k) => Math.hypot(discs.data.x[k] - x, discs.data.y[k] - y) < radius
  const disc = event_name === "mouseleave" ? -1 : discs.data.radius.findIndex(holds)
  const kind = discs.data.kind[disc]
  const own = (column) => [...corners.data[column]].filter((_, k) => corners.data.disc[k] === disc)
  const at = (column) => (kind ? [discs.data[column][disc]] : [])
  const free = own("x").length ? "centre not inside the hull" : "nothing fixed touches it"
  const text = kind === "rattler" ? `rattler: free\n${free}` : `${kind}: fixed\ncentre inside the hull`
  hull.setv({data: {x: own("x"), y: own("y")}}, {sync: false})
  center.setv({data: {x: at("x"), y: at("y")}}, {sync: false})
  label.setv({text, visible: Boolean(kind)}, {sync: false})
}
