const CHUNK_BYTES = 4_000_000

export function render({model}) {
  const input = h("input", {type: "file", hidden: true})
  const button = h("button", {className: "plain", title: model.hint, onclick: () => input.click()}, model.label)
  let answer = null
  model.on("answer", () => answer?.(model.answer.more))
  const inUse = h("small")
  follow(model, "in_use", () => (inUse.textContent = model.in_use && `In use: ${model.in_use}`))

  input.onchange = async () => {
    const [file] = input.files
    for (let start = 0, wantsMore = Boolean(file); wantsMore; start += CHUNK_BYTES) {
      button.textContent = `Sending… ${Math.floor((100 * start) / (file.size || 1))}%`
      const chunk = await file.slice(start, start + CHUNK_BYTES).arrayBuffer()
      model.send_msg({name: file.name, size: file.size, start, chunk})
      wantsMore = await new Promise((resolve) => (answer = resolve))
    }
    button.textContent = model.label
    input.value = "" // so that the same file again counts as a change
  }
  return h("div", {}, button, inUse, input)
}
