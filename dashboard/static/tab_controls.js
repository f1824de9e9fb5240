export function render({model}) {
  let serial = model.shown.answers
  const controls = controlList({
    set: (name, value) => model.send_msg({name, value, serial: ++serial}),
    awaits: () => model.shown.answers < serial, // an older value would pull a dragged slider back
  })
  follow(model, "shown", () => controls.update(model.shown.specs))
  return controls.element
}
