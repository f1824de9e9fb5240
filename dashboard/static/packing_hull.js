// The hull test of the disc under the pointer. Called with no disc, as on new data, it clears itself.
const disc = cb_data?.index?.indices[0]
const kind = discs.data.kind[disc]
const own = (column) => [...corners.data[column]].filter((_, k) => corners.data.disc[k] === disc)
const at = (column) => (kind ? [discs.data[column][disc]] : [])
const free = own("x").length ? "centre not inside the hull" : "nothing fixed touches it"
const text = kind === "rattler" ? `rattler: free\n${free}` : `${kind}: fixed\ncentre inside the hull`
hull.setv({data: {x: own("x"), y: own("y")}}, {sync: false})
center.setv({data: {x: at("x"), y: at("y")}}, {sync: false})
label.setv({text, visible: Boolean(kind)}, {sync: false})
