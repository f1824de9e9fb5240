export function render({model}) {
  const table = h("table")
  const draw = () => {
    const row = (cells, place) => {
      const choose = () => model.send_msg(place)
      const onkeydown = (event) => {
        if (event.key === "Enter") choose()
      }
      const properties = model.clickable ? {tabIndex: 0, onclick: choose, onkeydown} : {}
      const ariaSelected = place === model.selected
      return h("tr", {...properties, ariaSelected}, ...cells.map((cell) => h("td", {}, cell)))
    }
    refill(
      table,
      h("thead", {}, h("tr", {}, ...model.columns.map((name) => h("th", {}, name)))),
      h("tbody", {}, ...model.rows.map(row)),
    )
  }
  const note = h("p")
  follow(model, ["note", "prompt"], () => (note.textContent = `${model.note} ${model.prompt}`.trim()))
  model.on(["columns", "rows", "selected"], draw)
  draw()
  return h("div", {className: "scroll"}, note, table)
}
