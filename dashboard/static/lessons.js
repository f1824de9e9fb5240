function equation(innerHTML) {
  const element = h("div", {className: "equation", innerHTML})
  const svg = element.querySelector("svg")
  svg.style.width = `${svg.viewBox.baseVal.width / 10}em` // so that it grows with the type
  svg.querySelector("style").remove()
  svg.querySelector("#patch_1").remove() // the white page
  element.replaceChildren(svg)
  return element
}

function lessonPanel(lessons, channel, link) {
  const controls = controlList(link)
  const options = lessons.map(([slug, title], place) => h("option", {value: slug}, `${place + 1}. ${title}`))
  const chooser = h("select", {ariaLabel: "Lesson", onchange: () => link.set("lesson", chooser.value)}, ...options)
  const body = h("div", {className: "lesson"})
  let open = null
  let lines = []

  const light = () => {
    lines.forEach((line, place) => (line.ariaCurrent = open.algorithm[place][0] === channel.status.step ? "step" : null))
  }
  const update = () => {
    const lesson = channel.settings.lesson
    if (lesson.slug !== open?.slug) {
      open = lesson
      chooser.value = lesson.slug
      lines = lesson.algorithm.map(([, text]) =>
        h("li", {style: `padding-left: ${0.4 + text.search(/\S/) * 0.4}em`}, text.trim()),
      )
      const setUp = () => link.send({type: "lesson", slug: chooser.value})
      body.replaceChildren(
        h("h3", {}, lesson.question),
        h("button", {className: "primary", onclick: setUp}, "Set up and run"),
        h("p", {}, lesson.watch),
        controls.element,
        ...lesson.equations.map(equation),
        h("ol", {}, ...lines),
      )
      light()
    }
    const {common, folded} = channel.settings
    const wanted = [...common, ...folded].filter(({name}) => lesson.controls.includes(name))
    controls.update(wanted.map((spec) => ({...spec, help: ""})))
  }
  channel.on("status", light)
  return {element: h("div", {}, chooser, body), update, chosen: () => chooser.value}
}
