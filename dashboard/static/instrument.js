function tabList(titles, active, choose) {
  const tab = (title) => h("button", {role: "tab", ariaSelected: title === active, onclick: () => choose(title)}, title)
  return h("div", {className: "tabs", role: "tablist"}, ...titles.map(tab))
}

function selectTab(list, active) {
  for (const tab of list.children) tab.ariaSelected = tab.textContent === active
}

// Bokeh sizes a plot from its parent, which therefore must not take its size from the plot.
const stage = (child, kind = "") => h("div", {className: `stage ${kind}`}, h("div", {}, child))

function sidebar(model, link) {
  const [common, folded] = [controlList(link), controlList(link)]
  const more = h("details", {}, h("summary", {}, "More settings"), folded.element)
  const settings = h("div", {}, common.element, ...model.get_child("extras"), more)
  const lessons = model.lessons.length ? lessonPanel(model, link) : null
  const choose = (title) => link.set("lesson", title === "Lessons" ? model.lessons[0][0] : "")
  const tabs = tabList(lessons ? ["Settings", "Lessons"] : ["Settings"], "Settings", choose)
  const element = h("aside", {className: "card"}, tabs, h("div", {className: "scroll"}, settings, lessons?.element))
  const update = () => {
    const teaching = Boolean(lessons && model.settings.lesson)
    selectTab(tabs, teaching ? "Lessons" : "Settings")
    element.hidden = model.settings.hidden && !teaching
    settings.hidden = teaching
    more.hidden = !model.settings.folded.length
    common.update(model.settings.common)
    folded.update(model.settings.folded)
    if (lessons) lessons.element.hidden = !teaching
    if (teaching) lessons.update()
  }
  return {element, update}
}

function sideCards(model, link) {
  return model.get_child("cards").map((child, place) => {
    const {titles, active} = model.tabs[place]
    const tabs = tabList(titles, active, (title) => link.send({type: "tab", title}))
    model.on("tabs", () => selectTab(tabs, model.tabs[place].active))
    return h("section", {className: "card"}, tabs, stage(child))
  })
}

function readout(model) {
  const verdict = h("p", {className: "verdict"})
  const figures = h("dl", {className: "figures"})
  const legend = h("div", {className: "legend"})
  const key = ({label, colour, shape}) => h("span", {}, h("i", {className: shape, style: `--key: ${colour}`}), label)
  follow(model, "reading", () => {
    const {verdict: words = "", figures: numbers = [], legend: keys = [], caption = "", prompt = ""} = model.reading
    verdict.textContent = verdict.title = words
    figures.replaceChildren(...numbers.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))))
    legend.replaceChildren(...keys.map(key), h("span", {className: "caption"}, `${caption} ${prompt}`.trim()))
  })
  return {head: h("header", {}, verdict, figures), legend}
}

export function render({model, view}) {
  const live = model.replay_position === null
  const served = Boolean(model.session_id)
  const alert = h("p", {className: "alert", role: "alert", hidden: true})
  const showStatus = (answered) => {
    const status = link.status()
    transport.update(status)
    alert.textContent = status.error || status.notice || ""
    alert.hidden = !alert.textContent
    alert.classList.toggle("bad", Boolean(status.error))
    element.dataset.drawn = status.drawn ?? true
    element.dataset.count = status.count
    element.dataset.stale = Boolean(status.error) && !status.count
    if (answered) side.update() // a refused value springs back
  }
  const showWaiting = (waiting) => (element.dataset.answered = !waiting)
  const link = live ? serverLink(model, showStatus, showWaiting) : replayLink(model, showStatus)
  const transport = transportBar(link)
  const side = live ? sidebar(model, link) : null
  const {head, legend} = readout(model)
  const picture = stage(model.get_child("picture"), "picture")
  picture.append(alert)
  const strip = model.strip && stage(model.get_child("strip"), "strip")
  const main = h("main", {className: "card"}, head, picture, legend, strip, transport.element)
  const cards = h("div", {className: "cards"}, ...sideCards(model, link))
  const element = h("div", {className: "frame", tabIndex: -1}, side?.element, main, cards)

  const togglePresenting = () => link.set("present", !model.settings.present)
  bindKeys(served || !live ? document : element, link, live ? {p: togglePresenting} : {})
  if (live) {
    transport.element.append(
      downloadMenu(model, link),
      iconButton("present", "Presentation mode", "Presentation mode (P)", togglePresenting),
    )
    follow(model, "settings", () => {
      side.update()
      element.classList.toggle("presenting", model.settings.present)
    })
  }
  if (served) keepSession(model, view, link, alert)
  showStatus()
  model.on("after_render", () => link.send({type: "hello"}))
  return element
}
