export function render({model}) {
  const [grid, note, prompt] = [model.get_child("grid"), h("span"), h("span", {className: "prompt"})]
  // The pane sends its styles again with each table, and in a notebook they would then come from a CDN.
  model.grid.properties.stylesheets.set_value = () => {}
  let focused = -1
  const mark = () => {
    grid.shadowRoot.querySelectorAll("tbody tr").forEach((row, place) => {
      const onclick = () => model.send_msg((focused = place))
      const onkeydown = (event) => void (event.key === "Enter" && onclick())
      Object.assign(row, {tabIndex: 0, ariaSelected: place === model.selected, onclick, onkeydown})
      if (place === focused && document.activeElement === document.body) row.focus() // its row was replaced
    })
  }
  if (model.clickable) {
    new MutationObserver(mark).observe(grid.shadowRoot, {childList: true, subtree: true})
    model.on("selected", mark)
  }
  follow(model, "note", () => (note.textContent = model.note))
  follow(model, "prompt", () => (prompt.textContent = model.prompt && ` ${model.prompt}`))
  return h("div", {className: "scroll"}, h("p", {}, note, prompt), grid)
}
