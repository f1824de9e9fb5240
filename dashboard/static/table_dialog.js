function preview({columns = [], rows = []}, toggle) {
  const heading = ({name, role, free}) => {
    const box = h("input", {type: "checkbox", checked: role === "feature", disabled: !free, onchange: () => toggle(name)})
    return h("th", {className: role}, h("label", {}, role !== "target" && box, name))
  }
  const row = (cells) => h("tr", {}, ...cells.map((cell, place) => h("td", {className: columns[place].role}, cell)))
  return [h("tr", {}, ...columns.map(heading)), ...rows.map(row)]
}

export function render({model}) {
  const send = (message) => {
    use.disabled = true
    dialog.ariaBusy = true
    model.send_msg(message)
  }
  const link = {set: (name, value) => send({type: "set", name, value}), awaits: () => false}
  const [format, roles] = [controlList(link), controlList(link)]
  const [title, shape, table, notes] = [h("h2", {tabIndex: -1}), h("p"), h("table"), h("ul")]
  const error = h("p", {className: "error", role: "alert"})
  const use = h("button", {className: "primary", onclick: () => dialog.close("use")}, "Use this table")
  const other = h("button", {className: "plain", onclick: () => dialog.close("other")})
  const cancel = h("button", {className: "plain", onclick: () => dialog.close()}, "Cancel")
  const dialog = h(
    "dialog",
    {onclose: () => model.send_msg({type: dialog.returnValue || "cancel"}), onkeydown: (event) => event.stopPropagation()},
    h("header", {}, title, shape), format.element, h("div", {className: "grid"}, table), roles.element, notes, error,
    h("footer", {}, cancel, other, use),
  )
  const open = () => {
    dialog.returnValue = ""
    if (!dialog.open) dialog.showModal()
  }
  const summary = h("small")
  const accepted = h("div", {className: "control"}, h("button", {className: "plain", onclick: open}, "Columns and notes"), summary)

  follow(model, "card", () => {
    const {card} = model
    title.textContent = card.name
    shape.textContent = card.shape
    format.update(card.format ?? [])
    roles.update(card.roles ?? [])
    refill(table, ...preview(card, (name) => send({type: "toggle", name})))
    notes.replaceChildren(...(card.notes ?? []).map((note) => h("li", {}, note)))
    error.hidden = !(error.textContent = card.error ?? "")
    use.disabled = !card.ready
    other.disabled = !card.rows
    dialog.ariaBusy = !card.ready && !card.error
  })
  follow(model, "summary", () => (accepted.hidden = !(summary.textContent = model.summary)))
  follow(model, "other_use", () => (other.hidden = !(other.textContent = model.other_use)))
  model.on("n_files", open)
  return h("div", {}, accepted, dialog)
}
