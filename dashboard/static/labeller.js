const CLASS_KEYS = "1234567890abcdefghijlmoqrtvwxy" // without N, K and U, and the frame's P and S

export function render({model}) {
  let {serial, cards} = model.state
  const send = (message) => model.send_msg({...message, serial: ++serial})
  const answer = (message) => {
    if (!cards.length) return
    const [{row}, ...rest] = cards
    send({...message, row, next: rest[0]?.row})
    cards = rest
    undo.disabled = false
    showRow()
  }
  const nameClass = () => {
    if (!cards.length) return
    form.hidden = false
    name.focus()
  }
  const closeForm = () => {
    name.value = ""
    element.focus({preventScroll: true})
    form.hidden = true
  }
  const onsubmit = (event) => {
    event.preventDefault()
    if (name.value.trim()) answer({type: "label", name: name.value})
    closeForm()
  }
  const onkeydown = (event) => {
    event.stopPropagation()
    if (event.key === "Escape") closeForm()
  }
  const name = h("input", {ariaLabel: "Name of the new class", placeholder: "Name of the new class", maxLength: 100, onkeydown})
  const form = h("form", {hidden: true, onsubmit}, name, h("button", {className: "primary"}, "Add"))
  const button = (key, label, onclick, ...marks) =>
    h("button", {className: "plain", ariaLabel: label, ariaKeyShortcuts: key, title: label, onclick}, h("kbd", {}, key), ...marks, h("span", {}, label))
  const undo = button("u", "Undo", () => send({type: "undo"}))
  const unlabel = button("-", "No label", () => answer({type: "label", name: null}))
  const commands = h("div", {className: "buttons"}, button("n", "New class", nameClass), button("k", "Skip", () => answer({type: "skip"})), undo, unlabel)
  const [heading, cells, classes] = [h("p", {role: "status"}), h("dl"), h("div", {className: "buttons classes"})]
  const element = h("div", {className: "asking", tabIndex: -1}, heading, cells, h("div", {className: "answers"}, classes, form, commands))

  const showRow = () => {
    const [card] = cards
    heading.textContent = card?.title ?? model.state.note ?? ""
    cells.replaceChildren(...(card?.cells ?? []).flatMap(([column, text]) => [h("dt", {}, column), h("dd", {}, text)]))
    unlabel.hidden = !card?.is_labeled
  }
  let shownClasses = null
  follow(model, "state", () => {
    const {state} = model
    if (shownClasses !== (shownClasses = JSON.stringify(state.classes))) {
      const choice = ([name, colour], place) =>
        button(CLASS_KEYS[place], name, () => answer({type: "label", name}), h("i", {style: `background: ${colour}`}))
      classes.replaceChildren(...state.classes.map(choice))
    }
    if (state.serial < serial) return // it does not know of the last answer yet
    serial = state.serial
    cards = state.cards
    undo.disabled = !state.can_undo
    showRow()
  })

  // As the frame's keys: anywhere on a served page, and in a notebook only while this has the focus.
  const press = (event) => {
    const isTyping = event.composedPath()[0].matches("input:not([type=range], [type=checkbox]), select, textarea")
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return
    const shown = [...element.querySelectorAll("button")].filter((each) => each.checkVisibility({visibilityProperty: true}))
    const chosen = shown.find((each) => each.ariaKeyShortcuts === event.key.toLowerCase())
    if (!chosen) return
    event.preventDefault()
    event.stopPropagation()
    chosen.click()
  }
  const listening = new AbortController()
  const isServed = "theme" in document.documentElement.dataset
  ;(isServed ? document : element).addEventListener("keydown", press, {signal: listening.signal})
  const warn = (event) => void (model.state.is_unsaved && event.preventDefault())
  addEventListener("beforeunload", warn, {signal: listening.signal})
  model.on("remove", () => listening.abort())
  return element
}
