export function render({model}) {
  const theme = new URL(location).searchParams.get("theme") === "dark" ? "&theme=dark" : ""
  const card = ({key, name, question, summary, picture}) =>
    h(
      "a",
      {href: `?page=${key}${theme}`},
      h("img", {src: picture, alt: ""}),
      h("small", {}, name),
      h("h2", {}, question),
      h("p", {}, summary),
    )
  const notice = h("p", {className: "notice", role: "status"})
  follow(model, "notice", () => (notice.textContent = model.notice))
  return h(
    "div",
    {className: "sheet"},
    h("h1", {}, "Global optimisation and machine learning, live"),
    h("p", {className: "lead"}, "Every page runs the real algorithm as you watch. Move a slider, step through it, follow a lesson, or bring your own data."),
    h("div", {className: "pages"}, ...model.cards.map(card)),
    notice,
  )
}
