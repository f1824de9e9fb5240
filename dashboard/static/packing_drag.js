// A ghost of the disc follows the pointer; the server hears only where it was dropped.
const {x, y, event_name} = cb_obj
const carry = (data) => carried.setv({data}, {sync: false})
if (event_name === "panstart") {
  const {x: xs, y: ys, radius} = discs.data
  const disc = xs.findIndex((_, k) => Math.hypot(xs[k] - x, ys[k] - y) < radius[k])
  if (disc >= 0) carry({disc: [disc], x: [x], y: [y], radius: [radius[disc]]})
} else if (carried.data.disc.length && event_name === "pan") {
  carry({...carried.data, x: [x], y: [y]})
} else if (carried.data.disc.length) {
  dropped.data = {disc: carried.data.disc, x: [x], y: [y]}
  carry({disc: [], x: [], y: [], radius: []})
}
